"""Numbers and lists as sentences have them."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor


def counted(number: int, noun: str) -> str:
    """Returns "1 file" or "1,200 files"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def listed(words: Iterable[str], last: str = "and", most: int = 4) -> str:
    """Returns "a, b and c" or, for more than `most` words, "a, b, c and 7 more"."""
    items = list(words)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def percent(share: Fraction, up: bool = False) -> str:
    return f"{_thousandths(share, up) / 10:g}%"


def decimal(value: Fraction, up: bool = False) -> str:
    return f"{_thousandths(value, up) / 1000:.3f}".removesuffix("0")


def _thousandths(value: Fraction, up: bool) -> int:
    """Rounds down, or up for a gap, so that a near miss never reads as the threshold."""
    return ceil(value * 1000) if up else floor(value * 1000)
