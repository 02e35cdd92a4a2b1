"""The literal colours, lengths and fonts in a CSS value."""

from collections.abc import Iterator
from typing import Any

import tinycss2

from bot.model.regex import regex
from bot.validators.design_system.colors import Color, color_of

_PIXELS = {"px": 1, "rem": 16, "pt": 4 / 3}
_VARIABLE = regex(r"[$@][\w.-]*+(?:\([^()]*+\))?|!\s*+\w++")
_TAKES_NAMED_COLORS = regex(r".*gradient|color-mix|light-dark|drop-shadow|rgba?|lighten|darken|mix")
_LONGEST_VALUE = 5_000

Token = Any
"""tinycss2 has no type annotations."""


def tokens_of(value: str) -> list[Token]:
    """Sass, Less and Razor variables become a name that means nothing; `!important` and its kin go."""
    text = _VARIABLE.sub(lambda match: "" if match[0][0] == "!" else "_", value[:_LONGEST_VALUE])
    return [
        token for token in tinycss2.parse_component_value_list(text, skip_comments=True) if token.type != "whitespace"
    ]


def colors_in(tokens: list[Token], *, named: bool) -> Iterator[tuple[Token, Color]]:
    """`named` says whether a word such as `red` is a colour here. The fallback of a `var()` is left alone."""
    stack = [(token, named) for token in reversed(tokens)]
    while stack:
        token, named = stack.pop()
        if (named or token.type != "ident") and (color := color_of(token)):
            yield token, color
        elif token.type == "function" and token.lower_name != "var":
            inside = bool(_TAKES_NAMED_COLORS.fullmatch(token.lower_name))
            stack += ((argument, inside) for argument in reversed(token.arguments))


def pixels_of(token: Token) -> float | None:
    """Returns None for a length that depends on its surroundings, such as `em` or `%`."""
    if token.type == "dimension" and token.lower_unit in _PIXELS:
        return round(abs(float(token.value)) * _PIXELS[token.lower_unit], 2)
    return None


def families_in(tokens: list[Token]) -> list[str]:
    """Returns the names in a font stack, up to the first that is not literal."""
    families = [""]
    for token in tokens:
        if token.type == "literal" and token.value == ",":
            families.append("")
        elif token.type in ("ident", "string") and not token.value.startswith("_") and not token.value.endswith("_"):
            families[-1] = f"{families[-1]} {token.value}".strip()
        else:
            families.pop()
            break
    return list(filter(None, families))
