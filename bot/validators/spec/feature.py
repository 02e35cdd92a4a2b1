"""Every check that needs only one version of a feature."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from bot.model.errors import FileError
from bot.model.files import Blob
from bot.model.findings import Finding, Severity
from bot.model.rules import spec as rules
from bot.model.specs.features import DocumentRole, Feature, Layout
from bot.specs.digests import file_digest
from bot.specs.folder import Folder
from bot.specs.graph import is_finished
from bot.specs.layouts import convention_of, is_markdown
from bot.specs.markdown import MarkdownBlock
from bot.validators.spec import coverage, openspec, tasks, templates


def check(folder: Folder, feature: Feature, living_specs: Mapping[str, Blob]) -> Iterator[Finding]:
    """`living_specs` holds those of the files that an OpenSpec change's deltas are about which exist."""
    faults = {fault.path: FileError(fault.path, fault.line, fault.text) for fault in feature.unreadable}
    parsed: dict[str, list[MarkdownBlock]] = {}
    for name, blob in folder.files.items():
        is_document = is_markdown(name) and (blob.path in feature.task_paths or folder.place.convention.role_of(name))
        if is_document and blob.path not in faults:
            try:
                parsed[name] = folder.blocks(blob)
            except FileError as error:
                faults[blob.path] = error
        if fault := faults.get(blob.path):
            # Any edit to a file that stays unreadable is reported again: nothing has checked that edit either.
            yield rules.UNREADABLE.finding(blob.path, fault.line or 1, fault.problem, fingerprint=file_digest(blob))

    is_over = feature.archived or is_finished(feature.tasks)
    for name, blocks in parsed.items():
        # The templates that morph knows are not GSD's, whose plans are full of commands and sample text.
        if feature.layout is not Layout.GSD:
            yield from templates.check(feature.path, name, blocks, is_over=is_over)
    yield from _without_spec(feature, is_over=is_over)
    if feature.task_paths and faults.keys().isdisjoint(feature.task_paths):
        yield from tasks.check(feature)
    with suppress(FileError):  # Reported above.
        if feature.layout is Layout.OPENSPEC:
            yield from openspec.check(folder, living_specs)
        yield from coverage.check(folder, feature)


def _without_spec(feature: Feature, *, is_over: bool) -> Iterator[Finding]:
    if feature.tasks_path and not feature.is_specified:
        spec = convention_of(feature).name_of(DocumentRole.SPEC)
        message = "These tasks have no spec, plan or proposal."
        fix = f"Write down what they are to achieve in `{feature.path}/{spec}`."
        severity = Severity.WARNING if is_over else None
        yield rules.TASKS_WITHOUT_SPEC.finding(
            feature.tasks_path, 1, message, fingerprint="no spec", fix=fix, severity=severity
        )
