"""What a test proves about request data when it passes, and when it fails."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

import re2

from bot.model.regex import regex
from bot.validators.injection.models.values import Const, Data, Fact, Facts, Value, is_tainted, truth
from bot.validators.injection.risks import ALL, ATTRIBUTE, BARE, CHECKABLE, CODE, HTML, PATH, QUOTE, SHELL, URL

_ATOM = regex(r"\[\^?\]?(?:\\.|[^\]\\])*+\]|\\[pP]\{\w+\}|\\.|\(\?(?:P?<\w+>|<?[=!]|\w*:?)|.", re.DOTALL)
_DANGEROUS_CHARACTERS = {HTML: "<", ATTRIBUTE: '"', QUOTE: "'", BARE: "' (", PATH | URL: "/", SHELL: ";$", CODE: "("}
_QUIET = re2.Options()
_QUIET.log_errors = False


def facts(value: Value, risks: int = ALL) -> Facts:
    """That the value carries none of these risks."""
    flows = value.flows if isinstance(value, Data) else ()
    return frozenset(Fact(flow.token, risk) for flow in flows for risk in CHECKABLE if risk & risks == risk)


def proof(value: Value, risks: int = ALL) -> Facts:
    """Like `facts`, for a deliberate check, which also vouches for a variable whose content is unknown."""
    if not isinstance(value, Data) or len(value.unknowns) != 1:
        return facts(value, risks)
    token = value.unknowns[0].token
    return facts(value, risks) | {Fact(token, risk) for risk in CHECKABLE if risk & risks == risk}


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


def equal(left: Const | Data, right: Const | Data) -> Value:
    if isinstance(left, Const) and isinstance(right, Const):
        return Const(left.value == right.value)
    if isinstance(left, Const) or (is_tainted(right) and not is_tainted(left)):
        left, right = right, left
    if not isinstance(right, Const):
        return verdict(facts(left) if not is_tainted(right) and not right.doubt else frozenset())
    if right.value is None or isinstance(right.value, bool):
        answer = bool(right.value)
        fails = implied(left, not answer) if right.value is not None else implied(left, True)
        return verdict(implied(left, answer), fails)
    if isinstance(right.value, int) and isinstance(left, Data) and not left.flows:
        return compared(left, "==", right.value)
    # Only code that walks through a string compares with a lone `<` or quote.
    return verdict(proof(left), facts(left, without(str(right.value))))


def compared(position: Data, symbol: str, number: int) -> Data:
    """A position that `indexOf` gave, held against a number. Its facts are those of having found something."""
    if (symbol, number) in (("==", -1), ("<", 0), ("<=", -1)):
        return verdict(position.if_false, position.if_true)
    if (symbol, number) in ((">", -1), (">=", 0)):
        return verdict(position.if_true, position.if_false)
    return verdict()


def without(character: str) -> int:
    """The risks that data cannot carry if it lacks this."""
    return {"<": HTML, '"': ATTRIBUTE, "'": QUOTE, "/": PATH, "..": PATH, "../": PATH}.get(character, 0)


def _risks_of(matches: Callable[[str], bool]) -> int:
    return sum(risk for risk, characters in _DANGEROUS_CHARACTERS.items() if any(map(matches, characters)))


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
    if _finds(pattern, "aa"):
        return 0
    risks = _risks_of(lambda character: _finds(pattern, f"a{character}a"))
    if _finds(pattern, "a../a"):
        risks |= PATH
    return risks if all(_finds(pattern, f"a{character}a") for character in " '(") else risks & ~BARE


def spans_all(pattern: str, *, from_start: bool) -> bool:
    """Whether each alternative of the pattern is anchored at both ends."""
    alternatives: list[list[str]] = [[]]
    depth = 0
    for atom in _ATOM.findall(re.sub(r"^\(\?\w+\)", "", pattern)):
        if atom.startswith("("):
            depth += 1
        elif atom == ")":
            depth -= 1
        if atom == "|" and not depth:
            alternatives.append([])
        else:
            alternatives[-1].append(atom)
    return all(
        atoms and (from_start or atoms[0] in ("^", r"\A")) and atoms[-1] in ("$", r"\Z", r"\z")
        for atoms in alternatives
    )
