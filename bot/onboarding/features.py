"""Creates, advances and archives features in a user's folder. Nothing here overwrites a file."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bot.check.feature_status import Standing, Workspace
from bot.check.features import feature_places
from bot.model.errors import MorphError, UsageError
from bot.model.features import Feature, Layout, Phase, Role
from bot.model.workflows import Workflow
from bot.onboarding.skeletons import skeleton
from bot.specs.graph import open_work
from bot.specs.layouts import CONVENTIONS, Place
from bot.specs.phases import can_move, phase_of

_NAME = re.compile(r"[^\W_](?:\.?[\w-]){0,79}")
_NUMBER = re.compile(r"(\d{8}-\d{6}|\d+)-(.+)")
_TOOL_FOLDERS = {".specify": Layout.SPECKIT, "openspec": Layout.OPENSPEC, ".kiro": Layout.KIRO}
_WRITTEN_IN_ORDER = {
    Layout.MORPH: (Role.PROPOSAL, Role.CONTEXT, Role.UIUX, Role.SPEC),
    Layout.SPECKIT: (Role.SPEC, Role.PLAN),
    Layout.OPENSPEC: (Role.PROPOSAL, Role.SPEC),
    Layout.KIRO: (Role.SPEC, Role.PLAN),
}
_HOW_TO_APPROVE = "Merge it, or get `/morph approve {gate}` on its pull request and fetch the ledger."


class BlockedError(MorphError):
    """The feature cannot move on yet."""

    exit_code = 1


@dataclass(frozen=True, slots=True)
class Written:
    folder: str
    path: str


def create(
    workspace: Workspace, name: str, request: str, workflow: Workflow | None, layout: Layout | None, now: datetime
) -> Written:
    """Starts the first document, in the layout that the repository uses. A workflow is recorded in it."""
    if not request.strip():
        raise UsageError("Say in --request what the feature is for.")
    places = feature_places(workspace.tree)
    layout = layout or _layout_in_use(workspace.root, places)
    convention = CONVENTIONS[layout]
    if not _NAME.fullmatch(name) or name.lower() in convention.archives:
        raise UsageError(
            f"{name!r} cannot name a feature. Use up to 80 letters, digits and dashes, as in `user-paging`."
        )
    siblings = [place for place in places if place.layout is layout]
    for place in siblings:
        if not place.archived and name.lower() in (place.name.lower(), _NUMBER.sub(r"\2", place.name).lower()):
            raise UsageError(f"{place.path} exists already. Choose another name, or see `morph feature show {name}`.")
    if layout is Layout.SPECKIT and not _NUMBER.fullmatch(name):
        name = f"{_next_number(siblings, now)}-{name}"
    folder = f"{convention.root}/{name}"
    if os.path.lexists(workspace.root / folder):
        raise UsageError(f"{folder} exists already. Choose another name.")
    asked = f"**Workflow**: {workflow}\n\n" if workflow else ""
    role = _WRITTEN_IN_ORDER[layout][0]
    path = f"{folder}/{convention.name_of(role)}"
    _write(workspace.root, path, skeleton(layout, role, name, f"{asked}## Why\n\n{request.strip()}"))
    return Written(folder, path)


def advance(workspace: Workspace, standing: Standing, *, uiux: bool) -> Written:
    """Starts the next document, or raises with what is in the way."""
    feature = standing.feature
    if feature.archived:
        raise BlockedError(f"{feature.name} is archived, which is the last phase.")
    if feature.unreadable:
        raise BlockedError("\n".join(map(str, feature.unreadable)))
    role = next_document(feature, uiux=uiux) or Role.TASKS
    if role is Role.TASKS and (obstacle := _obstacle(standing)):
        raise BlockedError(obstacle)
    name = CONVENTIONS[feature.layout].name_of(role) or ""
    path = f"{feature.path}/{name}{feature.name}/spec.md" if name.endswith("/") else f"{feature.path}/{name}"
    _write(workspace.root, path, skeleton(feature.layout, role, feature.name))
    return Written(feature.path, path)


def next_document(feature: Feature, *, uiux: bool) -> Role | None:
    """The design document after the furthest one written. None once only tasks are left."""
    order = _WRITTEN_IN_ORDER[feature.layout]
    if feature.tasks_path and feature.is_specified:
        return None
    furthest = max((index for index, role in enumerate(order) if role in feature.roles), default=-1)
    return next((role for role in order[furthest + 1 :] if uiux or role is not Role.UIUX), None)


def archive(workspace: Workspace, feature: Feature, now: datetime, *, force: bool) -> str:
    """Moves the folder into the layout's archive, and says where it now is."""
    if feature.archived:
        raise UsageError(f"{feature.name} is archived already, in {feature.path}.")
    if not force and (reason := _unfinished(feature)):
        raise BlockedError(f"{feature.name} {reason}. To archive it all the same, pass --force.")
    convention = CONVENTIONS[feature.layout]
    archives = [f"{convention.root}/{name}" for name in convention.archives]
    folder = next((each for each in archives if (workspace.root / each).is_dir()), archives[0])
    dated = f"{folder}/{now:%Y-%m-%d}-{feature.name}"
    choices = [dated] if feature.layout is Layout.OPENSPEC else [f"{folder}/{feature.name}", dated]
    if not (target := next((each for each in choices if not os.path.lexists(workspace.root / each)), None)):
        raise UsageError(f"{dated} exists already. Rename one of the two.")
    (workspace.root / feature.path).rename(_prepared(workspace.root, target))
    return target


def _obstacle(standing: Standing) -> str | None:
    """What keeps a feature whose design is written from getting its task file."""
    feature, remaining = standing.feature, open_work(standing.feature.tasks)
    if not standing.design_approved:
        return f"The design of {feature.name} is not approved. {_HOW_TO_APPROVE.format(gate='design')}"
    if not feature.tasks_path:
        questions = list(map(str, feature.questions))
        return "\n".join(["Answer the open questions first:", *questions]) if questions else None
    if not feature.tasks:
        return f"{feature.tasks_path} holds no tasks yet. Write them there."
    if not standing.tasks_approved:
        return f"The task list of {feature.name} is not approved. {_HOW_TO_APPROVE.format(gate='tasks')}"
    if remaining:
        return f"{feature.name} has open tasks, starting with {remaining[0].id}. See `morph plan {feature.name}`."
    return f"Every task is done. Bring the documents up to date, then run `morph feature archive {feature.name}`."


def _unfinished(feature: Feature) -> str | None:
    if remaining := open_work(feature.tasks):
        return f"has open tasks: {', '.join(task.id for task in remaining[:8])}{' and more' * (len(remaining) > 8)}"
    # One pull request may write, implement and archive a feature. Its gates still ask for their approvals there.
    phase = phase_of(feature, design_approved=True, tasks_approved=True)
    return None if can_move(phase, Phase.ARCHIVED, True, True) else "has not reached the implement phase"


def _layout_in_use(root: Path, places: list[Place]) -> Layout:
    in_use = [layout for layout, _ in Counter(place.layout for place in places).most_common()]
    installed = [layout for folder, layout in _TOOL_FOLDERS.items() if (root / folder).is_dir()]
    return [*in_use, *installed, Layout.MORPH][0]


def _next_number(places: list[Place], now: datetime) -> str:
    numbers = [found[1] for place in places if (found := _NUMBER.fullmatch(place.name))]
    counted = [int(number) for number in numbers if number.isdigit()]
    return f"{now:%Y%m%d-%H%M%S}" if 2 * len(counted) < len(numbers) else f"{max(counted, default=0) + 1:03}"


def _prepared(root: Path, path: str) -> Path:
    """Makes the folders on the way. A link among them could lead out of the repository, and git would not follow it."""
    folder = (root / path).parent
    if folder.resolve() != root.resolve() / folder.relative_to(root):
        raise UsageError(f"{folder.relative_to(root)} is behind a symbolic link. Make it a real folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return root / path


def _write(root: Path, path: str, text: str) -> None:
    try:
        with _prepared(root, path).open("x", encoding="utf-8", errors="surrogateescape", newline="\n") as file:
            file.write(text)
    except FileExistsError as error:
        raise UsageError(f"{error.filename} is in the way. Move it, and try again.") from None
