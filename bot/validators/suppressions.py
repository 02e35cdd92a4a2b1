"""`morph: ignore RULE REASON` comments. A suppression trades a finding for a warning that a person must see."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bot.config.paths import PathKinds
from bot.config.rules import SAFEGUARDS, configured
from bot.config.settings import Settings
from bot.formats.secrets.masking import masked
from bot.model.findings import Finding, digest_of
from bot.model.limits import SOURCE_BYTES
from bot.model.regex import regex
from bot.model.rules.security import SUPPRESSION
from bot.validators.source import SourceFile

_MARKER = regex(rb"morph:[ \t]*ignore[ \t]+([\w/.-]+):?([^\n]*)")
_OPENER = regex(rb"(?:#|//|/\*|\*|--|;|<!--|\{#|@\*|\bREM)[ \t]*$")
_CLOSER = regex(rb"\*/|-->|#\}|\*@|--%>")
_REASON_LENGTH = 200


@dataclass(frozen=True, slots=True)
class Suppression:
    rule: str
    """A rule's id, or its name without the validator."""
    reason: str
    line: int
    target: int
    """The line that it covers: its own, or the next if the comment stands alone."""

    def finding(self, path: str, *content: object) -> Finding:
        message = f"`{self.rule}` is suppressed here: {self.reason}"
        return SUPPRESSION.finding(path, self.line, message, fingerprint=digest_of(self.rule, *content))


def check(file: SourceFile, settings: Settings) -> Iterator[Finding]:
    """Every suppression, in use or not. In a document an idle one only describes the syntax."""
    if b"morph:" in file.data and not PathKinds(settings).is_doc(file.path):
        for suppression in _suppressions(file):
            yield suppression.finding(file.path, *suppression.reason.split())


def applied(findings: Iterable[Finding], file: SourceFile, settings: Settings) -> Iterator[Finding]:
    """Each suppressed finding is replaced by a notice, so that an old comment cannot shelter a new fault unseen."""
    covering = _by_target(file)
    for finding in findings:
        if suppression := _covering(finding, covering):
            yield from configured([suppression.finding(file.path, finding.severity, finding.fingerprint)], settings)
        else:
            yield finding


def is_suppressed(finding: Finding, file: SourceFile) -> bool:
    return b"morph:" in file.data and _covering(finding, _by_target(file)) is not None


def _by_target(file: SourceFile) -> dict[tuple[int, str], Suppression]:
    return {(suppression.target, suppression.rule): suppression for suppression in _suppressions(file)}


def _covering(finding: Finding, by_target: dict[tuple[int, str], Suppression]) -> Suppression | None:
    if finding.rule in SAFEGUARDS:
        return None
    short_name = finding.rule.partition("/")[2]
    return by_target.get((finding.line, finding.rule)) or by_target.get((finding.line, short_name))


def _suppressions(file: SourceFile) -> Iterator[Suppression]:
    data, line, counted = file.data, 1, 0
    for marker in _MARKER.finditer(data):
        start = marker.start()
        line += data.count(b"\n", counted, start)
        counted = start
        before = data[max(0, start - 200) : start].rpartition(b"\n")[2]
        reason = _CLOSER.split(marker[2], maxsplit=1)[0].decode(errors="replace").strip(" \t\r-:")
        if any(map(str.isalnum, reason)) and _OPENER.search(before) and _is_comment(file, start):
            stands_alone = not before.removesuffix(b"REM ").strip(b" \t#/*-;<!{@%")
            target = line + 1 if stands_alone else line
            yield Suppression(marker[1].decode(), masked(reason)[:_REASON_LENGTH], line, target)


def _is_comment(file: SourceFile, offset: int) -> bool:
    if not file.language or len(file.data) > SOURCE_BYTES:
        return True
    node = file.root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and "comment" in node.type
