"""Creates, advances and archives features in a user's folder. Only a living spec is ever overwritten."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bot.check.feature_status import FeatureStatus, ProjectFiles
from bot.check.features import FeatureFinder, findings_of
from bot.model.errors import FileError, MorphError, UsageError
from bot.model.files import Blob
from bot.model.limits import DOCUMENT_BYTES
from bot.model.regex import regex
from bot.model.rules.spec import INVALID_DELTA, UNREADABLE
from bot.model.specs.features import Convention, DocumentRole, Feature, Layout, Phase
from bot.model.specs.workflows import Workflow
from bot.model.wording import listed
from bot.onboarding.skeletons import skeleton
from bot.specs.feature import feature_of
from bot.specs.folder import OPENSPEC_METADATA, Folder, content_of
from bot.specs.graph import open_work
from bot.specs.layouts import CONVENTIONS, convention_of, document_path
from bot.specs.openspec.archive import applied, content_faults, delta_files, is_bare, stated_in, structure_faults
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
    if not _NAME.fullmatch(name) or f"{convention.root}/{name.lower()}" in convention.archives:
        raise UsageError(
            f"{name!r} cannot name a feature. Use up to 80 letters, digits and dashes, as in `user-paging`."
        )
    siblings = [place for place in places if place.convention is convention and not place.project]
    for place in siblings:
        if not place.archived and name.lower() in (place.name.lower(), _NUMBER.sub(r"\2", place.name).lower()):
            raise UsageError(f"{place.path} exists already. Choose another name, or see `morph feature show {name}`.")
    if convention.layout in _DIGITS_IN_NUMBER and not _NUMBER.fullmatch(name):
        name = f"{_next_number(siblings, now, _DIGITS_IN_NUMBER[convention.layout])}-{name}"
    folder = f"{convention.root}/{name}"
    if os.path.lexists(workspace.root / folder):
        raise UsageError(f"{folder} exists already. Choose another name.")
    if not finder.locator.place_at(folder):
        raise UsageError(f"{folder} would be left out, as a template or by `specs.exclude`. Choose another name.")
    asked = f"**Workflow**: {workflow}\n\n" if workflow else ""
    feature = Feature(name, convention.layout, folder, convention=convention)
    role = next_document(feature, uiux=False) or DocumentRole.TASKS
    return _start(workspace, feature, role, f"{asked}## Why\n\n{request.strip()}")


def advance(workspace: ProjectFiles, standing: FeatureStatus, *, uiux: bool) -> Written:
    """Starts the next document, or raises with what is in the way."""
    feature = standing.feature
    if feature.archived:
        raise BlockedError(f"{feature.name} is archived, which is the last phase.")
    if feature.unreadable:
        raise BlockedError("\n".join(map(str, feature.unreadable)))
    role = next_document(feature, uiux=uiux) or DocumentRole.TASKS
    if role is DocumentRole.TASKS and (obstacle := _obstacle(standing)):
        raise BlockedError(obstacle)
    return _start(workspace, feature, role)


def next_document(feature: Feature, *, uiux: bool) -> DocumentRole | None:
    """Returns the design document after the furthest one written, or None once only tasks are left."""
    order = list(dict.fromkeys(convention_of(feature).documents.values()))
    if feature.layout is Layout.OPENSPEC:
        order.remove(DocumentRole.PLAN)  # Its `design.md` is optional.
    if feature.tasks_path and feature.is_specified:
        return None
    furthest = max((index for index, role in enumerate(order) if role in feature.roles), default=-1)
    return next((role for role in order[furthest + 1 :] if uiux or role is not DocumentRole.UIUX), None)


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
    destination = _prepared(workspace.root, target)
    locations = {path: _prepared(workspace.root, path) for path in living_specs}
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
    for path in [dated] if place.layout is Layout.OPENSPEC else [plain, dated]:
        if not os.path.lexists(root / path):
            return path
    raise UsageError(f"{dated} exists already. Rename one of the two.")


def _living_specs_after(workspace: ProjectFiles, folder: Folder, feature: Feature) -> dict[str, str | None]:
    """Returns the new text of each living spec that the deltas change, or None for one that they retire."""
    deltas = delta_files(folder)
    if not deltas:
        return {}
    problems = [
        f"{finding.path}:{finding.line}: {finding.message} {finding.fix}"
        for finding in findings_of(workspace.tree, feature)
        if finding.rule in (INVALID_DELTA.id, UNREADABLE.id)
    ]
    blobs = workspace.tree.read([delta.living_path for delta in deltas], DOCUMENT_BYTES)
    texts: dict[str, str | None] = {}
    for delta in () if problems else deltas:
        path = delta.living_path
        if path not in blobs and os.path.lexists(workspace.root / path):
            raise UsageError(f"{path} is ignored by git, or is no ordinary file. Commit it, or move it away.")
        living = _exact_text(blobs[path]) if path in blobs else None
        result = applied(delta.read(), living, delta.capability, folder.place.short_name)
        problems += [f"{path}:{fault.line}: {fault.message} {fault.fix}" for fault in structure_faults(living or "")]
        problems += [f"{delta.blob.path}:{fault.line}: {fault.message} {fault.fix}" for fault in result.faults]
        has_requirements = bool(stated_in(result.text))
        if has_requirements:
            problems += [f"{path}: {problem}" for problem in content_faults(result.text or "")]
        if result.text == living:
            continue
        if has_requirements:
            texts[path] = result.text
        elif folder.retires_capabilities() and is_bare(result.text):
            texts[path] = None
        else:
            fix = f"To delete it, leave only its purpose, and set `retire_capabilities: true` in {OPENSPEC_METADATA}."
            problems.append(f"{path} would have no requirement left. {fix}")
    if problems:
        raise BlockedError(
            "\n".join([*problems, "Nothing was changed. To archive without the deltas, pass --skip-specs."])
        )
    return texts


def _exact_text(blob: Blob) -> str:
    """A file that is to be rewritten must not lose the bytes that a lenient reading replaces."""
    try:
        return content_of(blob).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FileError(blob.path, 1, "This is not UTF-8 text. Save the file as UTF-8.") from None


def _start(workspace: ProjectFiles, feature: Feature, role: DocumentRole, opening: str = "") -> Written:
    path = document_path(feature, role)
    if path is None:
        raise BlockedError(f"The layout has no fixed name for the {role} document of {feature.name}. Write it by hand.")
    _write(workspace.root, path, skeleton(feature.layout, role, feature.name, opening))
    return Written(feature.path, path)


def _obstacle(standing: FeatureStatus) -> str | None:
    """Returns what keeps a feature whose design is written from getting its task file."""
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
        return f"has open tasks: {listed((task.id for task in remaining), most=8)}"
    # One pull request may write, implement and archive a feature. Its gates still ask for their approvals there.
    phase = phase_of(feature, design_approved=True, tasks_approved=True)
    return None if can_move(phase, Phase.ARCHIVED, True, True) else "has not reached the implement phase"


def _named_layout(name: str, finder: FeatureFinder) -> Convention:
    known = {convention.name: convention for convention in reversed(finder.locator.conventions)}
    if name not in known:
        raise UsageError(f"No layout is named {name!r}. Use one of: {', '.join(sorted(known))}.")
    return known[name]


def _layout_in_use(root: Path, places: list[FeaturePlace], finder: FeatureFinder) -> Convention:
    """The layout that most features have, else the team's own, else that of an installed tool, else morph's."""
    if places:
        return Counter(place.convention for place in places).most_common(1)[0][0]
    for convention in finder.locator.conventions:
        if convention.layout is Layout.CUSTOM or (convention.tool_folder and (root / convention.tool_folder).is_dir()):
            return convention
    return CONVENTIONS[Layout.MORPH]


def _next_number(places: list[FeaturePlace], now: datetime, digits: int) -> str:
    """Counts on, or gives the time where most features are named by theirs."""
    matches = (_NUMBER.fullmatch(place.short_name) for place in places)
    numbers = [match[1] for match in matches if match]
    counted = [int(number) for number in numbers if number.isdigit()]
    if 2 * len(counted) < len(numbers):
        return f"{now:%Y%m%d-%H%M%S}"
    return f"{max(counted, default=0) + 1:0{digits}}"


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
