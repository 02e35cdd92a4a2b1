"""The fusion thread: several isolated candidates from one prompt are scored, and the best one is taken."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Protocol

from bot.agents.commits.deliverables import delivered, share_delivered
from bot.agents.commits.landing import Draft, Proposal, Setback, Work
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import with_retries
from bot.agents.loop.reviewers import Unanswered, ask_reviewers, diff_of
from bot.agents.loop.run_tests import run_tests
from bot.agents.turns import Assignment, implementing
from bot.agents.workshop import Ending, Workshop
from bot.git import writing
from bot.model.errors import UsageError
from bot.model.runs import Candidate, Run, RunStatus, Strategy
from bot.model.specs.features import Task
from bot.model.wording import listed
from bot.policy.gates.consensus import consensus_of

CANDIDATES = 3
_CHOOSE = "Compare the candidates, then run again with `--select NAME`."
_PER_WARNING = Fraction(1, 20)


@dataclass(frozen=True, slots=True)
class FusionChoice:
    """How the user wants a candidate to be chosen."""

    strategy: Strategy
    selected: str | None
    offer: Run | None
    """The earlier run whose candidates still wait for a person's choice."""


@dataclass(frozen=True, slots=True)
class Entrant:
    """A candidate's work that has passed the validators."""

    work: Work
    done: Sequence[Task]
    subject: str
    proposal: Proposal


class Contest(Protocol):
    """What the candidates compete at: a design, or the implementation of some tasks."""

    @property
    def assignment(self) -> Assignment: ...

    def enter(self, draft: Draft, name: str) -> Entrant:
        """Validates a candidate's files, or raises a `Setback`."""

    def measure(self, entrant: Entrant) -> tuple[Fraction, Fraction, str]:
        """Returns the checkpoint and completeness measures, and what the reviewers are told of them."""


@dataclass(frozen=True)
class Implementing:
    """The contest at a feature's tasks. Those that the winner leaves open stay open."""

    shop: Workshop
    tasks: Sequence[Task]

    @property
    def assignment(self) -> Assignment:
        return implementing(self.shop, self.tasks)

    def enter(self, draft: Draft, name: str) -> Entrant:
        work = self.shop.committer.implementation(draft, self.tasks)
        work.require_change()
        done = delivered(work.claims, work.paths)
        if not done and len(work.paths) >= len(work.claims):
            done = work.claims  # The plan guessed every name wrong. The validators decide whether the files will do.
        subject = f"Work on {listed(task.id for task in self.tasks)} (candidate {name})"
        return Entrant(work, done, subject, self.shop.committer.propose(work, self.shop.branch.tip, done, subject))

    def measure(self, entrant: Entrant) -> tuple[Fraction, Fraction, str]:
        tests = run_tests(self.shop, entrant.proposal.commit)
        shares = [share_delivered(task, entrant.work.paths) for task in entrant.done]
        return tests.rate, sum(shares, Fraction(0)) / len(self.tasks), f"Tests: {tests.gate.reason}"


@dataclass(frozen=True, slots=True)
class _Scored:
    candidate: Candidate
    result: Entrant | Setback
    answer: str = ""


def standing_offer(earlier: Sequence[Run], tip: str) -> Run | None:
    """Returns the run whose candidates for this commit still wait for a person's choice."""
    for run in reversed(earlier):
        if run.status is RunStatus.WAITING and run.candidates and _CHOOSE in run.reason and run.commit == tip:
            return run
    return None


def fuse(shop: Workshop, checkpoints: Checkpoints, contest: Contest, choice: FusionChoice) -> Ending | None:
    """Returns None once a candidate's work is on the branch."""
    if choice.selected:
        _take_selected(shop, checkpoints, contest, choice.offer, choice.selected)
        return None
    if choice.offer and choice.strategy is Strategy.MANUAL_SELECT:
        return _ask_to_choose(choice.offer.candidates)

    field: list[_Scored] = []
    last_retry = 0

    def play_round(assignment: Assignment, retry: int) -> None:
        nonlocal last_retry
        last_retry = retry
        field.extend(_round(shop, checkpoints, contest, assignment, len(field) + 1, retry))
        if not _valid(field) and isinstance(field[-1].result, Setback):
            raise replace(field[-1].result, draft=None)

    if setback := with_retries(shop, contest.assignment, play_round):
        _record(shop, field, None)
        return Ending(RunStatus.FAILED, f"No candidate passed, and no retry is left. {setback.reason}")
    if choice.strategy is Strategy.CONSENSUS and len(_valid(field)) > 1:
        field.append(_consensus(shop, checkpoints, contest, field))
    if choice.strategy is Strategy.MANUAL_SELECT:
        shop.advance(shop.branch.tip, shop.feature)
        _record(shop, field, None)
        return _ask_to_choose([scored.candidate for scored in field])
    best, winner = max(_valid(field), key=lambda pair: _rank(pair[0].candidate))
    _record(shop, field, best)
    checkpoints.land(winner.work, winner.done, winner.subject, best.answer, last_retry)
    return None


def _rank(candidate: Candidate) -> tuple[float, bool]:
    """On a tie the consensus pass wins, and otherwise the first."""
    return candidate.score, candidate.name == Strategy.CONSENSUS


def _valid(field: Sequence[_Scored]) -> list[tuple[_Scored, Entrant]]:
    return [(scored, scored.result) for scored in field if isinstance(scored.result, Entrant)]


def _ask_to_choose(candidates: Sequence[Candidate]) -> Ending:
    kept = [candidate for candidate in candidates if candidate.branch]
    offers = [f"{candidate.name}: {candidate.score:.2f}, on {candidate.branch}" for candidate in kept]
    return Ending(RunStatus.WAITING, "\n".join([_CHOOSE, *offers]))


def _take_selected(shop: Workshop, checkpoints: Checkpoints, contest: Contest, offer: Run | None, name: str) -> None:
    """Takes the candidate's branch as it is now, so a person may have improved it."""
    if not offer:
        raise UsageError("No candidates wait for a choice. `--strategy manual-select` makes some.")
    offered = {candidate.name: candidate for candidate in offer.candidates if candidate.branch}
    if name not in offered:
        raise UsageError(f"No candidate is named {name!r}. Use {listed(offered, 'or', most=20)}.")
    commit = shop.repo.resolve(f"refs/heads/{offered[name].branch}")
    try:
        entrant = contest.enter(Draft(offer.commit, f"{commit}^{{tree}}"), name)
        checkpoints.land(entrant.work, entrant.done, entrant.subject)
    except Setback as setback:
        raise UsageError(f"Candidate {name} cannot be taken. {setback.reason}") from None
    shop.journal.record(replace(offered[name], chosen=True))


def _round(
    shop: Workshop, checkpoints: Checkpoints, contest: Contest, assignment: Assignment, first: int, retry: int
) -> list[_Scored]:
    agents = shop.rules.team.fusion or [assignment.player.agent or shop.rules.agent] * CANDIDATES

    def play(number: int, agent: str) -> _Scored:
        own = replace(assignment, player=assignment.player.with_changes(agent=agent))
        return _candidate(shop, checkpoints, contest, own, str(number), retry)

    with shop.processes.pool(shop.journal.run.workers) as pool:
        return list(pool.map(play, range(first, first + len(agents)), agents))


def _consensus(shop: Workshop, checkpoints: Checkpoints, contest: Contest, field: Sequence[_Scored]) -> _Scored:
    """Plays one more candidate, which starts from the files that most wrote identically and sees all their changes."""
    start = shop.branch.tip
    trees = [entrant.work.draft.tree for _, entrant in _valid(field)]
    votes = Counter(entry for tree in trees for entry in writing.entries_changed(shop.repo, start, tree).items())
    agreed = writing.edited(shop.repo, start, dict(entry for entry, count in votes.items() if 2 * count > len(trees)))
    assignment = contest.assignment
    values = {**assignment.values, "alternatives": [diff_of(shop, start, tree) for tree in trees]}
    informed = replace(assignment, values=values, draft=Draft(start, agreed))
    return _candidate(shop, checkpoints, contest, informed, Strategy.CONSENSUS.value, 0)


def _candidate(
    shop: Workshop, checkpoints: Checkpoints, contest: Contest, assignment: Assignment, name: str, retry: int
) -> _Scored:
    agent = assignment.player.agent or shop.rules.agent
    try:
        with checkpoints.turn(assignment, retry) as answer:
            entrant = contest.enter(answer.files(), name)
    except Setback as setback:
        return _Scored(Candidate(name, agent, None, 0, 0, 0), setback)
    # Two contests of one run, the design and then the code, number their candidates alike.
    label = name if assignment.tasks else f"design-{name}"
    branch = shop.keep_aside(entrant.proposal.commit, label)
    checkpoint, completeness, results = contest.measure(entrant)
    quality = _quality(shop, entrant.proposal, assignment.tasks, results)
    candidate = Candidate(name, agent, branch, float(checkpoint), float(quality), float(completeness))
    return _Scored(candidate, entrant, answer.text)


def _quality(shop: Workshop, proposal: Proposal, tasks: Sequence[Task], results: str) -> Fraction:
    diff = diff_of(shop, shop.branch.tip, proposal.commit)
    try:
        reviews = ask_reviewers(shop, proposal.commit, tasks, diff, results, workers=1)
    except Unanswered:
        return Fraction(0)
    mean = consensus_of([review.score for _, review in reviews]) if reviews else Fraction(1)
    # A design's warnings have already lowered its checkpoint measure.
    warnings = len(proposal.findings) if tasks else 0
    return max(Fraction(0), mean - _PER_WARNING * warnings)


def _record(shop: Workshop, field: Sequence[_Scored], chosen: _Scored | None) -> None:
    for scored in field:
        shop.journal.record(replace(scored.candidate, chosen=scored is chosen))
