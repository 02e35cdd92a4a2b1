"""Applies a team's `rules` settings to findings."""

from collections.abc import Iterable
from dataclasses import replace

from bot.config.globs import matcher
from bot.config.settings import RuleSettings, Settings
from bot.model.findings import Finding, Severity
from bot.model.rules import RULES
from bot.model.rules.security import NOT_CHECKED, SUPPRESSION

SAFEGUARDS = frozenset({NOT_CHECKED.id, *(rule.id for rule in RULES.values() if rule.needs_person)})
"""These keep a change from passing unseen, so a setting for a whole validator does not reach them."""

_DEFAULT = RuleSettings()


def configured(findings: Iterable[Finding], settings: Settings) -> list[Finding]:
    """Returns the findings that the team wants, at the severity that it wants."""
    kept = []
    for finding in findings:
        wanted = settings_of(finding.rule, settings)
        is_included = not wanted.paths or matcher(wanted.paths)(finding.path)
        is_excluded = matcher(wanted.exclude)(finding.path)
        if is_included and not is_excluded and wanted.severity != "off":
            kept.append(replace(finding, severity=Severity(wanted.severity or finding.severity)))
    return kept


def settings_of(rule: str, settings: Settings) -> RuleSettings:
    """Returns the settings that apply to a rule. Its own keys win over its validator's."""
    own = settings.rules.get(rule, _DEFAULT)
    if rule == SUPPRESSION.id:  # If this one could be lost, any author could switch any rule off unseen.
        return RuleSettings(severity="error") if own.severity == "error" else _DEFAULT
    shared = _DEFAULT if rule in SAFEGUARDS else settings.rules.get(rule.partition("/")[0], _DEFAULT)
    return own.with_changes(
        severity=own.severity or shared.severity, paths=own.paths or shared.paths, exclude=own.exclude + shared.exclude
    )
