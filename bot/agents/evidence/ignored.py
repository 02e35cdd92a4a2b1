"""Finds work that git ignores, and that no commit would therefore hold."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from bot.agents.commits.deliverables import is_named
from bot.config.paths import PathKinds
from bot.git.repo import Repo
from bot.model.limits import SOURCE_BYTES
from bot.model.regex import regex
from bot.model.specs.features import Task
from bot.validators.languages import language_of

_MOST_FILES = 20_000
_INSTALLED = regex(r"node_modules|__pycache__|site-packages|vendor|_*generated_*|\..+|.+\.egg-info")
_BUILT = frozenset({"build", "dist", "out", "target", "obj", "bin", "coverage", "htmlcov", "tmp", "temp", "logs"})
_OTHER_SOURCE = regex(r"\.(?:rs|rb|php|kt|swift|scala|c|h|cc|cpp|hpp|dart|exs?|lua|vue|svelte|razor|sql|sh|proto)$")
_NEVER_WORK = regex(r"(?:^|/)\.|\.(?:env|log|db|sqlite3?|pyc|map|lock|pid|tsbuildinfo)$|\.local\.|-env\.d\.ts$")


@dataclass(frozen=True, slots=True)
class IgnoredFile:
    path: str
    rule: str
    """Where git's rule stands and what it says, as in `.gitignore:17:lib/`."""
    is_used: bool
    """A task names it, or the change refers to it."""

    @property
    def advice(self) -> str:
        return (
            f"git ignores {self.path} ({self.rule}), so no commit would hold it. Move it, or add an exception to "
            ".gitignore. If it is no part of the work, delete it."
        )


def ignored_work(
    checkout: Repo, start: str, end: str, written_after: float, tasks: Sequence[Task], kinds: PathKinds
) -> list[IgnoredFile]:
    """Returns the ignored files that were written after this time and look like part of the change."""
    listing = checkout.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    paths = islice(_files_in(checkout.root, listing.split("\0")), _MOST_FILES)
    recent = [path for path in dict.fromkeys(paths) if _is_recent_text(checkout.root / path, written_after)]
    if not recent:
        return []
    patch = checkout.run("diff-tree", "-r", "--patch", "--unified=0", start, end, "--")
    added = _added_lines(patch)
    tracked = {PurePosixPath(path).name for path in checkout.tree(end).files()}
    files = []
    for path in recent:
        if _is_compiled(path, tracked) or (kinds.is_generated(path) and "dist/" not in path):
            continue
        is_used = any(is_named(path, task) for task in tasks) or _is_mentioned(path, added)
        if is_used or (_is_source(path) and not _is_in_build_folder(path)):
            rule = checkout.git.run("--no-literal-pathspecs", "check-ignore", "--verbose", "--", path, ok=None).output
            files.append(IgnoredFile(path, os.fsdecode(rule).partition("\t")[0], is_used))
    return files


def _files_in(root: Path, entries: Sequence[str]) -> Iterator[str]:
    """Yields the files that are, or are in, these entries, without installed packages and caches."""
    for entry in filter(None, entries):
        if any(map(_INSTALLED.fullmatch, entry.split("/")[:-1])):
            continue
        if not entry.endswith("/"):
            yield entry
        for folder, children, names in os.walk(root / entry):
            if "pyvenv.cfg" in names:
                children.clear()
                continue
            children[:] = [child for child in children if not _INSTALLED.fullmatch(child)]
            yield from (Path(folder, name).relative_to(root).as_posix() for name in names)


def _is_recent_text(file: Path, written_after: float) -> bool:
    if _NEVER_WORK.search(file.name) or file.is_symlink() or not file.is_file():
        return False
    status = file.stat()
    if status.st_ctime < written_after or status.st_size > SOURCE_BYTES:
        return False
    with file.open("rb") as stream:
        return b"\0" not in stream.read(1_000)


def _added_lines(patch: str) -> str:
    """A file that `.gitignore` or a document mentions is not thereby used."""
    lines, counts = [], True
    for line in patch.split("\n"):
        if line.startswith("+++ "):
            counts = not line.rstrip().endswith(("ignore", ".md"))
        elif counts and line.startswith("+"):
            lines.append(line)
    return "\n".join(lines)


def _is_source(path: str) -> bool:
    return language_of(path) is not None or _OTHER_SOURCE.search(path) is not None


def _is_in_build_folder(path: str) -> bool:
    return not _BUILT.isdisjoint(path.split("/")[:-1])


def _is_compiled(path: str, tracked_names: set[str]) -> bool:
    name = PurePosixPath(path).name
    stem = name.partition(".")[0]
    if name.endswith((".js", ".mjs", ".cjs", ".d.ts")) and not tracked_names.isdisjoint((f"{stem}.ts", f"{stem}.tsx")):
        return True
    return path.partition("/")[0] in _BUILT and name in tracked_names


def _is_mentioned(path: str, added: str) -> bool:
    file = PurePosixPath(path)
    if not _is_source(path):
        return file.name in added and not _is_in_build_folder(path)
    stem, folder = re.escape(file.stem), re.escape(file.parent.name)
    pattern = rf"\b{folder}(?:[./]| import ){stem}\b" if _is_in_build_folder(path) else rf"\b{stem}\b"
    return re.search(pattern, added) is not None
