"""Decides whether an interactive agent may stop, on the evidence to which `morph run` holds a turn."""

import json
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.agents.commits.deliverables import delivered, missing
from bot.agents.evidence.ignored import ignored_work
from bot.agents.evidence.objections import ABOUT_TICKS, Brief, with_objections
from bot.agents.evidence.proof import checks_nothing, is_set_up, proof_feedback
from bot.agents.process.processes import Processes
from bot.agents.schedule import for_agents
from bot.agents.start import read_settings
from bot.agents.task_kinds import TaskKind, kind_of
from bot.check.change import read_change
from bot.check.specs.features import find_feature
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.change import Change, Intent
from bot.model.errors import UsageError
from bot.model.evidence.proof import ALREADY_FAILING
from bot.model.findings import digest_of
from bot.model.specs.features import Feature, Task
from bot.model.wording import listed
from bot.prove.plan import prove
from bot.render.feedback import feedback
from bot.specs.graph import work

MOST_BLOCKS = 5
_NAMED_TASKS = 10


@dataclass(frozen=True, slots=True)
class StopFeedback:
    text: str = ""
    is_firm: bool = True
    """If not, the person at the keyboard may well have wanted this, so it is said only once."""


def still_to_do(tasks: Sequence[Task], changed: Collection[str]) -> list[str]:
    """Returns a sentence for each open task."""
    sentences = []
    for task in tasks[:_NAMED_TASKS]:
        sentence = f"{task.id} is open: {task.description}"
        if untouched := missing(task, changed):
            sentence += f" (not written: {listed(untouched)})"
        sentences.append(sentence)
    if len(tasks) > _NAMED_TASKS:
        sentences.append(f"{len(tasks) - _NAMED_TASKS:,} more tasks are open.")
    return sentences


def check_working_tree(repo: Repo, name: str | None) -> StopFeedback:
    """Tasks count for the named feature, or else for those that the change belongs to and is not still designing."""
    default, committed = repo.default_base(), repo.find("HEAD")
    base = repo.merge_base(default, committed) if default and committed else None
    with repo.with_working_tree() as (view, head):
        settings = read_settings(view, head)
        change = read_change(view, base, head, settings, Intent(branch=repo.branch()))
        features = [find_feature(view.tree(head), name, settings)] if name else _under_way(change)
        still_open = [task for feature in features if not feature.archived for task in for_agents(feature)]
        ticked = _ticked(change)
        tasks = [*ticked, *still_open]
        findings, reasons = change.findings, []
        if base:
            plan = [task for feature in features for task in feature.tasks]
            findings = with_objections(view, base, head, change, Brief(tasks, plan, PathKinds(settings)), settings)
            reasons = _ignored_files(view, base, head, tasks, settings)
        can_prove = is_set_up(settings, view.tree(base))

    changes = [task for task, kind in ticked.items() if kind is TaskKind.CHANGE]
    if not changes:
        findings = tuple(finding for finding in findings if finding.rule not in ABOUT_TICKS)
    for task in changes:
        if task.files and not delivered([task], change.paths):
            reasons.append(f"{task.id} is ticked, but nothing changed in {listed(task.files, 'or')}.")
    if text := feedback(findings, reasons=[*reasons, *still_to_do(still_open, change.paths)]):
        return StopFeedback(text, is_firm=bool(tasks) or any(finding.is_error for finding in change.findings))
    return _proved(repo, base, settings) if base and can_prove else StopFeedback()


def _under_way(change: Change) -> list[Feature]:
    return [
        changed.after
        for changed in change.features
        if changed.after and (changed.newly_done or not changed.tasks_differ)
    ]


def _ticked(change: Change) -> dict[Task, TaskKind]:
    ticked = {}
    for changed in change.features:
        newly_done = set(changed.newly_done)
        for task in work(changed.feature.tasks):
            if task in newly_done:
                ticked[task] = kind_of(task, changed.feature)
    return ticked


def _ignored_files(view: Repo, base: str, head: str, tasks: Sequence[Task], settings: Settings) -> list[str]:
    """A person's checkout has ignored files of its own, so only those count that are new and that the change uses."""
    (fork,) = view.commits("--no-walk", base)
    files = ignored_work(view, base, head, fork.timestamp - 1, tasks, PathKinds(settings))
    return [file.advice for file in files if file.is_used]


def _proved(repo: Repo, base: str, settings: Settings) -> StopFeedback:
    run_id = secrets.token_hex(4)
    proof = prove(repo, base, settings, Processes(run_id, repo.common_dir / "morph" / f"stop-{run_id}"))
    if proof.reason == ALREADY_FAILING:
        return StopFeedback("The tests fail. Make them pass, without skipping or deleting them.")
    return StopFeedback(proof_feedback(proof), is_firm=checks_nothing(proof))


@dataclass(frozen=True, slots=True)
class StopEvent:
    """What Claude Code sends a Stop hook."""

    session: str
    folder: str | None

    @staticmethod
    def read(data: bytes) -> "StopEvent":
        try:
            event = json.loads(data.strip() or b"{}")
            folder = str(event["cwd"]) if event.get("cwd") else None
            return StopEvent(str(event.get("session_id")), folder)
        except (ValueError, AttributeError, RecursionError):
            raise UsageError("Standard input is not a hook's JSON object.") from None


def answer_hook(repo: Repo, event: StopEvent, name: str | None) -> dict[str, str]:
    """After five blocks in a row, the agent may stop whatever the check says."""
    tally = repo.common_dir / "morph" / "hooks" / digest_of(event.session)[:16]
    result = check_working_tree(repo, name)
    said_once = tally.with_suffix(f".{digest_of(result.text)[:16]}")
    blocks = tally.stat().st_size if tally.exists() else 0
    if result.text and blocks < MOST_BLOCKS and (result.is_firm or not said_once.exists()):
        tally.parent.mkdir(parents=True, exist_ok=True)
        tally.write_bytes(b"." * (blocks + 1))
        if not result.is_firm:
            said_once.touch()
        return {"decision": "block", "reason": result.text}
    tally.unlink(missing_ok=True)
    if not result.text:
        return {}
    if result.is_firm:
        return {"systemMessage": f"morph: the work is still unfinished after {MOST_BLOCKS} tries.\n{result.text}"}
    return {"systemMessage": f"morph: the agent was told of this, and left it.\n{result.text}"}
