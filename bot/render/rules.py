"""The list of rules, for a terminal, for programs and as the rules page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from bot.model.findings import Rule
from bot.render.escape import cell, code, plain, prose

_INTRODUCTION = """\
# Rules

<!-- Written by `morph rules --format markdown`. Change the rules in bot/model/rules/, not here. -->

An error fails the `checkpoint` gate; a warning does not. A rule marked † also keeps every gate from approving itself.
[Validators](validators.md) says how to change a rule's severity or paths, suppress a finding, or add your own rules.
"""


@dataclass(frozen=True, slots=True)
class Listed:
    rule: Rule
    severity: str
    """As configured, so it may be `off`."""


def rules_text(rules: Sequence[Listed]) -> str:
    return "\n\n".join(
        f"{plain(listed.rule.id)} ({listed.severity}{', needs a person' if listed.rule.needs_person else ''})\n"
        f"  {plain(listed.rule.summary)}\n  Fix: {plain(listed.rule.fix)}"
        for listed in rules
    )


def rules_json(rules: Sequence[Listed]) -> list[dict[str, Any]]:
    return [
        {
            "id": listed.rule.id,
            "severity": listed.severity,
            "summary": listed.rule.summary,
            "fix": listed.rule.fix,
            "needs_person": listed.rule.needs_person,
        }
        for listed in rules
    ]


def rules_markdown(rules: Sequence[Listed]) -> str:
    return "\n".join([_INTRODUCTION.rstrip(), *_tables(rules)])


def _tables(rules: Sequence[Listed]) -> Iterator[str]:
    for validator, group in groupby(rules, lambda listed: listed.rule.id.partition("/")[0]):
        yield f"\n## {validator}\n\n| rule | severity | what it finds | fix |\n|---|---|---|---|"
        for listed in group:
            severity = listed.severity + (" †" if listed.rule.needs_person else "")
            cells = (code(listed.rule.id), severity, prose(listed.rule.summary), prose(listed.rule.fix))
            yield f"| {' | '.join(map(cell, cells))} |"
