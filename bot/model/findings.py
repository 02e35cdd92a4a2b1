"""What validators report."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

NO_LINE = 0
"""The line of a finding that is about a whole file or the whole change."""
WHOLE_CHANGE = "."
"""The path of a finding that is about the whole change."""


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Hop:
    """One step on the way from a finding's cause to its place."""

    line: int
    note: str
    path: str = ""
    """The file that the step is in. It is empty when that is the finding's own file."""


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    path: str
    line: int
    message: str
    fix: str
    fingerprint: str
    """The content at fault, without its position, so that moving it changes nothing. For a secret, a hash."""
    trace: tuple[Hop, ...] = ()
    before: str | None = None
    """The text that the change removed or replaced, for a reviewer to compare with `after`."""
    after: str | None = None

    @property
    def has_line(self) -> bool:
        return self.line != NO_LINE

    @property
    def is_about_whole_change(self) -> bool:
        return self.path == WHOLE_CHANGE

    @property
    def place(self) -> str:
        """Says where the finding is: `shop.py:12`, `shop.py` or `this change`."""
        if self.is_about_whole_change:
            return "this change"
        return f"{self.path}:{self.line}" if self.has_line else self.path

    @property
    def digest(self) -> str:
        """What a waiver is bound to: the rule, the path and the content."""
        return digest_of(self.rule, self.path, self.fingerprint)

    @property
    def id(self) -> str:
        return self.digest[:10]

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR


@dataclass(frozen=True, slots=True)
class Rule:
    """A kind of finding. `morph rules` and the rules page are made from these."""

    id: str
    severity: Severity
    summary: str
    fix: str
    needs_person: bool = False
    """No gate approves itself on a change that brings this finding."""

    def finding(
        self,
        path: str,
        line: int,
        message: str,
        *,
        fingerprint: str,
        fix: str | None = None,
        severity: Severity | None = None,
        trace: tuple[Hop, ...] = (),
        before: str | None = None,
        after: str | None = None,
    ) -> Finding:
        severity = severity or self.severity
        return Finding(self.id, severity, path, line, message, fix or self.fix, fingerprint, trace, before, after)

    def about_change(self, message: str, *, fingerprint: str, fix: str | None = None) -> Finding:
        """Returns a finding that belongs to no one file or line."""
        return self.finding(WHOLE_CHANGE, NO_LINE, message, fingerprint=fingerprint, fix=fix)


def digest_of(*parts: object) -> str:
    """Returns a stable name for some content."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()
