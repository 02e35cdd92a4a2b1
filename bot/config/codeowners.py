"""Reads CODEOWNERS as GitHub does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import re2

from bot.formats.text import text_of_blob
from bot.model.errors import FileError
from bot.model.files import Blob, FileKind, Tree, text_of
from bot.model.limits import MB
from bot.model.regex import regex

LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
GITHUB_LIMIT = 3 * MB

_LONGEST_PATH = 4_096
_FIELD = regex(r"(?:\\.|[^\s\\])+")
_COMMENT = regex(r"(?:^|\s)#")
_ANY_FOLDERS = "(?:.*/)?"
_HANDLE = regex(r"@([\w-]+(?:/[\w.-]+)?)", re.ASCII)
_EMAIL = regex(r"[^@\s]+@[\w.-]+")
_PIECE = regex(r"\*+|\\?.")


@dataclass(frozen=True)
class _OwnerRule:
    pattern: str
    owners: tuple[str, ...]

    @property
    def clue(self) -> str:
        """Returns a name or a suffix that every matching path has, or an empty string."""
        names = [part for part in self.pattern.split("/") if part and not re.search(r"[*?\\]", part)]
        if names:
            return names[-1]
        suffix = re.search(r"\.\w+$", self.pattern)
        return suffix[0] if suffix else ""

    @cached_property
    def regex(self) -> Any:
        return re2.compile(f"(?s){_path_regex(self.pattern)}".encode())


class CodeOwners:
    def __init__(self, text: str) -> None:
        lines = [_fields(line) for line in text.splitlines()]
        self._rules = [_rule(fields) for fields in lines if fields and not _problem(fields)]
        # A path is tried only against the few lines that could match it, however long the file is.
        self._by_clue: dict[str, list[int]] = {}
        for index, rule in enumerate(self._rules):
            self._by_clue.setdefault(rule.clue, []).append(index)

    @property
    def every_set_of_owners(self) -> set[tuple[str, ...]]:
        return {rule.owners for rule in self._rules}

    def owners_of(self, path: str) -> tuple[str, ...]:
        """Returns lower-case logins and `org/team` names without `@`, and e-mail addresses as written."""
        names = path.split("/")
        suffixes = [f".{name.rpartition('.')[2]}" for name in names]
        candidates = [index for clue in {"", *names, *suffixes} for index in self._by_clue.get(clue, ())]
        encoded = path.encode(errors="replace")
        for index in sorted(candidates, reverse=True):  # The last line that matches wins.
            if self._rules[index].regex.fullmatch(encoded):
                return self._rules[index].owners
        return ()


def load_codeowners(tree: Tree) -> CodeOwners | None:
    """Returns the owners as GitHub sees them: invalid lines are skipped, and a file that it ignores is None."""
    blob = _find(tree)
    if blob is None or blob.kind is not FileKind.FILE or blob.data is None:
        return None
    return CodeOwners(text_of(blob.data))


def load_codeowners_strictly(tree: Tree) -> CodeOwners:
    """Returns the owners for a team that makes them its approvers.

    A file without an owner can be approved by anyone, so whatever GitHub would pass over in silence is an error here.
    """
    blob = _find(tree)
    if blob is None:
        missing = "`approvals.approvers` names CODEOWNERS, but there is no such file. Add it, or name the approvers."
        raise FileError(LOCATIONS[0], None, missing)
    text = text_of_blob(blob, GITHUB_LIMIT)
    for number, line in enumerate(text.splitlines(), start=1):
        if problem := _problem(_fields(line)):
            raise FileError(blob.path, number, f"GitHub skips this line. {problem}")
    owners = CodeOwners(text)
    if not any(owners.every_set_of_owners):
        raise FileError(blob.path, None, "This names no owner. Add a line such as `* @octocat`.")
    return owners


def _find(tree: Tree) -> Blob | None:
    blobs = tree.read(LOCATIONS, GITHUB_LIMIT)
    return next((blobs[path] for path in LOCATIONS if path in blobs), None)


def _fields(line: str) -> list[str]:
    """Returns the pattern and the owners on a line, without its comment."""
    return _FIELD.findall(_COMMENT.split(line, maxsplit=1)[0])


def _problem(fields: Sequence[str]) -> str | None:
    """Says why a line is invalid, if it is."""
    if not fields:
        return None
    pattern, *owners = fields
    if pattern.startswith("!"):
        return "CODEOWNERS has no `!`. To leave a path without owners, write it alone on a later line."
    if pattern.startswith("\\#") or "***" in pattern or len(pattern) > _LONGEST_PATH:
        return "Its pattern is not valid. Write one such as `/docs/` or `*.js`."
    if _HANDLE.fullmatch(pattern) and not owners:
        return "Start the line with a pattern, such as `*` for every file."
    for owner in owners:
        if "," in owner or ";" in owner:
            return "Separate owners with spaces alone: `* @one @two`."
        if not (_HANDLE.fullmatch(owner) or _EMAIL.fullmatch(owner)):
            return "Write each owner as `@login`, `@org/team` or an e-mail address, and a space in a path as `\\ `."
    return None


def _rule(fields: Sequence[str]) -> _OwnerRule:
    pattern, *owners = fields
    names = (owner[1:].lower() if owner.startswith("@") else owner for owner in owners)
    return _OwnerRule(pattern, tuple(dict.fromkeys(names)))


def _path_regex(pattern: str) -> str:
    *folders, last = pattern.strip("/").split("/")
    is_anchored = bool(folders) or pattern.startswith("/")
    start = "" if is_anchored else _ANY_FOLDERS
    middle = "".join(_ANY_FOLDERS if folder == "**" else f"{_name_regex(folder)}/" for folder in folders)
    if pattern.endswith("/"):
        end = "/.*"
    elif last == "*":
        end = ""  # Unlike in `.gitignore`, `docs/*` does not reach into the folders that it matches.
    else:
        end = "(?:/.*)?"
    return start + middle + _name_regex(last) + end


def _name_regex(glob: str) -> str:
    pieces = []
    for piece in _PIECE.findall(glob):
        if piece.startswith("*"):
            pieces.append("[^/]*")
        elif piece == "?":
            pieces.append("[^/]")
        else:
            pieces.append(re2.escape(piece[-1]))
    return "".join(pieces)
