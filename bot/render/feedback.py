"""What went wrong, as text that a coding agent can act on as it stands."""

from collections.abc import Sequence

from bot.model.evidence.reports import CaseCounts
from bot.model.findings import Finding
from bot.render.escape import plain, plain_lines, shortened

_MOST_FINDINGS = 50
_LONGEST_ITEM = 1200
_LONGEST_EXCERPT = 200


def feedback(findings: Sequence[Finding], tests: CaseCounts | None = None, reasons: Sequence[str] = ()) -> str:
    """Returns "" when there is nothing to fix. `reasons` are what reviewers said, inline comments included."""
    tests = tests or CaseCounts()
    errors = [finding for finding in findings if finding.is_error]
    failures = [f"{case.name}: {case.message}" for case in tests.failures]
    sections = [
        _section("Fix these findings:", [_finding(error) for error in errors[:_MOST_FINDINGS]], len(errors)),
        _section("Make these tests pass, without skipping or deleting them:", failures, tests.failed),
        _section("Make the tests report their results:", tests.problems),
        _section("Answer this feedback:", reasons, keeps_lines=True),
    ]
    return "\n\n".join(section for section in sections if section)


def _finding(finding: Finding) -> str:
    parts = [f"{finding.place} [{finding.rule}] {finding.message}"]
    if finding.before:
        parts.append(f"Before: {shortened(finding.before, _LONGEST_EXCERPT)}")
    if finding.after:
        parts.append(f"Now: {shortened(finding.after, _LONGEST_EXCERPT)}")
    parts.append(f"Fix: {finding.fix}")
    return " ".join(parts)


def _section(title: str, items: Sequence[str], total: int = 0, keeps_lines: bool = False) -> str:
    """`total` counts the items that are left out too. A reviewer's lines are kept, since they may suggest code."""
    lines = []
    for item in items:
        text = plain_lines(item.replace("\r\n", "\n")) if keeps_lines else plain(item)
        lines.append("- " + shortened(text, _LONGEST_ITEM).replace("\n", "\n  "))
    if total > len(items):
        lines.append(f"- and {total - len(items):,} more")
    return "\n".join([title, *lines]) if lines else ""
