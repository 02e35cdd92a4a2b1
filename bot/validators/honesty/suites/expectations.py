"""Decides whether an edited assertion expects another result, or only spells the same one in another way."""

import re

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import CHANGED_EXPECTATION
from bot.validators.honesty import lexing
from bot.validators.honesty.edits import named, report
from bot.validators.honesty.suites.reading.assertions import EMPTY_VALUES, Assertion
from bot.validators.honesty.suites.reading.frameworks import BROAD_EXCEPTIONS, WILDCARDS, Relation
from bot.validators.honesty.suites.reading.outline import Piece

_CONSTANT_NAME = regex(r"(?:\w+ \. )*([A-Z]\w*)(?: \. class)?")
_NEVER = regex(r"^never \(|Times \. Never|^DidNotReceive")
_NO_TIMES = regex(r"(?:times|Exactly|Received) \( 0 ")
_CALL = regex(r" ?(?:new )?\w+ \(")
_HTTP_STATUS = regex(r"status \( \) \. is([A-Z\d]\w*) \( \)")
_BOUND_OR_PATTERN = regex(r"Than\w*\(|Between\(|[mM]atch\w*\(\W*[^\n]*(?:\[\w-\w|\\\\?[wd])")
_HOLDS_CODE = regex(r"\breturn\b|= > \{|\bfunction \( \w* \)")
_INCLUSIVE = regex(r"(?i)[<>]=|equal|least|most|[gl]te\b|^if\b|false|not\b|!")
_VERIFIES_A_CALL = regex(r"(?i)called\w*_?with|\bverify\w*[(<]|Received\(")
_ESCAPE = regex(r"\\x([\da-fA-F]{2})|\\u([\da-fA-F]{4})")
_PLACEHOLDER = regex(r"\{[A-Za-z_][\w.]*(?:![rs])?\}|(?<=\$)\{[^{}]*\}|\{[A-Za-z_][\w.]*[(\[][^{}]*\}")
_PLACEHOLDER_START = regex(r"\$\{|\bf \"")
_ROUTINE_ARGUMENT = regex(r" , (?:null|None|nil|undefined|10)(?= \))")
_NO_PART_OF_A_VALUE = regex(r'"|\btimeout [=:] [\d_]+|(?<=\w )\[ \d+ \](?= \.)')
"""The quotes around a key, how long to wait, and the index of the item that is looked at."""
_NAME_NO_RESULT = (Relation.HELPER, Relation.NO_ERROR, Relation.DIFFERENT)


def changed_expectation(piece: Piece, line: int, before: str, after: str, changes_source: bool) -> Finding:
    """Words a new expectation by whether anything but tests changes with it."""
    if changes_source:
        message = f"Behaviour changes: {named(piece.name)} now expects another result."
    else:
        message = f"{named(piece.name)} now expects another result, though only tests change."
    return report(CHANGED_EXPECTATION, piece.file.path, line, message, before, after)


def expects_another_result(old: Assertion, new: Assertion) -> bool:
    """Whether no one result could pass both assertions."""
    if old.relation is not new.relation:
        return _are_opposites(old, new) or _are_opposites(new, old)
    if old.of_size != new.of_size:
        size, whole = (old, new) if old.of_size else (new, old)
        has_content = bool(whole.values) and whole.expected not in (*EMPTY_VALUES, "null")
        return old.relation is Relation.EQUAL and size.expected == "0" and has_content
    if old.relation in _NAME_NO_RESULT:
        return False
    if old.is_negated != new.is_negated:
        return old.expected == new.expected
    if old.relation is Relation.EQUAL and _names_another_outcome(old.expected, new.expected):
        return True
    was, now = old.exception_types, new.exception_types
    if old.relation is Relation.RAISES and was and now and was.isdisjoint(now):
        return not any(BROAD_EXCEPTIONS.fullmatch(name) for name in was)
    if not _states_plain_values(old, new):
        return False
    if _VERIFIES_A_CALL.search(old.text) and _follows_a_signature(old, new):
        return False
    # A call that only gains an argument has most likely followed a new signature.
    may_grow = old.relation is not Relation.EQUAL or _CALL.match(old.expected) is not None
    return are_different_values(old.expected, new.expected, may_grow)


def _follows_a_signature(old: Assertion, new: Assertion) -> bool:
    """Whether an expected call keeps its values, while its arguments are reordered or one of them is dropped."""
    if "{" in old.expected or "[" in old.expected:
        return False
    drops_one = new.expected.count(" , ") < old.expected.count(" , ") and set(new.values) <= set(old.values)
    return drops_one or sorted(old.values) == sorted(new.values)


def _states_plain_values(old: Assertion, new: Assertion) -> bool:
    """Whether both assertions name their result, so that other literals mean another result."""
    if old.relation in (Relation.ABOVE, Relation.BELOW) or old.is_negated or not new.is_edit_of(old):
        return False
    if old.relation is not Relation.EQUAL and _BOUND_OR_PATTERN.search(old.text):
        return False
    if ("NthCalled" in old.text) != ("NthCalled" in new.text):
        return False  # One of the literals only says which call is meant.
    if len(WILDCARDS.findall(new.expected)) < len(WILDCARDS.findall(old.expected)) and set(old.values) <= set(
        new.values
    ):
        return False  # It names a value where it accepted any.
    is_now_computed = new.written.count(" + ") > old.written.count(" + ")
    gains_a_remark = new.written.startswith(f"{old.written} , ")
    return not is_now_computed and not gains_a_remark and not _HOLDS_CODE.search(old.expected)


def _names_another_outcome(old: str, new: str) -> bool:
    """Some expectations have no literal: `never()` for a mock, and `status().isOk()` for a response."""
    if bool(_NEVER.search(old)) != bool(_NEVER.search(new)):
        return not _NO_TIMES.search(f"{old} {new}")
    was, now = _HTTP_STATUS.findall(old), _HTTP_STATUS.findall(new)
    return bool(was and now) and was != now


def _are_opposites(first: Assertion, second: Assertion) -> bool:
    if first.relation is Relation.RAISES:
        return second.relation in (Relation.NO_ERROR, Relation.EQUAL, Relation.TRUTH)
    if first.relation is Relation.NO_ERROR:
        return second.relation is Relation.PRESENT
    if first.relation is not Relation.EQUAL:
        return False
    is_strict_bound = second.relation in (Relation.ABOVE, Relation.BELOW) and not _INCLUSIVE.search(second.text)
    if second.relation is Relation.DIFFERENT or is_strict_bound:
        return first.expected == second.expected
    if first.of_size and first.expected == "0":
        return second.relation is Relation.PRESENT and first.subject == second.subject and "Null" not in second.text
    if first.values and first.written == first.expected and second.names_a_boolean:
        return first.subject == second.subject and not first.of_size
    is_something = second.relation is Relation.PRESENT or (second.relation is Relation.PART and not second.is_negated)
    return first.expected == "null" and is_something


def are_different_values(old: str, new: str, may_grow: bool = False) -> bool:
    """Whether two expressions plainly differ in value. `200` and `HTTPStatus.OK` may be the same."""
    if _NO_PART_OF_A_VALUE.sub("", old) == _NO_PART_OF_A_VALUE.sub("", new):
        return False
    old_tokens, new_tokens = lexing.tokens(old), lexing.tokens(new)
    was, now = lexing.literals(old_tokens), lexing.literals(new_tokens)
    old_name, new_name = _CONSTANT_NAME.fullmatch(old), _CONSTANT_NAME.fullmatch(new)
    if old_name and new_name and not was and not now:
        has_same_owner = len(old_tokens) > 1 and old_tokens[:-1] == new_tokens[:-1]
        return has_same_owner and lexing.words(old_name[1]) != lexing.words(new_name[1])
    was_text, now_text = _joined(was), _joined(now)
    if len(was) != len(now) and was_text.replace("\\n", "") == now_text.replace("\\n", ""):
        return False  # Joined strings became a block of text.
    if old in EMPTY_VALUES or new in EMPTY_VALUES:
        return was_text != now_text and _names(old_tokens) == _names(new_tokens)
    if not was or not now or not _names(new_tokens) <= _names(old_tokens):
        return False
    if _is_only_computed_otherwise(old, new):
        return False
    if may_grow and (was_text in now_text or set(was) <= set(now)):
        return False
    return was_text != now_text


def _is_only_computed_otherwise(old: str, new: str) -> bool:
    """Whether the literals may differ though the value does not, as in `parseInt(port)` and `parseInt(port, 10)`."""
    if len(_PLACEHOLDER_START.findall(new)) > len(_PLACEHOLDER_START.findall(old)):
        return True
    if any(old.count(choice) != new.count(choice) for choice in (" if ", " ? ", " | | ", " switch ")):
        return True
    return _ROUTINE_ARGUMENT.sub("", old) == _ROUTINE_ARGUMENT.sub("", new) and old.count(",") != new.count(",")


def _joined(literals: list[str]) -> str:
    """Joins some literals, less what does not change a value: layout, a placeholder's name and escapes."""
    value = re.sub(r'["\s]', "", "".join(literals))
    return _ESCAPE.sub(lambda match: chr(int(match[1] or match[2], 16)), _PLACEHOLDER.sub("{}", value))


def _names(tokens: list[str]) -> set[str]:
    """Returns the variables and functions in an expression. Keys are left out."""
    names = set()
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token.isidentifier() and following != ":" and not lexing.literals([token]):
            names.add(token)
    return names
