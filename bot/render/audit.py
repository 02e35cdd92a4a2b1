"""A feature's audit trail, for a terminal and as JSON."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any

from pydantic_core import to_jsonable_python

from bot.insights.audit import AuditAction, AuditEntry
from bot.render.escape import plain, shortened


def trail_text(trail: Sequence[AuditEntry]) -> str:
    return "\n".join(("Audit trail (UTC)", *map(_line, trail)))


def trail_json(trail: Sequence[AuditEntry]) -> Any:
    return to_jsonable_python(trail)


def _line(entry: AuditEntry) -> str:
    line = f"  {entry.at.astimezone(UTC):%Y-%m-%d %H:%M}  #{entry.pull}  {_what_happened(entry)}"
    about = []
    if entry.head:
        about.append(f"commit {entry.head[:7]}")
    if entry.content:
        about.append(f"content {entry.content[:10]}")
    if about:
        line += f" ({', '.join(about)})"
    if entry.reason:
        line += f": {shortened(entry.reason, 300)}"
    return plain(line)


def _what_happened(entry: AuditEntry) -> str:
    by_whom = ""
    if entry.by or entry.automatic:
        by_whom = f" by {entry.by or 'trust'}"
    if entry.action in (AuditAction.LAPSED, AuditAction.WITHDRAWN):
        return f"{entry.gate} approval{by_whom} {entry.action}"
    if entry.gate:
        return f"{entry.gate} {entry.action}{by_whom}"
    if entry.action is AuditAction.WAIVED:
        return f"a finding {entry.action}{by_whom}"
    return f"{entry.action}{by_whom}"
