"""Checks the tasks that a change ticks against the files that they promise."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from bot.model.files import FileChange, Tree
from bot.model.findings import Finding
from bot.model.limits import DOCUMENT_BYTES
from bot.model.regex import regex
from bot.model.rules.spec import TICKED_WITHOUT_WORK
from bot.model.specs.features import FeatureChange, Task
from bot.specs.markdown import quoted
from bot.specs.references import named_files

_CALLED_OFF = regex(r"~~|\b(?:skipped|cancell?ed|obsolete|deferred|not needed|n/a)\b", re.IGNORECASE)
_REMOVES = regex(r"\b(?:remov|delet|drop|renam|mov(?:e|ing)\b)|删除|移除|削除", re.IGNORECASE)
_ONLY_LOOKS = regex(
    r"[^\w\[]*+(?:\[[^\]]*+\][^\w\[]*+){0,9}\W*+"  # Tags such as `[P]`.
    r"(?:manually |re-?)?(?:run|verify|confirm|review|audit|inspect|read|research|investigate|ask"
    r"|talk|discuss|decide|identify|analy[sz]e|measure|deploy|release|merge|announce|smoke[- ]test|checkpoint|final "
    r"|(?:check|ensure|validate) (?:that|all|whether|if|no)\b)\b|\W*(?:确认|验证|运行|確認|検証)",
    re.IGNORECASE,
)
_NOT_IN_THE_REPOSITORY = regex(
    r"[*?{]|(?:^|/)(?:dist|build|out|target|coverage|tmp|node_modules|\.next)/|\.local\.|\.env|^\.\w+\.\w+$"
    r"|^(?:ctx|c|res|resp|response|req|request|r|db|self|this|\w+Response)\.\w+$"  # A method, as in `ctx.json`.
)
_COMMON_WORDS = frozenset({"test", "tests", "spec", "index", "main", "init", "src", "util", "utils", "impl"})
_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MOST_FILES_READ = 200


@dataclass(frozen=True, slots=True)
class _Promise:
    """A tick says that something was done to the task's files."""

    tasks_path: str
    task: Task
    files: tuple[str, ...]

    def finding(self) -> Finding:
        files = ", ".join(map(quoted, self.files[:3]))
        message = f"Task {quoted(self.task.id)} is ticked, but no file that it names exists or changed: {files}."
        return TICKED_WITHOUT_WORK.finding(
            self.tasks_path,
            self.task.line,
            message,
            fingerprint=" ".join(self.task.files),
            after=f"[x] {self.task.description}",
        )


def needs_no_file(task: Task) -> bool:
    """Whether a task can be done without a change to any file: it only looks at something, or was called off."""
    return bool(_ONLY_LOOKS.match(task.description) or _CALLED_OFF.search(task.description))


def ticks_without_work(changes: Sequence[FeatureChange], files: Sequence[FileChange], after: Tree) -> list[Finding]:
    """Looks at the cheap evidence first, and lists the whole tree only when it is about to warn."""
    changed = [path for file in files for path in file.paths]
    doubts = _unexplained(_promises(changes), changed)
    if doubts:
        doubts = _unexplained(doubts, after.read([path for promise in doubts for path in promise.task.files], 0))
    if doubts:
        folders = tuple(f"{side.path}/" for change in changes for side in change.sides)
        work = [file.path for file in files if file.after and not file.path.startswith(folders)]
        vocabularies = _vocabularies(work, after)
        doubts = [promise for promise in doubts if not _is_done_elsewhere(promise, vocabularies)]
    if doubts:
        doubts = _unexplained(doubts, after.files())
    return [promise.finding() for promise in doubts]


def _promises(changes: Iterable[FeatureChange]) -> list[_Promise]:
    """A feature that is first seen in an archive is history: its files may have moved many times since."""
    promises = []
    for change in changes:
        if change.feature.archived and not change.before:
            continue
        for task in change.newly_done:
            files = tuple(name for name in task.files if not _NOT_IN_THE_REPOSITORY.search(name))
            if files and not needs_no_file(task) and not _may_remove(task):
                promises.append(_Promise(change.feature.path_of(task), task, files))
    return promises


def _may_remove(task: Task) -> bool:
    removals = filter(_REMOVES.search, task.details.split("\n"))
    return bool(_REMOVES.search(task.description)) or any(map(named_files, removals))


def _vocabularies(paths: Sequence[str], after: Tree) -> dict[str, set[str]]:
    """Returns the words of each changed file, with those of its path."""
    vocabularies = {path: _words(path) for path in paths}
    for blob in after.read(paths[:_MOST_FILES_READ], DOCUMENT_BYTES).values():
        vocabularies[blob.path] |= _words((blob.data or b"").decode(errors="replace"))
    return vocabularies


def _is_done_elsewhere(promise: _Promise, vocabularies: dict[str, set[str]]) -> bool:
    """Plans often guess a file's name wrong. A changed file of the same sort that speaks of the same things will do."""
    for name in promise.files:
        promised = PurePosixPath(name)
        topic = _words(promised.name.partition(".")[0]) - _COMMON_WORDS or _words(promised.parent.name)
        for path, words in vocabularies.items():
            if topic and _sort_of(path) == _sort_of(name) and 2 * len(topic & words) > len(topic):
                return True
    return False


def _sort_of(path: str) -> tuple[bool, bool]:
    """A document does not stand for code, nor code for a test."""
    return path.endswith((".md", ".mdx", ".rst")), not _words(path).isdisjoint({"test", "spec"})


def _words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in set(_WORD.findall(text))}


def _unexplained(promises: Sequence[_Promise], paths: Iterable[str]) -> list[_Promise]:
    """Returns those that name none of the paths. A task may name a folder, or start its path inside a sub-project."""
    if not promises:
        return []
    last_parts = {_tidy(name).rpartition("/")[2] for promise in promises for name in promise.task.files}
    spellings: set[str] = set()
    for path in paths:
        parts = path.lower().split("/")
        for end, part in enumerate(parts, 1):
            if part in last_parts:
                spellings.update("/".join(parts[start:end]) for start in range(end))
                # A task may also give an absolute path on its author's machine.
                spellings.add(f"/{'/'.join(parts[:end])}")
    return [promise for promise in promises if not any(_is_among(name, spellings) for name in promise.task.files)]


def _tidy(name: str) -> str:
    return "/".join(part for part in name.lower().replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _is_among(name: str, spellings: set[str]) -> bool:
    name = _tidy(name)
    endings = [name[index:] for index, character in enumerate(name) if character == "/"]
    return name in spellings or not spellings.isdisjoint(endings)
