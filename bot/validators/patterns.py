"""A team's own rules: regular expressions from the configuration."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

from bot.config.globs import matcher
from bot.config.settings import CONFIG_PATH, Pattern, Settings
from bot.model.findings import Finding, Rule, digest_of
from bot.validators.source import SourceFile

_CONTEXT = 200
"""How much of the line, either side of a match, tells one match from another."""


def rule_of(pattern: Pattern) -> Rule:
    return Rule(f"custom/{pattern.name}", pattern.severity, pattern.message, pattern.fix)


def check(file: SourceFile, settings: Settings) -> Iterator[Finding]:
    if file.path == CONFIG_PATH:  # It spells every pattern out.
        return
    for pattern in settings.patterns:
        if not pattern.paths or matcher(pattern.paths)(file.path):
            yield from _matches(pattern, file)


def _matches(pattern: Pattern, file: SourceFile) -> Iterator[Finding]:
    """One finding for each line on which a match starts."""
    data, line, position = file.data, 1, 0
    while position < len(data) and (match := _compiled(pattern.pattern).search(data, position)):
        start, end = match.span()
        line += data.count(b"\n", position, start)
        before = data[max(position, start - _CONTEXT) : start].rpartition(b"\n")[2]
        after = data[end : end + _CONTEXT].partition(b"\n")[0]
        content = b"".join((before + match[0] + after).split())
        yield rule_of(pattern).finding(file.path, line, pattern.message, fingerprint=digest_of(content))
        position = data.find(b"\n", max(start, end - 1)) + 1 or len(data)
        line += data.count(b"\n", start, position)


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(f"(?m){pattern}".encode())
