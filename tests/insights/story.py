"""A pull request's ledger events, told step by step."""

import hashlib
import json
import zlib
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from fractions import Fraction

from bot.ledger.format import encode, path_of
from bot.model.commands import Command, Verb
from bot.model.events import Checked, Closed, Decided, FeatureNote, Obeyed, Origin, Pushed, Reverted, Scored, Seen
from bot.model.gates import Gate, GateResult, State
from bot.model.github.people import Level, Person
from bot.model.specs.features import Layout, Phase
from bot.model.specs.workflows import Workflow

SKIPPED = GateResult(State.SKIPPED, "Nothing that it covers changes")
WAITING = GateResult(State.PENDING, "Waiting for approval", "An approver comments `/morph approve`.")


def person(login):
    return Person(zlib.crc32(login.encode()), login)


def sha(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def commit_ledger(project, *stories):
    """Puts the events on the project's ledger branch, as a fetch would."""
    files = {}
    for event in (event for story in stories for event in story.events):
        files[path_of(event)] = files.get(path_of(event), b"") + encode([event])
    commit_ledger_files(project, files)


def commit_ledger_files(project, files):
    ledger = type(project)(project.path.with_name("ledger"))
    ledger.commit(files)
    project.git("fetch", "--quiet", str(ledger.path), "+main:refs/remotes/origin/morph-ledger")


def record_run(project, run):
    line = json.dumps({"v": 1, **asdict(run)}, default=datetime.isoformat)
    project.write({f".git/morph/runs/{run.id}/journal.jsonl": line + "\n"})


def feature_files(name, *tasks):
    """Each task is a description, a status and its files."""
    items = [
        {"id": f"T{number}", "description": text, "status": status, "files": files}
        for number, (text, status, *files) in enumerate(tasks, 1)
    ]
    return {f".morph/features/{name}/spec.md": f"# {name}\n", f".morph/features/{name}/tasks.json": json.dumps(items)}


class Story:
    def __init__(self, number, author, opened, feature=None, tasks=3):
        self.number, self.author, self.opened, self.now = number, person(author), opened, opened
        self.feature, self.tasks, self.done = feature, tasks, 0
        self.gates = dict.fromkeys(Gate, SKIPPED) | {Gate.MERGE: WAITING}
        self.events, self.results, self.draft, self.design = [], [], False, 0

    def after(self, **time):
        self.now += timedelta(**time)
        return self

    def push(self, rules=None, waiting=(), done=0, draft=False, lapses=None):
        self.head, self.draft, self.done = sha(self.number, len(self.events))[:40], draft, done or self.done
        self.gates |= dict.fromkeys(waiting, WAITING)
        if lapses:
            self.design += 1
            self.gates[lapses] = replace(WAITING, reason="Approval by reviewer lapsed: `spec.md` changed")
        self.content = {Gate.MERGE: sha(self.head)}
        self.content |= {Gate.DESIGN: sha(self.feature, self.design)} if self.feature else {}
        place = {"head": self.head, "base_branch": "main", "merge_base": sha("base")[:40]}
        seen = self._add(
            Seen, author=self.author, opened_at=self.opened, digests=self.content, content=self.content, **place
        )
        self._add(Pushed, seen=seen.id, pushers=(self.author,))
        return self._check(not rules, rules or {})

    def waive(self, rule):
        self._obey(Command(Verb.WAIVE, reason="A false alarm", finding="0123456789"), finding=sha(rule), rule=rule)
        return self._check(True, {rule: 1})

    def approve(self, gate, by="reviewer", automatic=False):
        if not automatic:
            self._obey(Command(Verb.APPROVE, gate), by, content={gate: self.content.get(gate, "")})
        said = "Approved by trust: the author's level is high" if automatic else f"Approved by {by}"
        self.gates[gate] = GateResult(State.SUCCESS, said, approver=None if automatic else by, automatic=automatic)
        return self._decide()

    def reject(self, gate, reason):
        self._obey(Command(Verb.REJECT, gate, reason=reason), content={gate: self.content.get(gate, "")})
        self.gates[gate] = GateResult(State.FAILURE, f"Rejected by reviewer: {reason}")
        self.results.append(False)
        return self._decide()

    def merge(self, title="A change"):
        unattended = self.gates[Gate.MERGE].automatic
        self._add(Closed, title=title, merge_commit=self.head, by_morph=unattended, unattended=unattended)
        score = Fraction(all(self.results))
        self._add(Scored, author=self.author, score=score, merged=True, person_approved=not unattended)
        return self

    def close(self):
        self._add(Closed, title="Given up")
        return self

    def revert(self, reason="commit 1234567"):
        self._add(Reverted, author=self.author, reason=reason)
        return self

    def verdict(self, **gates):
        self.gates |= {Gate(gate): result for gate, result in gates.items()}
        return self._decide()

    def command(self, verb, **about):
        self._obey(Command(verb), **about)
        return self

    def _check(self, passed, rules):
        self.gates[Gate.CHECKPOINT] = GateResult(State.SUCCESS, "No findings") if passed else _FAILED
        if not self.draft:
            done = tuple(f"{self.feature}/T{index:03}" for index in range(self.done))
            self._add(Checked, head=self.head, validators=passed, done=done, rules=rules)
            self.results.append(passed)
        return self._decide()

    def _obey(self, command, by="reviewer", **about):
        origin = Origin("comment", len(self.events), person(by))
        self._add(Obeyed, origin=origin, command=command, head=self.head, **about)

    def _decide(self):
        states = {result.state for result in self.gates.values()}
        state = next(state for state in (State.FAILURE, State.PENDING, State.SUCCESS) if state in states)
        phase = Phase.SYNC if self.done == self.tasks else Phase.IMPLEMENT
        path, design = f".morph/features/{self.feature}", sha(self.feature, self.design)
        note = FeatureNote(self.feature, Layout.MORPH, path, phase, self.tasks, self.done, design, sha(self.feature))
        self._add(
            Decided,
            head=self.head,
            state=state,
            gates={gate: replace(result, way_out="") for gate, result in self.gates.items() if result is not SKIPPED},
            workflow=Workflow.STANDARD if self.feature else Workflow.FAST_TRACK,
            level=Level.LOW,
            iteration=1,
            draft=self.draft,
            features=(note,) if self.feature else (),
        )
        return self

    def _add(self, kind, **fields):
        self.events.append(kind(id=sha(self.number, len(self.events))[:16], at=self.now, pull=self.number, **fields))
        return self.events[-1]


_FAILED = GateResult(State.FAILURE, "1 error", "The author fixes it, or an approver comments `/morph waive ID REASON`.")
