"""Creates, advances and archives features in a user's folder. Only a living spec is ever overwritten."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bot.check.specs.feature_status import FeatureStatus, ProjectFiles
from bot.check.specs.features import FeatureFinder
from bot.model.errors import MorphError, UsageError
from bot.model.regex import regex
from bot.model.specs.features import Convention, DocumentRole, Feature, Layout, Phase
from bot.model.specs.workflows import Workflow
from bot.model.wording import listed
from bot.onboarding.living_specs import living_spec_updates
from bot.onboarding.skeletons import skeleton
from bot.specs.feature import feature_of
from bot.specs.folder import Folder
from bot.specs.graph import open_work
from bot.specs.layouts import CONVENTIONS, convention_of, document_path
from bot.specs.phases import can_move, phase_of
from bot.specs.places import FeaturePlace

_NAME = regex(r"[^\W_](?:\.?[\w-]){0,79}")
_NUMBER = regex(r"(\d{8}-\d{6}|\d+)-(.+)")
_DATED = regex(r"\d{4}-\d\d-\d\d-")
_DIGITS_IN_NUMBER = {Layout.SPECKIT: 3, Layout.GSD: 2}
_HOW_TO_APPROVE = "Merge it, or get `/morph approve {gate}` on its pull request and fetch the ledger."


class BlockedError(MorphError):
    """The feature cannot move on yet."""

    exit_code = 1


@dataclass(frozen=True, slots=True)
class Written:
    folder: str
    path: str


@dataclass(frozen=True, slots=True)
class Archived:
    source: str
    target: str
    living_specs: list[str]
    """Those that its deltas changed."""


def create(
    workspace: ProjectFiles, name: str, request: str, workflow: Workflow | None, layout: str | None, now: datetime
) -> Written:
    """Starts the first document, in the layout that the repository uses. A workflow is recorded in it."""
    if not request.strip():
        raise UsageError("Say in --request what the feature is for.")
    finder = FeatureFinder(workspace.tree)
    places = list(finder.listing())
    convention = _named_layout(layout, finder) if layout else _layout_in_use(workspace.root, places, finder)
    name = _folder_name(name, convention, places, now)
    folder = f"{convention.root}/{name}"
    if os.path.lexists(workspace.root / folder):
        raise UsageError(f"{folder} exists already. Choose another name.")
    if not finder.locator.place_at(folder):
        raise UsageError(f"{folder} would be left out, as a template or by `specs.exclude`. Choose another name.")

    opening = f"## Why\n\n{request.strip()}"
    if workflow:
        opening = f"**Workflow**: {workflow}\n\n{opening}"
    feature = Feature(name, convention.layout, folder, convention=convention)
    return _start(workspace, feature, _next_document(feature, uiux=False), opening)


def _folder_name(name: str, convention: Convention, places: list[FeaturePlace], now: datetime) -> str:
    """Checks a new feature's name, and puts a number before it if the layout numbers its features."""
    if not _NAME.fullmatch(name) or f"{convention.root}/{name.lower()}" in convention.archives:
        advice = "Use up to 80 letters, digits and dashes, as in `user-paging`."
        raise UsageError(f"{name!r} cannot name a feature. {advice}")
    siblings = [place for place in places if place.convention is convention and not place.project]
    for place in siblings:
        without_number = _NUMBER.sub(r"\2", place.name)
        if not place.archived and name.lower() in (place.name.lower(), without_number.lower()):
            raise UsageError(f"{place.path} exists already. Choose another name, or see `morph feature show {name}`.")
    if convention.layout in _DIGITS_IN_NUMBER and not _NUMBER.fullmatch(name):
        return f"{_next_number(siblings, now, _DIGITS_IN_NUMBER[convention.layout])}-{name}"
    return name


def advance(workspace: ProjectFiles, status: FeatureStatus, *, uiux: bool) -> Written:
    """Starts the next document, or raises with what is in the way."""
    feature = status.feature
    if feature.archived:
        raise BlockedError(f"{feature.name} is archived, which is the last phase.")
    if feature.unreadable:
        raise BlockedError("\n".join(map(str, feature.unreadable)))
    role = _next_document(feature, uiux=uiux)
    if role is DocumentRole.TASKS and (obstacle := _obstacle(status)):
        raise BlockedError(obstacle)
    return _start(workspace, feature, role)


def _next_document(feature: Feature, *, uiux: bool) -> DocumentRole:
    """Returns the document after the furthest one that is written. The tasks come last."""
    if feature.tasks_path and feature.is_specified:
        return DocumentRole.TASKS
    order = list(dict.fromkeys(convention_of(feature).documents.values()))
    if feature.layout is Layout.OPENSPEC:
        order.remove(DocumentRole.PLAN)  # Its `design.md` is optional.
    furthest = max((index for index, role in enumerate(order) if role in feature.roles), default=-1)
    for role in order[furthest + 1 :]:
        if uiux or role is not DocumentRole.UIUX:
            return role
    return DocumentRole.TASKS


def archive(workspace: ProjectFiles, name: str, now: datetime, *, force: bool, skip_specs: bool) -> Archived:
    """Moves the folder into the layout's archive, and applies any OpenSpec deltas. A refusal changes nothing."""
    folder = FeatureFinder(workspace.tree).folder_named(name)
    feature = feature_of(folder)
    if feature.archived:
        raise UsageError(f"{feature.name} is archived already, in {feature.path}.")
    if not force and (reason := _unfinished(feature)):
        raise BlockedError(f"{feature.name} {reason}. To archive it all the same, pass --force.")
    target = _archive_path(workspace.root, folder.place, now)
    living_specs = {} if skip_specs else _living_specs_after(workspace, folder, feature)
    destination = _make_parents(workspace.root, target)
    locations = {path: _make_parents(workspace.root, path) for path in living_specs}
    # The move comes last. Applying deltas twice is harmless, so an interrupted run can be repeated.
    for path, text in living_specs.items():
        if text is None:
            locations[path].unlink()
            with suppress(OSError):  # The capability's folder holds other files.
                locations[path].parent.rmdir()
        else:
            locations[path].write_bytes(text.encode())
    (workspace.root / feature.path).rename(destination)
    return Archived(feature.path, target, list(living_specs))


def _archive_path(root: Path, place: FeaturePlace, now: datetime) -> str:
    if place.layout is Layout.GSD:
        raise UsageError("GSD archives a whole milestone at a time. Use its command for completing a milestone.")
    if not place.convention.archives:
        raise UsageError(f"The layout {place.convention.name} has no archive. Name one in its `archive` setting.")
    archives = [f"{place.project}{archive}" for archive in place.convention.archives]
    archive = next((path for path in archives if (root / path).is_dir()), archives[0])
    groups = place.path.removeprefix(f"{place.project}{place.convention.root}").rpartition("/")[0]
    plain = f"{archive}{groups}/{place.short_name}"
    dated = plain if _DATED.match(place.short_name) else f"{archive}{groups}/{now:%Y-%m-%d}-{place.short_name}"
    # OpenSpec always adds the date. The others get it only to avoid a clash.
    candidates = [dated] if place.layout is Layout.OPENSPEC else [plain, dated]
    for path in candidates:
        if not os.path.lexists(root / path):
            return path
    raise UsageError(f"{dated} exists already. Rename one of the two.")


def _living_specs_after(workspace: ProjectFiles, folder: Folder, feature: Feature) -> dict[str, str | None]:
    """Returns the new text of each living spec that the deltas change, or None for one that they retire."""
    updates = living_spec_updates(workspace, folder, feature)
    if updates.problems:
        way_out = "Nothing was changed. To archive without the deltas, pass --skip-specs."
        raise BlockedError("\n".join([*updates.problems, way_out]))
    return updates.texts


def _start(workspace: ProjectFiles, feature: Feature, role: DocumentRole, opening: str = "") -> Written:
    path = document_path(feature, role)
    if path is None:
        raise BlockedError(f"The layout has no fixed name for the {role} document of {feature.name}. Write it by hand.")
    _write(workspace.root, path, skeleton(feature.layout, role, feature.name, opening))
    return Written(feature.path, path)


def _obstacle(status: FeatureStatus) -> str | None:
    """Returns what keeps a feature whose design is written from getting its task file."""
    feature = status.feature
    if not status.design_approved:
        return f"The design of {feature.name} is not approved. {_HOW_TO_APPROVE.format(gate='design')}"
    if not feature.tasks_path:
        if feature.questions:
            return "\n".join(["Answer the open questions first:", *map(str, feature.questions)])
        return None
    if not feature.tasks:
        return f"{feature.tasks_path} holds no tasks yet. Write them there."
    if not status.tasks_approved:
        return f"The task list of {feature.name} is not approved. {_HOW_TO_APPROVE.format(gate='tasks')}"
    if remaining := open_work(feature.tasks):
        return f"{feature.name} has open tasks, starting with {remaining[0].id}. See `morph plan {feature.name}`."
    return f"Every task is done. Bring the documents up to date, then run `morph feature archive {feature.name}`."


def _unfinished(feature: Feature) -> str | None:
    """Returns why a feature is not ready to be archived, in words that follow its name."""
    if remaining := open_work(feature.tasks):
        return f"has open tasks: {listed((task.id for task in remaining), most=8)}"
    # One pull request may write, implement and archive a feature. Its gates still ask for their approvals there.
    phase = phase_of(feature, design_approved=True, tasks_approved=True)
    if not can_move(phase, Phase.ARCHIVED, design_approved=True, tasks_approved=True):
        return "has not reached the implement phase"
    return None


def _named_layout(name: str, finder: FeatureFinder) -> Convention:
    known = {convention.name: convention for convention in reversed(finder.locator.conventions)}
    if name not in known:
        raise UsageError(f"No layout is named {name!r}. Use one of: {', '.join(sorted(known))}.")
    return known[name]


def _layout_in_use(root: Path, places: list[FeaturePlace], finder: FeatureFinder) -> Convention:
    """Returns the layout that most features have, else the team's own, else an installed tool's, else morph's."""
    if places:
        return Counter(place.convention for place in places).most_common(1)[0][0]
    for convention in finder.locator.conventions:
        if convention.layout is Layout.CUSTOM or (convention.tool_folder and (root / convention.tool_folder).is_dir()):
            return convention
    return CONVENTIONS[Layout.MORPH]


def _next_number(places: list[FeaturePlace], now: datetime, digits: int) -> str:
    """Returns the number after the highest or, where most features are named by their time, the time."""
    matches = (_NUMBER.fullmatch(place.short_name) for place in places)
    numbers = [match[1] for match in matches if match]
    counted = [int(number) for number in numbers if number.isdigit()]
    if 2 * len(counted) < len(numbers):
        return f"{now:%Y%m%d-%H%M%S}"
    return f"{max(counted, default=0) + 1:0{digits}}"


def _make_parents(root: Path, path: str) -> Path:
    """Makes the folders on the way to a path, and returns its location. A link among them could lead anywhere."""
    folder = (root / path).parent
    if folder.resolve() != root.resolve() / folder.relative_to(root):
        raise UsageError(f"{folder.relative_to(root)} is behind a symbolic link. Make it a real folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return root / path


def _write(root: Path, path: str, text: str) -> None:
    try:
        with _make_parents(root, path).open("x", encoding="utf-8", errors="surrogateescape", newline="\n") as file:
            file.write(text)
    except FileExistsError as error:
        raise UsageError(f"{error.filename} is in the way. Move it, and try again.") from None
