"""The rules by which `openspec validate` accepts or rejects a change, and `openspec archive` applies it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from bot.model.errors import FileError
from bot.model.files import Blob
from bot.model.findings import Finding, Severity
from bot.model.regex import regex
from bot.model.rules.spec import INVALID_DELTA, UNAPPLIED_DELTA, UNREADABLE, WEAK_REQUIREMENT
from bot.specs.folder import OPENSPEC_METADATA, Folder
from bot.specs.markdown import quoted
from bot.specs.openspec.archive import DeltaFault, applied, delta_files, spec_text
from bot.specs.openspec.deltas import Deltas, folded

_NORMATIVE = regex(r"\b(?:SHALL|MUST)\b", re.ASCII)
_KEEP_ONE = "Keep one of the two."


def check(folder: Folder, living_specs: Mapping[str, Blob]) -> Iterator[Finding]:
    yield from _structure(folder)
    for delta in delta_files(folder):
        deltas, name = delta.read(), f"specs/{delta.capability}/spec.md"
        faults = [*_emptiness(deltas), *_repeats(deltas), *_rename_conflicts(deltas)]
        living = living_specs.get(delta.living_path)
        misfits: list[DeltaFault] = []
        try:
            if not folder.place.archived and not faults:
                text = spec_text(living) if living else None
                misfits = applied(deltas, text, delta.capability, folder.place.short_name).faults
        except FileError as error:
            yield UNREADABLE.finding(
                error.path, error.line or 1, error.problem, fingerprint=living.id if living else ""
            )
        if folder.place.archived:
            # OpenSpec no longer validates an archived change, so what is wrong with its deltas only warns.
            faults, misfits = [], faults
        # A misfit with the living spec only warns: it may be meant, as a renamed scenario is, or be mended later.
        for rule, group in ((INVALID_DELTA, faults), (UNAPPLIED_DELTA, [*misfits, *_strays(deltas)])):
            for fault in group:
                fingerprint = f"{name} {fault.message}"
                yield rule.finding(delta.blob.path, fault.line, fault.message, fingerprint=fingerprint, fix=fault.fix)
        for stated in deltas.under("ADDED") + deltas.under("MODIFIED"):
            if stated.statement and not _NORMATIVE.search(stated.statement):
                message = f"Requirement {quoted(stated.name)} says neither SHALL nor MUST."
                yield WEAK_REQUIREMENT.finding(
                    delta.blob.path, stated.line, message, fingerprint=f"{name} {stated.name}"
                )


def _structure(folder: Folder) -> Iterator[Finding]:
    has_specs = any(name.startswith("specs/") and "/." not in name for name in folder.files)
    if misplaced := folder.files.get("specs/spec.md"):
        message, fix = "OpenSpec ignores a delta directly in `specs/`.", "Move it to `specs/<capability>/spec.md`."
        yield INVALID_DELTA.finding(misplaced.path, 1, message, fingerprint="misplaced", fix=fix)
    if folder.skips_specs():
        if has_specs:
            message, fix = "`skip_specs` is set, yet `specs/` has files.", "Remove the setting or the files."
            yield INVALID_DELTA.finding(folder.files[OPENSPEC_METADATA].path, 1, message, fingerprint="skip", fix=fix)
    elif folder.place.archived:
        return  # `openspec archive` takes a change without deltas.
    elif not misplaced and not delta_files(folder) and folder.files:
        # A proposal is often reviewed before anything else is written.
        is_early = not has_specs and not folder.task_file
        yield INVALID_DELTA.finding(
            (folder.files.get("proposal.md") or folder.task_file or next(iter(folder.files.values()))).path,
            1,
            "This change has no delta spec.",
            fingerprint="no deltas yet" if is_early else "no deltas",
            fix=f"Add `specs/<capability>/spec.md`, or set `skip_specs: true` in `{OPENSPEC_METADATA}`.",
            severity=Severity.WARNING if is_early else None,
        )


def _emptiness(deltas: Deltas) -> Iterator[DeltaFault]:
    sections = [section for section in deltas.sections if section.operation]
    written = deltas.under("ADDED") + deltas.under("MODIFIED")
    if not sections:
        yield DeltaFault(1, "This spec has no delta section.", "Put its requirements under `## ADDED Requirements`.")
    elif not (written or deltas.renames or deltas.under("REMOVED")):
        line = sections[0].opening[0].number
        yield DeltaFault(line, "No delta section holds a requirement.", "Add a `### Requirement: <name>`.")
    for stated in written:
        subject = f"Requirement {quoted(stated.name)}"
        if not stated.statement:
            yield DeltaFault(stated.line, f"{subject} has no text.", "Say below its heading what SHALL hold.")
        if not stated.scenarios:
            yield DeltaFault(stated.line, f"{subject} has no scenario.", "Add a `#### Scenario: <name>`.")
        elif not any(has_steps for _, has_steps in stated.scenarios):
            fix = "Write its **WHEN** and **THEN** steps below its heading."
            yield DeltaFault(stated.line, f"{subject} has only an empty scenario.", fix)


def _repeats(deltas: Deltas) -> Iterator[DeltaFault]:
    stated = [
        (stated, operation) for operation in ("ADDED", "MODIFIED", "REMOVED") for stated in deltas.under(operation)
    ]
    first_use: dict[str, str] = {}
    for requirement, operation in sorted(stated, key=lambda pair: pair[0].line):
        if earlier := first_use.get(requirement.name):
            twice = f"{earlier} twice" if earlier == operation else f"both {earlier} and {operation}"
            yield DeltaFault(requirement.line, f"Requirement {quoted(requirement.name)} is {twice}.", _KEEP_ONE)
        first_use.setdefault(requirement.name, operation)


def _rename_conflicts(deltas: Deltas) -> Iterator[DeltaFault]:
    renames = deltas.renames
    added, modified = ({stated.name for stated in deltas.under(operation)} for operation in ("ADDED", "MODIFIED"))
    removed = {folded(stated.name) for stated in deltas.under("REMOVED")}
    olds, news = Counter(rename.old for rename in renames), Counter(rename.new for rename in renames)
    for rename in renames:
        old, new = quoted(rename.old), quoted(rename.new)
        if not rename.old or not rename.new:
            fix = "Write each rename as a `FROM:` line and then its `TO:` line."
            yield DeltaFault(rename.line, f"The rename of {quoted(rename.old or rename.new)} is incomplete.", fix)
            continue
        if olds[rename.old] > 1 or news[rename.new] > 1:
            yield DeltaFault(rename.line, f"Another rename also has {old if olds[rename.old] > 1 else new}.", _KEEP_ONE)
        if rename.old in modified:
            yield DeltaFault(rename.line, f"Requirement {old} is MODIFIED under its old name.", f"Modify it as {new}.")
        if rename.new in added:
            yield DeltaFault(
                rename.line, f"The new name {new} is also ADDED.", "Choose another name for one of the two."
            )
        if folded(rename.old) in removed:
            yield DeltaFault(rename.line, f"Requirement {old} is both RENAMED and REMOVED.", _KEEP_ONE)


def _strays(deltas: Deltas) -> Iterator[DeltaFault]:
    """A spec with no delta section at all has its own message."""
    if any(section.operation for section in deltas.sections):
        for stated in deltas.under(""):
            message = f"Requirement {quoted(stated.name)} is outside the delta sections, so archiving drops it."
            yield DeltaFault(stated.line, message, "Move it under `## ADDED Requirements`.", is_invalid=False)
