"""Versions and constraints, as far as every ecosystem agrees on them."""

import math
import re
from itertools import zip_longest

from bot.model.evidence.dependencies import Bump
from bot.model.regex import regex

Release = tuple[float, ...]

_VERSION = regex(r"(?P<operator>[<>=!~^]{0,3}) ?v?(?P<release>\d{1,18}(?:\.\d{1,18})*+)(?P<suffix>[\w.+*-]*+)")
_BETWEEN_VERSIONS = regex(r"[\s,|()\[\]-]*")
_UNSTABLE = regex(r"alpha|beta|rc|pre|dev|snapshot|canary|next|nightly|^[.-]?[abm]\d|^-\d", re.IGNORECASE)
_ORDER = list(Bump)


def is_plain(constraint: str) -> bool:
    """Says whether a constraint is only versions and operators, with no URL, path, tag, alias or variable."""
    rest, versions = _VERSION.subn("", constraint)
    return bool(versions and _BETWEEN_VERSIONS.fullmatch(rest)) and not constraint.endswith((".tgz", ".tar", ".gz"))


def blanked(constraint: str) -> str:
    """Returns what stays the same when only the versions in a constraint change."""
    return _VERSION.sub(r"\g<operator>#", constraint) if is_plain(constraint) else constraint


def release_of(version: str) -> Release:
    """Returns the numbers of the first version in the text, without trailing zeros."""
    match = _VERSION.search(version)
    numbers = [int(part) for part in match["release"].split(".")] if match else []
    while numbers and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)


def bump_between(before: str | None, after: str | None) -> Bump:
    """Returns the largest step that any bound of a constraint takes."""
    if not (before and after and is_plain(before) and is_plain(after) and blanked(before) == blanked(after)):
        return Bump.OTHER
    pairs = zip(_VERSION.finditer(before), _VERSION.finditer(after), strict=True)
    return max((_bump(old, new) for old, new in pairs if old[0] != new[0]), key=_ORDER.index, default=Bump.OTHER)


def _bump(old: re.Match[str], new: re.Match[str]) -> Bump:
    if old["suffix"] != new["suffix"] or _UNSTABLE.search(new["suffix"]) or "!" in new["operator"]:
        return Bump.OTHER
    before, after = release_of(old[0]), release_of(new[0])
    if after <= before:
        return Bump.OTHER
    steps = [_step(before, after)]
    # From `<2` to `<2.1` lets 2.0 in.
    if before and (new["operator"] == "<" or new.string.startswith(")", new.end())):
        steps.append(_step(_just_below(before), _just_below(after)))
    # `~=1.4.2` stays within 1.4, but `~=1.5` does not stay within 1.5.
    if old["release"].count(".") > new["release"].count(".") and (new["operator"] not in ("", "==") or new["suffix"]):
        steps.append(Bump.MINOR if before and before[0] else Bump.MAJOR)
    return max(steps, key=_ORDER.index)


def _step(before: Release, after: Release) -> Bump:
    pairs = list(zip_longest(before, after, fillvalue=0))
    place = next(index for index, (old, new) in enumerate(pairs) if old != new)
    # Below 1.0, the first number that is not zero is the one that may break things.
    if not any(old for old, _ in pairs[:place]):
        return Bump.MAJOR
    return Bump.MINOR if place == 1 else Bump.PATCH


def _just_below(release: Release) -> Release:
    return (*release[:-1], release[-1] - 1, math.inf)
