"""Colours in any CSS spelling, as sRGB, and how far apart two look."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import coloraide

_COLOR_FUNCTIONS = frozenset({"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color"})
_ROUNDING = 3
"""How far a channel can move when a colour is written in whole degrees and percentages."""


@dataclass(frozen=True)
class Color:
    rgb: tuple[int, ...]
    """Whole numbers from 0 to 255."""
    alpha: float = field(compare=False)
    converted: bool = field(compare=False)
    """Written in another colour space, and so perhaps rounded."""

    @property
    def hex(self) -> str:
        return f"#{bytes(self.rgb).hex()}"

    def matches(self, other: "Color") -> bool:
        """Says whether the two are the same colour, opacity aside."""
        slack = _ROUNDING if self.converted or other.converted else 0
        return all(abs(own - theirs) <= slack for own, theirs in zip(self.rgb, other.rgb, strict=True))

    def distance(self, other: "Color") -> float:
        return math.dist(self._oklab, other._oklab)

    @cached_property
    def _oklab(self) -> list[float]:
        return coloraide.Color(self.hex).convert("oklab").coords()


def color_of(token: Any) -> Color | None:
    """Takes a tinycss2 token, and returns None for anything but a literal colour."""
    if token.type in ("hash", "ident"):
        return _parse(f"#{token.value}" if token.type == "hash" else token.value)
    is_color_function = token.type == "function" and token.lower_name in _COLOR_FUNCTIONS
    if is_color_function and not any(
        hasattr(part, "arguments") or hasattr(part, "content") for part in token.arguments
    ):
        return _parse(token.serialize())
    return None


@lru_cache(maxsize=4_096)
def _parse(text: str) -> Color | None:
    try:
        written = coloraide.Color(text)
        channels = written.convert("srgb").clip().coords(nans=False)
        rgb = tuple(round(255 * channel) for channel in channels)
    except (ArithmeticError, ValueError):  # It is no colour, or has an absurd number.
        return None
    return Color(rgb, written.alpha(nans=False), converted=written.space() != "srgb")
