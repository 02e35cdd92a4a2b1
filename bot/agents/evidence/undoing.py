"""Keeps an agent from making the tests pass by taking out the work of tasks that are ticked."""

from bot.agents.commits.deliverables import delivered
from bot.agents.commits.landing import Setback, Work
from bot.agents.workshop import Workshop
from bot.check.change import read_change
from bot.model.rules.honesty import NO_WORK
from bot.model.runs import TurnOutcome
from bot.model.wording import listed
from bot.specs.graph import work


def refuse_undoing(shop: Workshop, mending: Work) -> None:
    """Raises a `Setback` if, with this work, the branch would no longer hold anything for a task that it ticks."""
    draft = mending.draft
    if not mending.paths or draft.start == shop.since:
        return
    mended = shop.committer.commit(draft.tree, draft.start, "Mend")
    before, after = (read_change(shop.repo, shop.since, head, shop.rules.settings) for head in (draft.start, mended))
    ticked = work([task for changed in before.features for task in changed.newly_done])
    folder = f"{shop.feature.path}/"
    had_work = delivered(ticked, [path for path in before.paths if not path.startswith(folder)])
    has_work = delivered(ticked, [path for path in after.paths if not path.startswith(folder)])
    was_hollow, is_hollow = (NO_WORK.id in {finding.rule for finding in change.findings} for change in (before, after))
    undone = ticked if is_hollow and not was_hollow else [task for task in had_work if task not in has_work]
    if undone:
        reason = f"The agent took out the work on {listed(task.id for task in undone)}. It must mend that work instead."
        raise Setback(TurnOutcome.REJECTED, reason)
