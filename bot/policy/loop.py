"""The quality loop as one pure `step`. Pull requests replay it from the ledger; `morph run` drives it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import assert_never

TASKS_PER_CHECKPOINT = 3
RETRIES = 3


class Stop(StrEnum):
    """Why automation has stopped and a person decides."""

    RETRIES = "retries"
    ITERATIONS = "iterations"
    ABORTED = "aborted"


class OwnerDecision(StrEnum):
    """What becomes of reviewed work. On a pull request, `/morph reject` and `/morph abort` say it."""

    PROCEED = "PROCEED"
    ITERATE = "ITERATE"
    ABORT = "ABORT"


@dataclass(frozen=True, slots=True)
class Attempted:
    """New work is on the table: a non-draft head, or an agent's turn."""


@dataclass(frozen=True, slots=True)
class Validated:
    """The attempt's checkpoint result: validators, and tests where they are configured."""

    passed: bool
    done: frozenset[str] = frozenset()
    """Every task that is ticked by now."""


@dataclass(frozen=True, slots=True)
class Reviewed:
    """Whether the reviewers' consensus reached the threshold."""

    passed: bool


@dataclass(frozen=True, slots=True)
class Resumed:
    """A person takes back an abort and resets the caps."""


LoopEvent = Attempted | Validated | Reviewed | OwnerDecision | Resumed


@dataclass(frozen=True, slots=True)
class Loop:
    cap: int
    iteration: int = 1
    sent_back: bool = False
    """This iteration failed, so the next attempt starts another."""
    first_tries: tuple[bool, ...] = ()
    """Each checkpoint's first result."""
    failed_retries: int | None = None
    """None unless a checkpoint has failed and not yet passed."""
    judged: bool = False
    """The current attempt has a checkpoint result, so another result for it is no retry."""
    confirmed: frozenset[str] = frozenset()
    """The tasks that were done at the last passed checkpoint."""
    undone: frozenset[str] = frozenset()
    """Tasks ticked at a checkpoint that still fails."""
    rejections: int = 0
    stop: Stop | None = None


@lru_cache(maxsize=1024)  # Statistics replay thousands of loops, which mostly go the same few ways.
def step(loop: Loop, event: LoopEvent) -> Loop:
    match event:
        case Attempted():
            iteration = loop.iteration + 1 if loop.sent_back else loop.iteration
            return replace(loop, iteration=iteration, sent_back=False, judged=False)
        case Validated():
            checked = replace(_after_checkpoint(loop, event), judged=True)
            return checked if event.passed else _send_back(checked)
        case Reviewed():
            return loop if event.passed else _send_back(loop)
        case OwnerDecision.PROCEED:
            return loop
        case OwnerDecision.ITERATE:
            return _send_back(replace(loop, rejections=loop.rejections + 1))
        case OwnerDecision.ABORT:
            return replace(loop, stop=Stop.ABORTED)
        case Resumed():
            retries = None if loop.failed_retries is None else 0
            return replace(loop, iteration=1, sent_back=False, failed_retries=retries, stop=None)
        case _:
            assert_never(event)


def _after_checkpoint(loop: Loop, result: Validated) -> Loop:
    """A checkpoint falls due at the first attempt, and again each time three more tasks are done."""
    if loop.failed_retries is None:
        is_due = not loop.first_tries or len(result.done - loop.confirmed) >= TASKS_PER_CHECKPOINT
        if not is_due:
            return loop
        loop = replace(loop, first_tries=(*loop.first_tries, result.passed))
        retries = 0
    elif loop.judged:
        retries = loop.failed_retries
    else:
        retries = loop.failed_retries + 1

    if result.passed:
        return replace(loop, failed_retries=None, confirmed=result.done, undone=frozenset())
    loop = replace(loop, failed_retries=retries, undone=result.done - loop.confirmed)
    if retries >= RETRIES and not loop.stop:
        return replace(loop, stop=Stop.RETRIES)
    return loop


def _send_back(loop: Loop) -> Loop:
    if loop.iteration >= loop.cap and not loop.stop:
        return replace(loop, sent_back=True, stop=Stop.ITERATIONS)
    return replace(loop, sent_back=True)
