"""Findings as the workflow commands that GitHub shows beside the lines of a pull request."""

from collections.abc import Sequence

from bot.model.findings import Finding, Severity
from bot.render.escape import plain, shortened

_SHOWN_PER_SEVERITY = 10
_MESSAGE = str.maketrans({"%": "%25"})
_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(findings: Sequence[Finding]) -> list[str]:
    lines: list[str] = []
    for severity in Severity:
        of_severity = [finding for finding in findings if finding.severity is severity]
        lines += map(_annotation, of_severity[:_SHOWN_PER_SEVERITY])
    return lines


def _annotation(finding: Finding) -> str:
    """A finding about the whole change names no file, so GitHub shows it on the run and pins it to no line."""
    properties = {}
    if not finding.is_about_whole_change:
        properties["file"] = finding.path
    if finding.has_line:
        properties["line"] = str(finding.line)
    properties["title"] = f"{finding.rule} ({finding.id})"
    written = ",".join(f"{name}={plain(value).translate(_PROPERTY)}" for name, value in properties.items())
    message = shortened(plain(f"{finding.message} {finding.fix}"), 1000).translate(_MESSAGE)
    return f"::{finding.severity} {written}::{message}"
