"""Runs each ecosystem's checks on its own files."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from bot.config.paths import PathKinds
from bot.model.findings import Finding, Severity
from bot.model.regex import regex
from bot.model.rules.packages import UNREADABLE
from bot.validators.packages.ecosystems import DOTNET, NODE, PYTHON
from bot.validators.packages.npm import checks as npm_checks
from bot.validators.packages.nuget import checks as nuget_checks
from bot.validators.packages.python import checks as python_checks
from bot.validators.source import SourceFile

_CHECKS = {NODE: npm_checks.check, PYTHON: python_checks.check, DOTNET: nuget_checks.check}
_NEVER_BUILT = regex(r"(?:^|/)(?:_*fixtures?_*|test-?(?:data|assets)|templates?)/|\{\{", re.IGNORECASE)


def findings_in(files: Mapping[str, SourceFile], kinds: PathKinds) -> Iterator[Finding]:
    for ecosystem, check in _CHECKS.items():
        own_files = {path: file for path, file in files.items() if ecosystem.owns(path)}
        for finding in dict.fromkeys(check(own_files)):
            # A .NET test project is restored like any other. Other manifests among tests may be broken by design.
            is_test_input = ecosystem is not DOTNET and kinds.is_test(finding.path)
            is_never_built = bool(_NEVER_BUILT.search(finding.path))
            if is_never_built and finding.rule == UNREADABLE.id:
                continue  # A template has gaps to fill, and a fixture may be broken on purpose.
            if is_test_input or is_never_built:
                yield replace(finding, severity=Severity.WARNING)
            else:
                yield finding
