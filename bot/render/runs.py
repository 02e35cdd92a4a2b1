"""Runs as lines for a terminal, and as JSON values."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, assert_never

from bot.model.runs import AgentTurn, Bundle, Candidate, Checkpoint, Intervention, LeftTask, Run, TurnOutcome
from bot.model.wording import counted, listed
from bot.render.escape import markdown, plain, plain_lines, shortened


def entry_line(entry: AgentTurn | Checkpoint | Intervention | Bundle | Candidate | LeftTask) -> str | None:
    """Returns a line of progress, or None for what the summary says better."""
    match entry:
        case AgentTurn():
            return plain(_turn_line(entry))
        case Checkpoint():
            label = f"checkpoint {listed(entry.tasks)}".strip()
            return plain(f"{label}: {'passed' if entry.passed else 'failed'}: {entry.reason}")
        case Candidate():
            return plain(_candidate_line(entry))
        case Intervention() | Bundle() | LeftTask():
            return None
        case _:
            assert_never(entry)


def _turn_line(turn: AgentTurn) -> str:
    who = f"{turn.role} {listed(turn.tasks)}" if turn.squad else turn.role
    line = f"{who}: {turn.outcome} in {duration(turn.seconds)}"
    if said := turn.detail or " ".join(turn.report.split()):
        line += f": {shortened(said, 300)}"
    if turn.outcome is not TurnOutcome.DONE:
        line += f" [{turn.log}]"
    return line


def _candidate_line(candidate: Candidate) -> str:
    who = f"candidate {candidate.name} ({candidate.agent})"
    parts = [
        f"{who}: {candidate.score:.2f} from checkpoint {candidate.checkpoint:.2f}",
        f"quality {candidate.quality:.2f}",
        f"completeness {candidate.completeness:.2f}",
    ]
    if candidate.branch:
        parts.append(f"on {candidate.branch}")
    if candidate.chosen:
        parts.append("chosen")
    return ", ".join(parts)


def summary(run: Run, logs: str) -> str:
    tokens, cost = _totals(run)
    tasks = f"{run.done} of {counted(run.total, 'task')} done" if run.total else "no tasks yet"
    figures = [tasks, f"{run.thread} thread", duration(run.seconds)]
    if tokens is not None:
        figures.append(counted(tokens, "token"))
    if cost is not None:
        figures.append(f"${cost:.2f}")
    lines = [f"{run.feature}: {run.status} ({', '.join(figures)})", run.reason]
    if run.turns:
        lines.append(f"Logs: {logs}")
    return plain_lines("\n".join(lines))


def pull_request_body(run: Run) -> str:
    lines = [
        f"Feature: {markdown(run.feature)}",
        "",
        "Opened by `morph run`. Coding agents wrote the commits by `morph`.",
    ]
    if run.left:
        lines += ["", "Left for a person:", ""]
        lines += [f"- {markdown(shortened(f'{task.id} {task.description}', 200))}" for task in run.left]
    return "\n".join(lines) + "\n"


def runs_table(runs: Sequence[Run]) -> str:
    if not runs:
        return "No run is on record. `morph run FEATURE` starts one."
    rows = [("ID", "FEATURE", "THREAD", "STATUS", "TASKS", "TIME", "TOKENS", "COST")]
    for run in runs:
        tokens, cost = _totals(run)
        spent = ("-" if tokens is None else f"{tokens:,}", "-" if cost is None else f"${cost:.2f}")
        progress = (f"{run.done}/{run.total}", duration(run.seconds))
        rows.append((plain(run.id), plain(run.feature), run.thread, run.status, *progress, *spent))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def run_json(run: Run) -> dict[str, Any]:
    tokens, cost = _totals(run)
    whole = asdict(run, dict_factory=lambda pairs: {key: _json_value(value) for key, value in pairs})
    whole["candidates"] = [{**asdict(candidate), "score": candidate.score} for candidate in run.candidates]
    return {**whole, "seconds": run.seconds, "tokens": tokens, "cost": cost}


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def _json_value(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else value


def _totals(run: Run) -> tuple[int | None, float | None]:
    """Returns the tokens and the cost of the turns that reported any."""
    tokens = [turn.usage.tokens for turn in run.turns if turn.usage.tokens is not None]
    costs = [turn.usage.cost for turn in run.turns if turn.usage.cost is not None]
    return sum(tokens) if tokens else None, sum(costs) if costs else None
