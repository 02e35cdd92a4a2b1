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

_SYMBOL = regex(r"`(?:\w+\.)*(\w{3,})(?:\([^`]*\))?`|\b([A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+|_[a-z0-9]+)+)\b", re.ASCII)
_WRITES_DOCS = regex(r"(?i)\bdoc(?:s|ument\w*|string\w*)?\b|readme|changelog|文档")
_ONLY_REMOVES = regex(r"(?i)\W*(?:(?:remove|delete|drop)\b|删除|移除)")
_REPLACES = regex(r"(?i)\b(?:remove|delete|drop|replace|rename|move)\b|删除|移除|削除")
_PATH = regex(r"[\w.-]*[./][\w./-]*", re.ASCII)
_UNFINISHED = regex(r"\b(?:TODO|FIXME)\b")
_COMMENT = ("#", "//", "/*", "*", "<!--")
_WORDS_OF_ANY_TASK = """write ensure verify define extend include support handle handling logic method function class
    helper section existing unit integration property test configuration configure structure directory module"""
_SUBSTANTIAL_LINES = 20
"""In a file that gains this many lines of code, the comments describe work. In a smaller edit they may stand for it."""


def branch_edits(repo: Repo, since: str, tip: str, feature: Feature) -> Sequence[LineChanges]:
    """Returns what the branch changes outside the feature's own folder."""
    files = [file for file in repo.changed(since, tip) if not file.path.startswith(f"{feature.path}/")]
    return read_line_changes(repo, files) or ()


def was_done_earlier(task: Task, feature: Feature, edits: Sequence[LineChanges], kinds: PathKinds) -> bool:
    """Whether these edits hold the symbols, the file or the words that set the task apart from the finished ones."""
    finished = [other for other in feature.tasks if other.done and other.id != task.id]
    written = {edit: _written(edit, task, kinds) for edit in _where_it_belongs(task, edits, kinds)}

    own_symbols = _symbols(task).difference(*map(_symbols, finished))
    names = set(re.findall(r"\w+", "\n".join(written.values()), re.ASCII))
    if _share(own_symbols, names) > 0.5:
        return True
    if own_symbols and _symbols(task).isdisjoint(names):
        return False

    terms = _terms(task)
    own_terms = terms.difference(*map(_terms, finished))
    for edit, text in written.items():
        present = set(terms_of(text))
        if _is_substantial(edit):
            present.update(terms_of(edit.path))
            if _share(terms, present) >= 0.6 and (not own_terms or _share(own_terms, present) >= 0.5):
                return True
        if not own_symbols:
            is_its_own = _names(task, edit.path) and not any(_names(other, edit.path) for other in finished)
            if (is_its_own and text.strip()) or _share(own_terms, present) > 0.5:
                return True
    return False


def _where_it_belongs(task: Task, edits: Sequence[LineChanges], kinds: PathKinds) -> list[LineChanges]:
    """Returns the edits to the files that the task names, or else to the sort of file that it asks for."""
    edits = [edit for edit in edits if not kinds.is_lock(edit.path)]
    if named := [edit for edit in edits if _names(task, edit.path)]:
        return named
    if task.files:
        # A plan may guess a file's folder wrong.
        names = {name.rpartition("/")[2] for name in task.files}
        return [edit for edit in edits if edit.path.rpartition("/")[2] in names]
    if is_about_tests(task, kinds):
        return [edit for edit in edits if kinds.is_test(edit.path)]
    if _WRITES_DOCS.search(task.description):
        return [edit for edit in edits if not kinds.is_test(edit.path)]
    return [edit for edit in edits if not kinds.is_doc(edit.path) and not kinds.is_test(edit.path)]


def _names(task: Task, path: str) -> bool:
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
    return len(_code(edit.added)) >= _SUBSTANTIAL_LINES


def _code(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip() and not line.lstrip().startswith(_COMMENT)]


def _share(wanted: set[str], present: set[str]) -> float:
    return len(wanted & present) / len(wanted) if wanted else 0


def _symbols(task: Task) -> set[str]:
    text = own_words(task, with_details=True)
    return {quoted or bare for quoted, bare in _SYMBOL.findall(text)}


def _terms(task: Task) -> set[str]:
    return set(terms_of(own_words(task))).difference(terms_of(_WORDS_OF_ANY_TASK))
