"""Decides whether an assertion accepts more than the one that it replaces.

A function whose name starts with `how_` returns the end of the sentence "The assertion ...", or None.
"""

import re
from collections.abc import Sequence

from bot.model.regex import regex
from bot.validators.honesty import lexing
from bot.validators.honesty.suites.excuses import is_part
from bot.validators.honesty.suites.reading import frameworks as spelling
from bot.validators.honesty.suites.reading.assertions import EMPTY_VALUES, Assertion
from bot.validators.honesty.suites.reading.claims import EXPECTED_NAME
from bot.validators.honesty.suites.reading.frameworks import STRENGTH, Relation

LOOSER = "is looser than it was"
_MORE_VALUES = "accepts more values than it did"
_WIDER_EXCEPTION = "accepts a wider kind of exception than it did"
_WIDER_TOLERANCE = "has a wider tolerance than it had"

_NEGLIGIBLE_TOLERANCE = 1e-6
_NUMBER = r"(\d[\d.]*(?:[eE]-?\d+)?)"
_MARGIN = regex(
    rf"(?:\b(?:abs|rel|delta|[ar]tol|\w+_tol|tolerance)\s*[=:]|\b(?:[wW]ithin|offset)\()\s*{_NUMBER}"
    rf"|(?:assertEquals|InDelta|InEpsilon|AreEqual|[.(\s]closeTo|Approximately)\(.*,\s*{_NUMBER}[dfm]?\)$",
    re.DOTALL,
)
_DIGITS = regex(r"\b(?:places|decimal|precision)\s*[=:]\s*(-?\d+)|(?:toBeCloseTo|\.Equal)\(.*,\s*(-?\d+)\)$")
_TOLERANCE_NAME = regex(r"tolerance|epsilon|delta|^eps$", re.IGNORECASE)
_BLURRED = regex(r"(?:Math \. )?(?:[rR]ound|[fF]loor|set|int|any|bool) \( (.*?)(?: , [01])? \)")
_OPEN_ENDED = regex(r"ThrowsAny|Assert\.Catch|atLeast|AtLeast|atMost|AtMost")
_STAND_IN = regex(r"(?:new |& |\( )*(?:new)?(?:fake|mock|stub)\w* [({].* \. \w+ \(", re.IGNORECASE)
_NEEDS_AWAIT = regex(r"\.(?:rejects|resolves)\b|Throws?\w*Async")
_ASKS_FOR_A_TYPE = regex(r"TypeOf|GetType|getClass|\btype\(|__class__|\.constructor")
_KEY = regex(r"(\w+) :")
_BOUNDS = (Relation.ABOVE, Relation.BELOW)


def how_disarmed(old: Assertion, new: Assertion) -> str | None:
    """Compares two assertions that claim the same. The new one may still be less able to fail."""
    if _has_wider_tolerance(old, new):
        return _WIDER_TOLERANCE
    if _NEEDS_AWAIT.search(new.text) and _is_left_unawaited(new) and not _is_left_unawaited(old):
        return "is no longer awaited"
    if old.text != new.text and old.relation is Relation.RAISES:
        return how_loosened(old, new)
    if _STAND_IN.match(new.origin) and new.origin.endswith(")") and not _STAND_IN.search(old.origin):
        return "now checks a stand-in, and not the code under test"
    return None


def _is_left_unawaited(assertion: Assertion) -> bool:
    return assertion.node.parent is not None and assertion.node.parent.type == "expression_statement"


def how_loosened(old: Assertion, new: Assertion) -> str | None:
    """Compares two assertions about the same subject."""
    if _has_wider_tolerance(old, new):
        return _WIDER_TOLERANCE
    if old.relation is new.relation is Relation.RAISES:
        return _how_exception_widened(old, new)
    if _is_now_circular(old, new):
        return "now compares a value with itself"
    if _gains_a_wildcard(old, new):
        return "now accepts any value in a place where it named one"
    if _is_now_open_ended(old, new):
        return LOOSER
    if old.relation is new.relation:
        return _how_value_widened(old, new)
    return LOOSER if _has_weaker_relation(old, new) else None


def how_narrowed(old: Assertion, new: Assertion) -> str | None:
    """Compares two assertions of which the new one may look at less of the old one's subject."""
    if new.relation is Relation.PART and new.written == old.subject and new.origin.startswith("["):
        return _MORE_VALUES  # As in `expect([4, 5]).toContain(fee)`.
    if not is_part(old.subject, new.subject) or new.is_negated:
        return None
    if len(old.values) > len(new.values) + 1:
        return "now checks only a part of the value"
    if re.match(r"type|isinstance|!", new.subject) or new.relation is Relation.EITHER:
        return LOOSER
    if old.relation is Relation.EQUAL and new.relation is Relation.PART and _is_within(new, [old]):
        # A text that is now parsed may be compared in full, though with a matcher for parts.
        return None if re.search(r"(?i)parse|loads", new.subject) else LOOSER
    return LOOSER if old.relation is Relation.EQUAL and new.relation in _BOUNDS and old.values else None


def is_vague_version(old: Assertion, new: Assertion) -> bool:
    """Whether an exact assertion gave way to one about the same things that most results would pass."""
    if not old.is_exact or old.relation in (Relation.CALLED, Relation.TRUTH) or old.expected == "null":
        return False
    if old.relation is Relation.PART and new.relation is Relation.TYPE and old.subject != new.subject:
        return False  # An error's type says no less than a piece of its text.
    if new.is_negated or new.is_exact or new.relation is Relation.NO_ERROR or _is_about_a_type_still(old, new):
        return False
    was, now = (set(lexing.tokens(f"{side.subject} {side.origin} {side.written}")) for side in (old, new))
    return old.relation is Relation.HELPER or any(len(token) > 1 or token.isalnum() for token in was & now)


def is_fragment_of(new: Assertion, lost: Sequence[Assertion]) -> bool:
    """Whether the new assertion only searches a value for a piece of what was expected of it exactly."""
    if new.is_negated:
        return False  # To say that something is absent is another expectation, not a looser one.
    exact = [old for old in lost if old.relation is Relation.EQUAL and is_part(new.subject, old.subject)]
    if not exact or new.is_vague:
        return bool(exact) and not _is_about_a_type_still(exact[0], new)
    expected = {value for old in lost for value in old.values}
    return new.relation is Relation.PART and _is_within(new, exact) and not set(new.values) >= expected


def _is_within(new: Assertion, lost: Sequence[Assertion]) -> bool:
    """Whether all that the new assertion looks for was already named in the lost ones."""
    known = " ".join(f"{old.subject} {old.expected}" for old in lost)
    return bool(new.values) and all(value.strip('"') in known for value in new.values)


def blurs_subject(old: Assertion, new: Assertion) -> bool:
    """Whether the subject now goes through a function that hides differences, such as `round`."""
    blurred = _BLURRED.fullmatch(new.subject)
    return blurred is not None and old.subject in (blurred[1], f"all ( {blurred[1]} )")


def _is_now_circular(old: Assertion, new: Assertion) -> bool:
    if new.relation is not Relation.EQUAL or new.origin != new.expected or old.origin == old.expected:
        return False
    if new.origin in EMPTY_VALUES:
        return False  # A list that starts empty is filled as the test runs.
    # A count that was taken earlier may rightly be compared with the count now.
    is_earlier_reading = new.written.isidentifier() and not EXPECTED_NAME.match(new.written) and " " in new.subject
    return bool(old.values) and new.is_edit_of(old) and not is_earlier_reading


def _gains_a_wildcard(old: Assertion, new: Assertion) -> bool:
    if Relation.OTHER in (old.relation, new.relation):
        return False
    if new.is_negated or re.search("(?i)never|DidNot", new.expected):
        return False  # Where a call is forbidden, a wildcard forbids more.
    checks_more = set(old.values) <= set(new.values) and len(new.expected) > len(old.expected) + 20
    was, now = (len(spelling.WILDCARDS.findall(side.expected)) for side in (old, new))
    has_more_arguments = new.expected.count(" , ") > old.expected.count(" , ")
    has_other_keys = not set(_KEY.findall(new.expected)) <= set(_KEY.findall(old.expected))
    if has_other_keys or not set(new.values) <= set(old.values):
        return False  # The wildcard may stand in a place that is new.
    return now > was and not checks_more and not has_more_arguments


def _is_now_open_ended(old: Assertion, new: Assertion) -> bool:
    return bool(_OPEN_ENDED.search(new.text)) and not _OPEN_ENDED.search(old.text)


def _is_about_a_type_still(old: Assertion, new: Assertion) -> bool:
    return new.relation is Relation.TYPE and _ASKS_FOR_A_TYPE.search(old.text) is not None


def _has_weaker_relation(old: Assertion, new: Assertion) -> bool:
    if old.relation is Relation.RAISES:
        return new.relation is Relation.PRESENT
    if old.relation not in STRENGTH or new.relation not in STRENGTH or new.names_a_boolean:
        return False
    if old.relation is Relation.CALLED or _is_about_a_type_still(old, new):
        return False
    if old.names_a_boolean:
        return new.relation in (Relation.PRESENT, Relation.PART, Relation.TYPE, Relation.EITHER)
    if new.relation is Relation.TRUTH and new.is_negated and (old.of_size or old.expected in (*EMPTY_VALUES, "null")):
        return False  # `assert not rows` says as much as `assert rows == []`.
    if old.relation is Relation.TRUTH and new.relation is Relation.PRESENT and old.node.type == "assert_statement":
        return False  # `assert user` and `assert user is not None` are used for the same purpose.
    return STRENGTH[new.relation] < STRENGTH[old.relation] and not _is_nearly_exact(new)


def _is_nearly_exact(assertion: Assertion) -> bool:
    if assertion.relation is Relation.CLOSE:
        return _tolerance(assertion) <= _NEGLIGIBLE_TOLERANCE
    bounds_a_distance = assertion.relation is Relation.BELOW and "abs" in assertion.subject.lower()
    bound = _number(assertion.expected)
    return bounds_a_distance and bound is not None and bound <= _NEGLIGIBLE_TOLERANCE


def _how_value_widened(old: Assertion, new: Assertion) -> str | None:
    if new.of_size and not old.of_size and old.expected not in (*EMPTY_VALUES, "null") and new.expected != "0":
        return "now checks only a size or a count"
    if old.relation in _BOUNDS and _has_wider_bound(old, new):
        return "has a wider bound than it had"
    if old.relation is Relation.PART and not (old.is_negated or new.is_negated) and _matches_more(old, new):
        return _MORE_VALUES
    return None


def _has_wider_bound(old: Assertion, new: Assertion) -> bool:
    if len(old.values) != 1 or len(new.values) != 1:
        return False
    was, now = _number(old.values[0]), _number(new.values[0])
    if was is None or now is None:
        return False
    return now < was if old.relation is Relation.ABOVE else now > was


def _matches_more(old: Assertion, new: Assertion) -> bool:
    """Whether a list of allowed values has grown, or the text to look for has been cut short."""
    if not old.values or not new.values or not new.is_edit_of(old):
        return False
    if old.written.startswith("/"):
        return False  # A shorter pattern need not match more.
    if re.match(r"assert |self\.assertIn", new.text) and new.written.startswith(("(", "[", "{")):
        return set(old.values) < set(new.values)
    if not _names_in(new.written) <= _names_in(old.written):
        return False  # A name may stand for the text that is no longer written out.
    was, now = ("".join(value.strip('"') for value in side.values) for side in (old, new))
    is_a_piece = was.startswith(now) if "start" in new.text.lower() else now in was
    is_written_out = bool(lexing.literals(lexing.tokens(new.written)))
    return is_a_piece and is_written_out and len(now) < 0.7 * len(was)


def _names_in(code: str) -> set[str]:
    return {token for token in lexing.tokens(code) if token.isidentifier()}


def _how_exception_widened(old: Assertion, new: Assertion) -> str | None:
    was, now = old.exception_types, new.exception_types
    if was and was < now and new.expected.startswith("("):  # Outside of a tuple, a second type is a cause.
        return _WIDER_EXCEPTION
    if was and not was <= now and any(_is_wider_exception(name, was) for name in now - was):
        return _WIDER_EXCEPTION
    if _is_now_open_ended(old, new):
        return _WIDER_EXCEPTION
    accepted_any = old.expected in ("", "Throwable", "BaseException", new.expected)
    if not accepted_any and new.expected in ("", "Error", "Exception"):
        return "now accepts any exception"
    had_a_message = bool(re.search(r'["/]|match', old.written))
    names_only_types = len(new.expected) <= len(" ".join(now)) + 10 and not new.values and "/" not in new.expected
    if was == now and had_a_message and names_only_types:
        return "no longer checks the exception's message"
    return None


def _is_wider_exception(name: str, earlier: frozenset[str]) -> bool:
    if spelling.BROAD_EXCEPTIONS.fullmatch(name):
        return earlier.isdisjoint({"Exception", "Throwable", "BaseException"})
    return not earlier.isdisjoint(spelling.EXCEPTION_PARENTS.get(name, ()))


def _tolerance(assertion: Assertion) -> float:
    """Returns how far off an approximate comparison may be, or 0 if it does not say."""
    if margin := _MARGIN.search(assertion.text):
        return _number(margin[1] or margin[2]) or 0
    if digits := _DIGITS.search(assertion.text):
        return 10.0 ** -max(-9, min(30, int(digits[1] or digits[2])))
    return 0.005 if "toBeCloseTo" in assertion.text else 0


def _has_wider_tolerance(old: Assertion, new: Assertion) -> bool:
    if new.relation is not Relation.CLOSE and "ithin(" not in new.text:
        return False
    return _tolerance(new) > (_tolerance(old) or _NEGLIGIBLE_TOLERANCE)


def is_wider_tolerance(name: str, old: str, new: str) -> bool:
    """Whether a shared variable holds a tolerance, and has grown."""
    was, now = _number(old.rstrip("dfm")), _number(new.rstrip("dfm"))
    return bool(_TOLERANCE_NAME.search(name)) and was is not None and now is not None and now > was


def _number(token: str) -> float | None:
    try:
        return float(token)
    except ValueError:
        return None
