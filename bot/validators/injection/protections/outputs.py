"""Finds values that a change moves from an output which escapes them to one which does not."""

import re
from collections.abc import Iterator

from bot.validators.injection.catalogs import escapers, landings
from bot.validators.injection.catalogs.variable_names import Content, content_of, is_ready_markup, is_typed_by_people
from bot.validators.injection.protections.expressions import shown
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import TextEdit
from bot.validators.injection.risks import HTML


def swapped_outputs(edit: TextEdit) -> Iterator[LostProtection]:
    for swap in landings.OUTPUT_SWAPS:
        if swap.mark not in edit.added or not edit.new.path.endswith(swap.suffixes):
            continue
        for passage in edit.passages:
            swapped = _values(swap.safe, passage.old) - _values(swap.safe, passage.new)
            swapped -= _values(swap.raw, passage.old)
            for output in swap.raw.finditer(passage.new) if swapped else ():
                name = shown(output["value"])
                if output["value"] in swapped and content_of(name) is not Content.NUMBER and not is_ready_markup(name):
                    blocks = is_typed_by_people(name) and not re.search(escapers.ANY_ESCAPER, edit.added)
                    message = f"This change shows `{name}` as HTML, where it was shown as text."
                    yield LostProtection(HTML, edit.new.path, passage.line_at(output.start()), message, blocks)


def _values(pattern: re.Pattern[str], code: str) -> set[str]:
    return {output["value"] for output in pattern.finditer(code)}
