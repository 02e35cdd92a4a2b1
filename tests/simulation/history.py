"""One history: people act and morph runs, step by step. Then the faults end, and the gate must be able to pass."""

import re
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from random import Random

from tests.simulation import setups
from tests.simulation.memory import in_memory
from tests.simulation.moves import next_move
from tests.simulation.oracle import judge
from tests.simulation.oracle.facts import DAY, HOUR, Order
from tests.simulation.oracle.model import Model
from tests.simulation.people import People
from tests.simulation.referee import Referee
from tests.simulation.runs import Run, Trouble
from tests.simulation.violation import Violation
from tests.standin import Refusal, StandIn

STEPS = 10
FLOORS = {"memory": in_memory, "real": lambda **options: StandIn(validate=False, **options)}
_PAUSES = {1: 4, 5: 4, 30: 4, 90: 8, 400: 8}
_LONG_PAUSES = {2 * HOUR: 3, 15 * DAY: 1}
_DELIVERIES = {"at once": 40, "dropped": 37, "an older event": 3, "sweep": 4, "in trouble": 16}
_TROUBLES = {"pause": 5, "kill": 3, "5xx": 2, "timeout": 2, "rate limit": 1}
_SHARE_REPAIRED = 0.3
"""The repair and the rescue cost half as much as all the steps, so not every history ends with them."""
_REPEATABLE = re.compile("/merge$|/statuses/")
_OFFERED = re.compile(r"/morph waive (\w+) REASON")


class History:
    def __init__(self, floor, seed):
        self.story, self._stack = [], ExitStack()
        random = Random(seed)
        setup = setups.draw_setup(random)
        options = {"private": setup.private, "allowance": 10**6, "clock": lambda: setups.EPOCH}
        self.github = github = self._stack.enter_context(FLOORS[floor](**options))
        self.model = Model()
        self.referee = Referee(github, self.model)
        self.people = People(github, self.referee, setup, self._tell)
        self.reached = self.referee.reached
        self._bot = github.app if setup.app else github.actions
        self._tell(str(setup))
        self._prepare_people(setup)
        self._prepare_repository(setup, random)
        self.referee.catch_up()

    def _prepare_people(self, setup):
        model, actors = self.model, self.people.actors
        if setup.solo:
            for login in ("reviewer", "colleague", "author"):
                actors[login].has("read")
        if setup.app:
            self.github.teams = model.teams = {setups.TEAM: ["colleague", "author"]}
        model.roles = {login: actor.user.role for login, actor in actors.items()}
        model.pipeline, model.has_app, model.has_queue = setup.pipeline, setup.app, setup.queue

    def _prepare_repository(self, setup, random):
        github = self.github
        github.merge_methods, github.actions_may_approve = [setup.method], True
        github.reviews_follow_force_pushes = random.random() < 0.3
        present = ["lib.py", *random.sample([*setups.CODE, *setups.DOCUMENTS], random.randint(0, 3))]
        files = {path: setups.text(path, setups.ORIGINAL) for path in present}
        github.maintainer.commits(setups.workflow_files(setup.pipeline) | files)
        github.maintainer.commits({"VERSION": "1\n"}, branch="release")
        if random.random() < 0.9:
            self.people.configure(setups.draw_rules(random, setup))
        if setup.protected:
            github.protect(statuses=["morph/gate"], merge_queue=setup.queue)
        if setup.earlier_merges:
            files = setups.earlier_ledger(github.author.user, setup.earlier_merges)
            first = github.repo.commit(github.actions.user, None, files, "Earlier merges")
            github.repo.push(github.actions.user, "refs/heads/morph-ledger", first)
            self.model.earlier_merges["author"] = setup.earlier_merges

    def close(self):
        for run in [*self.referee.runs.values()]:
            if not run.is_over:
                run.resume(Trouble("kill", "", 0, 1, after=False))
        self._stack.close()

    @contextmanager
    def narrating(self):
        try:
            yield
        except Violation as violation:
            comments = [f"{pull}: {comment.body}" for pull in self._open() for comment in pull.bot_comments]
            violation.add_note("\n".join(self.story + [comment.partition("<details")[0] for comment in comments]))
            raise

    def _tell(self, line):
        self.story.append(f"{self.github.now() - setups.EPOCH:>5} s  {line}")

    def _open(self):
        return [pull for pull in self.github.pulls.values() if pull.open]

    def step(self, seed):
        """Someone acts, and the event is delivered, dropped or mistaken for another. A paused run may go on."""
        people, events = self.people, self.github.events
        people.random = Random(seed)
        is_long = not self.referee.runs and people.chance(0.04)
        self.github.advance(people.pick(_LONG_PAUSES if is_long else _PAUSES))
        known = len(events)
        self._act()
        fresh = [event for event in events[known:] if event.pull] or events[known:]
        waiting = [*self.referee.runs.values()]
        self._deliver(fresh[0] if fresh else None)
        for run in waiting:
            if people.chance(0.5):
                self._resume(run, self._trouble() if people.chance(0.25) else None)

    def _act(self):
        """Sometimes CI is so quick that it has passed by the time morph looks at a new head."""
        heads = {pull.head for pull in self._open()}
        while True:
            with suppress(Refusal):
                move = next_move(self.people)
                self.referee.catch_up(pusher=move(self.people))
                break
        for pull in self._open():
            if pull.head not in heads and self.people.chance(0.4):
                self.people.runners.passes(pull)
                self.referee.catch_up()

    def _deliver(self, event):
        people = self.people
        may_merge = self._may_merge()
        delivery = "in trouble" if may_merge and people.chance(0.3) else people.pick(_DELIVERIES)
        if event and event.name == "merge_group" and people.chance(0.3):
            self._run(event=event, trouble=Trouble("pause", "/statuses/", 0, 1, after=False))
            return
        if delivery == "an older event":
            event = people.pick(self.github.events)
        if event and event.name == "pull_request_review" and people.chance(0.5):
            event = event.relayed()
        if not event and delivery == "at once" and people.chance(0.5):
            return
        self.reached[f"event {delivery}"] += 1
        if delivery == "sweep" or (delivery == "in trouble" and people.chance(0.15)):
            event = None
        if delivery != "dropped":
            self._run(event=event, trouble=self._trouble() if delivery == "in trouble" else None)

    def _trouble(self):
        return Trouble.draw(self.people.random, self.people.pick(_TROUBLES), self._may_merge())

    def _may_merge(self):
        return any(not judge.against_merging(self.model, self.people.request(pull)) for pull in self._open())

    def _run(self, pull=None, event=None, trouble=None):
        run = Run(self.github, self._bot, pull, event, trouble)
        self._tell(f"{run.token}: {run}")
        try:
            self.referee.start(run)
        finally:
            self._tell_outcome(run)
        return run

    def _resume(self, run, trouble=None):
        self.github.advance(1)
        self._tell(f"{run.token} goes on" + (f" with {trouble}" if trouble else ""))
        try:
            self.referee.resume(run, trouble)
        finally:
            self._tell_outcome(run)

    def _tell_outcome(self, run):
        outcome = "pauses"
        if run.is_over:
            outcome = f"fails ({run.errors[0]})" if run.errors else "ends"
        gates = {pull.number: self.referee.gate(pull) if pull.open else "closed" for pull in self.github.pulls.values()}
        self._tell(f"  it {outcome} after {len(run.writes)} writes, struck by {run.struck}: {gates}")

    def finish(self):
        """Figures for what histories reach are taken before this, so that the rescue does not flatter them."""
        self.reached = self.reached.copy()
        self.github.advance(1)
        for run in [*self.referee.runs.values()]:
            self._resume(run)
        if not self.people.chance(_SHARE_REPAIRED):
            return
        self.reached["repaired"] += 1
        self.github.computing_mergeability = False
        for pull in self.github.pulls.values():
            pull.catches_up()
        self.referee.catch_up()
        self._repair()
        stopped = [pull for pull in self._open() if self.referee.gate(pull) != "success"]
        if stopped:
            self._rescue(self.people.pick(stopped))

    def _repair(self):
        """After one clean run, another finds nothing to write. A merge or an objection may concern the others."""
        by_sweep, before = self.people.chance(0.4), None
        while before != self._shared_state():
            before = self._shared_state()
            for pull in [None] if by_sweep else sorted(self.github.pulls.values(), key=lambda pull: pull.open):
                self._run(pull)
        for pull in self._open():
            writes = self._run(pull).writes
            if not pull.merged:
                # Asking again for a merge that GitHub refused is no repair, and nor is failing a queued commit again.
                writes = [line for line in writes if not _REPEATABLE.search(line) or pull.head in line]
            if writes:
                raise Violation(4, f"a clean run left {pull} in need of {writes}")

    def _shared_state(self):
        """Returns what a pass over one pull request can change for the others."""
        records = {path: data for path, data in self.referee.audit.files.items() if not path.startswith("pulls/")}
        return records, [(pull.number, pull.head, pull.queued) for pull in self._open()]

    def _rescue(self, pull):
        """First tries what any approver can do, then an admin's override. An approver is added if there is none."""
        github, people = self.github, self.people
        for twin in self._open():
            if twin is not pull and twin.head == pull.head:
                github.maintainer.closes(twin)
                self.referee.catch_up()
        request = people.request(pull)
        groups = [group for gate in request.version.gates for group in self.model.groups(request, gate)]
        has_approvers = all(self.model.surely_eligible(request, group) for group in groups)
        if self.model.rules.allow_self is False and not has_approvers:
            people.give(setups.NEWCOMER, "write")
        for attempt in range(12):
            github.advance(1)
            people.runners.passes(pull)
            self.referee.catch_up()
            stage = self._escalate(pull, attempt)
            self._everyone_agrees(pull)
            head = pull.head
            self._run(pull)
            if pull.merged or pull.head != head or self.referee.gate(pull) == "success":
                self.reached[f"rescued by {stage}"] += 1
                return
        raise Violation(4, f"nothing turns {pull} green")

    def _escalate(self, pull, attempt):
        if attempt < 2 or (attempt < 8 and _OFFERED.search(pull.comment)):
            return "approvers"
        self.people.say(pull, "maintainer", [Order("override")])
        return "an override"

    def _everyone_agrees(self, pull):
        request = self.people.request(pull)
        orders = [Order("approve", sha=pull.head)]
        if request.said("hold"):
            orders.append(Order("unhold"))
        if request.said("abort"):
            orders.append(Order("resume"))
        if request.said("score") or self.model.rules.consensus:
            orders.append(Order("score", value=Fraction(1)))
        leaks = {name: leak for leak, name in setups.leaks().items()}
        orders += [Order("waive", value=leaks.get(name, name)) for name in sorted(set(_OFFERED.findall(pull.comment)))]
        for login in filter(self.model.writes, self.people.actors):
            self.people.say(pull, login, orders)
        self.referee.catch_up()


def play(floor, seed, left_out=()):
    """Plays the history that a seed stands for, without the steps whose numbers are `left_out`."""
    history, seeds = History(floor, seed), Random(seed)
    try:
        with history.narrating():
            history.people.random = Random(seed)
            for number in range(STEPS):
                step_seed = seeds.getrandbits(64)
                if number not in left_out:
                    history.step(step_seed)
            history.finish()
    finally:
        history.close()
    return history


def shortest_failure(floor, seed, violation):
    """Leaves out each step without which the same property still fails, and returns what is raised then."""
    left_out = []
    for number in reversed(range(STEPS)):
        try:
            play(floor, seed, [*left_out, number])
        except Violation as shorter:
            if shorter.number == violation.number:
                left_out.append(number)
                violation = shorter
    return violation
