"""What a test proves about request data when it passes, and when it fails."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

import re2

from bot.validators.injection.catalogs.effects import ALL, BARE, HTML, QUOTE, RISKS
from bot.validators.injection.models.values import Const, Data, Fact, Facts, Value, is_tainted, truth

_ATOM = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*+\]|\\[pP]\{\w+\}|\\.|\(\?(?:P?<\w+>|<?[=!]|\w*:?)|.", re.DOTALL)
_QUIET = re2.Options()
_QUIET.log_errors = False


def facts(value: Value, risks: int = ALL) -> Facts:
    """That the value carries none of these risks."""
    flows = value.flows if isinstance(value, Data) else ()
    return frozenset(Fact(flow.token, risk) for flow in flows for risk in RISKS if risk & risks)


def verdict(if_true: Facts = frozenset(), if_false: Facts = frozenset()) -> Data:
    return Data(doubt=0, if_true=if_true, if_false=if_false)


def implied(test: Value, answer: bool) -> Facts:
    if not isinstance(test, Data):
        return frozenset()
    # Data that counts as false is empty.
    return test.if_true if answer else test.if_false | facts(test)


def negated(test: Value) -> Value:
    known = truth(test)
    return verdict(implied(test, False), implied(test, True)) if known is None else Const(not known)


def equal(one: Const | Data, other: Const | Data) -> Value:
    if isinstance(one, Const) and isinstance(other, Const):
        return Const(one.value == other.value)
    if isinstance(one, Const) or (is_tainted(other) and not is_tainted(one)):
        one, other = other, one
    if not isinstance(other, Const):
        return verdict(facts(one) if not is_tainted(other) and not other.doubt else frozenset())
    if other.value is None or isinstance(other.value, bool):
        answer = bool(other.value)
        fails = implied(one, not answer) if other.value is not None else implied(one, True)
        return verdict(implied(one, answer), fails)
    if isinstance(other.value, int) and isinstance(one, Data) and not one.flows:
        return compared(one, "==", other.value)
    # Only code that walks through a string compares with a lone `<` or quote.
    return verdict(facts(one), facts(one, without(str(other.value))))


def compared(position: Data, symbol: str, number: int) -> Data:
    """A position that `indexOf` gave, held against a number. Its facts are those of having found something."""
    if (symbol, number) in (("==", -1), ("<", 0), ("<=", -1)):
        return verdict(position.if_false, position.if_true)
    if (symbol, number) in ((">", -1), (">=", 0)):
        return verdict(position.if_true, position.if_false)
    return verdict()


def without(character: str) -> int:
    """The risks that data cannot carry if it lacks this."""
    return {"<": HTML, "'": QUOTE}.get(character, 0)


def _risks_of(matches: Callable[[str], bool]) -> int:
    return HTML * matches("<") | QUOTE * matches("'") | BARE * (matches("'") or matches(" ") or matches("("))


def _finds(pattern: str, text: str) -> bool:
    try:
        return bool(re2.search(re.sub(r"\\p\{(?:Alnum|Alpha|Digit|Lower|Upper)\}", r"\\w", pattern), text, _QUIET))
    except (re2.error, UnicodeError):
        return False


@lru_cache(maxsize=256)
def excluded_by(pattern: str) -> int:
    """The risks that no text matched by the pattern can carry."""
    atoms = {
        atom for atom in _ATOM.findall(pattern) if atom[0] not in "()|?*+{}^$" and atom not in (r"\b", r"\A", r"\z")
    }
    return ALL & ~_risks_of(lambda character: any(_finds(atom, character) for atom in atoms))


@lru_cache(maxsize=256)
def caught_by(pattern: str) -> int:
    """The risks that text cannot carry if the pattern is found nowhere in it."""
    if _finds(pattern, "aa") or not (risks := _risks_of(lambda character: _finds(pattern, f"a{character}a"))):
        return 0
    return risks if all(_finds(pattern, f"a{character}a") for character in " '(") else risks & ~BARE


def spans_all(pattern: str, *, from_start: bool) -> bool:
    """Whether each alternative of the pattern is anchored at both ends."""
    alternatives: list[list[str]] = [[]]
    depth = 0
    for atom in _ATOM.findall(re.sub(r"^\(\?\w+\)", "", pattern)):
        depth += atom.startswith("(") - (atom == ")")
        if atom == "|" and not depth:
            alternatives.append([])
        else:
            alternatives[-1].append(atom)
    return all(
        atoms and (from_start or atoms[0] in ("^", r"\A")) and atoms[-1] in ("$", r"\Z", r"\z")
        for atoms in alternatives
    )
