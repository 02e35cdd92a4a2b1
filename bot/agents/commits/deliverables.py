"""Sets the files and symbols that a task names against what was changed."""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction

from bot.agents.domains import terms_of
from bot.check.line_changes import read_line_changes
from bot.config.paths import PathKinds
from bot.git.repo import Repo
from bot.model.regex import regex
from bot.model.specs.features import Feature, Task

_SYMBOL = regex(r"`(?:\w+\.)*(\w{3,})(?:\([^`]*\))?`|\b([A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+|_[a-z0-9]+)+)\b")
_WRITES_TESTS = regex(r"(?i)\W*(?:[\w-]+\W+){0,4}tests?\b")
_COMMENT = ("#", "//", "/*", "*", "<!--")


def names(name: str, path: str) -> bool:
    """Whether a task's word for a file or folder fits this path. Tasks often leave leading folders out."""
    return f"/{name.removeprefix('./').strip('/')}/" in f"/{path}/"


def is_named(path: str, task: Task) -> bool:
    return any(names(name, path) for name in task.files)


def missing(task: Task, changed: Collection[str]) -> list[str]:
    """Returns the files that the task names and the change has not touched."""
    return [name for name in task.files if not any(names(name, path) for path in changed)]


def share_delivered(task: Task, changed: Collection[str]) -> Fraction:
    """For a task that names no file, any change counts."""
    if not task.files:
        return Fraction(1 if changed else 0)
    return 1 - Fraction(len(missing(task, changed)), len(task.files))


def delivered(tasks: Sequence[Task], changed: Collection[str]) -> list[Task]:
    """One file is enough, since a task may name others only to point at them."""
    return [task for task in tasks if share_delivered(task, changed)]


def was_done_earlier(repo: Repo, since: str, tip: str, task: Task, feature: Feature, kinds: PathKinds) -> bool:
    """Whether earlier turns did this task too: they wrote the symbols, files or words that set it apart from theirs."""
    files = [file for file in repo.changed(since, tip) if not file.path.startswith(f"{feature.path}/")]
    if task.files:
        files = [file for file in files if is_named(file.path, task)]
    elif _WRITES_TESTS.match(task.description):
        files = [file for file in files if kinds.is_test(file.path)]
    finished = [other for other in feature.tasks if other.done]
    lines = (line for edit in read_line_changes(repo, files) or () for line in edit.added)
    written = "\n".join(line for line in lines if not line.lstrip().startswith(_COMMENT))

    if symbols := _symbols(task).difference(*map(_symbols, finished)):
        return _is_mostly_in(symbols, set(re.findall(r"\w+", written)))
    if not task.files:
        return False
    if any(not any(is_named(file.path, other) for other in finished) for file in files):
        return bool(written.strip())
    return _is_mostly_in(_terms(task).difference(*map(_terms, finished)), set(terms_of(written)))


def without_files(text: str, task: Task) -> str:
    for path in task.files:
        text = text.replace(path, "")
    return text


def _is_mostly_in(wanted: set[str], present: set[str]) -> bool:
    return 2 * len(wanted & present) > len(wanted)


def _symbols(task: Task) -> set[str]:
    text = without_files(f"{task.description}\n{task.details}", task)
    return {quoted or bare for quoted, bare in _SYMBOL.findall(text)}


def _terms(task: Task) -> set[str]:
    return set(terms_of(without_files(task.description, task)))
