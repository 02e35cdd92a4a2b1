"""Watches every request and every run, and holds them to the oracle."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.simulation.audit import Audit
from tests.simulation.chronicle import Chronicle
from tests.simulation.oracle import duties, judge, objections
from tests.simulation.oracle.facts import DAY, HOUR
from tests.simulation.violation import Violation

_SUMMARY = re.compile(r"morph/gate(?: \((.+)\))?")
_MERGE = re.compile(r"PUT .*/pulls/(\d+)/merge")
_NAMING_A_PULL = ("pull_request", "pull_request_review", "issue_comment")


@dataclass
class Window:
    """What was allowed at some moment since a run last read each pull request. No run can act on anything newer."""

    green: set = field(default_factory=set)
    mergeable: set = field(default_factory=set)
    heads: dict = field(default_factory=dict)
    overwritten: set = field(default_factory=set)
    """The pull requests to which another run may have written since."""
    tried_to_merge: set = field(default_factory=set)
    access_changed: bool = False
    moved_a_branch: bool = False


class Referee:
    def __init__(self, github, model):
        self.github, self.model, self.audit = github, model, Audit(github, model)
        self.runs, self.windows = {}, defaultdict(Window)
        self.reached = Counter()
        self.chronicle = Chronicle(github, model, self.reached)
        self._violations, self._against_merging = [], {}
        github.faults.before(self._is_morphs, self._before, times=None)
        github.faults.after(self._is_morphs, self._after, times=None)

    def gate(self, pull):
        return pull.status("morph/gate" if pull.base == "main" else f"morph/gate ({pull.base})")

    def gate_in_queue(self, pull):
        status = self.github.results.latest_statuses(pull.queue_commit).get("morph/gate")
        return status and status.state

    def catch_up(self, pusher=None):
        arrived = self.chronicle.catch_up(pusher)
        # A commit keeps its statuses, and a run that has already looked at the pull request cannot answer for them.
        for run in self.runs.values():
            self.windows[run].green.update(arrived)
        self._widen_windows()

    def access_changed(self):
        """GitHub announces no such change, so a run that is under way cannot know of it."""
        for run in self.runs.values():
            self.windows[run].access_changed = True

    def start(self, run):
        if self.runs:
            self.reached["two runs at once"] += 1
        self.runs[run.token] = run
        self.model.glimpsed()
        run.start()
        self._stopped(run)

    def resume(self, run, trouble=None):
        run.resume(trouble)
        self._stopped(run)

    def _widen_windows(self):
        windows = [self.windows[run] for run in self.runs.values()]
        if not windows:
            return
        self.model.glimpsed()
        for request in self.model.requests.values():
            if not request.open or judge.against_green(self.model, request):
                continue
            is_mergeable = not judge.against_merging(self.model, request)
            for window in windows:
                window.green.add(request.number)
                if is_mergeable:
                    window.mergeable.add((request.number, request.version.sha))

    def _is_morphs(self, request):
        return request.token in self.runs

    def _before(self, request):
        run = self.runs[request.token]
        if response := run.meet(request, after=False):
            return response
        window = self.windows[run]
        if request.line == "query Pull":
            number = request.body["variables"]["number"]
            window.heads[number] = self.github.pulls[number].api_head
            window.green.discard(number)
            window.overwritten.discard(number)
            window.mergeable = {(other, sha) for other, sha in window.mergeable if other != number}
        elif (pull := self._to_be_merged(request)) and pull.open and not pull.queued:
            window.tried_to_merge.add(pull.number)
            if duties.why_merged(self.model, self.model.requests[pull.number]):
                self.reached["had to merge"] += 1
            self._against_merging[request] = self._judge_merge(pull, window)
        return None

    def _after(self, request):
        run = self.runs[request.token]
        if request.write:
            with self.github.lock:
                self._wrote(run, request)
        return run.meet(request, after=True)

    def _to_be_merged(self, request):
        if request.line == "mutation Enqueue":
            return self.github.nodes[request.body["variables"]["pull"]]
        merge = _MERGE.fullmatch(request.line)
        return merge and self.github.pulls[int(merge[1])]

    def _judge_merge(self, pull, window):
        if window.heads.get(pull.number) != pull.head:
            return ["it is not the head that the run had read"]
        if (pull.number, pull.head) in window.mergeable or window.access_changed:
            return []
        self.model.now = self.github.now()
        return judge.against_merging(self.model, self.model.requests[pull.number])

    def _wrote(self, run, request):
        run.writes.append(request.line)
        window = self.windows[run]
        for other in self.runs.values():
            if other is not run and not request.git:
                self.windows[other].overwritten |= self.github.pulls.keys()
        if "/statuses/" in request.path and (summary := _SUMMARY.fullmatch(request.body["context"])):
            sha = request.path.rpartition("/")[2]
            self.model.reported.add((sha, summary[1] or "main"))
            # A run reads again after it writes.
            showing = {pull.number for pull in self.github.pulls.values() if sha in (pull.head, pull.queue_commit)}
            window.green -= showing
            window.overwritten -= showing
        elif request.path.endswith("/update-branch"):
            self.reached["morph updated a branch"] += 1
            window.moved_a_branch = True
            self.catch_up(pusher="app")
        elif request in self._against_merging:
            self._note_merge(self._to_be_merged(request), window, self._against_merging[request])

    def _note_merge(self, pull, window, reasons):
        if not (pull.merged or pull.queued):
            return
        request = self.model.requests[pull.number]
        is_unattended = not judge.is_attended(self.model, request)
        request.merged_unattended = is_unattended and pull.merged and not request.said("approve")
        self.reached["morph merged" if pull.merged else "morph queued"] += 1
        if is_unattended:
            self.reached["morph merged on trust alone"] += 1
        if reasons:
            self._violations.append(Violation(2, f"morph merged {pull}, but {'; '.join(reasons)}"))
        window.moved_a_branch = True
        self.catch_up()

    def _stopped(self, run):
        self.model.now = self.github.now()
        if run.is_over:
            del self.runs[run.token]
            self.reached["runs"] += 1
            self.reached[run.struck or "undisturbed"] += 1
        if run.crash:
            raise Violation(4, f"the {run} crashed: {run.crash!r}") from run.crash
        if self._violations:
            raise self._violations[0]
        if run.is_over and not run.errors:
            self._completed(run)
        elif run.is_over and not run.struck:
            raise Violation(4, f"the {run} failed, with nothing in its way: {run.errors[0]}")
        self.audit.check()
        self._widen_windows()

    def _completed(self, run):
        if run.event and run.event.name == "merge_group":
            if run.event.subject["head_sha"] == run.event.pull.queue_commit:
                self._check_queued_commit(run, run.event.pull)
            return
        attended = self._attended(run)
        witnessed = [self.model.requests[pull.number] for pull in attended if self._is_witnessed(run, pull)]
        for request in witnessed:
            self.model.witnessed(request)
        for pull in attended:
            if pull.number not in self.windows[run].overwritten:
                self._check_comment(run, pull)
                self._check_gate(run, pull)
                self._check_duties(run, pull)
        # The run may have met an objection only after it had judged the same work elsewhere.
        for request in witnessed:
            if request.open:
                objections.note(self.model, request)

    def _attended(self, run):
        if run.is_sweep:
            # The first sweep looks only at what has closed within a day.
            recently = self.github.now() - DAY + HOUR
            older = [pull for pull in self.github.pulls.values() if pull.id < run.id and pull.api_head == pull.head]
            return [pull for pull in older if pull.open or pull.closed > recently]
        numbers = {result.pull.number for result in run.outcomes}
        if run.event and run.event.name in _NAMING_A_PULL:
            numbers.add(run.event.pull.number)
        return [self.github.pulls[number] for number in sorted(numbers)]

    def _is_witnessed(self, run, pull):
        """A merge moves the merge base of other pull requests, which the run may have left by then."""
        is_new = self.model.requests[pull.number].version.at >= run.started_at
        if pull.open and is_new and self.windows[run].moved_a_branch:
            return False
        return not run.struck and pull.api_head == pull.head

    def _check_comment(self, run, pull):
        if not pull.open and run.struck not in (None, "pause"):
            # A run that cannot judge a closed pull request leaves it as it is, for the next.
            return
        count = len(pull.bot_comments)
        if count > 1 or (pull.open and not run.struck and not count):
            raise Violation(3, f"{pull} has {count} comments by morph after the {run}")

    def _check_gate(self, run, pull):
        if not pull.open:
            return
        if pull.queued:
            self._check_queue_is_not_wrongly_green(run, pull)
        if self.gate(pull) != "success":
            return
        self.reached["green"] += 1
        reasons = judge.against_green(self.model, self.model.requests[pull.number])
        if reasons and not self._is_excused(run, pull):
            raise Violation(1, f"{pull} is green after the {run}, but {'; '.join(reasons)}")

    def _is_excused(self, run, pull):
        window = self.windows[run]
        return pull.number in window.green | window.overwritten or window.access_changed

    def _check_duties(self, run, pull):
        window, request = self.windows[run], self.model.requests[pull.number]
        if run.struck or not pull.open or window.moved_a_branch:
            return
        grounds = duties.why_green(self.model, request)
        if not grounds:
            return
        self.reached[f"had to be green, since {grounds}"] += 1
        if self.gate(pull) != "success":
            raise Violation(5, f"{pull} is {self.gate(pull)} after the {run}, although {grounds}")
        grounds = duties.why_merged(self.model, request)
        if grounds and pull.number not in window.tried_to_merge and self._can_merge(pull):
            raise Violation(6, f"{pull} is not merged after the {run}, although {grounds}")

    def _can_merge(self, pull):
        is_clean = pull.repo.objects.merge(self.github.repo.branch(pull.base), pull.head)
        return is_clean and not self.github.computing_mergeability

    def _check_queued_commit(self, run, pull):
        self.reached["queued commit judged"] += 1
        self._check_queue_is_not_wrongly_green(run, pull)
        grounds = not run.struck and duties.why_green(self.model, self.model.requests[pull.number])
        if grounds and self.gate_in_queue(pull) != "success":
            raise Violation(5, f"the queued commit of {pull} is not green after the {run}, although {grounds}")

    def _check_queue_is_not_wrongly_green(self, run, pull):
        if self.gate_in_queue(pull) != "success" or self._is_excused(run, pull):
            return
        request = self.model.requests[pull.number]
        reasons = judge.against_passing(self.model, request)
        if reasons and judge.against_green(self.model, request):
            raise Violation(1, f"the queued commit of {pull} is green after the {run}, but {'; '.join(reasons)}")
