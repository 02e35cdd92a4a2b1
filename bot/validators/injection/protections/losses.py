"""A protection that a change takes away."""

from dataclasses import dataclass

from bot.model.findings import Finding, Severity, digest_of
from bot.validators.injection.risks import HARMS


@dataclass(frozen=True, slots=True)
class LostProtection:
    risk: int
    path: str
    line: int
    message: str
    blocks: bool = False
    """Whether the unprotected value can be seen to land where it does harm."""
    escaper: str = ""
    """The function that is gone, if nothing in the change may have taken its place."""
    word: str = ""
    """The last word of the value that the escaper was applied to."""

    def finding(self) -> Finding:
        rule = HARMS[self.risk].rule
        return rule.finding(
            self.path,
            self.line,
            self.message,
            fingerprint=digest_of(self.message),
            severity=rule.severity if self.blocks else Severity.WARNING,
            fix="Undo that, unless the value is made safe in another way.",
        )
