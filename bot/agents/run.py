"""`morph run`: carries a feature through design, its gates, its tasks and the quality loop."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.agents import start
from bot.agents.commits.branch import Branch
from bot.agents.loop import design
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.review import Unanswered, judge
from bot.agents.process.lifetime import STOPPED, lease
from bot.agents.process.processes import Interrupted
from bot.agents.records import Journal, now, read_runs
from bot.agents.request import opening_words
from bot.agents.schedule import chosen_tasks
from bot.agents.threads import fusion
from bot.agents.threads.choice import choose_thread
from bot.agents.threads.slices import work_in_slices
from bot.agents.threads.workers import work_through
from bot.agents.workshop import Ending, Watcher, Workshop
from bot.check.features import changed_features
from bot.git.repo import Repo
from bot.model.change import Intent
from bot.model.errors import MorphError, UsageError
from bot.model.features import Task
from bot.model.people import Level
from bot.model.runs import Intervention, Run, RunStatus, Strategy, Thread
from bot.model.wording import listed
from bot.specs.graph import open_work, work


@dataclass(frozen=True, slots=True)
class Order:
    """What the user asks for."""

    feature: str
    agent: str | None = None
    command: str | None = None
    thread: Thread | None = None
    workers: int | None = None
    seconds: float = 30 * 60
    strategy: Strategy = Strategy.BEST_OF_N
    select: str | None = None
    tasks: Sequence[str] = ()
    start: str | None = None
    login: str | None = None


def run_feature(repo: Repo, order: Order, watcher: Watcher) -> Run:
    if not (head := repo.find("HEAD")):
        raise UsageError("This repository has no commit for agents to start from. Make one first.")
    rules = start.read_rules(repo, head, order.agent, order.command, order.seconds)
    origin = repo.resolve(order.start) if order.start else head
    trust = start.trust_in(repo, order.login, rules.settings)
    level = trust.level
    if order.thread is Thread.ZERO_TOUCH and level is not Level.MAXIMUM:
        raise UsageError(f"A zero-touch thread needs maximum trust, and yours is {level}. Is --login right?")
    feature = start.locate(repo, order.feature, origin)

    with lease(repo, feature.name) as held:
        earlier = read_runs(repo, feature.name)
        branch = Branch(repo, feature.name, held.worktrees)
        feature = start.catch_up(repo, branch, feature, origin)
        if paths := start.left_out(repo, feature):
            watcher.note(f"The run reads what is committed, so not your changes to {listed(paths)}.")
        run = Run(held.id, feature.name, order.thread or Thread.BASE, RunStatus.RUNNING, now(), now(), branch.name)
        journal = Journal(held.records, run, watcher.recorded)
        bundles = [bundle for each in earlier for bundle in each.bundles]
        since = start.beginning(repo, branch, origin)
        shop = Workshop(repo, rules, feature, branch, since, journal, held.processes, held.worktrees, watcher, bundles)
        shop.report()
        try:
            ending = design.prepare(shop, trust, earlier) or _implement(shop, order, level, earlier)
        except Unanswered as error:
            ending = Ending(RunStatus.FAILED, f"{error}\nThe work is on {branch.name}. The same command asks again.")
        except (Interrupted, MorphError, OSError) as error:
            if not held.processes.told_to_stop:
                journal.record(status=RunStatus.FAILED, reason=str(error))
                raise
            ending = Ending(RunStatus.INTERRUPTED, STOPPED)
        asked = (
            Intervention(now(), ending.reason.partition("\n")[0]) if ending.status is not RunStatus.COMPLETED else None
        )
        aside = f"\n{branch.home} is checked out, so it was left alone: `git merge {branch.name}` takes the work."
        journal.record(asked, status=ending.status, reason=ending.reason + aside * (branch.name != branch.home))
        return journal.run


def _implement(shop: Workshop, order: Order, level: Level, earlier: Sequence[Run]) -> Ending:
    tip, todo = shop.branch.tip, chosen_tasks(shop.feature.tasks, order.tasks)
    request = "" if order.thread else opening_words(shop.repo.tree(tip), shop.feature)
    thread, workers = choose_thread(shop.feature, todo, request, level, order.thread, order.workers)
    shop.journal.record(thread=thread, workers=workers)
    accepted = any(run.status is RunStatus.COMPLETED and run.commit == tip for run in earlier)
    if not todo and (accepted or tip == shop.since):
        return Ending(RunStatus.COMPLETED, "Every task was already done.")

    shop.advance(tip, shop.feature)
    checkpoints = Checkpoints(shop)
    try:
        if ending := _carry_out(shop, checkpoints, order, todo, earlier):
            return ending
    finally:
        checkpoints.close()
    if open_work(shop.feature.tasks) and order.tasks:
        return Ending(
            RunStatus.COMPLETED, f"These tasks are done, on {shop.branch.name}. The loop waits for the others."
        )
    return judge(shop, checkpoints, _done_on_branch(shop))


def _carry_out(
    shop: Workshop, checkpoints: Checkpoints, order: Order, todo: Sequence[Task], earlier: Sequence[Run]
) -> Ending | None:
    thread, workers, ending = shop.journal.run.thread, shop.journal.run.workers, None
    offer = fusion.standing_offer(earlier, shop.branch.tip)
    if order.select and todo:
        fusion.select(shop, checkpoints, todo, offer, order.select)
    elif offer and order.strategy is Strategy.MANUAL_SELECT:
        ending = fusion.choose_one(offer)
    elif thread is Thread.FUSION and todo:
        ending = fusion.fuse(shop, checkpoints, todo, order.strategy)
    elif thread is Thread.LONG_RUNNING:
        ending = work_in_slices(shop, checkpoints, todo)
    return ending or work_through(shop, checkpoints, chosen_tasks(shop.feature.tasks, order.tasks), workers)


def _done_on_branch(shop: Workshop) -> list[Task]:
    repo, tip = shop.repo, shop.branch.tip
    files = [file for file in repo.changed(shop.since, tip) if file.path in shop.feature.blobs]
    changes, _ = changed_features(files, repo.tree(shop.since), repo.tree(tip), Intent(), shop.rules.settings)
    ticked, tasks = {task.id for change in changes for task in change.newly_done}, work(shop.feature.tasks)
    return [task for task in tasks if task.id in ticked] or tasks or list(shop.feature.tasks)
