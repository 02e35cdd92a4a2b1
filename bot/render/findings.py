"""A finding as JSON values."""

from typing import Any

from bot.model.findings import Finding, Hop


def finding_json(finding: Finding) -> dict[str, Any]:
    """Returns a finding as JSON values.

    `line` is 0 for a finding about a whole file, and `path` is `.` for one about the whole change.
    """
    described: dict[str, Any] = {
        "id": finding.id,
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message,
        "fix": finding.fix,
        "trace": [_hop_json(hop, finding) for hop in finding.trace],
    }
    if finding.before is not None:
        described["before"] = finding.before
    if finding.after is not None:
        described["after"] = finding.after
    return described


def _hop_json(hop: Hop, finding: Finding) -> dict[str, Any]:
    return {"path": hop.path or finding.path, "line": hop.line, "note": hop.note}
