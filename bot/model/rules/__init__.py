"""The catalogue of built-in rules, a file per validator. It lives here so that configuration can check rule ids."""

from bot.model.findings import Rule
from bot.model.rules import architecture, config, design_system, honesty, packages, security, spec

RULES: dict[str, Rule] = {
    rule.id: rule
    for validator in (spec, config, honesty, security, architecture, packages, design_system)
    for rule in vars(validator).values()
    if isinstance(rule, Rule)
}
