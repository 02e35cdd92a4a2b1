"""Moves of CI, the merge queue, the settings and people's access."""

from tests.simulation import setups
from tests.standin import Refusal

_RESULTS = {"success": 6, "failure": 3, "running": 2, "cancelled": 0.5}
_REPORTS = {(20, 0, 0): 7, (19, 1, 0): 1, (18, 2, 0): 1, (13, 7, 0): 1, (1, 0, 19): 1}


def ci_passes(people):
    pull = people.pull(lambda pull: pull.open and people.runners.unfinished(pull))
    people.runners.passes(pull)


def a_job_reports(people):
    """Mostly it is the next job that is due. Otherwise one runs again, or a service that seldom speaks does."""
    pull, runners = people.pull(), people.runners
    jobs = runners.unfinished(pull) or runners.jobs(pull)
    name = "coverage" if people.chance(0.12) else people.pick(jobs)
    result = "success" if name == "label" else people.pick(_RESULTS)
    runners.reports(pull, name, result, people.pick(_REPORTS))


def a_check_distracts(people):
    pull = people.pull()
    distractions = people.runners.distractions(pull)
    what = people.pick(list(distractions))
    distractions[what]()
    people.reached["a check that must not count"] += 1
    people.tell(f"on {pull}, {what}")


def ci_reports_on_the_base(people):
    if people.model.pipeline.kind == "none":
        raise Refusal(404)
    name = people.pick({"test": 3, "coverage": 1})
    result = people.pick({"failure": 4 if name == "test" else 1, "success": 4, "running": 1})
    people.runners.reports_on_base(name, result)


def queues(people):
    if not people.setup.queue:
        raise Refusal(404)
    pull = people.pull(lambda pull: pull.open and pull.base == "main" and people.referee.gate(pull) == "success")
    people.github.maintainer.merges(pull)
    people.tell(f"maintainer queues {pull}")


def the_queue_moves(people):
    """GitHub merges the first entry if it has passed. If it has failed or its base has moved, all entries leave."""
    github = people.github
    queued = sorted((pull for pull in github.pulls.values() if pull.queued), key=lambda pull: pull.queue_place)
    first = people.pick(queued[:1])
    is_stale = github.repo.objects.commit(first.queue_commit).parents[0] != github.repo.branch("main")
    if is_stale or people.referee.gate_in_queue(first) == "failure":
        for pull in queued:
            pull.queue_commit = None
    elif people.referee.gate_in_queue(first) == "success":
        github.run_queue()
        people.reached["the queue merged"] += 1
    else:
        group = next(event for event in reversed(github.events) if event.name == "merge_group" and event.pull is first)
        github.events.append(group)
    people.tell(f"the queue moves: {first} has queued={first.queued}, merged={first.merged}")


def changes_access(people):
    login = people.pick({"reviewer": 4, "author": 1, "colleague": 2, "outsider": 1})
    people.give(login, "read" if people.model.writes(login) else "write")


def reconfigures(people):
    people.configure(setups.draw_rules(people.random, people.setup))


MOVES = {
    ci_passes: 22,
    a_job_reports: 12,
    a_check_distracts: 3,
    ci_reports_on_the_base: 4,
    queues: 40,
    the_queue_moves: 30,
    changes_access: 3,
    reconfigures: 1.5,
}
