"""Checks standing documents, and whether archiving a change did to the living specs what its deltas say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bot.model.errors import FileError
from bot.model.files import Blob, text_of
from bot.model.findings import NO_LINE, Finding, digest_of
from bot.model.rules.spec import ARCHIVE_MISMATCH, INVALID_LIVING_SPEC, UNREADABLE
from bot.specs.folder import Folder, content_of
from bot.specs.markdown import blocks_of, quoted, refuse_conflicts
from bot.specs.openspec.archive import (
    DeltaFile,
    applied,
    delta_files,
    is_bare,
    prose_in,
    spec_text,
    stated_in,
    structure_faults,
)
from bot.specs.places import StandingPlace


@dataclass(slots=True)
class ArchiveCheck:
    exact_paths: set[str] = field(default_factory=set)
    """The living specs that are what the deltas make of them, and nothing else."""
    outcomes: dict[str, bool] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def check_standing(blob: Blob | None, place: StandingPlace) -> Iterator[Finding]:
    if blob is None:
        return
    try:
        data = content_of(blob)
        refuse_conflicts(blob.path, blocks_of(blob.path, data))
    except FileError as error:
        yield UNREADABLE.finding(blob.path, error.line or 1, error.problem, fingerprint=blob.id)
        return
    for fault in structure_faults(text_of(data)) if place.is_living_spec else ():
        yield INVALID_LIVING_SPEC.finding(
            blob.path, fault.line, fault.message, fingerprint=fault.message, fix=fault.fix
        )


def check_archives(archived: Sequence[Folder], before: Mapping[str, Blob], after: Mapping[str, Blob]) -> ArchiveCheck:
    """Checks that each archive applies exactly its deltas.

    `archived` are the features that a change archives. `before` and `after` hold their deltas' living specs.
    """
    by_target: dict[str, list[tuple[str, DeltaFile]]] = {}
    for folder in sorted(archived, key=lambda folder: folder.place.path):
        for delta in delta_files(folder):
            by_target.setdefault(delta.living_path, []).append((folder.place.short_name, delta))
    result = ArchiveCheck(outcomes={folder.place.name: True for folder in archived if delta_files(folder)})
    for path, deltas in by_target.items():
        try:
            old, new = _text(before.get(path)), _text(after.get(path))
            expected = _after_all(deltas, old)
        except FileError as error:
            problem = f"It could not be compared with the archived delta: {error.problem}"
        else:
            problem = _difference(path, old, expected, new)
            is_retired = new is None and is_bare(expected)
            if not problem and (is_retired or prose_in(new) == prose_in(expected)):
                result.exact_paths.add(path)
        if problem:
            blobs = [delta.blob for _, delta in deltas]
            fingerprint = digest_of(problem, after[path].id if path in after else "")
            result.findings.append(ARCHIVE_MISMATCH.finding(blobs[-1].path, NO_LINE, problem, fingerprint=fingerprint))
            for folder in archived:
                if any(blob.path.startswith(f"{folder.place.path}/") for blob in blobs):
                    result.outcomes[folder.place.name] = False
    return result


def _after_all(deltas: Sequence[tuple[str, DeltaFile]], living: str | None) -> str | None:
    """Changes that were archived on one day have no order, so one that does not fit yet waits for the others."""
    pending = [(name, delta.capability, delta.read()) for name, delta in deltas]
    while pending:
        for position, (name, capability, parsed) in enumerate(pending):
            result = applied(parsed, living, capability, name)
            # Older versions of OpenSpec let a modification drop a scenario, and the delta was approved as it is.
            if all(fault.is_invalid for fault in result.faults):
                del pending[position]
                break
        else:
            raise FileError(
                deltas[0][1].blob.path, 1, next(fault.message for fault in result.faults if not fault.is_invalid)
            )
        living = result.text
    return living


def _difference(path: str, old: str | None, expected: str | None, actual: str | None) -> str:
    wanted, actually = stated_in(expected), stated_in(actual)
    differing = [name for name in wanted | actually if wanted.get(name) != actually.get(name)]
    if not differing:
        return ""
    if actually == stated_in(old):
        return f"This delta is archived, but it was not applied to {quoted(path)}."
    return f"{quoted(path)} does not say what this archived delta says about {quoted(', '.join(differing))}."


def _text(blob: Blob | None) -> str | None:
    return spec_text(blob) if blob else None
