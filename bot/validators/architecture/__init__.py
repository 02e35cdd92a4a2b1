"""How code fits together: async code, import boundaries, and services' lifetimes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from bot.config.paths import PathKinds
from bot.config.rules import settings_of
from bot.config.settings import Settings
from bot.model.findings import Finding
from bot.model.regex import regex
from bot.validators.architecture import awaits, blocking, boundaries, tasks
from bot.validators.source import Language, SourceFile, code_of

_MOST_WARNINGS = 3
"""A file with more warnings of one rule is written that way by design, and it is enough to say so once."""
_SCRIPT = regex(
    r"""(?:^|/)(?:bin|cli|seeds?|seeders|migrations|bench|benchmarks?|examples?|samples?|management/commands)/
    | (?<!wwwroot/)(?<!static/)(?<!assets/)(?<![^/])scripts?/ | ^(?:tools|build|hack|\.github)/
    | \.config\.[cm]?[jt]s$ | (?:^|/)(?:cli|seed|build|deploy|release|gulpfile)\.\w+$""",
    re.VERBOSE | re.IGNORECASE,
)


def check(file: SourceFile, settings: Settings) -> Iterator[Finding]:
    warnings_by_rule = defaultdict(list)
    for finding in _findings(file, settings):
        if finding.is_error:
            yield finding
        else:
            warnings_by_rule[finding.rule].append(finding)
    for rule, warnings in warnings_by_rule.items():
        is_enforced = settings_of(rule, settings).severity == "error"
        if len(warnings) > _MOST_WARNINGS and not is_enforced:
            yield warnings[0]
        else:
            yield from warnings


def _findings(file: SourceFile, settings: Settings) -> Iterator[Finding]:
    code = code_of(file)
    if code is None:
        return
    is_csharp = code.language is Language.CSHARP
    if settings.architecture.boundaries:
        yield from boundaries.check(code, settings)
    if not is_csharp and b"async" not in code.data:
        return
    yield from awaits.check(code)
    if is_csharp:
        yield from tasks.async_void_methods(code, file)
    if _may_block(file, settings):
        return
    yield from blocking.check(code)
    if is_csharp:
        yield from tasks.blocking_waits(code)


def _may_block(file: SourceFile, settings: Settings) -> bool:
    """Says whether the file is a test or a script, for whose thread nobody else waits."""
    is_node_script = file.data.startswith(b"#!") and file.language is not Language.PYTHON
    return is_node_script or bool(_SCRIPT.search(file.path)) or PathKinds(settings).is_test(file.path)
