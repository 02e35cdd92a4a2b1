"""The comment's third question: what deserves attention? And the findings, which are the author's list."""

from collections.abc import Iterator, Sequence

from bot.formats.secrets.masking import masked
from bot.model.evidence.reports import FailedCase
from bot.model.evidence.risk import FileNote
from bot.model.files import FileChange
from bot.model.findings import Finding
from bot.model.review import Spot
from bot.model.verdict import Verdict
from bot.model.wording import counted, listed
from bot.render.comment.blocks import bullets, folded, sentence, words
from bot.render.comment.places import FileLinker
from bot.render.escape import code, markdown, shortened

_ERRORS_UNFOLDED = 3
_MOST_HOPS = 12
_LONGEST_EXCERPT = 160


def error_section(verdict: Verdict, linker: FileLinker, most: int) -> Iterator[str]:
    shown = min(most, _ERRORS_UNFOLDED)
    errors = [finding for finding in verdict.findings if finding.is_error]
    if errors:
        yield from _errors(errors, linker, shown, most)
    if verdict.tests and verdict.tests.failures and shown:
        yield f"**{counted(verdict.tests.failed, 'failed test')}**"
        yield bullets(map(_failed_test, verdict.tests.failures[:shown]))


def attention_section(verdict: Verdict, linker: FileLinker, most: int) -> Iterator[str]:
    risk = verdict.risk
    spots = verdict.spots[:most]
    if risk:
        line = f"**{risk.level.capitalize()} risk.**"
        if risk.reasons:
            line += f" {sentence('; '.join(risk.reasons))}"
        if risk.remedies and verdict.needs_person:
            line += f" To lower it, {words('; or '.join(risk.remedies))}."
        yield line
    if spots:
        yield "**Where to look**"
        files = {file.path: file for file in verdict.change.files}
        yield bullets(_spot(spot, files.get(spot.path), linker) for spot in spots)
    if risk and risk.skimmable:
        yield f"You can skim {_skimmable(risk.skimmable)}."


def warning_folds(verdict: Verdict, linker: FileLinker, most: int) -> Iterator[str]:
    warnings = [finding for finding in verdict.findings if not finding.is_error]
    if warnings:
        yield folded(counted(len(warnings), "warning"), _finding_list(warnings, linker, most))
    waived = []
    for waiver in verdict.waivers[:most]:
        place = linker.place(waiver.finding.path, waiver.finding.line)
        reason = markdown(shortened(waiver.reason, 500))
        waived.append(f"{place}: {code(waiver.finding.rule)}, by {code(waiver.by.login)}: {reason}")
    if waived:
        yield folded(counted(len(verdict.waivers), "waived finding"), bullets(waived))


def _errors(errors: Sequence[Finding], linker: FileLinker, shown: int, most: int) -> Iterator[str]:
    yield f"**{counted(len(errors), 'error')} to fix**"
    if shown:
        yield bullets(_finding_in_full(finding, linker) for finding in errors[:shown])
    if others := errors[shown:]:
        yield folded(counted(len(others), "more error"), _finding_list(others, linker, most - shown))


def _spot(spot: Spot, file: FileChange | None, linker: FileLinker) -> str:
    if spot.finding:
        return _finding_in_brief(spot.finding, len(spot.similar), linker)
    place = linker.place(spot.path, spot.line)
    if file:
        place += f" ({_extent(file)})"
    line = f"{place} {'; '.join(map(words, spot.reasons))}."
    if spot.similar:
        line += f" Of the same kind: {listed(map(linker.place, spot.similar), most=3)}."
    return line


def _extent(file: FileChange) -> str:
    """Says how much of the file changes, with the counts that GitHub shows beside it."""
    if not file.after:
        return "deleted"
    if not file.before:
        return "new" if file.binary else f"new, {counted(file.added, 'line')}"
    return "binary" if file.binary else f"+{file.added:,} \N{MINUS SIGN}{file.deleted:,}"


def _finding_in_brief(finding: Finding, more_like_it: int, linker: FileLinker) -> str:
    heading, *excerpts = _finding(finding, linker)
    if more_like_it:
        heading += f" The warnings below have {more_like_it:,} more like it."
    # The first words of a long block do not show what is wrong with it. The warnings below have the excerpt.
    longest = max(len(finding.before or ""), len(finding.after or ""))
    is_cut_short = longest > _LONGEST_EXCERPT * len(excerpts)
    if is_cut_short or finding.path.endswith(".md"):
        return heading
    return "<br>".join([heading, *excerpts])


def _skimmable(files: Sequence[FileNote]) -> str:
    groups = []
    for reason in dict.fromkeys(file.reason for file in files):
        paths = [code(shortened(file.path, 100)) for file in files if file.reason == reason]
        groups.append(f"{listed(paths, most=3)} ({words(reason)})")
    return "; ".join(groups)


def _finding_list(findings: Sequence[Finding], linker: FileLinker, most: int) -> str:
    items = [_finding_in_full(finding, linker) for finding in findings[:most]]
    if len(findings) > most:
        items.append(f"{len(findings) - most:,} more: see the job summary, or run `morph check`.")
    return bullets(items)


def _finding_in_full(finding: Finding, linker: FileLinker) -> str:
    lines = _finding(finding, linker)
    if finding.trace:
        hops = [f"{words(hop.note)} ({_hop_place(hop.path, hop.line)})" for hop in finding.trace[:_MOST_HOPS]]
        lines.append("Path: " + " → ".join(hops))
    lines.append(f"Fix: {words(finding.fix)} <sub>{code(finding.rule)}, id `{finding.id}`</sub>")
    return "<br>".join(lines)


def _finding(finding: Finding, linker: FileLinker) -> list[str]:
    lines = [f"{linker.place(finding.path, finding.line)}: {words(finding.message)}"]
    before, after = _excerpts(finding)
    if before:
        lines.append(f"Before: {code(before)}")
    if after:
        lines.append(f"After: {code(after)}" if before else code(after))
    return lines


def _failed_test(case: FailedCase) -> str:
    name = code(shortened(case.name, _LONGEST_EXCERPT))
    return f"{name}: {markdown(shortened(case.message, _LONGEST_EXCERPT))}" if case.message else name


def _hop_place(path: str, line: int) -> str:
    return code(shortened(f"{path}:{line}", 200)) if path else f"line {line}"


def _excerpts(finding: Finding) -> tuple[str, str]:
    """Returns the text before and after, each on one line. Long ones start a little before their first difference."""
    before = " ".join(masked(finding.before or "").split())
    after = " ".join(masked(finding.after or "").split())
    same = 0
    while same < min(len(before), len(after)) and before[same] == after[same]:
        same += 1
    start = same - _LONGEST_EXCERPT // 3
    if start > 0 and max(len(before), len(after)) > _LONGEST_EXCERPT:
        before, after = f"…{before[start:]}", f"…{after[start:]}"
    return shortened(before, _LONGEST_EXCERPT), shortened(after, _LONGEST_EXCERPT)
