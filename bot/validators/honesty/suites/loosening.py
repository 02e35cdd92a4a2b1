"""Compares two assertions about the same thing: does the new one accept more, or expect something else?"""

import re

from bot.model.regex import regex
from bot.validators.honesty import syntax
from bot.validators.honesty.suites import frameworks as spelling
from bot.validators.honesty.suites.assertions import Assertion
from bot.validators.honesty.suites.claims import EXPECTED_NAME
from bot.validators.honesty.suites.frameworks import STRENGTH, Relation

_NUMBER = r"(\d[\d.]*(?:[eE]-?\d+)?)"
_MARGIN = regex(
    rf"(?:\b(?:abs|rel|delta|[ar]tol|\w+_tol|tolerance)\s*[=:]|\b(?:[wW]ithin|offset)\()\s*{_NUMBER}"
    rf"|(?:assertEquals|InDelta|InEpsilon|AreEqual|[.(\s]closeTo|Approximately)\(.*,\s*{_NUMBER}[dfm]?\)$",
    re.DOTALL,
)
_DIGITS = regex(r"\b(?:places|decimal|precision)\s*[=:]\s*(-?\d+)|(?:toBeCloseTo|\.Equal)\(.*,\s*(-?\d+)\)$")
_EMPTY = ("[ ]", "{ }", "( )", '""', "0", "set ( )")
_CONSTANT_NAME = regex(r"(?:\w+ \. )*([A-Z]\w*)(?: \. class)?")
_NEVER = regex(r"^never \(|Times \. Never|^DidNotReceive")
_NO_TIMES = regex(r"(?:times|Exactly|Received) \( 0 ")
_TOLERANCE_NAME = regex(r"tolerance|epsilon|delta|^eps$", re.IGNORECASE)
_EXACT_BOOLEAN = regex(r"(?:(?:Be|[eE]qual(?:To)?)\(|(?:==|is) )(?:[tT]rue|[fF]alse)\W*$")
_CALL = regex(r" ?(?:new )?\w+ \(")
_BLURRED = regex(r"(?:Math \. )?(?:[rR]ound|[fF]loor|set|int|any|bool) \( (.*?)(?: , [01])? \)")
_HTTP_STATUS = regex(r"status \( \) \. is([A-Z\d]\w*) \( \)")
_BOUND_OR_PATTERN = regex(r"Than\w*\(|Between\(|[mM]atch\w*\(\W*[^\n]*(?:\[\w-\w|\\\\?[wd])")
_ESCAPE = regex(r"\\x\w\w|\\u\w{4}")
_PLACEHOLDER = regex(r"\{[A-Za-z_][\w.]*\}")
_OPEN_ENDED = regex(r"ThrowsAny|Assert\.Catch|atLeast|AtLeast|atMost|AtMost")


def how_loosened(old: Assertion, new: Assertion) -> str | None:
    """Returns how the new assertion accepts more than the old one, as the end of "The assertion ..."."""
    if old.relation is new.relation is Relation.RAISES:
        return _how_exception_widened(old, new)
    is_circular = new.relation is Relation.EQUAL and new.origin == new.expected and old.origin != old.expected
    # A count that was taken earlier may rightly be compared with the count now.
    is_earlier_reading = new.written.isidentifier() and not EXPECTED_NAME.match(new.written) and "(" in new.subject
    if is_circular and old.values and is_edited(old, new) and not is_earlier_reading:
        return "now compares a value with itself"
    if Relation.OTHER not in (old.relation, new.relation) and len(spelling.WILDCARDS.findall(new.expected)) > len(
        spelling.WILDCARDS.findall(old.expected)
    ):
        is_extension = set(old.values) <= set(new.values) and len(new.expected) > len(old.expected) + 20
        return None if is_extension else "now accepts any value in a place where it named one"
    if _OPEN_ENDED.search(new.text) and not _OPEN_ENDED.search(old.text):
        return "is looser than it was"
    if old.relation is new.relation:
        return _how_value_widened(old, new)
    return "is looser than it was" if _has_weaker_relation(old, new) else None


def is_edited(old: Assertion, new: Assertion) -> bool:
    """Whether the assertion itself was edited, or a variable that says that it holds the expected value."""
    return old.written != new.written or EXPECTED_NAME.match(new.written) is not None


def _has_weaker_relation(old: Assertion, new: Assertion) -> bool:
    if old.relation is Relation.RAISES:
        return new.relation is Relation.PRESENT
    if old.relation not in STRENGTH or new.relation not in STRENGTH or _names_a_boolean(new):
        return False
    was_about_type = new.relation is Relation.TYPE and re.search(r"TypeOf|GetType|getClass|\btype\(", old.text)
    if old.relation is Relation.CALLED or was_about_type:
        return False
    if _names_a_boolean(old):
        return new.relation in (Relation.PRESENT, Relation.PART, Relation.TYPE, Relation.EITHER)
    if new.relation is Relation.TRUTH and new.is_negated and old.expected in (*_EMPTY, "null"):
        return False  # `assert not rows` says the same as `assert rows == []`.
    if old.relation is Relation.TRUTH and new.relation is Relation.PRESENT and old.node.type == "assert_statement":
        return False  # `assert user` and `assert user is not None` are used for the same purpose.
    if new.relation is Relation.CLOSE and (tolerance(new) or 0) <= 1e-6:
        return False
    if new.relation is Relation.BELOW and "abs" in new.subject.lower() and (_number(new.expected) or 1) <= 1e-6:
        return False
    return STRENGTH[new.relation] < STRENGTH[old.relation]


def blurs_subject(old: Assertion, new: Assertion) -> bool:
    """Whether the subject now goes through a function that hides differences, such as `round`."""
    blurred = _BLURRED.fullmatch(new.subject)
    return blurred is not None and old.subject in (blurred[1], f"all ( {blurred[1]} )")


def _names_a_boolean(assertion: Assertion) -> bool:
    """`toBe(true)` is exact, while `assertTrue(value)` may accept anything that is not empty."""
    return assertion.relation is Relation.TRUTH and _EXACT_BOOLEAN.search(assertion.text) is not None


def _how_value_widened(old: Assertion, new: Assertion) -> str | None:
    if new.of_size and not old.of_size and old.expected not in _EMPTY and new.expected != "0":
        return "now checks only a size or a count"
    if old.relation in (Relation.ABOVE, Relation.BELOW) and len(old.values) == len(new.values) == 1:
        was, now = _number(old.values[0]), _number(new.values[0])
        if was is not None and now is not None and was != now and (now < was) == (old.relation is Relation.ABOVE):
            return "has a wider bound than it had"
    if old.relation is Relation.PART and not old.is_negated and old.values and new.values and is_edited(old, new):
        was_text, now_text = ("".join(value.strip('"') for value in side.values) for side in (old, new))
        is_membership = bool(re.match(r"assert |self\.assertIn", new.text)) and new.written.startswith(("(", "[", "{"))
        has_more_members = is_membership and set(old.values) < set(new.values)
        is_within = was_text.startswith(now_text) if "start" in new.text.lower() else now_text in was_text
        has_less_to_match = is_within and not new.written.isidentifier() and len(now_text) < 0.7 * len(was_text)
        if has_more_members or (has_less_to_match and not is_membership):
            return "accepts more values than it did"
    return None


def _how_exception_widened(old: Assertion, new: Assertion) -> str | None:
    was, now = _exception_types(old), _exception_types(new)
    for name in now - was:
        is_broad = spelling.BROAD_EXCEPTIONS.fullmatch(name) and not was & {"Exception", "Throwable", "BaseException"}
        is_wider = is_broad or was.intersection(spelling.EXCEPTION_PARENTS.get(name, ()))
        # Beside the old type, a new one is an alternative only in a tuple. Elsewhere it is a cause or a detail.
        if was and (new.expected.startswith("(") if was <= now else is_wider):
            return "accepts a wider kind of exception than it did"
    if _OPEN_ENDED.search(new.text) and not _OPEN_ENDED.search(old.text):
        return "accepts a wider kind of exception than it did"
    if old.expected != new.expected and old.expected and new.expected in ("", "Error", "Exception"):
        return "now accepts any exception"
    if was == now and "/" not in new.expected and not new.values and (old.values or "/" in old.expected):
        return None if len(new.expected) > len(" ".join(now)) + 10 else "no longer checks the exception's message"
    return None


def _exception_types(assertion: Assertion) -> set[str]:
    return {token for token in syntax.tokens(assertion.expected) if re.fullmatch(r"[A-Z]\w*[a-z]\w*", token)}


def tolerance(assertion: Assertion) -> float | None:
    """Returns how far off an approximate comparison may be, if it says."""
    if margin := _MARGIN.search(assertion.text):
        return _number(margin[1] or margin[2])
    if digits := _DIGITS.search(assertion.text):
        return 10.0 ** -max(-9, min(30, int(digits[1] or digits[2])))
    return 0.005 if "toBeCloseTo" in assertion.text else None


def has_wider_tolerance(old: Assertion, new: Assertion) -> bool:
    if new.relation is not Relation.CLOSE and "ithin(" not in new.text:
        return False
    return (tolerance(new) or 0) > (tolerance(old) or 1e-6)


def is_wider_tolerance(name: str, old: str, new: str) -> bool:
    """Whether a shared variable holds a tolerance, and has grown."""
    was, now = _number(old.rstrip("dfm")), _number(new.rstrip("dfm"))
    return bool(_TOLERANCE_NAME.search(name)) and was is not None and now is not None and now > was


def _number(token: str) -> float | None:
    try:
        return float(token)
    except ValueError:
        return None


def expects_another_result(old: Assertion, new: Assertion) -> bool:
    """Whether no one result could pass both. Another way to write the same value does not count."""
    relations = {old.relation, new.relation}
    if len(relations) == 2:
        return _are_opposites(old, new) or _are_opposites(new, old)
    if old.of_size != new.of_size and old.relation is Relation.EQUAL:
        size, whole = (old, new) if old.of_size else (new, old)
        return size.expected == "0" and bool(whole.values) and whole.expected not in (*_EMPTY, "null")
    if old.of_size != new.of_size or old.relation in (Relation.HELPER, Relation.NO_ERROR, Relation.DIFFERENT):
        return False
    if old.is_negated != new.is_negated:
        return old.expected == new.expected
    if old.relation is Relation.EQUAL and _names_another_outcome(old.expected, new.expected):
        return True
    if old.relation is Relation.RAISES:
        was, now = _exception_types(old), _exception_types(new)
        if was and now and was.isdisjoint(now):
            return not any(spelling.BROAD_EXCEPTIONS.fullmatch(name) for name in was)
    is_inexact = _BOUND_OR_PATTERN.search(old.text) is not None and old.relation is not Relation.EQUAL
    is_now_computed = new.written.count(" + ") > old.written.count(" + ")
    holds_code = re.search(r"\breturn\b", old.expected) is not None
    gains_a_remark = new.written.startswith(f"{old.written} , ")
    if is_inexact or is_now_computed or holds_code or gains_a_remark:
        return False
    if old.relation in (Relation.ABOVE, Relation.BELOW) or old.is_negated or not is_edited(old, new):
        return False
    # A call that only gains an argument has most likely followed a new signature.
    may_grow = old.relation is not Relation.EQUAL or _CALL.match(old.expected) is not None
    return are_different_values(old.expected, new.expected, may_grow)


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
    if first.relation is Relation.EQUAL and second.relation is Relation.DIFFERENT:
        return first.expected == second.expected
    if first.relation is Relation.EQUAL and first.of_size and first.expected == "0":
        return second.relation is Relation.PRESENT and first.subject == second.subject and "Null" not in second.text
    if first.relation is Relation.EQUAL and first.values and _names_a_boolean(second):
        return first.subject == second.subject and not first.of_size
    is_something = second.relation is Relation.PRESENT or (second.relation is Relation.PART and not second.is_negated)
    return first.relation is Relation.EQUAL and first.expected == "null" and is_something


def are_different_values(old: str, new: str, may_grow: bool = False) -> bool:
    """Whether two expressions plainly differ in value. `200` and `HTTPStatus.OK` may be the same."""
    old_name, new_name = _CONSTANT_NAME.fullmatch(old), _CONSTANT_NAME.fullmatch(new)
    old_tokens, new_tokens = syntax.tokens(old), syntax.tokens(new)
    was, now = syntax.literals(old_tokens), syntax.literals(new_tokens)
    if old_name and new_name and not was and not now:
        has_same_owner = len(old_tokens) > 1 and old_tokens[:-1] == new_tokens[:-1]
        return has_same_owner and syntax.words(old_name[1]) != syntax.words(new_name[1])
    was_text, now_text = ("".join("".join(values).replace('"', "").split()) for values in (was, now))
    was_text, now_text = _without_spelling(was_text), _without_spelling(now_text)
    if len(was) != len(now) and was_text.replace("\\n", "") == now_text.replace("\\n", ""):
        return False  # Joined strings became a block of text.
    if old in _EMPTY or new in _EMPTY:
        return was_text != now_text and _names(old_tokens) == _names(new_tokens)
    if not was or not now or not _names(new_tokens) <= _names(old_tokens):
        return False
    if may_grow and (was_text in now_text or set(was) <= set(now)):
        return False
    return was_text != now_text


def _without_spelling(value: str) -> str:
    """The name in a placeholder and the case of an escape do not change a string's value."""
    return _ESCAPE.sub(lambda match: match[0].lower(), _PLACEHOLDER.sub("{}", value))


def _names(tokens: list[str]) -> set[str]:
    """Returns the variables and functions in an expression. Keys are left out."""
    following = [*tokens[1:], ""]
    pairs = zip(tokens, following, strict=False)
    return {token for token, after in pairs if token.isidentifier() and after != ":" and not syntax.literals([token])}
