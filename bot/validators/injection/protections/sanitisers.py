"""Finds edits that leave a sanitiser with fewer rules than it had, or that stop it from being run."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from bot.model.regex import regex
from bot.validators.injection.catalogs import escapers, safeguards
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import EditedPassage, TextEdit, functions_in

_HANDED_OVER = regex(r"(?m)(?:\b\w++: |[(,] ?)(?:[\w$]++(?:\.|::))*+(\w++)(?:\)|,?$)")
_CALLED = regex(r"\b(\w++)\(")
_LARGEST_REMOVAL = 150
"""An edit that removes more lines than this is more likely dropping a feature."""


def _shrinkage(old: str, new: str) -> int:
    """Returns by how many characters the lines that hold rules have shrunk."""
    sizes = [sum(len("".join(line.split())) for line in safeguards.RULE_LINE.findall(code)) for code in (old, new)]
    return sizes[0] - sizes[1]


def loosened_rules(edit: TextEdit) -> Iterator[LostProtection]:
    if not escapers.HINT.search(edit.new.text):
        return
    has_shrunk = _shrinkage(edit.removed, edit.added) > 0
    told = set()
    for passage in edit.passages:
        exemptions = _exemptions_gained(passage)
        if exemptions > 0:
            what = "adds an exception to"
        elif exemptions == 0 and has_shrunk and _loses_rules(passage):
            what = "takes rules out of"
        else:
            continue
        name = _sanitiser_around(passage)
        if name and name not in told:
            told.add(name)
            message = f"This change {what} `{name}`, so it may let more through."
            yield LostProtection(escapers.risk_of_sanitiser(name), edit.new.path, passage.line_at(), message)


def unhooked(edit: TextEdit, change: Sequence[TextEdit], helpers: Mapping[str, int]) -> Iterator[LostProtection]:
    """Yields the sanitisers that a small edit no longer calls, or hands to something by name, whatever they got."""
    if edit.removed.count("\n") > _LARGEST_REMOVAL or not escapers.HINT.search(edit.removed):
        return
    for passage in edit.passages:
        handed = [name for name in _HANDED_OVER.findall(passage.old) if escapers.names_escaper(name)]
        called = [name for name in _CALLED.findall(passage.old) if escapers.is_sanitiser(name) or name in helpers]
        for name in dict.fromkeys([*handed, *called]):
            risk = escapers.risk_of(name) or helpers.get(name, 0)
            is_only_defined = edit.removed.count(name) == 1 and any(
                name == gone.name for gone in passage.removed_functions
            )
            is_gone = name in handed or name not in edit.new.text
            if risk and is_gone and not is_only_defined and not any(name in other.added for other in change):
                yield LostProtection(risk, edit.new.path, passage.line_at(), f"This change stops applying `{name}`.")


def _exemptions_gained(passage: EditedPassage) -> int:
    return len(safeguards.EXEMPTION.findall(passage.new)) - len(safeguards.EXEMPTION.findall(passage.old))


def _loses_rules(passage: EditedPassage) -> bool:
    """The rules must shrink by more than a tidying up would, and not be those of what is allowed."""
    old = _remaining_code(passage)
    if _shrinkage(old, passage.new) <= 0 or safeguards.ALLOW_LIST.search(passage.preceding[-2_000:]):
        return False
    has_lost_literal = any(literal not in passage.new_file.text for literal in safeguards.LITERAL.findall(old))
    return has_lost_literal or ("\n" not in old.strip() and bool(passage.new.strip()) and not passage.new_calls)


def _remaining_code(passage: EditedPassage) -> str:
    """A function that is removed whole is judged where it was called."""
    code = passage.old
    for function in passage.removed_functions:
        code = code.replace(passage.old[function.start : function.end], "")
    return code


def _sanitiser_around(passage: EditedPassage) -> str | None:
    """Returns the name of the function, constant or file that the passage is in, if that is named as a sanitiser."""
    first_line = passage.old.lstrip("\n").partition("\n")[0]
    text = passage.preceding + first_line
    names = [function.name for function in functions_in(text) if function.end >= len(text)]
    names += re.findall(r"\b([A-Z_]{4,}+) ?[=:] ?(?:[\[({/\"']|new |re\.|regexp\.|Pattern\.)", first_line)[:1]
    names.append(posixpath.basename(passage.new_file.path).partition(".")[0])
    return next((name for name in names if escapers.risk_of_sanitiser(name) and name in text + names[-1]), None)
