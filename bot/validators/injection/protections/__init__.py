"""Finds protections that a change takes away from code that stays.

The sink is often out of sight: in the browser, behind a database, or in a helper. That someone once had to guard the
value is then the best evidence there is. All of this works on text, so it serves any language or template.
"""

from collections.abc import Sequence
from itertools import chain

from bot.validators.injection.protections import checks, escaping, outputs, parameters, sanitisers, settings
from bot.validators.injection.protections.escaper_uses import EscapersOfChange
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import TextEdit

_MOST_PER_FILE = 30


def lost_protections(edits: Sequence[TextEdit]) -> dict[str, list[LostProtection]]:
    """Takes all the files of a change, since what one loses another may gain. Returns the losses by path."""
    escapers = EscapersOfChange(edits)
    by_path = {}
    for edit in edits:
        losses = list(settings.switched_off(edit))
        if edit.passages:
            losses += escaping.lost_escapers(edit, escapers)
            losses += outputs.swapped_outputs(edit)
            losses += parameters.lost_parameters(edit)
            # These say less about what went wrong, so they speak only of risks that nothing above has.
            for find in (checks.lost_checks, sanitisers.loosened_rules):
                told = {loss.risk for loss in losses}
                losses += [loss for loss in find(edit) if loss.risk not in told]
            told = {loss.risk for loss in losses} | {risk for risk, _ in escapers.gained}
            for loss in chain(
                settings.lost_safeguards(edit, edits), sanitisers.unhooked(edit, edits, escapers.helpers)
            ):
                if loss.risk not in told:
                    told.add(loss.risk)
                    losses.append(loss)
        losses.sort(key=lambda loss: not loss.blocks)
        by_path[edit.new.path] = losses[:_MOST_PER_FILE]
    return by_path
