"""What recorded runs say about the agents' work."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.insights.figures import Share, known, mean, total
from bot.model.runs import AgentTurn, Role, Run, RunStatus, Thread, TurnOutcome

LOW_EFFICIENCY = 0.5


@dataclass(frozen=True, slots=True)
class Metrics:
    """Of one run, or of several together."""

    runs: int
    completed: int
    seconds: float
    mean_seconds: float | None
    turns: int
    tokens: int | None
    peak_tokens: int | None
    """In one turn, as is the mean."""
    mean_tokens: float | None
    cost: float | None
    turns_with_cost: int
    tool_calls: Mapping[str, int] | None
    first_try: Share
    interventions: int
    parallel_efficiency: float | None
    """Busy time over wall time times workers, in runs with more than one worker."""


@dataclass(frozen=True, slots=True)
class RunFigures:
    id: str
    feature: str
    thread: Thread
    status: RunStatus
    started: datetime
    workers: int
    done: int
    total: int
    metrics: Metrics


@dataclass(frozen=True, slots=True)
class RoleFigures:
    role: Role
    passed: Share
    """Turns that ended well."""
    failures: Mapping[TurnOutcome, int]


@dataclass(frozen=True, slots=True)
class ThreadStats:
    all: Metrics
    by_thread: Mapping[Thread, Metrics]
    roles: tuple[RoleFigures, ...]
    runs: tuple[RunFigures, ...]
    """Newest first."""


def thread_stats(runs: Sequence[Run]) -> ThreadStats | None:
    if not runs:
        return None
    by_thread = {}
    for thread in Thread:
        if its_runs := [run for run in runs if run.thread is thread]:
            by_thread[thread] = metrics_of(its_runs)
    roles = []
    for role in Role:
        its_turns = [turn for run in runs for turn in run.turns if turn.role is role]
        if its_turns:
            roles.append(_role(role, its_turns))
    return ThreadStats(
        all=metrics_of(runs),
        by_thread=by_thread,
        roles=tuple(roles),
        runs=tuple(map(run_figures, sorted(runs, key=lambda run: run.started, reverse=True))),
    )


def run_figures(run: Run) -> RunFigures:
    return RunFigures(
        run.id, run.feature, run.thread, run.status, run.started, run.workers, run.done, run.total, metrics_of([run])
    )


def metrics_of(runs: Sequence[Run]) -> Metrics:
    usages = [turn.usage for run in runs for turn in run.turns]
    tokens, costs = known(usage.tokens for usage in usages), known(usage.cost for usage in usages)
    reported = [usage.tools for usage in usages if usage.tools is not None]
    checkpoints = [checkpoint for run in runs for checkpoint in run.checkpoints]
    calls: Counter[str] = Counter()
    for tools in reported:
        calls.update(tools)
    return Metrics(
        runs=len(runs),
        completed=sum(run.status is RunStatus.COMPLETED for run in runs),
        seconds=sum(run.seconds for run in runs),
        mean_seconds=mean([run.seconds for run in runs]),
        turns=len(usages),
        tokens=total(tokens),
        peak_tokens=max(tokens, default=None),
        mean_tokens=mean(tokens),
        cost=round(sum(costs), 6) if costs else None,
        turns_with_cost=len(costs),
        tool_calls=dict(calls.most_common()) if reported else None,
        first_try=Share.among(checkpoint.passed for checkpoint in checkpoints if not checkpoint.retry),
        interventions=sum(len(run.interventions) for run in runs),
        parallel_efficiency=efficiency_of(runs),
    )


def efficiency_of(runs: Sequence[Run]) -> float | None:
    """A run that is still going, or that stopped at a gate before any task, has had no chance to be efficient."""
    measured = [
        run
        for run in runs
        if run.workers > 1
        and run.status is not RunStatus.RUNNING
        and any(turn.role is Role.IMPLEMENTER for turn in run.turns)
    ]
    capacity = sum(run.seconds * run.workers for run in measured)
    return sum(run.busy_seconds for run in measured) / capacity if capacity else None


def _role(role: Role, turns: Sequence[AgentTurn]) -> RoleFigures:
    failures = Counter(turn.outcome for turn in turns if turn.outcome is not TurnOutcome.DONE)
    return RoleFigures(
        role, Share.among(turn.outcome is TurnOutcome.DONE for turn in turns), dict(failures.most_common())
    )
