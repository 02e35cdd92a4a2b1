"""What the threads of one run share, and one turn of an agent in a worktree."""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from bot.agents.commits.branch import Branch
from bot.agents.commits.landing import Committer, Draft, Setback
from bot.agents.context import choose_context
from bot.agents.process.processes import Finished, Processes
from bot.agents.records import Entry, Journal, now
from bot.agents.team import roles
from bot.agents.team.presets import command_line, read_reply
from bot.agents.team.prompts import Prompts
from bot.config.settings import Settings
from bot.formats.secrets.masking import masked
from bot.git.repo import Repo
from bot.git.worktrees import Head, Worktree, heads, move_branch
from bot.model.errors import GitError, UsageError
from bot.model.features import Feature, Task
from bot.model.files import Tree
from bot.model.runs import AgentTurn, Bundle, Role, Run, RunStatus, TurnOutcome
from bot.model.wording import listed
from bot.render.escape import shortened

_LOGGED_CHARACTERS = 200_000
_REMEMBERED_DECISIONS = 20
_NOT_FOUND = 127


@dataclass(frozen=True, slots=True)
class Ending:
    status: RunStatus
    reason: str


class Watcher(Protocol):
    """Shows a run as it goes. Workers call it from their own threads."""

    def note(self, text: str) -> None: ...

    def recorded(self, run: Run, entry: Entry | None) -> None: ...

    def working(self, label: str) -> AbstractContextManager[None]: ...


@dataclass(frozen=True)
class Rules:
    """Read where the run started, and never from what an agent wrote."""

    tree: Tree
    settings: Settings
    team: roles.Team
    prompts: Prompts
    agent: str
    """The team's name for the agent of every role that names none."""
    seconds: float
    """The longest turn."""


@dataclass(frozen=True)
class Assignment:
    role: Role
    player: roles.Member
    tasks: Sequence[Task] = ()
    squad: roles.Squad | None = None
    feedback: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    """More for the prompt."""

    @property
    def edits(self) -> bool:
        return self.role in (Role.IMPLEMENTER, Role.DESIGNER)


@dataclass
class Answer:
    """What a turn left. Whoever judges it amends the turn before it is recorded."""

    turn: AgentTurn
    text: str
    draft: Draft | None
    """None if the role does not edit, or the files are of no use."""

    def mark(self, outcome: TurnOutcome, detail: str = "") -> None:
        self.turn = replace(self.turn, outcome=outcome, detail=detail)

    def files(self) -> Draft:
        if self.turn.outcome is not TurnOutcome.DONE or not self.draft:
            raise Setback(self.turn.outcome, self.turn.detail)
        return self.draft


@dataclass
class Workshop:
    repo: Repo
    rules: Rules
    feature: Feature
    """As the branch's tip has it."""
    branch: Branch
    since: str
    """Where the agents' work begins."""
    journal: Journal
    processes: Processes
    folder: Path
    """Holds the worktrees."""
    watcher: Watcher
    earlier: Sequence[Bundle]

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worktree] = []
        self._designs: dict[str, Tree] = {}
        self._contexts: dict[tuple[str, ...], str] = {}
        self._worktrees, self._logs = count(1), count(1)

    @property
    def committer(self) -> Committer:
        return Committer(self.repo, self.rules.settings, self.feature)

    def advance(self, commit: str, feature: Feature) -> None:
        self.branch.advance(commit)
        self.feature = feature
        self.report()

    def report(self) -> None:
        tasks, branch = self.feature.tasks, self.branch
        self.journal.record(
            branch=branch.name, commit=branch.tip, total=len(tasks), done=sum(task.done for task in tasks)
        )

    def implementing(self, tasks: Sequence[Task], feedback: str = "", **values: Any) -> Assignment:
        """Several tasks go to the leader of the squad that has most of them."""
        squads = [self.rules.team.squad_for(task) for task in tasks]
        squad = max(squads, key=squads.count)
        player = squad.role_for(tasks[0] if len(tasks) == 1 else Task("", ""))
        return Assignment(Role.IMPLEMENTER, player, tasks, squad, feedback, values)

    @contextmanager
    def worktree(self, commit: str, files: str | None = None) -> Iterator[Worktree]:
        """There are only as many as were ever needed at once."""
        with self._lock:
            if not self._idle:
                folder = self.folder / f"{self.folder.name}-{next(self._worktrees)}"
                self._idle.append(Worktree(self.repo, folder, commit))
            worktree = self._idle.pop()
        worktree.check_out(commit, files)
        yield worktree
        self._idle.append(worktree)

    @contextmanager
    def turn(
        self, assignment: Assignment, start: str, files: str | None = None, seconds: float | None = None
    ) -> Iterator[Answer]:
        """Runs the agent, and records the turn once the body has judged it, or raised a `Setback`."""
        answer = self._answer(assignment, start, files, seconds or self.rules.seconds)
        try:
            yield answer
        except Setback as setback:
            answer.mark(setback.outcome, setback.reason)
            raise
        finally:
            self.journal.record(answer.turn)

    def log(self, label: str, finished: Finished, prompt: str = "") -> str:
        name = f"{next(self._logs):03}-{label}.log"
        parts = {"prompt": prompt, "output": finished.output, "error output": finished.complaints}
        text = "".join(
            f"===== {title} =====\n{tail(part, _LOGGED_CHARACTERS)}\n" for title, part in parts.items() if part
        )
        (self.journal.folder / name).write_text(text, encoding="utf-8", errors="replace")
        return name

    def _answer(self, assignment: Assignment, start: str, files: str | None, seconds: float) -> Answer:
        label = f"{assignment.player.name} {listed(task.id for task in assignment.tasks)}"
        with self.watcher.working(label), self.worktree(start, files) as worktree:
            before = heads(self.repo)
            try:
                answer = self._run_agent(assignment, worktree.folder, seconds)
            finally:
                strayed = self._bring_back(worktree, start, before)
            if assignment.edits and strayed:
                answer.mark(TurnOutcome.OUT_OF_BOUNDS, "The agent left the commit that it was given to work on.")
            elif assignment.edits and answer.turn.outcome is not TurnOutcome.CRASHED:
                try:
                    answer.draft = Draft(start, worktree.snapshot(start))
                except GitError as error:
                    if self.processes.told_to_stop:
                        raise
                    answer.mark(TurnOutcome.CRASHED, str(error))
        return answer

    def _run_agent(self, assignment: Assignment, folder: Path, seconds: float) -> Answer:
        name, ids = assignment.player.agent or self.rules.agent, tuple(task.id for task in assignment.tasks)
        agent, prompt = self.rules.team.agent(name), self._prompt(assignment)
        variables = {"MORPH_ROLE": assignment.role, "MORPH_FEATURE": self.feature.name, "MORPH_TASKS": ",".join(ids)}
        variables |= {"MORPH_MODEL": agent.model} if agent.model else {}
        command, started = command_line(agent, assignment.edits), now()
        finished = self.processes.run(command, folder, prompt, variables, seconds)
        ended = now()
        _require_found(command, folder, finished)
        reply, log = read_reply(finished.output), self.log(assignment.role, finished, prompt)
        squad = assignment.squad.name if assignment.squad else None
        turn = AgentTurn(assignment.role, name, started, ended, TurnOutcome.DONE, squad, ids, reply.usage, log=log)
        answer = Answer(turn, tail(reply.text, _LOGGED_CHARACTERS), None)
        if finished.problem or reply.error:
            answer.mark(
                TurnOutcome.TIMED_OUT if finished.timed_out else TurnOutcome.CRASHED, _failure(finished, reply.error)
            )
        return answer

    def _bring_back(self, worktree: Worktree, start: str, before: Mapping[str, Head]) -> bool:
        """Puts back a branch that the agent switched to. True if its files are no longer built on `start`."""
        head, name = worktree.head()
        if name:
            with self.branch.lock:
                was = self.branch.tip if name == self.branch.name else before[name].commit if name in before else None
                if head:
                    move_branch(self.repo, name, was, worktree.head()[0])
                worktree.detach(start)
        foreign = name in before and before[name or ""].commit != start
        return foreign or not head or (head != start and not self.repo.is_ancestor(start, head))

    def _standards(self, tasks: Sequence[Task]) -> str:
        """Retries, reviewers and the owner ask for the same ones again."""
        # A tree remembers what it has read, and is not made for several threads.
        with self._lock:
            feature = self.feature
            written = self._designs.setdefault(feature.design_digest, self.repo.tree(self.branch.tip))
            if (key := (feature.design_digest, *(task.id for task in tasks))) not in self._contexts:
                self._contexts[key] = choose_context(self.rules.tree, feature, tasks, written=written).text
            return self._contexts[key]

    def _prompt(self, assignment: Assignment) -> str:
        feature, squad = self.feature, assignment.squad
        bundles = (*self.earlier, *self.journal.run.bundles)
        values = {
            "feature": feature.name,
            "documents": [*sorted(feature.design_paths), *feature.task_paths],
            "name": assignment.player.name,
            "focus": assignment.player.focus,
            "squad": squad.name if squad else "",
            "mission": squad.mission if squad else "",
            "standards": self._standards(assignment.tasks),
            "tasks": [
                {"id": task.id, "description": task.description, "details": task.details, "files": task.files}
                for task in assignment.tasks
            ],
            "feedback": assignment.feedback,
            "decisions": [decision for bundle in bundles for decision in bundle.decisions][-_REMEMBERED_DECISIONS:],
        }
        return self.rules.prompts.render(assignment.role, {**values, **assignment.values})


def tail(text: str, characters: int) -> str:
    """The end of some output, without secrets. It is cut after they are hidden, since half of one is not recognised."""
    return masked(text[-characters - 20_000 :])[-characters:] if text else ""


def _require_found(command: str, folder: Path, finished: Finished) -> None:
    """No retry would mend a missing program, or a script that is named from the user's folder and not committed."""
    named = [word for word in command.split() if finished.status > 0 and word in finished.complaints]
    if absent := [word for word in named if os.path.isfile(word) and not (folder / word).exists()]:  # noqa: PTH113
        raise UsageError(f"The agent starts in a worktree, which has no {absent[0]}. Give its absolute path.")
    if finished.status == _NOT_FOUND:
        said = tail(finished.complaints, 300).strip()
        raise UsageError(f"The agent's command was not found ({said}). Install it, or give its absolute path.")


def _failure(finished: Finished, reported: str) -> str:
    said = tail(reported or finished.complaints, 2_000).strip().rpartition("\n")[2]
    return f"The agent {finished.problem or 'reported an error'}" + (f": {shortened(said, 200)}" if said else ".")
