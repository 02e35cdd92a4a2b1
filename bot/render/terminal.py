"""A verdict for a terminal or a job's log."""

from collections.abc import Iterator, Sequence

from click import style

from bot.model.evidence.risk import Risk
from bot.model.findings import Finding, Hop
from bot.model.gates import State
from bot.model.verdict import Progress, Verdict
from bot.model.wording import counted, listed
from bot.render.escape import plain
from bot.render.evidence import evidence_text
from bot.render.requirements import specs_text

_COLOURS = {State.SUCCESS: "green", State.PENDING: "yellow", State.FAILURE: "red", State.SKIPPED: "bright_black"}


def verdict_text(verdict: Verdict) -> str:
    blocks = [_finding(finding) for finding in verdict.findings]
    if verdict.tests:
        blocks.append([plain(f"failed test {case.name}: {case.message}") for case in verdict.tests.failures])
    blocks.append(specs_text(verdict.change.specs, verdict.tests.cited if verdict.tests else {}))
    blocks.append(evidence_text(verdict.coverage, verdict.proof))
    blocks.append(list(_context(verdict)))
    if verdict.workflow:
        gates = verdict.gates.items()
        blocks.append([f"{gate:<11}{_state(result.state)} {plain(result.reason)}" for gate, result in gates])
    blocks.append(list(_summary(verdict)))
    return "\n\n".join("\n".join(block) for block in blocks if block)


def columns(rows: Sequence[Sequence[object]]) -> str:
    """Returns a table whose first row is its header."""
    cells = [[plain(str(value)) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    header, *lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "\n".join([style(header, bold=True), *lines])


def _state(state: State) -> str:
    return style(f"{state:<8}", fg=_COLOURS[state])


def _finding(finding: Finding) -> list[str]:
    severity = style(finding.severity, fg="red" if finding.is_error else "yellow")
    return [
        f"{plain(finding.place)}: {severity} {plain(finding.rule)} ({finding.id})",
        plain(f"  {finding.message}"),
        *_before_and_after(finding),
        *(_hop(hop) for hop in finding.trace),
        plain(f"  Fix: {finding.fix}"),
    ]


def _before_and_after(finding: Finding) -> Iterator[str]:
    for sign, text in (("-", finding.before), ("+", finding.after)):
        for line in (text or "").splitlines():
            yield plain(f"    {sign} {line}")


def _hop(hop: Hop) -> str:
    place = f"{hop.path}:{hop.line}" if hop.path else f"line {hop.line}"
    return plain(f"    {place}: {hop.note}")


def _context(verdict: Verdict) -> Iterator[str]:
    if detection := verdict.workflow:
        yield plain(f"workflow   {detection.workflow} ({'; '.join(detection.reasons)})")
    for progress in verdict.features:
        yield _feature(progress)
    if verdict.risk:
        yield from _risk(verdict.risk)
    if verdict.needs_person:
        yield plain(f"person     needed, because {'; '.join(verdict.needs_person)}")
    if trust := verdict.trust:
        yield plain(f"trust      {trust.person.login} is {trust.level}. {trust.next_step}").rstrip()


def _risk(risk: Risk) -> Iterator[str]:
    reasons = f": {'; '.join(risk.reasons)}" if risk.reasons else ""
    yield plain(f"risk       {risk.level}{reasons}")
    if risk.remedies:
        yield plain(f"           To lower it: {listed(risk.remedies, 'or')}")


def _summary(verdict: Verdict) -> Iterator[str]:
    yield f"{style('morph/gate', bold=True)} {_state(verdict.state)} {plain(verdict.summary.reason)}"
    if verdict.summary.way_out:
        yield f"Next step: {plain(verdict.summary.way_out)}"
    for notice in verdict.notices:
        yield plain(f"Not done: {notice.command} by {notice.by.login}: {notice.reason}")


def _feature(progress: Progress) -> str:
    tasks = progress.feature.tasks
    done = f", {progress.done} of {counted(len(tasks), 'task')} done" if tasks else ""
    return plain(f"feature    {progress.feature.name} ({progress.phase}{done})")
