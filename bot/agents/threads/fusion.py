"""The fusion thread: several isolated candidates from one prompt, scored, and the best one taken."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from bot.agents.commits.deliverables import delivered, share_delivered
from bot.agents.commits.landing import Draft, Proposal, Setback, Work
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import advice
from bot.agents.loop.review import Unanswered, diff_of, review
from bot.agents.loop.run_tests import run_tests
from bot.agents.workshop import Assignment, Ending, Workshop
from bot.git import writing
from bot.git.worktrees import move_branch
from bot.model.errors import UsageError
from bot.model.features import Task
from bot.model.runs import Candidate, Run, RunStatus, Strategy
from bot.model.wording import listed
from bot.policy.gates.consensus import consensus_of
from bot.policy.loop import Attempted, Loop, Validated, step

CANDIDATES = 3
_PER_WARNING = Fraction(1, 20)


@dataclass(frozen=True, slots=True)
class _Entry:
    candidate: Candidate
    work: Work | None = None
    done: Sequence[Task] = ()
    text: str = ""
    """The agent's answer or, without work, why there is none."""


def fuse(shop: Workshop, checkpoints: Checkpoints, todo: Sequence[Task], strategy: Strategy) -> Ending | None:
    """Tasks that the chosen candidate leaves open stay open, for the caller to finish."""
    loop, entries = Loop(shop.rules.settings.iteration_cap), list[_Entry]()
    assignment = shop.implementing(todo)
    while not (valid := [entry for entry in entries if entry.work]):
        if entries:
            if (loop := step(loop, Validated(passed=False))).stop:
                _record(shop, entries, None)
                return Ending(RunStatus.FAILED, f"No candidate passed, and no retry is left. {entries[-1].text}")
            assignment = replace(assignment, feedback=entries[-1].text)
        loop = step(loop, Attempted())
        entries += _round(shop, checkpoints, assignment, len(entries) + 1, loop.iteration - 1)
    if strategy is Strategy.CONSENSUS and len(valid) > 1:
        entries.append(_consensus(shop, checkpoints, assignment, valid))
    if strategy is Strategy.MANUAL_SELECT:
        _record(shop, entries, None)
        return choose_one(shop.journal.run)
    # On a tie the consensus pass wins, and otherwise the first.
    best = max(
        (entry for entry in entries if entry.work),
        key=lambda entry: (entry.candidate.score, entry.candidate.name == Strategy.CONSENSUS),
    )
    assert best.work
    _record(shop, entries, best)
    done = _done_elsewhere(best.work, entries, todo) or best.done
    checkpoints.land(best.work, done, _subject(best.candidate.name, todo), best.text, loop.iteration - 1)
    return None


def standing_offer(earlier: Sequence[Run], tip: str) -> Run | None:
    """The run whose candidates for this commit still wait for a person's choice."""
    waiting = (run for run in reversed(earlier) if run.status is RunStatus.WAITING and run.candidates)
    return next((run for run in waiting if run.commit == tip), None)


def choose_one(run: Run) -> Ending:
    offers = [f"{each.name}: {each.score:.2f}, on {each.branch}" for each in run.candidates if each.branch]
    return Ending(
        RunStatus.WAITING, "\n".join(["Compare the candidates, then run again with `--select NAME`.", *offers])
    )


def select(shop: Workshop, checkpoints: Checkpoints, todo: Sequence[Task], offer: Run | None, name: str) -> None:
    """Takes the candidate's branch as it is now, so a person may have improved it."""
    if not offer:
        raise UsageError("No candidates wait for a choice. `--strategy manual-select` makes some.")
    offered = {candidate.name: candidate for candidate in offer.candidates if candidate.branch}
    if name not in offered:
        raise UsageError(f"No candidate is named {name!r}. Use {listed(offered, 'or', most=20)}.")
    commit = shop.repo.resolve(f"refs/heads/{offered[name].branch}")
    try:
        work = shop.committer.implementation(Draft(offer.commit, f"{commit}^{{tree}}"), todo)
        checkpoints.land(work, work.marked(todo), _subject(name, todo))
    except Setback as setback:
        raise UsageError(f"Candidate {name} cannot be taken. {setback.reason}") from None
    shop.journal.record(replace(offered[name], chosen=True))


def _round(shop: Workshop, checkpoints: Checkpoints, assignment: Assignment, first: int, retry: int) -> list[_Entry]:
    agents = shop.rules.team.fusion or [assignment.player.agent or shop.rules.agent] * CANDIDATES

    def one(number: int, agent: str) -> _Entry:
        own = replace(assignment, player=replace(assignment.player, agent=agent))
        return _candidate(shop, checkpoints, own, str(number), retry)

    with shop.processes.pool(shop.journal.run.workers) as pool:
        return list(pool.map(one, range(first, first + len(agents)), agents))


def _consensus(shop: Workshop, checkpoints: Checkpoints, assignment: Assignment, entries: Sequence[_Entry]) -> _Entry:
    """Starts from the files that most candidates wrote identically, and sees all their changes."""
    start, trees = shop.branch.tip, [entry.work.draft.tree for entry in entries if entry.work]
    votes = Counter(pair for tree in trees for pair in writing.entries_changed(shop.repo, start, tree).items())
    agreed = writing.edited(shop.repo, start, dict(pair for pair, count in votes.items() if 2 * count > len(trees)))
    informed = replace(assignment, feedback="", values={"alternatives": [diff_of(shop, start, tree) for tree in trees]})
    return _candidate(shop, checkpoints, informed, Strategy.CONSENSUS.value, 0, agreed)


def _candidate(
    shop: Workshop, checkpoints: Checkpoints, assignment: Assignment, name: str, retry: int, files: str | None = None
) -> _Entry:
    start, tasks = shop.branch.tip, assignment.tasks
    agent = assignment.player.agent or shop.rules.agent
    try:
        with shop.turn(assignment, start, files) as answer:
            work = shop.committer.implementation(answer.files(), tasks)
            work.require_change()
            done = delivered(work.claims(tasks), work.paths)
            proposal = shop.committer.propose(work, start, [task.id for task in done], _subject(name, tasks))
            proposal.require_pass()
    except Setback as setback:
        checkpoints.fail(tasks, setback, retry)
        setback.draft = None
        return _Entry(Candidate(name, agent, None, 0, 0, 0), text=advice(setback))
    branch = f"{shop.branch.home}.{shop.journal.run.id}-{name}"
    move_branch(shop.repo, branch, proposal.commit, None)
    completeness = sum((share_delivered(task, work.paths) for task in done), Fraction()) / len(tasks)
    measures = (*_tested_and_reviewed(shop, proposal, tasks), completeness)
    checkpoint, quality, complete = map(float, measures)
    return _Entry(Candidate(name, agent, branch, checkpoint, quality, complete), work, done, answer.text)


def _done_elsewhere(best: Work, entries: Sequence[_Entry], todo: Sequence[Task]) -> list[Task]:
    """If no candidate wrote a file that the tasks name, the names are no guide, and any file for each task will do."""
    naming, claimed = [task for task in todo if task.files], best.claims(todo)
    guided = any(delivered(naming, entry.work.paths) for entry in entries if entry.work)
    return [] if guided or len(best.paths) < len(claimed) else claimed


def _tested_and_reviewed(shop: Workshop, proposal: Proposal, tasks: Sequence[Task]) -> tuple[Fraction, Fraction]:
    tested, diff = run_tests(shop, proposal.commit), diff_of(shop, proposal.draft.start, proposal.commit)
    try:
        reviews = review(shop, proposal.commit, tasks, diff, f"Tests: {tested.gate.reason}", workers=1)
    except Unanswered:
        return tested.rate, Fraction()
    mean = consensus_of([each.score for _, each in reviews]) if reviews else Fraction(1)
    return tested.rate, max(Fraction(), mean - _PER_WARNING * len(proposal.findings))


def _record(shop: Workshop, entries: Sequence[_Entry], chosen: _Entry | None) -> None:
    for entry in entries:
        shop.journal.record(replace(entry.candidate, chosen=entry is chosen))


def _subject(name: str, tasks: Sequence[Task]) -> str:
    return f"Work on {listed(task.id for task in tasks)} (candidate {name})"
