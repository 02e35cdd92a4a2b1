"""Whether a change is largely the same work as another, whatever its commits, file names and layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from zlib import crc32

from bot.model.events import WorkSample
from bot.model.evidence.line_changes import LineChanges
from bot.model.regex import regex

SAME_FROM = 0.6
"""The share of either change's lines that the other must have too."""
_SAMPLED_LINES = 150
_SAMPLED_PATHS = 30
_LINES_THAT_ARE_NO_ACCIDENT = 3
_WORD = regex(r"\w+")
_STARTS_OF_BOILERPLATE = frozenset({"import", "from", "using", "package"})
_WORDS_THAT_SAY_NOTHING = frozenset({"else", "try", "finally", "end", "return", "pass", "break", "continue"})


@dataclass(frozen=True, slots=True)
class WorkFingerprint:
    lines: frozenset[int]
    """A hash of the words on each line that the change adds or removes."""
    paths: frozenset[str]

    @property
    def sample(self) -> WorkSample:
        """The lowest hashes are a fair sample, and one that can be compared with any other change's."""
        return WorkSample(tuple(sorted(self.lines)[:_SAMPLED_LINES]), tuple(sorted(self.paths)[:_SAMPLED_PATHS]))


def fingerprint_of(files: Sequence[LineChanges]) -> WorkFingerprint:
    lines: set[int] = set()
    for file in files:
        lines |= _hashes("+", file.added) | _hashes("-", file.removed)
    return WorkFingerprint(frozenset(lines), frozenset(file.path for file in files))


def is_same_work(ours: WorkFingerprint, theirs: WorkSample) -> bool:
    """Returns whether our change holds most of theirs, or is mostly made of theirs."""
    shared = len(ours.lines.intersection(theirs.lines))
    if not shared:
        return False
    comparable = ours.lines
    if len(theirs.lines) == _SAMPLED_LINES:
        highest_sampled = max(theirs.lines)
        comparable = frozenset(line for line in ours.lines if line <= highest_sampled)
    is_in_same_place = not ours.paths.isdisjoint(theirs.paths)
    is_identical = shared > 1 and shared == len(comparable) == len(theirs.lines)
    if not (is_in_same_place or is_identical or shared >= _LINES_THAT_ARE_NO_ACCIDENT):
        return False
    return shared >= SAME_FROM * min(len(comparable), len(theirs.lines))


def _hashes(sign: str, lines: Iterable[str]) -> set[int]:
    hashes = set()
    for line in lines:
        words = _WORD.findall(line.lower())
        if words and words[0] not in _STARTS_OF_BOILERPLATE and not _WORDS_THAT_SAY_NOTHING.issuperset(words):
            hashes.add(crc32(f"{sign}{' '.join(words)}".encode(errors="replace")))
    return hashes
