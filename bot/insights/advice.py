"""What the figures suggest doing. A habit is only named once there are enough cases of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from bot.insights.figures import Share
from bot.insights.lessons import CASES_FOR_A_STANDARD
from bot.insights.project import ProjectStats
from bot.insights.threads import LOW_EFFICIENCY, ThreadStats
from bot.model.gates import Gate
from bot.model.rules import RULES
from bot.model.runs import TurnOutcome
from bot.model.turns import Party
from bot.model.wording import counted, listed, percent

_LOW_PASS_RATE = 0.8
_ENOUGH = 5
_DAY = 24 * 60 * 60
_FOR_SLOW_TURNS = {
    Party.REVIEWER: (
        "for a reviewer",
        "Share the reviews: widen `approvals.approvers`, or give more people write access.",
    ),
    Party.AUTHOR: (
        "for their author to fix something",
        "Run `morph check` and the tests before each push, and `morph inbox LOGIN` to see what came back.",
    ),
    Party.MERGER: ("to be merged after everything has passed", "Comment `/morph merge` along with the approval."),
    Party.CI: ("for CI", "Find the checks that are slow or never report: morph's comment names them."),
}
_FOR_FAILED_TURNS = {
    TurnOutcome.CRASHED: "Read their logs under `.git/morph/`: a missing login or model usually shows at the top.",
    TurnOutcome.TIMED_OUT: "Split the tasks, so that each fits in one turn.",
    TurnOutcome.UNREADABLE: "Give this role a stronger model in `.morph/agents.yml`.",
    TurnOutcome.NO_CHANGE: "Check that the agent may write files, and name in each task the files that it changes.",
    TurnOutcome.OUT_OF_BOUNDS: "Settle the spec before the run, and keep changes to morph's own files out of tasks.",
    TurnOutcome.REJECTED: "Run `morph learn`, so that agents are told of the rules that they break.",
    TurnOutcome.CONFLICT: "List each task's files, so that tasks which share one do not run side by side.",
}


@dataclass(frozen=True, slots=True)
class Recommendation:
    finding: str
    action: str
    alert: bool = False


def recommendations(project: ProjectStats | None, threads: ThreadStats | None) -> tuple[Recommendation, ...]:
    """Returns the alerts first."""
    advice: list[Recommendation] = []
    if threads:
        advice += [*_for_idle_workers(threads), *_for_failed_turns(threads)]
    if project:
        advice += [*_for_waits(project), *_for_rules(project), *_for_mistakes_merged(project)]
    return tuple(sorted(advice, key=lambda recommendation: not recommendation.alert))


def _for_waits(project: ProjectStats) -> Iterator[Recommendation]:
    stale = [f"#{item.pull}" for item in project.waiting if item.seconds > 7 * _DAY and not item.draft]
    if stale:
        yield Recommendation(
            f"Waiting for over a week: {listed(stale, most=10)}.",
            "Take the next step that morph's comment names on each, or close it.",
        )
    for turn in project.turns:
        if turn.party in _FOR_SLOW_TURNS and turn.pulls >= _ENOUGH and (turn.median_seconds or 0) > _DAY:
            cause, action = _FOR_SLOW_TURNS[turn.party]
            yield Recommendation(f"Half of the pull requests that wait {cause} wait for more than a day.", action)
    for gate in project.gates:
        if gate.gate is not Gate.MERGE and gate.lapsed >= max(3, gate.automatic.of / 4):
            yield Recommendation(
                f"{counted(gate.lapsed, 'approval')} of the {gate.gate} gate lapsed because the content then changed.",
                "Merge the spec and its tasks in a pull request of their own before the code starts.",
            )


def _for_rules(project: ProjectStats) -> Iterator[Recommendation]:
    if _is_low(project.first_try):
        yield Recommendation(
            f"Only {_percent(project.first_try)} of checkpoints pass at the first try.",
            "Run `morph check` and the tests before each push; for an agent, add `morph hook stop`.",
        )
    noisy = [rule for rule in project.rules if rule.waived >= max(3, rule.findings / 2)]
    if noisy:
        names = listed(f"`{rule.rule}` ({rule.waived:,} of {rule.findings:,})" for rule in noisy)
        yield Recommendation(
            f"Often waived: {names}.",
            "Read the waivers' reasons. If they hold, exclude those paths under `rules` in `.morph/config.yml`.",
        )
    for rule in project.rules:
        if rule not in noisy and rule.pulls_unwaived >= CASES_FOR_A_STANDARD:
            yield Recommendation(
                f"`{rule.rule}` fired in {counted(rule.pulls, 'pull request')}.",
                _for_a_recurring(rule.rule),
            )
            break


def _for_a_recurring(rule: str) -> str:
    action = "Run `morph learn` once, and commit the standard that it writes for agents."
    return f"{action} Tell people the fix: {RULES[rule].fix}" if rule in RULES else action


def _for_mistakes_merged(project: ProjectStats) -> Iterator[Recommendation]:
    fixed, others = project.unattended.fixed_later, project.unattended.others_fixed_later
    if fixed.count >= 3 and others.of >= _ENOUGH and (fixed.rate or 0) > (others.rate or 0):
        yield Recommendation(
            f"{_percent(fixed)} of unattended merges were fixed later, against {_percent(others)} of the others.",
            "Let less merge unattended. `morph trust backtest` shows what each setting would have done.",
            alert=True,
        )
    if project.reverted >= max(2, project.merged / 20):
        yield Recommendation(
            f"{counted(project.reverted, 'revert')} against {counted(project.merged, 'merge')}.",
            "Add tests for what they broke, and list its paths under `merge.protected` to keep them with people.",
        )


def _for_idle_workers(threads: ThreadStats) -> Iterator[Recommendation]:
    idle = []
    for run in threads.runs:
        efficiency = run.metrics.parallel_efficiency
        if efficiency is not None and efficiency < LOW_EFFICIENCY:
            idle.append((efficiency, run))
    if not idle:
        return
    efficiency, run = min(idle, key=lambda pair: pair[0])
    share = percent(Fraction(efficiency).limit_denominator())
    finding = f"Parallel efficiency was {share} with {run.workers} workers in run `{run.id}`."
    if len(idle) > 1:
        finding += f" {counted(len(idle) - 1, 'other run')} stayed under 50% too."
    action = f"See what makes tasks wait with `morph plan {run.feature}`, or lower `--max-concurrent`."
    yield Recommendation(finding, action, alert=True)


def _for_failed_turns(threads: ThreadStats) -> Iterator[Recommendation]:
    for role in threads.roles:
        if _is_low(role.passed):
            commonest = next(iter(role.failures))
            failed = role.passed.of - role.passed.count
            yield Recommendation(
                f"{failed:,} of {role.passed.of:,} {role.role} turns failed, most often as `{commonest}`.",
                _FOR_FAILED_TURNS.get(commonest, _FOR_FAILED_TURNS[TurnOutcome.CRASHED]),
            )


def _is_low(passed: Share) -> bool:
    return passed.of >= _ENOUGH and passed.count < _LOW_PASS_RATE * passed.of


def _percent(share: Share) -> str:
    return percent(Fraction(share.count, share.of))
