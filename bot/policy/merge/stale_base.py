"""Whether the base branch has gained changes that CI's result on the head says nothing about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import PurePosixPath

from bot.config.paths import PathKinds
from bot.model.evidence.line_changes import LineChanges
from bot.model.regex import regex
from bot.model.wording import counted
from bot.policy.approvals.pushers import time_of_push
from bot.policy.snapshot import BaseMovement, Snapshot

MOST_COMMITS_BEHIND = 100
OLDEST_RESULT = timedelta(days=14)

_NAME = r"([A-Za-z_$][\w$]*)"
_DEFINITIONS = [
    regex(pattern)
    for pattern in (
        rf"\b(?:def|class|function\*?|fn|fun|interface|struct|enum|record|trait|type|module)\s+(?:self\.)?{_NAME}",
        rf"^func\s+(?:\([^)]*\)\s*)?{_NAME}",
        rf"^(?:export\s+|pub\s+)?(?:const|let|var|val)\s+{_NAME}",
        rf"^{_NAME}\s*(?::[^=]*)?=(?!=)",
        rf"^\s*(?:public|protected|internal|static)\s[^=(]*?\b{_NAME}\s*[({{=;]",
        rf"^\s*(?:async\s+)?{_NAME}\s*\([^()]*\)\s*(?::[^{{;=]+)?\{{\s*$",
    )
]
_TOO_COMMON = frozenset(
    {"if", "for", "while", "switch", "catch", "function", "constructor", "main", "__init__", "index"}
)
_LONGEST_LINE = 500


@dataclass(frozen=True, slots=True)
class _Side:
    """What one side of the fork point has done to the code."""

    paths: frozenset[str]
    redefined: frozenset[str]
    """The functions, types and modules whose definitions it has renamed, removed or changed."""
    used: frozenset[str]
    """The names on the lines that it adds."""


def why_stale(snapshot: Snapshot, movement: BaseMovement) -> str | None:
    """Returns a clause that follows "because", or None if the result still holds. Documents never go stale."""
    if not movement.commits or snapshot.scope.only_documents:
        return None
    base = f"`{snapshot.pull.base_branch}`"
    if movement.commits >= MOST_COMMITS_BEHIND:
        return f"it is {counted(movement.commits, 'commit')} behind {base}"
    age = snapshot.now - time_of_push(snapshot.events)
    if age > OLDEST_RESULT:
        return f"it was tested {counted(age.days, 'day')} ago, and {base} has moved on"
    if movement.lines is None or snapshot.lines is None:
        return f"too much has changed to tell that {base} has nothing to do with it"

    kinds = PathKinds(snapshot.settings)
    ours = _side(snapshot.lines, kinds)
    theirs = _side(movement.lines, kinds)
    if both := ours.paths & theirs.paths:
        return f"`{min(both)}` has also changed on {base}"
    if names := theirs.redefined & ours.used:
        return f"it uses `{min(names)}`, which has changed on {base}"
    if names := ours.redefined & theirs.used:
        return f"it changes `{min(names)}`, which {base} has begun to use"
    return None


def _side(files: Sequence[LineChanges], kinds: PathKinds) -> _Side:
    code = [file for file in files if not kinds.is_doc(file.path)]
    redefined = set()
    used = set()
    for file in code:
        if not kinds.is_lock(file.path) and not kinds.is_generated(file.path):
            redefined |= _defined_in([*file.removed, *file.rewritten_lists])
            used.update(re.findall(_NAME, "\n".join(file.added)))
        if file.is_deleted:
            redefined.add(PurePosixPath(file.path).stem)
    return _Side(frozenset(file.path for file in code), frozenset(redefined - _TOO_COMMON), frozenset(used))


def _defined_in(lines: Sequence[str]) -> set[str]:
    matches = (definition.search(line[:_LONGEST_LINE]) for line in lines for definition in _DEFINITIONS)
    return {match[1] for match in matches if match}
