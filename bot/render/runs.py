"""Runs as lines for a terminal, and as JSON values."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bot.model.runs import AgentTurn, Bundle, Candidate, Checkpoint, Intervention, Run, TurnOutcome
from bot.model.wording import counted, listed
from bot.render.escape import markdown, plain, plain_lines, shortened


def entry_line(entry: AgentTurn | Checkpoint | Intervention | Bundle | Candidate) -> str | None:
    """None for what the summary says better."""
    match entry:
        case AgentTurn():
            who = " ".join(filter(None, (entry.role, listed(entry.tasks) if entry.squad else "")))
            detail = f": {shortened(entry.detail, 300)}" if entry.detail else ""
            log = "" if entry.outcome is TurnOutcome.DONE else f" [{entry.log}]"
            return plain(f"{who}: {entry.outcome} in {duration(entry.seconds)}{detail}{log}")
        case Checkpoint():
            result = "passed" if entry.passed else "failed"
            return plain(f"checkpoint{' ' * bool(entry.tasks)}{listed(entry.tasks)}: {result}: {entry.reason}")
        case Candidate():
            return plain(
                f"candidate {entry.name} ({entry.agent}): {entry.score:.2f} from checkpoint {entry.checkpoint:.2f}, "
                f"quality {entry.quality:.2f}, completeness {entry.completeness:.2f}"
                + (f", on {entry.branch}" if entry.branch else "")
                + (", chosen" if entry.chosen else "")
            )
        case _:
            return None


def summary(run: Run, logs: str) -> str:
    tokens, cost = _totals(run)
    tasks = f"{run.done} of {counted(run.total, 'task')} done" if run.total else "no tasks yet"
    figures = [tasks, f"{run.thread} thread", duration(run.seconds)]
    figures += [counted(tokens, "token")] if tokens is not None else []
    figures += [f"${cost:.2f}"] if cost is not None else []
    lines = [f"{run.feature}: {run.status} ({', '.join(figures)})", run.reason]
    return plain_lines("\n".join([*lines, f"Logs: {logs}"] if run.turns else lines))


def pull_request_body(run: Run) -> str:
    return f"Feature: {markdown(run.feature)}\n\nOpened by `morph run`. Coding agents wrote the commits by `morph`.\n"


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
    """Of the turns that reported any."""
    tokens = [turn.usage.tokens for turn in run.turns if turn.usage.tokens is not None]
    costs = [turn.usage.cost for turn in run.turns if turn.usage.cost is not None]
    return sum(tokens) if tokens else None, sum(costs) if costs else None
