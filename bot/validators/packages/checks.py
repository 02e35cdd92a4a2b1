"""Runs each ecosystem's checks on its own files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from bot.config.paths import PathKinds
from bot.model.findings import Finding, Severity, digest_of
from bot.model.regex import regex
from bot.model.rules.packages import STALE_LOCK, UNREADABLE
from bot.validators.packages.ecosystems import DOTNET, NODE, PYTHON
from bot.validators.packages.npm import checks as npm_checks
from bot.validators.packages.nuget import checks as nuget_checks
from bot.validators.packages.python import checks as python_checks
from bot.validators.source import SourceFile

_CHECKS = {NODE: npm_checks.check, PYTHON: python_checks.check, DOTNET: nuget_checks.check}
_MOST_DIFFERENCES = 3
_NEVER_BUILT = regex(r"(?:^|/)(?:_*fixtures?_*|test-?(?:data|assets)|templates?)/|\{\{", re.IGNORECASE)


def findings_in(files: Mapping[str, SourceFile], kinds: PathKinds) -> Iterator[Finding]:
    for ecosystem, check in _CHECKS.items():
        own_files = {path: file for path, file in files.items() if ecosystem.owns(path)}
        for finding in _with_stale_locks_summed_up(dict.fromkeys(check(own_files))):
            # A .NET test project is restored like any other. Other manifests among tests may be broken by design.
            is_test_input = ecosystem is not DOTNET and kinds.is_test(finding.path)
            is_never_built = bool(_NEVER_BUILT.search(finding.path))
            if is_never_built and finding.rule == UNREADABLE.id:
                continue  # A template has gaps to fill, and a fixture may be broken on purpose.
            if is_test_input or is_never_built:
                yield replace(finding, severity=Severity.WARNING)
            else:
                yield finding


def _with_stale_locks_summed_up(findings: Iterable[Finding]) -> Iterator[Finding]:
    """One command brings a lock file up to date, so many differences from one manifest make one finding."""
    by_remedy = defaultdict(list)
    for finding in findings:
        if finding.rule == STALE_LOCK.id:
            by_remedy[finding.path, finding.fix, finding.severity].append(finding)
        else:
            yield finding
    for first, *others in by_remedy.values():
        if len(others) < _MOST_DIFFERENCES:
            yield from (first, *others)
            continue
        # The fingerprint covers them all, so that one more difference is a new finding.
        fingerprint = digest_of(*sorted(finding.fingerprint for finding in (first, *others)))
        yield replace(first, message=f"{first.message} It differs in {len(others)} more ways.", fingerprint=fingerprint)
