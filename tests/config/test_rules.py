import pytest

from bot.config.rules import configured
from bot.config.settings import RuleSettings, Settings
from bot.model.rules.security import NOT_CHECKED, SUPPRESSION, XSS

OFF, WARN = RuleSettings(severity="off"), RuleSettings(severity="warning")


def severities(rule, rules):
    finding = rule.finding("src/app.py", 1, "", fingerprint="")
    return [each.severity for each in configured([finding], Settings(rules=rules))]


@pytest.mark.parametrize(
    "rules, expected",
    [
        ({}, ["error"]),
        ({"packages": OFF}, ["error"]),
        ({XSS.id: WARN}, ["warning"]),
        ({"security": OFF}, []),
        ({"security": OFF, XSS.id: WARN}, ["warning"]),
        ({"security": WARN, XSS.id: RuleSettings(paths=("src/",))}, ["warning"]),
        ({XSS.id: RuleSettings(paths=("web/",))}, []),
        ({"security": RuleSettings(exclude=("src/",)), XSS.id: RuleSettings(exclude=("web/",))}, []),
    ],
)
def test_severity_and_paths(rules, expected):
    assert severities(XSS, rules) == expected


def test_a_safeguard_changes_only_by_its_own_name():
    assert severities(NOT_CHECKED, {"security": OFF}) == ["error"]
    assert severities(NOT_CHECKED, {NOT_CHECKED.id: WARN}) == ["warning"]


def test_a_suppression_can_be_forbidden_but_not_hidden():
    assert severities(SUPPRESSION, {SUPPRESSION.id: RuleSettings(severity="error")}) == ["error"]
    assert severities(SUPPRESSION, {SUPPRESSION.id: OFF}) == ["warning"]
