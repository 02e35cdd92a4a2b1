"""Takes the ticks off a branch whose work was not accepted, and puts them back when the loop starts again."""

from bot.agents.commits.marks import CommitMark, marked_tasks, tasks_line
from bot.agents.task_kinds import kind_of
from bot.agents.workshop import Workshop
from bot.check.specs.features import find_feature
from bot.git import writing
from bot.git.repo import IDENTITY
from bot.model.errors import UsageError
from bot.model.specs.features import Feature
from bot.specs.graph import work


def withdraw_ticks(shop: Workshop) -> None:
    """The code stays, and so do the ticks of tasks that people did."""
    repo, tip, feature = shop.repo, shop.branch.tip, shop.feature
    commit, unticked = _before_the_ticks(shop)
    were_done = {task.id for task in unticked.tasks if task.done}
    ticked = [task for task in work(feature.tasks) if task.done and task.id not in were_done]
    by_people = [task for task in ticked if kind_of(task, feature).is_for_people]
    withdrawn = [task.id for task in ticked if task not in by_people]
    if not withdrawn:
        return
    entries = writing.entries_changed(repo, tip, commit)
    ticks = {path: entry for path, entry in entries.items() if path in feature.task_paths or path in feature.records}
    tree = shop.committer.ticked(writing.edited(repo, tip, ticks), by_people)
    _advance(shop, shop.committer.commit(tree, tip, CommitMark.UNTICKED, tasks_line(withdrawn)))


def restore_ticks(shop: Workshop) -> None:
    """Does nothing unless the last thing that morph did on the branch was to withdraw ticks."""
    tip = shop.branch.tip
    for commit in shop.repo.commits("--no-merges", tip, f"^{shop.since}"):
        if commit.email != IDENTITY["GIT_AUTHOR_EMAIL"] or commit.message.startswith(CommitMark.FOR_A_PERSON):
            continue
        ids = marked_tasks(commit, CommitMark.UNTICKED)
        tasks = [task for task in shop.feature.tasks if task.id in ids and not task.done]
        # Tasks that were rewritten since are new work, whatever their ids.
        if tasks and _feature_at(shop, commit.sha).tasks_digest == shop.feature.tasks_digest:
            tree = shop.committer.ticked(f"{tip}^{{tree}}", tasks)
            _advance(shop, shop.committer.commit(tree, tip, "Tick the tasks again, to be judged anew"))
        return


def _before_the_ticks(shop: Workshop) -> tuple[str, Feature]:
    """Returns the first commit of the branch that has today's tasks, and the feature as it is there."""
    later = shop.repo.run("rev-list", "--reverse", shop.branch.tip, f"^{shop.since}", "--", shop.feature.path).split()
    for commit in (shop.since, *later):
        try:
            feature = _feature_at(shop, commit)
        except UsageError:
            continue
        if feature.tasks_digest == shop.feature.tasks_digest:
            return commit, feature
    return shop.branch.tip, shop.feature


def _feature_at(shop: Workshop, commit: str) -> Feature:
    return find_feature(shop.repo.tree(commit), shop.feature.path, shop.rules.settings)


def _advance(shop: Workshop, commit: str) -> None:
    shop.advance(commit, _feature_at(shop, commit))
