"""npm's and Poetry's ranges, put in `packaging`'s terms so that one library answers for all of them."""

import re
from itertools import product

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from bot.model.regex import regex

Range = tuple[SpecifierSet, ...]
"""Alternatives: a version in any one of them will do."""

_MOST_ALTERNATIVES = 30
_NUMBERS = r"v?([0-9]{1,18}(?:\.[0-9]{1,18}){0,2})(?:\.[xX*]){0,2}"
_COMPARATOR = regex(rf"(\^|~|[<>]=?|=|){_NUMBERS}")
_POETRY_PRERELEASE = regex(r"(?:\^|~(?!=)) ?[\d.]++-?[a-w]")


def npm_range(text: str) -> Range | None:
    """Returns None for a tag, a URL, a pre-release or anything else that says nothing sure about releases."""
    alternatives = []
    for alternative in text.split("||"):
        words = re.sub(r"(?<=[<>=~^]) ", "", " ".join(alternative.split())).split()
        if len(words) == 3 and words[1] == "-":
            words = [f">={words[0]}", f"<={words[2]}"]
        comparators = [_COMPARATOR.fullmatch(word) for word in words if word not in ("*", "x")]
        if not all(comparators):
            return None
        alternatives.append(SpecifierSet(",".join(_bounds(match[1], match[2]) for match in comparators if match)))
    return tuple(alternatives) if len(alternatives) <= _MOST_ALTERNATIVES else None


def python_range(text: str) -> Range | None:
    """Reads PEP 440 specifiers, with Poetry's `^`, `~`, `||` and bare versions. None says nothing sure."""
    if _POETRY_PRERELEASE.search(text):
        return None
    text = re.sub(rf"(\^|~(?!=)) ?{_NUMBERS}", lambda match: _bounds(match[1], match[2]), text)
    try:
        alternatives = tuple(
            SpecifierSet(re.sub(r"^(?=\d)", "==", part.strip()).removeprefix("*")) for part in text.split("||")
        )
    except InvalidSpecifier:
        return None
    return alternatives if len(alternatives) <= _MOST_ALTERNATIVES else None


def exclusive(*ranges: Range) -> bool:
    """Says whether no version is in all of them."""
    return all(SpecifierSet(",".join(map(str, combination))).is_unsatisfiable() for combination in product(*ranges))


def rules_out(allowed: Range | None, version: str) -> bool:
    """Says whether the version is surely outside the range. It is not where either cannot be understood."""
    try:
        return allowed is not None and not any(
            specifiers.contains(Version(version), prereleases=True) for specifiers in allowed
        )
    except InvalidVersion:
        return False


def _bounds(operator: str, version: str) -> str:
    numbers = [int(part) for part in version.split(".")]
    kept = len(numbers)
    if operator == "^":
        kept = next((index + 1 for index, number in enumerate(numbers) if number), kept)
    elif operator == "~":
        kept = min(kept, 2)
    above = ".".join(map(str, [*numbers[: kept - 1], numbers[kept - 1] + 1]))
    one_sided = {">=": f">={version}", "<": f"<{version}", ">": f">={above}", "<=": f"<{above}"}
    return one_sided.get(operator, f">={version},<{above}")
