"""Sets the files that a task names against what was changed."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from bot.config.paths import PathKinds
from bot.model.regex import regex
from bot.model.specs.features import Task

_TAG = regex(r"\[\w{1,6}\]|\b[A-Z]{1,3}-?\d+\w?\b")
_RUNS_TESTS = regex(
    r"(?i)\W*(?:(?:re-?)?run|execute|verify|ensure|confirm|check|make|fix|get|checkpoint)\b|\W*[运执]行"
)
_OPENS_WITH_TESTS = regex(
    r"\W*(?:(?!and\b|with\b)[\w-]+\W+){0,3}(?:(?i:tests?)\b|Test[A-Z]|test_)|.{0,60}(?:测试|測試|テスト)"
)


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


def own_words(task: Task, with_details: bool = False) -> str:
    """Returns the task's text without its files, and without tags such as `[US1]` and `FR-001`."""
    text = f"{task.description}\n{task.details}" if with_details else task.description
    for path in task.files:
        text = text.replace(path, "")
    return _TAG.sub("", text)


def is_about_tests(task: Task, kinds: PathKinds) -> bool:
    """Whether the task's main work is on tests, as in "Write unit tests for the fees"."""
    if _RUNS_TESTS.match(own_words(task)):
        return False
    if task.files:
        return all(kinds.is_test(path) for path in task.files)
    return _OPENS_WITH_TESTS.match(own_words(task)) is not None
