"""Works out what archiving an OpenSpec change does to the living specs in a user's folder. It writes nothing."""

import os
from dataclasses import dataclass, field

from bot.check.specs.feature_status import ProjectFiles
from bot.check.specs.features import findings_of
from bot.model.errors import FileError, UsageError
from bot.model.files import Blob
from bot.model.limits import DOCUMENT_BYTES
from bot.model.rules.spec import INVALID_DELTA, UNREADABLE
from bot.model.specs.features import Feature
from bot.specs.folder import OPENSPEC_METADATA, Folder, content_of
from bot.specs.openspec.archive import (
    DeltaFile,
    applied,
    content_faults,
    delta_files,
    is_bare,
    stated_in,
    structure_faults,
)


@dataclass
class LivingSpecUpdates:
    texts: dict[str, str | None] = field(default_factory=dict)
    """The new text of each living spec that changes, by path. None deletes it."""
    problems: list[str] = field(default_factory=list)
    """With any of these, nothing may be written."""


def living_spec_updates(workspace: ProjectFiles, folder: Folder, feature: Feature) -> LivingSpecUpdates:
    updates = LivingSpecUpdates()
    deltas = delta_files(folder)
    if not deltas:
        return updates
    for finding in findings_of(workspace.tree, feature):
        if finding.rule in (INVALID_DELTA.id, UNREADABLE.id):
            updates.problems.append(f"{finding.path}:{finding.line}: {finding.message} {finding.fix}")
    if updates.problems:
        return updates
    blobs = workspace.tree.read([delta.living_path for delta in deltas], DOCUMENT_BYTES)
    for delta in deltas:
        path = delta.living_path
        if path not in blobs and os.path.lexists(workspace.root / path):
            raise UsageError(f"{path} is ignored by git, or is no ordinary file. Commit it, or move it away.")
        living = _exact_text(blobs[path]) if path in blobs else None
        _add_delta(updates, folder, delta, living)
    return updates


def _add_delta(updates: LivingSpecUpdates, folder: Folder, delta: DeltaFile, living: str | None) -> None:
    path = delta.living_path
    result = applied(delta.read(), living, delta.capability, folder.place.short_name)
    for fault in structure_faults(living or ""):
        updates.problems.append(f"{path}:{fault.line}: {fault.message} {fault.fix}")
    for fault in result.faults:
        updates.problems.append(f"{delta.blob.path}:{fault.line}: {fault.message} {fault.fix}")
    has_requirements = bool(stated_in(result.text))
    if has_requirements:
        updates.problems += [f"{path}: {problem}" for problem in content_faults(result.text or "")]

    if result.text == living:
        return
    if has_requirements:
        updates.texts[path] = result.text
    elif folder.retires_capabilities() and is_bare(result.text):
        updates.texts[path] = None
    else:
        fix = f"To delete it, leave only its purpose, and set `retire_capabilities: true` in {OPENSPEC_METADATA}."
        updates.problems.append(f"{path} would have no requirement left. {fix}")


def _exact_text(blob: Blob) -> str:
    """Decodes strictly, because a file that is to be rewritten must not lose any bytes."""
    try:
        return content_of(blob).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FileError(blob.path, 1, "This is not UTF-8 text. Save the file as UTF-8.") from None
