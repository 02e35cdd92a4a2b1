"""A finding as JSON values."""

from typing import Any

from bot.model.findings import Finding, Hop
from bot.render.escape import redacted


def finding_json(finding: Finding) -> dict[str, Any]:
    """`line` is 0 for a finding about a whole file, and `path` is `.` for one about the whole change."""
    described: dict[str, Any] = {
        "id": finding.id,
        "rule": finding.rule,
        "severity": finding.severity,
        "path": redacted(finding.path),
        "line": finding.line,
        "message": redacted(finding.message),
        "fix": redacted(finding.fix),
        "trace": [_hop_json(hop, finding) for hop in finding.trace],
    }
    if finding.before is not None:
        described["before"] = redacted(finding.before)
    if finding.after is not None:
        described["after"] = redacted(finding.after)
    return described


def _hop_json(hop: Hop, finding: Finding) -> dict[str, Any]:
    return {"path": redacted(hop.path or finding.path), "line": hop.line, "note": redacted(hop.note)}
