"""Checks the values that have a syntax of their own: logins, patterns and names.

Each function returns the usual spelling, or raises ValueError. No message quotes the value, which may be a secret.
"""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated

import re2
from pydantic import AfterValidator

from bot.config.globs import matcher
from bot.model.limits import PATTERN_LENGTH
from bot.model.regex import regex

_LOGIN = regex(r"[a-z0-9][a-z0-9_-]*(?:\[bot\])?")
_TEAM = regex(r"[a-z0-9][a-z0-9_-]*/[a-z0-9_.-]+")


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Returns the choice that a mistyped word probably means."""
    matches = get_close_matches(word.lower()[:100], list(choices), n=1)
    return matches[0] if matches else None


def normal_login(text: str) -> str:
    login = text.strip().removeprefix("@").lower()
    if not _LOGIN.fullmatch(login):
        raise ValueError("must be one GitHub login, such as `octocat` or `renovate[bot]`.")
    return login


def _approver(text: str) -> str:
    name = text.strip().removeprefix("@").lower()
    if name == "codeowners":
        return "CODEOWNERS"
    if not (_LOGIN.fullmatch(name) or _TEAM.fullmatch(name)):
        raise ValueError("must be one login, `org/team` or `CODEOWNERS`. Write several as a list: `[one, two]`.")
    return name


def _glob(text: str) -> str:
    """Refuses what `.gitignore` would accept and then never match."""
    if len(text) > PATTERN_LENGTH:
        raise ValueError(f"has more than {PATTERN_LENGTH:,} characters. Shorten it.")
    glob = re.sub(r"^(!?)\./", r"\1/", text.strip())
    if re.search(r"\{[^{}]*,[^{}]*\}", glob):
        raise ValueError("has `{a,b}`, which `.gitignore` patterns lack. List each alternative by itself.")
    if re.search(r"\\\w|\\\*\*", glob):
        raise ValueError("has a backslash. Separate folders with `/`.")
    if ", " in glob:
        raise ValueError("holds several patterns. Write them as a list.")
    if not _can_match(glob):
        raise ValueError("can match nothing. Write it as a line of `.gitignore`, such as `src/**/*.sql`.")
    return glob


def _can_match(glob: str) -> bool:
    is_blank_or_comment = not glob.strip("!/") or glob.startswith("#")
    has_open_bracket = glob.rfind("[") > glob.rfind("]") and "\\[" not in glob
    if is_blank_or_comment or has_open_bracket:
        return False
    try:
        matcher((glob,))
    except (ValueError, re.error, re2.error):
        return False
    return True


def _regex(text: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(text, options)
    except re2.error as error:
        # After the colon, RE2 quotes the pattern.
        reason = error.args[0].partition(b":")[0].decode()
        raise ValueError(f"is not valid RE2: {reason}. RE2 has no lookaround and no backreferences.") from None
    if compiled.search("") and compiled.search("x"):
        raise ValueError("matches every line. Make it require at least one character.")
    return text


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text):
        raise ValueError("must be letters, digits and hyphens, such as `no-print`.")
    return text


Login = Annotated[str, AfterValidator(normal_login)]
Approver = Annotated[str, AfterValidator(_approver)]
"""A lower-case login or `org/team` name without `@`, or `CODEOWNERS`."""
Glob = Annotated[str, AfterValidator(_glob)]
Regex = Annotated[str, AfterValidator(_regex)]
Name = Annotated[str, AfterValidator(_name)]
