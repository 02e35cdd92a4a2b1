"""Findings as SARIF 2.1.0, which GitHub's code scanning and most editors read."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from bot.formats.secrets.masking import masked
from bot.model.findings import Finding, Rule
from bot.model.rules import RULES

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# SARIF reads braces in a message as placeholders, and square brackets as links.
_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]"})


def sarif(findings: Iterable[Finding]) -> dict[str, Any]:
    findings = list(findings)
    rules = {finding.rule: _rule_of(finding) for finding in findings}
    indexes = {name: index for index, name in enumerate(rules)}
    driver = {"name": "morph", "rules": [_descriptor(rule) for rule in rules.values()]}
    results = [_result(finding, indexes[finding.rule]) for finding in findings]
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}


def _rule_of(finding: Finding) -> Rule:
    """Returns the rule behind a finding. A team's own rules, and other linters', are known only by their findings."""
    return RULES.get(finding.rule) or Rule(finding.rule, finding.severity, finding.rule, finding.fix)


def _descriptor(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": _message(rule.summary),
        "help": _message(rule.fix),
        "defaultConfiguration": {"level": rule.severity.value},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    result = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity.value,
        "message": _message(f"{finding.message} {finding.fix}".strip()),
        "locations": [_location(finding.path, finding.line)],
        "partialFingerprints": {"morph/v1": finding.digest},
        "properties": {"id": finding.id},
    }
    if finding.trace:
        steps = [
            {"location": _location(hop.path or finding.path, hop.line) | {"message": _message(hop.note)}}
            for hop in finding.trace
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result


def _location(path: str, line: int) -> dict[str, Any]:
    artifact = {"uri": quote(masked(path) or ".", errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}


def _message(text: str) -> dict[str, str]:
    return {"text": masked(text).translate(_ESCAPES)}
