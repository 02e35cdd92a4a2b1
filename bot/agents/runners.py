"""A feature on several GitHub Actions runners: whether it may start, and gathering their commits."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.agents.commits.deliverables import delivered
from bot.agents.commits.landing import Committer, Draft, Setback, Work
from bot.agents.commits.marks import CommitMark, marked_commits, marked_tasks, tasks_line
from bot.agents.schedule import for_agents
from bot.agents.start import read_settings
from bot.agents.task_kinds import TaskKind, kind_of
from bot.check.specs.feature_status import standings
from bot.check.specs.features import find_feature
from bot.git.repo import Repo
from bot.model.errors import GitError, UsageError
from bot.model.files import Commit
from bot.model.github.host import LEDGER_BRANCH
from bot.model.github.pull import Pull
from bot.model.runs import TurnOutcome
from bot.model.specs.features import Task
from bot.model.wording import listed


def admit(repo: Repo, pull: Pull, sha: str, branch: str, name: str) -> None:
    """Anyone with write access can start a workflow with any inputs, so none of them is believed."""
    if refusal := _why_not(pull, sha, branch):
        raise UsageError(f"Pull request {pull.number} {refusal}.")
    (standing,) = standings(repo, [find_feature(repo.tree(repo.resolve(sha)), name)])
    if not (standing.design_approved and standing.tasks_approved):
        raise UsageError(
            f"The design and tasks of {name} are not both approved. An approver comments `/morph approve`."
        )
    if standing.feature.archived or not for_agents(standing.feature):
        raise UsageError(f"{name} has no open task for an agent.")


def _why_not(pull: Pull, sha: str, branch: str) -> str | None:
    if pull.closed_at is not None:
        return "is closed"
    if pull.is_fork:
        return "comes from a fork, and agents work only on this repository's branches"
    if pull.head_branch != branch:
        return "is not from that branch"
    if branch in (pull.repository.default_branch, LEDGER_BRANCH):
        return "is from a branch that agents never push to"
    if pull.head != sha:
        return "has another head now. Comment `/morph implement` again"
    return None


def gather(repo: Repo, name: str, start: str, bundles: Sequence[Path]) -> tuple[str, list[str]]:
    """Returns one line of commits on top of `start`, and why any work was left out.

    A bundle comes from a machine where an agent ran. So each commit is taken as a turn's files and nothing more: held
    to the same bounds, merged, ticked and validated here, and never checked out.
    """
    tip = start = repo.resolve(start)
    settings = read_settings(repo, "HEAD")
    committer = Committer(repo, settings, find_feature(repo.tree(start), name, settings), start)
    problems: list[str] = []
    for bundle in bundles:
        try:
            for commit in _taken(committer, tip, _commits_in(repo, start, bundle)):
                tip = commit
        except Setback as setback:
            problems.append(f"{bundle.name}: {setback.reason} That commit and those after it were left out.")
        except GitError as error:
            problems.append(f"{bundle.name}: {error} That commit and those after it were left out.")
    for kept in marked_commits(repo, start, tip, CommitMark.FOR_A_PERSON):
        problems.append(f"A person must judge {kept.sha[:7]}, and tick its task or revert it.")
    return tip, problems


def _taken(committer: Committer, tip: str, commits: Sequence[Commit]) -> Iterator[str]:
    """Yields a new commit for each of a runner's. A tick that the runner later withdrew is not made."""
    if not commits:
        return
    repo, feature = committer.repo, committer.feature
    tasks = for_agents(feature)
    withdrawn: set[str] = set()
    with suppress(UsageError):  # A commit that deletes the feature is refused below.
        last = find_feature(repo.tree(commits[-1].sha), feature.path, committer.settings)
        withdrawn = {task.id for task in last.tasks if not task.done}
    for commit in commits:
        work = committer.implementation(Draft(commit.parents[0], f"{commit.sha}^{{tree}}"), tasks)
        done = [task for task in work.marked if task.id not in withdrawn]
        if not work.paths and not done:
            continue
        if not work.paths and not all(_needs_no_more_work(committer, work.draft, task) for task in done):
            work.require_change()
        if len(work.marked) == 1:
            work = replace(work, tasks=work.marked)
        disputed = [task_id for task_id in marked_tasks(commit, CommitMark.FOR_A_PERSON) if task_id in withdrawn]
        if disputed:
            tip = _kept_for_a_person(committer, work, tip, disputed)
        else:
            subject = f"Implement {listed(task.id for task in done)}" if done else "Answer the feedback"
            tip = committer.propose(work, tip, done, subject).commit
        yield tip


def _kept_for_a_person(committer: Committer, work: Work, tip: str, task_ids: Sequence[str]) -> str:
    """Commits work that an agent defended. It may need a person, but may hold nothing that fails a gate."""
    try:
        committer.propose(work, tip, (), CommitMark.FOR_A_PERSON)
    except Setback as setback:
        if not setback.may_be_right:
            raise
    return committer.commit(committer.merged(work.draft, tip), tip, CommitMark.FOR_A_PERSON, tasks_line(task_ids))


def _needs_no_more_work(committer: Committer, draft: Draft, task: Task) -> bool:
    """Whether a task that this draft only ticks is a check, or has its work in the runner's earlier commits."""
    feature = committer.feature
    if kind_of(task, feature) is not TaskKind.CHANGE:
        return True
    files = committer.repo.changed(committer.since, draft.start)
    paths = [file.path for file in files if not file.path.startswith(f"{feature.path}/")]
    return bool(delivered([task], paths) or committer.done_earlier([task], draft.start))


def _commits_in(repo: Repo, start: str, bundle: Path) -> list[Commit]:
    """Returns the bundle's commits, oldest first."""
    heads = repo.run("bundle", "unbundle", str(bundle.resolve())).split()[::2]
    commits = repo.commits("--reverse", "--topo-order", *heads, f"^{start}")
    parents = [start, *(commit.sha for commit in commits)]
    if any(commit.parents != (parent,) for commit, parent in zip(commits, parents, strict=False)):
        raise Setback(TurnOutcome.OUT_OF_BOUNDS, f"It is not one line of commits from {start[:7]}.")
    return commits
