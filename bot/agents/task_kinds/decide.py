"""Decides the kind of a task.

The mistakes differ in cost. To give an agent a task on the outside world is the worst, and to keep a change from it
leaves the feature unfinished. To keep a check from it costs little. So a task that writes something is withheld only
on strong signs, and any other task on weak ones.
"""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

from bot.agents.task_kinds.vocabulary import VerbKind, Words, tool_pattern
from bot.agents.task_kinds.wording import Wording, wording_of
from bot.model.regex import regex
from bot.model.specs.features import Feature, Task
from bot.specs.layouts import convention_of

_READ_CHARACTERS = 2_000
_SIGNS_OF_A_GSD_CHECKPOINT = ("<resume-signal>", "<how-to-verify>", "<decision>")
_STRUCK_OUT = regex(r"~~[^~]*~~\W*(?:$|[(—])")
_CITES_REQUIREMENTS = regex(r"(?i)(?:requirements?|requisitos?|要件|需求|요구사항)\W")
_EDITS_A_DOCUMENT = regex(
    r"(?i)(?:\W*\[[^\]]*\])*\W*(?:update|edit|amend|revise|rewrite|finalize) (?:the |[^;`]{0,80} in )?`?([\w./-]+\.md)"
)
_ACTING_VERBS = (VerbKind.RUNS, VerbKind.CHECKS, VerbKind.OPERATES, VerbKind.NEEDS_A_PERSON)


class TaskKind(StrEnum):
    CHANGE = "change"
    """An agent changes files."""
    CHECK = "check"
    """An agent looks at something, mends what it finds, and reports."""
    TESTS = "tests"
    """It asks only that the tests pass."""
    PERSON = "person"
    OUTSIDE = "outside"
    """It acts on something other than the repository's files."""

    @property
    def is_for_people(self) -> bool:
        return self in (TaskKind.PERSON, TaskKind.OUTSIDE)


def kind_of(task: Task, feature: Feature) -> TaskKind:
    """Returns what the task asks for. `[agent]`, `[manual]` and a task's `agent` field overrule its other words."""
    if not _is_tagged_for_an_agent(task) and _rewrites_the_spec(task, feature):
        return TaskKind.PERSON
    return _kind_by_words(task)


@lru_cache(maxsize=4096)
def _kind_by_words(task: Task) -> TaskKind:
    wording = wording_of(task.description[:_READ_CHARACTERS])
    steps = [] if _writes(wording) else _steps_of(task)
    if not _is_tagged_for_an_agent(task):
        if _is_marked_for_a_person(task, wording) or _needs_a_person(wording):
            return TaskKind.PERSON
        if _acts_on_the_world(wording) or _has_a_step_on_the_world(task, wording, steps):
            return TaskKind.OUTSIDE
    if _asks_only_for_tests(wording, steps):
        return TaskKind.TESTS
    return TaskKind.CHECK if _only_looks(wording) else TaskKind.CHANGE


def _is_tagged_for_an_agent(task: Task) -> bool:
    return "[agent]" in task.description.lower()


def _rewrites_the_spec(task: Task, feature: Feature) -> bool:
    """Whether the task edits an approved document, which no implementer may."""
    target = _EDITS_A_DOCUMENT.match(task.description[:_READ_CHARACTERS])
    if not target:
        return False
    name = target[1].rpartition(f"{feature.path.rpartition('/')[2]}/")[2]
    convention = convention_of(feature)
    is_approved = convention.role_of(name) is not None or convention.is_task_file(name)
    return is_approved and f"{feature.path}/{name}" in feature.blobs and len(task.files) <= 1


def _steps_of(task: Task) -> list[Wording]:
    lines = (line.strip(" \t-*_") for line in task.details[:_READ_CHARACTERS].splitlines())
    return [wording_of(line) for line in lines if line and not _CITES_REQUIREMENTS.match(line)]


def _writes(wording: Wording) -> bool:
    """Whether the task's work goes into files. Its other words then describe that work."""
    match wording.main_verb:
        case VerbKind.WRITES:
            return True
        case VerbKind.RUNS:
            return False
        case VerbKind.CHECKS:  # "Verify the signature in `hooks.py`" says what new code does.
            return wording.has(Words.IN_A_FILE) and not wording.has(Words.QUESTIONS)
        case None:
            return wording.verbs[:1] == [VerbKind.WRITES] or "<source>" in wording.text
        case _:
            return wording.has(Words.IN_A_FILE)


def _is_marked_for_a_person(task: Task, wording: Wording) -> bool:
    if any(sign in task.details for sign in _SIGNS_OF_A_GSD_CHECKPOINT) or _STRUCK_OUT.match(wording.written):
        return True
    labels = [(task.agent or "").lower(), *wording.labels()]
    if any(wording.is_one_of(Words.PEOPLE, label) for label in labels):
        return True
    return any(wording.is_one_of(Words.MARKS, remark) for remark in [*labels, *wording.remarks()])


def _needs_a_person(wording: Wording) -> bool:
    if _writes(wording):
        return False
    if wording.main_verb and VerbKind.NEEDS_A_PERSON in wording.verbs:
        return True
    return _acts_with(Words.BY_HAND, wording)


def _acts_on_the_world(wording: Wording) -> bool:
    if _writes(wording):
        return _goes_beyond_files(wording)
    if VerbKind.SHIPS in wording.verbs or wording.has(Words.CONSOLES):
        return True
    if wording.main_verb and VerbKind.MAY_SHIP in wording.verbs:
        return True
    if VerbKind.RUNS in wording.verbs and wording.has(Words.LIVE_JOBS):
        return True
    if any(verb in _ACTING_VERBS for verb in wording.verbs) and _names_a_shipping_command(wording):
        return True
    return _acts_with(Words.LIVE_PLACES, wording)


def _acts_with(words: Words, wording: Wording) -> bool:
    """Whether the task runs, checks or operates something, and has one of these words.

    A task whose main verb is unknown is most likely a change, so there the word must be in the acting clause itself.
    Its first clause may be a note with the verb anywhere, as in "Checkout flow verified in production".
    """
    if wording.main_verb:
        return wording.has(words)
    acting = [clause for clause in wording.clauses if clause.verb in _ACTING_VERBS]
    acting += [clause for clause in wording.clauses[:1] if wording.has(VerbKind.CHECKS, clause.text)]
    return any(wording.has(words, clause.text) for clause in acting)


def _goes_beyond_files(wording: Wording) -> bool:
    """Whether a task that writes does so in a service's console, or goes on to ship what it wrote."""
    if not wording.clauses or wording.has(Words.AUTOMATION, wording.written) or wording.has(Words.IN_A_FILE):
        return False
    if wording.has(Words.CONSOLES, wording.clauses[0].text):
        return True
    if ":" in wording.text:  # What follows a colon lists what the new code does.
        return False
    for clause in wording.clauses:
        if clause.verb is VerbKind.SHIPS:
            return True
        acts = clause.verb in (VerbKind.WRITES, VerbKind.RUNS, VerbKind.OPERATES)
        if acts and wording.has(Words.LIVE_PLACES, clause.text):
            return True
    return False


def _names_a_shipping_command(wording: Wording) -> bool:
    if tool_pattern("rehearsals").search(wording.written):
        return False
    return bool(tool_pattern("shipping_commands").search(wording.written))


def _has_a_step_on_the_world(task: Task, wording: Wording, steps: Sequence[Wording]) -> bool:
    """The steps of a task that builds something, such as a pipeline, say what that thing does."""
    may_build = bool(task.files) or wording.has(Words.AUTOMATION, wording.written)
    if may_build and not _only_looks(wording):
        return False
    return any(_acts_on_the_world(step) for step in steps)


def _only_looks(wording: Wording) -> bool:
    """Whether the task may well be done without a change to any file."""
    if _writes(wording):
        return False
    if wording.main_verb in (VerbKind.RUNS, VerbKind.CHECKS):
        return True
    return bool(wording.clauses) and wording.has(Words.RESULTS, wording.clauses[0].text)


def _asks_only_for_tests(wording: Wording, steps: Sequence[Wording]) -> bool:
    """Such a task is ticked without a turn, so neither it nor its steps may hold a single other word."""
    if not wording.has(Words.TESTS) or not wording.has(Words.PASS) or _writes(wording):
        return False
    leftovers = [part.without(Words.TESTS, Words.PASS, Words.ABOUT_TESTS) for part in (wording, *steps)]
    return not re.search(r"\w", "".join(leftovers))
