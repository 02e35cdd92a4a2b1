"""A feature on several GitHub Actions runners: whether it may start, who does what, and gathering their commits."""

from collections.abc import Sequence
from pathlib import Path

from bot.agents.commits.landing import Committer, Draft, Setback
from bot.agents.schedule import shares
from bot.agents.team.roles import load_team
from bot.check.feature_status import standings
from bot.check.features import find_feature
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.model.errors import GitError, UsageError
from bot.model.features import Feature
from bot.model.files import Tree
from bot.model.host import LEDGER_BRANCH
from bot.model.pull import Pull
from bot.model.runs import TurnOutcome
from bot.model.wording import listed
from bot.specs.graph import open_work


def matrix(tree: Tree, feature: Feature) -> dict[str, list[dict[str, str]]]:
    """A value for `strategy.matrix`."""
    team = load_team(tree)
    found = shares(feature.tasks, open_work(feature.tasks), lambda task: team.squad_for(task).name)
    return {"include": [{"squad": squad, "tasks": ",".join(ids)} for squad, ids in found.items()]}


def admit(repo: Repo, pull: Pull, sha: str, branch: str, name: str) -> None:
    """Anyone with write access can start a workflow with any inputs, so none of them is believed."""
    refusals = {
        "is closed": pull.closed_at is not None,
        "comes from a fork, and agents work only on this repository's branches": pull.is_fork,
        "is not from that branch": pull.head_branch != branch,
        "is from a branch that agents never push to": branch in (pull.repository.default_branch, LEDGER_BRANCH),
        "has another head now. Comment `/morph implement` again": pull.head != sha,
    }
    if refusal := next((text for text, applies in refusals.items() if applies), None):
        raise UsageError(f"Pull request {pull.number} {refusal}.")
    (standing,) = standings(repo, [find_feature(repo.tree(repo.resolve(sha)), name)])
    if not (standing.design_approved and standing.tasks_approved):
        raise UsageError(
            f"The design and tasks of {name} are not both approved. An approver comments `/morph approve`."
        )
    if standing.feature.archived or not open_work(standing.feature.tasks):
        raise UsageError(f"{name} has no open task.")


def gather(repo: Repo, name: str, start: str, bundles: Sequence[Path]) -> tuple[str, list[str]]:
    """One line of commits on top of `start`, and why any work was left out.

    A bundle comes from a machine where an agent ran. So each commit is taken as a turn's files and nothing more: held
    to the same bounds, merged, ticked and validated here, and never checked out.
    """
    tip = start = repo.resolve(start)
    landing = Committer(repo, load_settings(repo.tree("HEAD")), find_feature(repo.tree(start), name))
    tasks, problems = open_work(landing.feature.tasks), []
    for bundle in bundles:
        try:
            for number, draft in enumerate(_drafts(repo, start, bundle)):
                work = landing.implementation(draft, tasks)
                if not number:
                    work.require_change()
                done = [task.id for task in work.marked(tasks)]
                subject = f"Implement {listed(done)}" if done else "Answer the feedback"
                proposal = landing.propose(work, tip, done, subject)
                proposal.require_pass()
                tip = proposal.commit
        except (Setback, GitError) as error:
            problems.append(f"{bundle.name}: {error} That commit and those after it were left out.")
    return tip, problems


def _drafts(repo: Repo, start: str, bundle: Path) -> list[Draft]:
    heads = repo.run("bundle", "unbundle", str(bundle.resolve())).split()[::2]
    commits = repo.commits("--reverse", "--topo-order", *heads, f"^{start}")
    parents = [start, *(commit.sha for commit in commits)]
    if any(commit.parents != (parent,) for commit, parent in zip(commits, parents, strict=False)):
        raise Setback(TurnOutcome.OUT_OF_BOUNDS, f"It is not one line of commits from {start[:7]}.")
    return [Draft(commit.parents[0], f"{commit.sha}^{{tree}}") for commit in commits]
