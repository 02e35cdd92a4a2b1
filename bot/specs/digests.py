"""Names for what the `design` and `tasks` gates approve. Whatever changes a digest makes its approvals lapse."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping

from bot.formats.data import Document
from bot.model.files import Blob, FileKind, text_of
from bot.model.findings import digest_of
from bot.model.regex import regex
from bot.model.specs.features import Task
from bot.specs.layouts import is_markdown
from bot.specs.tasks.boxes import BOX, CELL_BOX
from bot.specs.tasks.task_data import task_items
from bot.specs.ticks import marked

_FENCE_OR_BOX = regex(
    rf"\n[ \t>]*+(?:(?P<fence>`{{3,}}+(?![^\n`]*+`)|~{{3,}}+)"
    rf"|(?:[-+*]|\d{{1,9}}[.)]|#{{1,6}})[ \t]++(?P<box>{BOX})(?![(\[]))"
)
_COMMIT_NOTE = regex(r" [-(\[`]{0,2} ?(?:(?i:commit|checkpoint|sha): ?)?`?[0-9a-f]{7,40}[`)\]]{0,2}$")
_PROGRESS = regex(
    r"(?<=\|)[^\w|]{0,9}+(?:pending|planned|in progress|complete|completed|done|blocked|verified|satisfied)"
    r"(?: \([^|()]{0,40}\))?[^\w|]{0,9}+(?=\|)|^[*_]{0,2}last updated:.*",
    re.IGNORECASE,
)
_STATUS_LINE = regex(
    r"^([ \t>*_-]*+status[*_]*+:)[^\w\n]*+(?:pending|to ?do|not started|in[ _-]progress|done|completed?)[^\w\n]*+$",
    re.IGNORECASE | re.MULTILINE,
)


def design_digest(files: Mapping[str, Blob]) -> str:
    """Returns one digest for these files, which are given by their paths from the feature's folder."""
    return digest_of("design", *(digest_of(name, file_digest(files[name])) for name in sorted(files))) if files else ""


def file_digest(blob: Blob) -> str:
    if blob.data is None:
        return digest_of(blob.kind, "unread", blob.id)
    data = blob.data
    if blob.kind is FileKind.FILE and b"\0" not in data:
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        if is_markdown(blob.path):
            data = _unticked(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    return digest_of(blob.kind, hashlib.sha256(data).hexdigest())


def requirements_list_digest(data: bytes) -> str:
    """Returns the digest of GSD's `REQUIREMENTS.md`, without the ticks, statuses and date that follow the work."""
    lines = (_PROGRESS.sub("", line).rstrip() for line in _unticked(text_of(data)).splitlines())
    return digest_of("requirements", json.dumps([line for line in lines if line]))


def reads_the_same(old: Blob, new: Blob) -> bool:
    """Says whether two versions of a document differ only in what an editor changes when it saves them."""
    if old.data is None or new.data is None or old.kind is not new.kind:
        return False
    return _visible_lines(old.data) == _visible_lines(new.data)


def _visible_lines(data: bytes) -> list[str]:
    text = unicodedata.normalize("NFC", data.decode("utf-8-sig", errors="surrogateescape")).replace("\u00a0", " ")
    return [line.rstrip() for line in re.split(r"[\r\n]", text) if line.strip()]


def task_list_digest(data: bytes, tasks: Iterable[Task], *, ignore_commits: bool = False) -> str:
    """Returns the digest of the whole file, since its headings order the tasks and its notes instruct agents.

    Some tools put a commit's name after each finished task and phase, which `ignore_commits` leaves out.
    """
    text = marked(data, tasks, " ").decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")
    lines = (line.rstrip() for line in _STATUS_LINE.sub(r"\1", _unticked(text)).split("\n"))
    bare = [CELL_BOX.sub("|[ ]", line) if "|" in line else line for line in lines if line]
    if ignore_commits:
        bare = [_COMMIT_NOTE.sub("", line) for line in bare]
    return digest_of("task list", json.dumps(bare))


def task_data_digest(document: Document) -> str:
    """Returns the digest of the values, however they are laid out, without the tasks' statuses."""
    keys, items = task_items(document)
    around = {key: value for key, value in document.value.items() if key != "tasks"} if keys else {}
    definitions = [{key: value for key, value in item.items() if key != "status"} for item in items]
    return digest_of("task data", json.dumps([around, definitions], sort_keys=True))


def _unticked(text: str) -> str:
    """Only a box that opens an item or a heading is a tick. In a table or in code, it may be the design itself."""
    open_fence = ""

    def untick(match: re.Match[str]) -> str:
        nonlocal open_fence
        fence = match["fence"]
        if not fence and not open_fence:
            return f"{match[0].removesuffix(match['box'])}[ ]"
        if not open_fence:
            open_fence = fence
        elif fence and fence.startswith(open_fence):
            open_fence = ""
        return match[0]

    return _FENCE_OR_BOX.sub(untick, f"\n{text}") if "[" in text else f"\n{text}"
