"""Finds options, headers and tests that a change switches off or drops. Their spellings are in the catalogs."""

from collections.abc import Iterator, Sequence

from bot.validators.injection.catalogs import options, safeguards
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import EditedPassage, TextEdit, line_around


def switched_off(edit: TextEdit) -> Iterator[LostProtection]:
    """Yields the settings that the change adds, and that let markup through."""
    data = edit.new.data
    for setting in options.RISKY_SETTINGS:
        if not any(word in data for word in setting.words):
            continue
        if len(setting.pattern.findall(edit.added)) <= len(setting.pattern.findall(edit.removed)):
            continue
        if setting.replaces and not setting.replaces.search(edit.removed):
            continue
        for hunk in edit.hunks:
            passage = EditedPassage(edit.old, edit.new, hunk)
            if match := setting.pattern.search(passage.new):
                message = f"This change {setting.effect}."
                yield LostProtection(setting.risk, edit.new.path, passage.line_at(match.start()), message)
                break


def lost_safeguards(edit: TextEdit, change: Sequence[TextEdit]) -> Iterator[LostProtection]:
    """Yields the first safeguard against each risk that goes from code that stays, and that no other file gains."""
    told = set()
    for safeguard in safeguards.SAFEGUARDS:
        if not edit.new.path.endswith(safeguard.suffixes) or safeguard.topic not in edit.new.data:
            continue
        if safeguard.risk in told or not safeguard.pattern.search(_removed(edit, safeguard)):
            continue
        count = sum(len(safeguard.pattern.findall(_removed(other, safeguard))) for other in change if other.passages)
        count -= sum(len(safeguard.pattern.findall(_added(other, safeguard))) for other in change)
        passage = next((passage for passage in edit.passages if _loses(passage, safeguard)), None)
        if count > 0 and passage:
            told.add(safeguard.risk)
            message = f"This change removes {safeguard.name}."
            yield LostProtection(safeguard.risk, edit.new.path, passage.line_at(), message)


def _removed(edit: TextEdit, safeguard: safeguards.Safeguard) -> str:
    return edit.removed_with_comments if safeguard.is_comment else edit.removed


def _added(edit: TextEdit, safeguard: safeguards.Safeguard) -> str:
    return edit.added_with_comments if safeguard.is_comment else edit.added


def _loses(passage: EditedPassage, safeguard: safeguards.Safeguard) -> bool:
    if safeguard.is_comment and len("".join(passage.old.split())) <= len("".join(passage.new.split())) // 2:
        return False
    if "".join(passage.old.split()) == "".join(passage.new.split()):
        return False
    if len(safeguard.pattern.findall(passage.new)) >= max(1, len(safeguard.pattern.findall(passage.old))):
        return False
    if any(map(safeguards.STANDS_IN.search, passage.new_calls - {"mark_safe"})):
        return False
    old = passage.old_with_comments if safeguard.is_comment else passage.old
    for match in safeguard.pattern.finditer(old):
        # A comment may stand above the function that it is about.
        code_after = len(old) - len(passage.old[match.start() :].lstrip())
        is_in_dead_code = passage.is_in_removed_function(code_after)
        if not is_in_dead_code and "TODO" not in "".join(line_around(old, match.start())):
            return True
    return False
