"""Hashes what the `design` and `tasks` gates approve, and so decides which edits count as a change.

Approvals on record are bound to these digests. Changing how one is made would make all of them lapse.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping

from bot.formats.document import Document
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
    if not files:
        return ""
    parts = [digest_of(name, file_digest(files[name])) for name in sorted(files)]
    return digest_of("design", *parts)


def file_digest(blob: Blob) -> str:
    """Returns the digest of a file without its byte-order mark, its kind of line ending and, in Markdown, its ticks."""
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
    text = _STATUS_LINE.sub(r"\1", _unticked(text))
    lines = []
    for line in map(str.rstrip, text.split("\n")):
        if not line:
            continue
        if "|" in line:
            line = CELL_BOX.sub("|[ ]", line)
        if ignore_commits:
            line = _COMMIT_NOTE.sub("", line)
        lines.append(line)
    return digest_of("task list", json.dumps(lines))


def task_data_digest(document: Document) -> str:
    """Returns the digest of the values, however they are laid out, without the tasks' statuses."""
    keys, items = task_items(document)
    beside_the_tasks = _without_key(document.value, "tasks") if keys else {}
    definitions = [_without_key(item, "status") for item in items]
    return digest_of("task data", json.dumps([beside_the_tasks, definitions], sort_keys=True))


def _without_key(mapping: Mapping[str, object], unwanted: str) -> dict[str, object]:
    return {key: value for key, value in mapping.items() if key != unwanted}


def _unticked(text: str) -> str:
    """Empties each box that opens an item or a heading. A box in a table or in code may be design, so it stays."""
    text = f"\n{text}"  # The pattern finds the start of a line by the newline before it.
    if "[" not in text:
        return text
    open_fence = ""

    def untick(match: re.Match[str]) -> str:
        nonlocal open_fence
        fence = match["fence"]
        if open_fence:
            if fence and fence.startswith(open_fence):
                open_fence = ""
        elif fence:
            open_fence = fence
        else:
            return match[0].removesuffix(match["box"]) + "[ ]"
        return match[0]

    return _FENCE_OR_BOX.sub(untick, text)
