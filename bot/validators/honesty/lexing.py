"""Splits code of any of the six languages into tokens, and names into words."""

import re
from collections.abc import Sequence

from bot.model.regex import regex

_TOKEN = regex(r"""
    (?P<comment>(?<!\S)(?:\#\ |//)[^\n]*+\n | /\*.*?(?:\*/|\Z))
    | (?P<verbatim>@"(?:[^"]|"")*+") | "{3}.*?"{3} | '{3}.*?'{3} | \d[\d_.]*+[eE]-\d++ | \d[\d_]*+\.\d\w*+
    | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' | `[^`]*+` | [\w$]++ | \S
""", re.VERBOSE | re.DOTALL)  # fmt: skip
_QUOTE = regex(r"""\\?["'`]""")
_WORD_VALUES = {
    **{word: word.lower() for word in ("true", "True", "false", "False")},
    **dict.fromkeys(("None", "null", "nil", "undefined"), "null"),
}
_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def tokens(code: str) -> list[str]:
    """Splits code so that layout, comments, the kind of quotes and trailing commas make no difference."""
    result: list[str] = []
    for match in _TOKEN.finditer(code):
        token = match[0]
        if match.lastgroup == "comment" or token == ";":
            continue
        if match.lastgroup == "verbatim":
            token = '"' + token[2:-1].replace('""', '"').replace("\\", "\\\\") + '"'
        if len(token) > 1 and token[0] in "'\"`":
            token = _in_double_quotes(token)
        elif token in ")]}" and result and result[-1] == ",":
            result.pop()
        result.append(token)
    return result


def _in_double_quotes(string: str) -> str:
    is_triple_quoted = string[:3] in ('"""', "'''") and len(string) >= 6
    content = string[3:-3] if is_triple_quoted else string[1:-1]
    return '"' + _QUOTE.sub("'", content).replace("\n", "\\n") + '"'


def literals(code: Sequence[str]) -> list[str]:
    """Returns the strings, numbers and constants among some tokens. Equal values are spelled alike."""
    result = []
    for index, token in enumerate(code):
        if token[0] == '"':
            result.append(token)
        elif token[0].isdigit():
            sign = "-" if index and code[index - 1] == "-" else ""
            result.append(sign + _plain_number(token))
        elif token in _WORD_VALUES:
            result.append(_WORD_VALUES[token])
    return result


def _plain_number(token: str) -> str:
    """Returns a number without separators, the suffix for its type, and zeros at the end of its fraction."""
    number = token.replace("_", "")
    if not number.startswith("0x"):
        number = number.rstrip("lLfFdDmMuUn")
    if "." in number and "e" not in number:
        number = number.rstrip("0").rstrip(".")
    return number


def words(name: str) -> list[str]:
    """Splits `camelCase`, `snake_case` and prose into lower-case words."""
    return [word.lower() for word in _WORD.findall(name)]
