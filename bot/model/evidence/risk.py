"""How likely a change is to need a fix, and the facts that this is judged from."""

from dataclasses import dataclass
from enum import StrEnum

RECENT_CHANGES = 40
"""How far back a file's fixes are counted. It lies within the 50 commits that a run on GitHub fetches anyway."""

PROGRAM_SUFFIXES = (
    *("py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "cs", "fs", "java", "kt", "scala"),
    *("go", "rs", "c", "h", "cc", "cpp", "hpp", "m", "swift", "dart", "rb", "php", "ex", "erl", "hs", "clj", "lua"),
    *("zig", "pl", "r", "jl", "sh", "ps1", "sql"),
)
"""The endings of files in a programming language, as opposed to data and configuration."""


class RiskLevel(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def rank(self) -> int:
        return list(RiskLevel).index(self)


class EditKind(StrEnum):
    """What a change does to one file."""

    DOCUMENT = "document"
    TEST = "test"
    FORMATTING = "formatting"
    """Only comments or layout differ: the syntax tree is the same."""
    MOVED = "moved"
    """The file has a new path and the same code."""
    GENERATED = "generated"
    """A generated, vendored or lock file."""
    CODE = "code"
    UNANALYSED = "unanalysed"
    """Source that morph has no syntax tree for."""


@dataclass(frozen=True, slots=True)
class FileEdit:
    """One changed file. Blank lines and comments are not counted, and a very long line counts as several."""

    path: str
    kind: EditKind
    added: int = 0
    deleted: int = 0
    places: int = 0
    """In how many separate places the code differs."""
    disguise: str = ""
    """Why an edit that looks like formatting or a comment is more than that, in words that follow the file's name."""
    is_unread: bool = False
    """Whether the file was binary or past a limit, so that the counts are git's own."""
    recent_fixes: int = 0
    """How many of the `RECENT_CHANGES` changes before this one were fixes to the file."""
    functions: tuple[str, ...] = ()
    """The functions that gain the most new lines, the first most. It is empty for a new file."""

    @property
    def is_source(self) -> bool:
        """Whether the edit can change what the product does."""
        return self.kind in (EditKind.CODE, EditKind.UNANALYSED, EditKind.GENERATED)


@dataclass(frozen=True, slots=True)
class Footprint:
    """The facts about a change that its risk is judged from."""

    edits: tuple[FileEdit, ...] = ()


@dataclass(frozen=True, slots=True)
class FileNote:
    path: str
    reason: str
    """A few plain words, such as "moved" or "generated"."""


@dataclass(frozen=True, slots=True)
class Risk:
    """Reasons and remedies are lower-case clauses without a full stop. Paths in them stand between backticks."""

    level: RiskLevel
    reasons: tuple[str, ...] = ()
    """The one to three main reasons, the weightiest first."""
    remedies: tuple[str, ...] = ()
    """What would lower the level. Empty when it is low."""
    skimmable: tuple[FileNote, ...] = ()
    """The files that are generated, moved, or changed only in formatting or comments."""
    points: float = 0
    """The score that the level is read from."""


@dataclass(frozen=True, slots=True)
class Hindsight:
    """What became of a merged source change."""

    fixed_by: str | None
    """The first commit whose subject says "fix" that rewrote one of its source lines within 90 days."""
    is_final: bool
    """Whether the history runs on for all of those 90 days."""
