"""Holds each declaration to the tokens. A kind of value for which there are no tokens is not checked."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nsmallest

from bot.model.errors import FileError
from bot.model.findings import Finding, Rule, Severity, digest_of
from bot.model.regex import regex
from bot.model.rules.design_system import COLOR, FONT_FAMILY, FONT_SIZE, SPACING, TOKENS
from bot.validators.design_system.colors import Color
from bot.validators.design_system.declarations import Declaration, declarations_in
from bot.validators.design_system.tokens import Definition, Tokens, definitions_in, tokens_from
from bot.validators.design_system.values import Token, colors_in, families_in, pixels_of, tokens_of
from bot.validators.source import SourceFile

StyleFault = tuple[Rule, Token, str, str, str]
"""The rule, the token at fault, its value in one spelling, the message, and the token to use."""

_TAKES_COLOR = regex(r"color|^(?:background|border|outline|fill|stroke|text-decoration|column-rule)|shadow|filter")
_TAKES_SPACE = regex(r"(?:margin|padding)(?:-[a-z-]+)?|(?:grid-)?(?:row-|column-)?gap")
_SYSTEM_FONT = regex(
    r"inherit|initial|unset|revert(?:-layer)?|(?:ui-)?(?:serif|sans-serif|monospace|rounded)|system-ui|math|emoji"
)
_HAIRLINE = 1


def findings_in(files: Sequence[SourceFile], token_files: Sequence[SourceFile]) -> Iterator[Finding]:
    definitions: list[Definition] = []
    for file in token_files:
        try:
            definitions += definitions_in(file)
        except FileError as error:
            yield TOKENS.finding(file.path, error.line or 1, error.problem, fingerprint=digest_of(file.data))
            return
    tokens = tokens_from(definitions)
    if tokens == Tokens():
        file = (*files, *token_files)[0]
        message = "No styles were checked: `design_system.tokens` names no file with colour, spacing or type tokens."
        yield TOKENS.finding(file.path, 1, message, fingerprint=digest_of(file.data), severity=Severity.WARNING)
        return
    judge = _StyleJudge(tokens)
    for file in files:
        for declaration in declarations_in(file):
            for rule, token, value, message, nearest in judge.faults(declaration):
                line = declaration.line + token.source_line - 1
                yield rule.finding(file.path, line, message, fingerprint=value, fix=f"Use `{nearest}`, or add a token.")


class _StyleJudge:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._nearest_color = cache(self._nearest_unless_on_palette)

    def faults(self, declaration: Declaration) -> Iterator[StyleFault]:
        name, value = declaration.name.lower(), tokens_of(declaration.value)
        yield from self._colors(name, value)
        if _TAKES_SPACE.fullmatch(name):
            yield from self._spacing(value)
        elif name == "font-size":
            yield from self._font_size(value)
        elif name == "font-family":
            yield from self._font_family(value)
        elif name == "font":
            yield from self._font_shorthand(value)

    def _font_shorthand(self, value: list[Token]) -> Iterator[StyleFault]:
        """The size comes after any style and weight, and before an optional `/line-height` and the families."""
        for index, token in enumerate(value):
            if token.type in ("dimension", "percentage"):
                rest = value[index + 1 :]
                yield from self._font_size([token])
                yield from self._font_family(rest[2:] if rest[:1] == ["/"] else rest)
                return

    def _colors(self, name: str, value: list[Token]) -> Iterator[StyleFault]:
        # A mask uses only a colour's opacity.
        if not self._tokens.palette or "mask" in name:
            return
        named = bool(_TAKES_COLOR.search(name)) or (name.startswith(("--", "$", "@")) and len(value) == 1)
        for token, color in colors_in(value, named=named):
            is_shade = color.alpha < 1 and color.hex in ("#000000", "#ffffff")
            if color.alpha and not is_shade and (nearest := self._nearest_color(color, color.converted)):
                usage = self._tokens.palette[nearest]
                message = f"The colour `{color.hex}` is not on the palette. The nearest is `{usage}`, `{nearest.hex}`."
                yield COLOR, token, color.hex, message, usage

    def _nearest_unless_on_palette(self, color: Color, _converted: bool) -> Color | None:
        """The second argument is for the cache: equal colours differ in how closely they must match."""
        nearest = nsmallest(3, self._tokens.palette, key=color.distance)
        return None if any(map(color.matches, nearest)) else nearest[0]

    def _spacing(self, value: list[Token]) -> Iterator[StyleFault]:
        scale = self._tokens.spacing
        # Arithmetic outside `calc()` is Sass's, and its parts say nothing about the result.
        if any(token in ("*", "/", "+", "-") for token in value):
            return
        for token in value:
            if scale and (size := pixels_of(token)) and size > _HAIRLINE:
                yield from _off_scale(SPACING, token, size, _multiples(scale, size), "spacing scale")

    def _font_size(self, value: list[Token]) -> Iterator[StyleFault]:
        if self._tokens.font_sizes and len(value) == 1 and (size := pixels_of(value[0])):
            yield from _off_scale(FONT_SIZE, value[0], size, self._tokens.font_sizes, "type scale")

    def _font_family(self, value: list[Token]) -> Iterator[StyleFault]:
        """Only the first of a stack counts: the rest are fallbacks."""
        fonts = self._tokens.fonts
        for family in families_in(value)[:1]:
            if fonts and family.lower() not in fonts and not _SYSTEM_FONT.fullmatch(family.lower()):
                is_mono = bool(re.search("mono|cod|courier", " ".join(families_in(value)).lower()))
                usage = min(fonts.values(), key=lambda name: bool(re.search("mono|code", name)) != is_mono)
                yield FONT_FAMILY, value[0], family.lower(), f"The font `{family[:60]}` is in no font token.", usage


def _multiples(scale: dict[float, str], size: float) -> dict[float, str]:
    """A lone spacing token, as in Tailwind, is a unit whose multiples are the scale."""
    if len(scale) > 1:
        return scale
    [(unit, usage)] = scale.items()
    times = max(1, round(min(size / unit, 1e6)))
    return {round(unit * times, 2): f"calc({usage} * {times})"}


def _off_scale(rule: Rule, token: Token, size: float, scale: dict[float, str], what: str) -> Iterator[StyleFault]:
    if size not in scale:
        nearest = min(scale, key=lambda step: abs(step - size))
        message = f"`{token.serialize()}` is not on the {what}. The nearest is `{scale[nearest]}`, {nearest:g}px."
        yield rule, token, f"{size:g}px", message, scale[nearest]
