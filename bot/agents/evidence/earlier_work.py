"""Tells whether other turns have done a task for which an agent changes nothing.

Agents often write a whole class for its first task, and find the next few done. The words of such a task are then in
the lines that the branch adds. That is a sign and no proof, so the reviewers are told of every tick that rests on it.
"""

import re
from collections.abc import Sequence

from bot.agents.commits.deliverables import is_about_tests, is_named, own_words
from bot.agents.domains import terms_of
from bot.check.line_changes import read_line_changes
from bot.config.paths import PathKinds
from bot.git.repo import Repo
from bot.model.evidence.line_changes import LineChanges
from bot.model.regex import regex
from bot.model.specs.features import Feature, Task

_END_OF_OBJECT = regex(r" (?:from|in) |[;:(]|\. ")
_END_OF_HEADLINE = regex(r"[;:(—]|\. ")
_SYMBOL = regex(
    r"`(?:\w+\.)*(\w[\w-]{2,})(?:\([^`]*\))?`|\b([A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+|_[a-z0-9]+)+)\b", re.ASCII
)
_MENTIONS_TESTS = regex(r"(?i)\b(?:tests?|fixtures?|mocks?)\b")
_MENTIONS_DOCS = regex(r"(?i)\bdoc(?:s|ument\w*|string\w*)?\b|readme|changelog|文档")
_ONLY_REMOVES = regex(r"(?i)\W*(?:(?:remove|delete|drop)\b|删除|移除)")
_REPLACES = regex(r"(?i)\b(?:remove|delete|drop|replace|rename|move|simplify|update)\b|删除|移除|削除")
_PATH = regex(r"[\w.-]*[./][\w./-]*", re.ASCII)
_UNFINISHED = regex(r"\b(?:TODO|FIXME)\b")
_COMMENT = ("#", "//", "/*", "*", "<!--")
_WORDS_OF_ANY_TASK = """write ensure verify define extend include support handle handling logic method function class
    helper section existing unit integration property test configuration configure structure directory module"""
_SUBSTANTIAL_LINES = 20
"""In an edit of this many lines of code, the comments describe work. In a smaller one they may stand for it."""
_SHORTEST_QUOTE = 15


def branch_edits(repo: Repo, since: str, tip: str, feature: Feature) -> Sequence[LineChanges]:
    """Returns what the branch changes outside the feature's own folder."""
    files = [file for file in repo.changed(since, tip) if not file.path.startswith(f"{feature.path}/")]
    return read_line_changes(repo, files) or ()


def was_done_earlier(task: Task, feature: Feature, edits: Sequence[LineChanges], kinds: PathKinds) -> bool:
    """Whether these edits hold the symbols, the file or the words that set the task apart from the finished ones."""
    finished = [other for other in feature.tasks if other.done and other.id != task.id]
    written = {edit: _written(edit, task, kinds) for edit in _where_it_belongs(task, edits, kinds)}
    names = _names_in("\n".join(written.values()))

    if _ONLY_REMOVES.match(own_words(task)):
        goes = _symbols_in(_END_OF_OBJECT.split(own_words(task))[0])
        if goes:
            return _share(goes, names) >= 0.5

    own_symbols = _symbols(task).difference(*map(_symbols, finished))
    if _share(own_symbols, names) > 0.5:
        return True
    if own_symbols and _symbols(task).isdisjoint(names):
        return False

    for edit, text in written.items():
        is_its_own = _names_file(task, edit.path) and not any(_names_file(other, edit.path) for other in finished)
        if is_its_own and text.strip() and not own_symbols:
            return True
    terms = _terms(task)
    own_terms = terms.difference(*map(_terms, finished))
    for edit, text in written.items():
        present = set(terms_of(f"{edit.path} {text}")) if text.strip() else set()
        has_its_words = _share(terms, present) >= 0.6 and (not own_terms or _share(own_terms, present) >= 0.5)
        if has_its_words and _is_substantial(edit):
            return True
        if not own_symbols and _share(own_terms, present) > 0.5:
            return True
    return False


def may_be_done(task: Task, edits: Sequence[LineChanges], kinds: PathKinds) -> bool:
    """Whether the branch holds real work, and some of it is where this task's would be."""
    has_work_there = any(_written(edit, task, kinds).strip() for edit in _where_it_belongs(task, edits, kinds))
    return has_work_there and any(map(_is_substantial, edits))


def quotes_the_work(report: str, task: Task, edits: Sequence[LineChanges], kinds: PathKinds) -> bool:
    """Whether an agent's report quotes a whole line that the branch changed where the task's work would be."""
    if not may_be_done(task, edits, kinds):
        return False
    for edit in _where_it_belongs(task, edits, kinds):
        lines = (line.strip() for line in _code(_written(edit, task, kinds).splitlines()))
        if any(len(line) >= _SHORTEST_QUOTE and line in report for line in lines):
            return True
    return False


def _where_it_belongs(task: Task, edits: Sequence[LineChanges], kinds: PathKinds) -> list[LineChanges]:
    """Returns the edits to the files that the task names, or else to the sort of file that it asks for."""
    edits = [edit for edit in edits if not kinds.is_lock(edit.path)]
    if named := [edit for edit in edits if _names_file(task, edit.path)]:
        return named
    if task.files:
        # A plan may guess a file's folder wrong.
        names = {name.rpartition("/")[2] for name in task.files}
        return [edit for edit in edits if edit.path.rpartition("/")[2] in names]
    if is_about_tests(task, kinds):
        return [edit for edit in edits if kinds.is_test(edit.path)]
    if not _MENTIONS_DOCS.search(task.description):
        edits = [edit for edit in edits if not kinds.is_doc(edit.path)]
    if not _MENTIONS_TESTS.search(task.description):
        edits = [edit for edit in edits if not kinds.is_test(edit.path)]
    return edits


def _names_file(task: Task, path: str) -> bool:
    """A task's list of files lacks bare names such as `README.md`, and folders."""
    spelled_out = [word.rstrip(".") for word in _PATH.findall(task.description)]
    folders = tuple(word for word in spelled_out if word.endswith("/"))
    return is_named(path, task) or path in spelled_out or (not task.files and path.startswith(folders))


def _written(edit: LineChanges, task: Task, kinds: PathKinds) -> str:
    """Returns the lines of the edit that could be the task's work."""
    if _ONLY_REMOVES.match(own_words(task)):
        return "\n".join(edit.removed)
    lines = [line for line in edit.added if not _UNFINISHED.search(line)]
    if not _is_substantial(edit) and not kinds.is_doc(edit.path):
        lines = _code(lines)
    if _REPLACES.search(task.description):
        lines += edit.removed
    return "\n".join(lines)


def _is_substantial(edit: LineChanges) -> bool:
    return max(len(_code(edit.added)), len(_code(edit.removed))) >= _SUBSTANTIAL_LINES


def _code(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip() and not line.lstrip().startswith(_COMMENT)]


def _share(wanted: set[str], present: set[str]) -> float:
    return len(wanted & present) / len(wanted) if wanted else 0


def _names_in(code: str) -> set[str]:
    """Returns the identifiers, and names with hyphens such as those of packages."""
    return {*re.findall(r"\w+", code, re.ASCII), *re.findall(r"\w[\w-]+", code, re.ASCII)}


def _symbols(task: Task) -> set[str]:
    return _symbols_in(own_words(task, with_details=True))


def _symbols_in(text: str) -> set[str]:
    return {quoted or bare for quoted, bare in _SYMBOL.findall(text)}


def _terms(task: Task) -> set[str]:
    """Returns the words of the task's headline. What follows a colon explains, in words that code seldom has."""
    words = own_words(task)
    common = terms_of(_WORDS_OF_ANY_TASK)
    headline = set(terms_of(_END_OF_HEADLINE.split(words)[0])).difference(common)
    return headline if len(headline) >= 3 else set(terms_of(words)).difference(common)
