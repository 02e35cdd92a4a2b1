"""One turn of an agent: its prompt, its process, and the files that it leaves."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bot.agents.commits.landing import Draft, Setback
from bot.agents.evidence.ignored import IgnoredFile, ignored_work
from bot.agents.process.processes import Finished
from bot.agents.records import now
from bot.agents.team.presets import command_line, environment_of, read_reply
from bot.agents.team.roles import Member, Squad
from bot.agents.workshop import LOGGED_CHARACTERS, Workshop, tail
from bot.config.paths import PathKinds
from bot.git.worktrees import Head, Worktree, heads, move_branch
from bot.model.errors import GitError, UsageError
from bot.model.runs import AgentTurn, Role, TurnOutcome
from bot.model.specs.features import Task
from bot.model.wording import listed
from bot.render.escape import shortened

_REMEMBERED_DECISIONS = 20
_NAMED_FILES = 10
_NOT_FOUND = 127
_CLOCK_SLACK_SECONDS = 1
"""A file system's clock can lag behind the system's."""


@dataclass(frozen=True)
class Assignment:
    role: Role
    player: Member
    tasks: Sequence[Task] = ()
    squad: Squad | None = None
    feedback: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    """More for the prompt."""
    draft: Draft | None = None
    """Unfinished work to go on from."""

    @property
    def edits(self) -> bool:
        return self.role in (Role.IMPLEMENTER, Role.DESIGNER)


@dataclass
class AgentAnswer:
    """What a turn left. Whoever judges it amends the turn before it is recorded."""

    turn: AgentTurn
    text: str
    draft: Draft | None = None
    """None if the role does not edit, or the files are of no use."""
    ignored: Sequence[IgnoredFile] = ()

    def mark(self, outcome: TurnOutcome, detail: str = "") -> None:
        self.turn = replace(self.turn, outcome=outcome, detail=detail)

    def files(self, even_if_stopped: bool = False) -> Draft:
        """Returns the agent's files, or raises a `Setback` if they are unusable or git would lose some."""
        was_stopped = self.turn.outcome is TurnOutcome.TIMED_OUT
        if not self.draft or not (self.turn.outcome is TurnOutcome.DONE or (was_stopped and even_if_stopped)):
            raise Setback(self.turn.outcome, self.turn.detail)
        if self.ignored:
            reason = " ".join(file.advice for file in self.ignored[:_NAMED_FILES])
            raise Setback(TurnOutcome.REJECTED, reason, draft=self.draft)
        return self.draft


def implementing(shop: Workshop, tasks: Sequence[Task], feedback: str = "", **values: Any) -> Assignment:
    """Several tasks go to the leader of the squad that has most of them."""
    squads = [shop.rules.team.squad_for(task) for task in tasks]
    squad = max(squads, key=squads.count)
    player = squad.role_for(tasks[0] if len(tasks) == 1 else Task("", ""))
    return Assignment(Role.IMPLEMENTER, player, tasks, squad, feedback, values)


@contextmanager
def turn(
    shop: Workshop, assignment: Assignment, commit: str | None = None, seconds: float | None = None
) -> Iterator[AgentAnswer]:
    """Runs the agent on the commit, by default the tip. The turn is recorded once the body has judged it."""
    start = commit or shop.branch.tip
    if assignment.draft:
        start = assignment.draft.start
    answer = _answer(shop, assignment, start, seconds or shop.rules.seconds)
    try:
        yield answer
    except Setback as setback:
        answer.mark(setback.outcome, setback.reason)
        raise
    finally:
        shop.journal.record(answer.turn)


def _answer(shop: Workshop, assignment: Assignment, start: str, seconds: float) -> AgentAnswer:
    label = f"{assignment.player.name} {listed(task.id for task in assignment.tasks)}"
    draft = assignment.draft
    with shop.watcher.working(label), shop.worktree(start, draft.tree if draft else None) as worktree:
        began = time.time() - _CLOCK_SLACK_SECONDS
        _write_files(worktree.folder, draft.ignored if draft else {})
        branches = heads(shop.repo)
        try:
            answer = _run_agent(shop, assignment, worktree.folder, seconds)
        finally:
            strayed = _bring_back(shop, worktree, start, branches)
        if assignment.edits and strayed:
            answer.mark(TurnOutcome.OUT_OF_BOUNDS, "The agent left the commit that it was given to work on.")
        elif assignment.edits:
            try:
                _collect_files(shop, worktree, answer, Draft(start, worktree.snapshot(start)), assignment, began)
            except GitError as error:
                if shop.processes.told_to_stop:
                    raise
                answer.mark(TurnOutcome.CRASHED, str(error))
    return answer


def _collect_files(
    shop: Workshop, worktree: Worktree, answer: AgentAnswer, draft: Draft, assignment: Assignment, began: float
) -> None:
    """Ignored work is moved to the run's folder, so that it is not lost and no later turn leans on it."""
    kinds = PathKinds(shop.rules.settings)
    answer.ignored = ignored_work(worktree.repo, draft.start, draft.tree, began, assignment.tasks, kinds)
    contents = {file.path: (worktree.folder / file.path).read_bytes() for file in answer.ignored}
    answer.draft = replace(draft, ignored=contents)
    if contents:
        copies = shop.journal.folder / "ignored"
        _write_files(copies, contents)
        for path in contents:
            (worktree.folder / path).unlink()
        shop.watcher.note(f"git ignores {listed(contents)}, which the agent wrote. There is a copy in {copies}.")


def _write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    for path, data in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def _run_agent(shop: Workshop, assignment: Assignment, folder: Path, seconds: float) -> AgentAnswer:
    name = assignment.player.agent or shop.rules.agent
    agent = shop.rules.team.agent(name)
    ids = tuple(task.id for task in assignment.tasks)
    variables = {"MORPH_ROLE": assignment.role, "MORPH_FEATURE": shop.feature.name, "MORPH_TASKS": ",".join(ids)}
    variables |= environment_of(agent)
    command, prompt = command_line(agent, assignment.edits), _prompt(shop, assignment)

    started = now()
    finished = shop.processes.run(command, folder, prompt, variables, seconds)
    ended = now()
    _require_found(command, folder, finished)

    reply = read_reply(finished.output)
    log = shop.log(assignment.role, finished, prompt)
    squad = assignment.squad.name if assignment.squad else None
    record = AgentTurn(assignment.role, name, started, ended, TurnOutcome.DONE, squad, ids, reply.usage, log=log)
    answer = AgentAnswer(record, tail(reply.text, LOGGED_CHARACTERS))
    if finished.problem or reply.error:
        outcome = TurnOutcome.TIMED_OUT if finished.timed_out else TurnOutcome.CRASHED
        answer.mark(outcome, _failure(finished, reply.error))
    return answer


def _prompt(shop: Workshop, assignment: Assignment) -> str:
    feature, squad = shop.feature, assignment.squad
    decisions = [decision for bundle in shop.bundles for decision in bundle.decisions]
    values = {
        "feature": feature.name,
        "documents": [*sorted(feature.design_paths), *feature.task_paths],
        "name": assignment.player.name,
        "focus": assignment.player.focus,
        "squad": squad.name if squad else "",
        "mission": squad.mission if squad else "",
        "standards": shop.context_for(assignment.tasks),
        "tasks": [
            {"id": task.id, "description": task.description, "details": task.details, "files": task.files}
            for task in assignment.tasks
        ],
        "feedback": assignment.feedback,
        "decisions": decisions[-_REMEMBERED_DECISIONS:],
    }
    return shop.rules.prompts.render(assignment.role, {**values, **assignment.values})


def _bring_back(shop: Workshop, worktree: Worktree, start: str, before: Mapping[str, Head]) -> bool:
    """Puts back a branch that the agent switched to. Returns whether its files are no longer built on `start`."""
    head, name = worktree.head()
    if name:
        earlier = before[name].commit if name in before else None
        with shop.branch.lock:
            # The run's own branch may have advanced since the turn began.
            rightful = shop.branch.tip if name == shop.branch.name else earlier
            if head:
                move_branch(shop.repo, name, rightful, worktree.head()[0])
            worktree.detach(start)
        if earlier not in (None, start):
            return True
    return not head or (head != start and not shop.repo.is_ancestor(start, head))


def _require_found(command: str, folder: Path, finished: Finished) -> None:
    """No retry would mend a missing program, or a script that is named from the user's folder and not committed."""
    if finished.status <= 0:
        return
    for word in command.split():
        if word in finished.complaints and len(word) < 200 and Path(word).is_file() and not (folder / word).exists():
            raise UsageError(f"The agent starts in a worktree, which has no {word}. Give its absolute path.")
    if finished.status == _NOT_FOUND:
        said = tail(finished.complaints, 300).strip()
        raise UsageError(f"The agent's command was not found ({said}). Install it, or give its absolute path.")


def _failure(finished: Finished, reported: str) -> str:
    problem = finished.problem or "reported an error"
    last_line = tail(reported or finished.complaints, 2_000).strip().rpartition("\n")[2]
    return f"The agent {problem}: {shortened(last_line, 200)}" if last_line else f"The agent {problem}."
