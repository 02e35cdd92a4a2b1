"""A `/morph` line becomes a command, or a mistake with a suggestion."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction

from bot.model.commands import Command, Verb
from bot.model.gates import APPROVABLE, Gate
from bot.model.wording import listed
from bot.model.workflows import Workflow

_SHA = re.compile(r"[0-9a-f]{7,64}")
_SCORE = re.compile(r"-?(?:\d{1,9}(?:[.,]\d{1,9})?|\.\d{1,9})", re.ASCII)
_VERBS = frozenset(Verb)
_SYNONYMS = {"lgtm": Verb.APPROVE, "ok": Verb.APPROVE, "retry": Verb.RECHECK, "rerun": Verb.RECHECK}
_LONGEST_REASON = 1000


@dataclass(frozen=True, slots=True)
class Mistake:
    reason: str


def parse(line: str) -> Command | Mistake:
    name, rest = _first_word(line[len("/morph") :].lstrip(": "))
    if not name:
        return Command(Verb.HELP)
    if name not in _VERBS:
        guess = _SYNONYMS.get(name) or _nearest(name, Verb)
        return Mistake(
            f"No such command. Did you mean `/morph {guess}`?" if guess else "No such command. See `/morph help`."
        )
    rest = rest[:_LONGEST_REASON]
    match verb := Verb(name):
        case Verb.APPROVE:
            return _approve(rest)
        case Verb.REJECT | Verb.REVOKE:
            # A restriction with a slip in it still restricts: all gates, rather than none.
            word, reason = _first_word(rest)
            return Command(verb, Gate(word), reason=reason) if word in APPROVABLE else Command(verb, reason=rest)
        case Verb.SCORE:
            return _score(rest)
        case Verb.WAIVE:
            finding, reason = _first_word(rest)
            return (
                Command(verb, finding=finding, reason=reason)
                if reason
                else Mistake("Write `/morph waive FINDING REASON`.")
            )
        case Verb.WORKFLOW:
            return _workflow(rest)
        case Verb.OVERRIDE | Verb.REGRESSED if not rest:
            return Mistake(f"It needs a reason for the record: `/morph {verb} REASON`.")
        case Verb.MERGE if _first_word(rest)[0]:
            return Mistake(
                "It takes no more words, so a condition cannot be missed. Write `/morph merge` on a line of its own."
            )
        case _:
            return Command(verb, reason=rest)


def _approve(rest: str) -> Command | Mistake:
    gate = sha = None
    # Emoji and punctuation say nothing; a word might be a condition, or a mistyped gate.
    for word in re.findall(r"\w+", re.sub(r":[\w+-]+:", " ", rest.lower())):
        if word in APPROVABLE and not gate:
            gate = Gate(word)
        elif _SHA.fullmatch(word) and not sha:
            sha = word
        elif not gate and (guess := _nearest(word, APPROVABLE)):
            return Mistake(f"No such gate. Did you mean `/morph approve {guess}`?")
        else:
            return Mistake(
                f"It takes one gate ({listed(APPROVABLE, 'or')}) and at least 7 digits of a commit, both optional. "
                "Put other words on the next line."
            )
    return Command(Verb.APPROVE, gate, sha)


def _score(rest: str) -> Command | Mistake:
    word, reason = _first_word(rest)
    if (
        _SCORE.fullmatch(word)
        and not reason.startswith(("/", "%"))
        and 0 <= (score := Fraction(word.replace(",", "."))) <= 1
    ):
        return Command(Verb.SCORE, score=score, reason=reason)
    return Mistake("A score is a number from 0 to 1, as in `/morph score 0.92`.")


def _workflow(rest: str) -> Command | Mistake:
    name, reason = _first_word(rest)
    if name in list(Workflow):
        return Command(Verb.WORKFLOW, workflow=Workflow(name), reason=reason)
    if guess := _nearest(name, Workflow):
        return Mistake(f"No such workflow. Did you mean `/morph workflow {guess}`?")
    return Mistake(f"Name a workflow: {listed(Workflow, 'or', most=len(Workflow))}.")


def _first_word(text: str) -> tuple[str, str]:
    word, _, rest = text.strip().partition(" ")
    return word.lower().lstrip("`").rstrip("`.,:;!"), rest.strip()


def _nearest(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word[:40], list(choices), n=1)), None)
