"""`morph run`: carries a feature through design, its gates, its tasks and the quality loop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.agents import start
from bot.agents.commits.branch import Branch
from bot.agents.commits.marks import CommitMark, marked_tasks
from bot.agents.commits.withdrawal import restore_ticks
from bot.agents.loop import design
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.review import judge
from bot.agents.loop.reviewers import Unanswered
from bot.agents.notify import notify
from bot.agents.process.lifetime import STOPPED, Lease, lease
from bot.agents.process.processes import Interrupted
from bot.agents.records import Journal, now, read_runs
from bot.agents.request import opening_words
from bot.agents.schedule import chosen_tasks, left_to_people, waits_for
from bot.agents.task_kinds import TaskKind, kind_of
from bot.agents.threads.choice import choose_thread
from bot.agents.threads.fusion import FusionChoice, Implementing, fuse, standing_offer
from bot.agents.threads.slices import work_in_slices
from bot.agents.threads.workers import work_through
from bot.agents.workshop import Ending, Rules, Watcher, Workshop
from bot.check.specs.features import changed_features
from bot.git.repo import Repo
from bot.model.change import Intent
from bot.model.errors import MorphError, UsageError
from bot.model.github.people import Level
from bot.model.runs import Intervention, Run, RunStatus, Strategy, Thread
from bot.model.specs.features import Feature, Task
from bot.model.trust import Trust
from bot.model.wording import counted, listed
from bot.render.escape import shortened
from bot.specs.graph import open_work, work


@dataclass(frozen=True, slots=True)
class RunRequest:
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


def run_feature(repo: Repo, request: RunRequest, watcher: Watcher) -> Run:
    head = repo.find("HEAD")
    if not head:
        raise UsageError("This repository has no commit for agents to start from. Make one first.")
    rules = start.read_rules(repo, head, request.agent, request.command, request.seconds)
    origin = repo.resolve(request.start) if request.start else head
    trust = start.trust_in(repo, request.login, rules.settings)
    if request.thread is Thread.ZERO_TOUCH and trust.level is not Level.MAXIMUM:
        raise UsageError(f"A zero-touch thread needs maximum trust, and yours is {trust.level}. Is --login right?")
    feature = start.locate(repo, request.feature, origin)

    with lease(repo, feature.name) as held:
        earlier = read_runs(repo, feature.name)
        shop = _open_workshop(repo, rules, feature, origin, held, watcher, earlier, request.thread)
        try:
            _record_ending(shop, _carry(shop, request, trust, earlier))
        except Unanswered as error:
            way_out = f"The work is on {shop.branch.name}. The same command asks again."
            _record_ending(shop, Ending(RunStatus.FAILED, f"{error}\n{way_out}"))
        except (Interrupted, MorphError, OSError) as error:
            if not held.processes.told_to_stop:
                shop.journal.record(status=RunStatus.FAILED, reason=str(error))
                raise
            _record_ending(shop, Ending(RunStatus.INTERRUPTED, STOPPED))
        finally:
            _notify(shop)
        return shop.journal.run


def _open_workshop(
    repo: Repo,
    rules: Rules,
    feature: Feature,
    origin: str,
    held: Lease,
    watcher: Watcher,
    earlier: Sequence[Run],
    thread: Thread | None,
) -> Workshop:
    branch = Branch(repo, feature.name, held.worktrees)
    feature = start.catch_up(repo, branch, feature, origin)
    for note in start.notes_on_what_is_read(repo, feature):
        watcher.note(note)
    run = Run(held.id, feature.name, thread or Thread.BASE, RunStatus.RUNNING, now(), now(), branch.name)
    journal = Journal(held.records, run, watcher.recorded)
    bundles = [bundle for earlier_run in earlier for bundle in earlier_run.bundles]
    since = start.beginning(repo, branch, origin)
    shop = Workshop(repo, rules, feature, branch, since, journal, held.processes, held.worktrees, watcher, bundles)
    shop.report()
    return shop


def _carry(shop: Workshop, request: RunRequest, trust: Trust, earlier: Sequence[Run]) -> Ending:
    # Read before a designer can rewrite the words in which the thread was asked for.
    words = "" if request.thread else opening_words(shop.repo.tree(shop.branch.tip), shop.feature)
    if not shop.feature.tasks:
        thread, workers = choose_thread(shop.feature, (), words, trust.level, request.thread, request.workers)
        fusion = None
        if thread is Thread.FUSION:
            shop.journal.record(thread=thread, workers=workers)
            fusion = _fusion_choice(shop, request, earlier)
        if ending := design.write_design(shop, earlier, fusion):
            return ending
        request = replace(request, select=None)
    if ending := design.pass_gates(shop, trust):
        return ending

    restore_ticks(shop)
    todo = chosen_tasks(shop.feature, request.tasks)
    thread, workers = choose_thread(shop.feature, todo, words, trust.level, request.thread, request.workers)
    shop.journal.record(thread=thread, workers=workers)
    return _implement(shop, request, todo, earlier)


def _implement(shop: Workshop, request: RunRequest, chosen: Sequence[Task], earlier: Sequence[Run]) -> Ending:
    for_people = left_to_people(shop.feature)
    disputed = _disputed(shop)
    todo = []
    for task in chosen:
        if task.id in for_people:
            shop.leave(task, for_people[task.id])
        elif task.id in disputed:
            shop.leave(task, f"look at {disputed[task.id][:7]}, and tick the task or revert the commit", failed=True)
        else:
            todo.append(task)
    if not todo and _is_accepted(shop, earlier):
        reason = "Nothing is left for an agent." if chosen else "Every task was already done."
        return Ending(RunStatus.COMPLETED, reason)

    shop.advance(shop.branch.tip, shop.feature)
    has_tests = bool(shop.rules.settings.tests.command)
    for_tests = [task for task in todo if has_tests and kind_of(task, shop.feature) is TaskKind.TESTS]
    checkpoints = Checkpoints(shop)
    try:
        ending = _carry_out(shop, checkpoints, request, [task for task in todo if task not in for_tests], earlier)
    finally:
        checkpoints.close()
    if ending:
        return ending

    if _disputed(shop):
        return Ending(RunStatus.FAILED, f"The work is on {shop.branch.name}. The loop waits until a person has looked.")
    chosen_ids = {task.id for task in chosen}
    if any(task.id not in chosen_ids and task.id not in for_people for task in open_work(shop.feature.tasks)):
        return Ending(RunStatus.COMPLETED, f"The work is on {shop.branch.name}. The loop waits for the other tasks.")
    for task in list(for_tests):
        if needed := waits_for(task, shop.feature, [left.id for left in shop.journal.run.left]):
            shop.leave(task, f"it waits for {listed(needed)}")
            for_tests.remove(task)
    if not for_tests and _is_accepted(shop, earlier):
        return Ending(RunStatus.COMPLETED, "There is no new work to judge.")
    return judge(shop, checkpoints, _done_on_branch(shop) or for_tests or todo, for_tests)


def _carry_out(
    shop: Workshop, checkpoints: Checkpoints, request: RunRequest, todo: Sequence[Task], earlier: Sequence[Run]
) -> Ending | None:
    """Fusion and slices take the tasks that change files all at once. What is then open is done a task at a time."""
    run = shop.journal.run
    changes = [task for task in todo if kind_of(task, shop.feature) is TaskKind.CHANGE]
    ending = None
    if changes and run.thread is Thread.FUSION:
        ending = fuse(shop, checkpoints, Implementing(shop, changes), _fusion_choice(shop, request, earlier))
    elif changes and run.thread is Thread.LONG_RUNNING:
        ending = work_in_slices(shop, checkpoints, changes)
    done = {task.id for task in shop.feature.tasks if task.done}
    return ending or work_through(shop, checkpoints, [task for task in todo if task.id not in done], run.workers)


def _disputed(shop: Workshop) -> dict[str, str]:
    """Returns, for each open task whose work a person must judge, the commit that holds the work."""
    still_open = {task.id for task in shop.feature.tasks if not task.done}
    disputed = {}
    for commit in shop.commits_marked(CommitMark.FOR_A_PERSON):
        for task_id in still_open.intersection(marked_tasks(commit, CommitMark.FOR_A_PERSON)):
            disputed[task_id] = commit.sha
    return disputed


def _fusion_choice(shop: Workshop, request: RunRequest, earlier: Sequence[Run]) -> FusionChoice:
    return FusionChoice(request.strategy, request.select, standing_offer(earlier, shop.branch.tip))


def _is_accepted(shop: Workshop, earlier: Sequence[Run]) -> bool:
    """Whether the branch holds no work of its own, or the loop has passed it and only ticks have changed since."""
    tip = shop.branch.tip
    if tip == shop.since:
        return True
    judged = [run for run in earlier if run.iterations]
    if not judged or judged[-1].status not in (RunStatus.COMPLETED, RunStatus.WAITING):
        return False
    if not shop.repo.find(judged[-1].commit):
        return False
    return all(file.path in shop.feature.task_paths for file in shop.repo.changed(judged[-1].commit, tip))


def _done_on_branch(shop: Workshop) -> list[Task]:
    """Returns the tasks that the branch ticks, without those that no agent may be shown as its own."""
    repo, tip, feature = shop.repo, shop.branch.tip, shop.feature
    files = [file for file in repo.changed(shop.since, tip) if file.path in feature.blobs]
    changes, _ = changed_features(files, repo.tree(shop.since), repo.tree(tip), Intent(), shop.rules.settings)
    ticked = {task.id for change in changes for task in change.newly_done}
    tasks = [task for task in work(feature.tasks) if task.done and not kind_of(task, feature).is_for_people]
    return [task for task in tasks if task.id in ticked] or tasks


def _record_ending(shop: Workshop, ending: Ending) -> None:
    """A run that leaves tasks open has not completed: it waits for a person, or has failed."""
    status, lines = ending.status, [ending.reason]
    branch, left = shop.branch, shop.journal.run.left
    if left:
        heading = f"{counted(len(left), 'task')} left for a person, to do and tick on {branch.name}:"
        lines += [heading, *(f"- {task.id} {shortened(task.description, 120)} ({task.reason})" for task in left)]
    if branch.name != branch.home:
        lines.append(f"{branch.home} is checked out, so it was left alone: `git merge {branch.name}` takes the work.")
    why = ending.reason.partition("\n")[0]
    if left and status is RunStatus.COMPLETED:
        status = RunStatus.FAILED if any(task.failed for task in left) else RunStatus.WAITING
        why = f"Left for a person: {listed(task.id for task in left)}"
    intervention = None if status is RunStatus.COMPLETED else Intervention(now(), why)
    shop.journal.record(intervention, status=status, reason="\n".join(lines))


def _notify(shop: Workshop) -> None:
    if shop.journal.run.status is RunStatus.RUNNING:
        shop.journal.record(status=RunStatus.FAILED, reason="morph met an unexpected error.")
    command = shop.rules.settings.notify.command
    if command and (problem := notify(command, shop.journal.run, shop.repo.root, shop.journal.folder)):
        shop.watcher.note(problem)
