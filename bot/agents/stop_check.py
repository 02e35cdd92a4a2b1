"""Whether an agent may stop: the validators pass, the tasks are done, and their files were written."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.agents.commits.deliverables import delivered, missing
from bot.check.change import read_change
from bot.check.features import find_feature
from bot.check.settings_source import settings_for
from bot.git.repo import Repo
from bot.model.change import Intent
from bot.model.errors import UsageError
from bot.model.features import Task
from bot.model.findings import Finding, digest_of
from bot.model.wording import listed
from bot.render.feedback import feedback
from bot.specs.graph import open_work, work

MOST_BLOCKS = 5
_NAMED_TASKS = 10


def unfinished(
    findings: Sequence[Finding], still_open: Sequence[Task], ticked: Sequence[Task], changed: Collection[str]
) -> str:
    """Feedback, or nothing when the work is complete."""
    empty = [task for task in ticked if task.files and not delivered([task], changed)]
    reasons = [f"{task.id} is ticked, but nothing changed in {listed(task.files, 'or')}." for task in empty]
    for task in still_open[:_NAMED_TASKS]:
        untouched = missing(task, changed)
        reasons.append(
            f"{task.id} is open: {task.description}" + f" (not written: {listed(untouched)})" * bool(untouched)
        )
    if len(still_open) > _NAMED_TASKS:
        reasons.append(f"{len(still_open) - _NAMED_TASKS:,} more tasks are open.")
    return feedback(findings, reasons=reasons)


def check_working_tree(repo: Repo, name: str | None) -> str:
    """Tasks count for the named feature, or else for those that the change belongs to and is not still designing."""
    default, committed = repo.default_base(), repo.find("HEAD")
    base = default and committed and repo.merge_base(default, committed)
    with repo.with_working_tree() as (view, head):
        settings = settings_for(view, default, head)
        change = read_change(view, base, head, settings, Intent(branch=repo.branch()))
        under_way = [
            each.after for each in change.features if each.after and (each.newly_done or not each.tasks_differ)
        ]
        features = [find_feature(view.tree(head), name)] if name else under_way
    still_open = [task for feature in features if not feature.archived for task in open_work(feature.tasks)]
    ticked = [
        task for each in change.features if each.after for task in work(each.after.tasks) if task in each.newly_done
    ]
    return unfinished(change.findings, still_open, ticked, change.paths)


@dataclass(frozen=True, slots=True)
class StopEvent:
    """What Claude Code sends a Stop hook."""

    session: str
    folder: str | None

    @staticmethod
    def read(data: bytes) -> "StopEvent":
        try:
            event = json.loads(data.strip() or b"{}")
            folder = event.get("cwd") and str(event["cwd"])
            return StopEvent(str(event.get("session_id")), folder)
        except (ValueError, AttributeError, RecursionError):
            raise UsageError("Standard input is not a hook's JSON object.") from None


def answer_hook(repo: Repo, event: StopEvent, name: str | None) -> dict[str, str]:
    """After five blocks in a row, the agent may stop whatever the check says."""
    tally = repo.common_dir / "morph" / "hooks" / digest_of(event.session)[:16]
    reason = check_working_tree(repo, name)
    if reason and (not tally.exists() or tally.stat().st_size < MOST_BLOCKS):
        tally.parent.mkdir(parents=True, exist_ok=True)
        with tally.open("ab") as file:
            file.write(b".")
        return {"decision": "block", "reason": reason}
    tally.unlink(missing_ok=True)
    return (
        {"systemMessage": f"morph: the work is still unfinished after {MOST_BLOCKS} tries.\n{reason}"} if reason else {}
    )
