"""Names for what the `design` and `tasks` gates approve. Whatever changes a digest makes its approvals lapse."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping

from bot.formats.data import Document
from bot.model.features import Task
from bot.model.files import Blob, FileKind
from bot.model.findings import digest_of
from bot.specs.boxes import BOX, CELL_BOX
from bot.specs.layouts import is_markdown
from bot.specs.task_data import task_items
from bot.specs.ticks import marked

_FENCE_OR_BOX = re.compile(
    rf"\n[ \t>]*+(?:(?P<fence>`{{3,}}+(?![^\n`]*+`)|~{{3,}}+)"
    rf"|(?:[-+*]|\d{{1,9}}[.)]|#{{1,6}})[ \t]++(?P<box>{BOX})(?![(\[]))"
)
_STATUS_LINE = re.compile(
    r"^([ \t>*_-]*+status[*_]*+:)[^\w\n]*+(?:pending|to ?do|not started|in[ _-]progress|done|completed?)[^\w\n]*+$",
    re.IGNORECASE | re.MULTILINE,
)


def design_digest(files: Mapping[str, Blob]) -> str:
    """Of these files, by their paths from the feature's folder."""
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


def task_list_digest(data: bytes, tasks: Iterable[Task]) -> str:
    """Of the whole file: its headings order the tasks, and its notes instruct whoever carries them out."""
    text = marked(data, tasks, " ").decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")
    lines = (line.rstrip() for line in _STATUS_LINE.sub(r"\1", _unticked(text)).split("\n"))
    bare = [CELL_BOX.sub("|[ ]", line) if "|" in line else line for line in lines if line]
    return digest_of("task list", json.dumps(bare))


def task_data_digest(document: Document) -> str:
    """Of the values, however they are laid out, but for each task's status."""
    keys, items = task_items(document)
    around = {key: value for key, value in document.value.items() if key != "tasks"} if keys else {}
    definitions = [{key: value for key, value in item.items() if key != "status"} for item in items]
    return digest_of("task data", json.dumps([around, definitions], sort_keys=True))


def _unticked(text: str) -> str:
    """Only a box that opens an item or a heading is a tick. In a table or in code, it may be the design itself."""
    open_fence = ""

    def untick(found: re.Match[str]) -> str:
        nonlocal open_fence
        if fence := found["fence"]:
            open_fence = fence if not open_fence else "" if fence.startswith(open_fence) else open_fence
        return found[0] if fence or open_fence else f"{found[0].removesuffix(found['box'])}[ ]"

    return _FENCE_OR_BOX.sub(untick, f"\n{text}") if "[" in text else f"\n{text}"
