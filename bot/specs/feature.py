"""Reads a folder of any layout into the one model."""

from collections.abc import Iterator
from contextlib import contextmanager

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.model.findings import digest_of
from bot.model.regex import regex
from bot.model.specs.features import DocumentRole, Feature, Layout, Passage, Task
from bot.model.specs.workflows import Workflow
from bot.specs import digests
from bot.specs.folder import Folder, content_of
from bot.specs.layouts import is_markdown
from bot.specs.openspec.archive import delta_files, spec_text
from bot.specs.questions import MARKER, open_questions
from bot.specs.tasks import plans
from bot.specs.tasks.ids import refuse_too_many
from bot.specs.tasks.task_data import read_task_data
from bot.specs.tasks.task_list import read_task_list

_LOOKS_LIKE_A_TASK = regex(rb"[-*+.)] \[[ xX]\]")
_WORKFLOW = regex(rf"\n\*\*Workflow(?:\*\*:|:\*\*) *({'|'.join(Workflow)})\s".encode())


def feature_of(folder: Folder) -> Feature:
    """Never fails: what cannot be read is noted in the feature, and still has a digest."""
    unreadable: list[Passage] = []

    @contextmanager
    def noting_faults() -> Iterator[None]:
        try:
            yield
        except FileError as error:
            unreadable.append(Passage(error.path, error.line or 1, error.problem))

    place = folder.place
    roles = {role for role, _ in folder.documents}
    questions: list[Passage] = []
    asked_for: list[bytes] = []
    for _, blob in folder.documents:
        with noting_faults():
            data = content_of(blob)
            asked_for += _WORKFLOW.findall(data)
            if MARKER.encode() in data.upper():
                questions += open_questions(blob.path, folder.blocks(blob))
    for delta in delta_files(folder):
        with noting_faults():
            spec_text(delta.blob)
    with noting_faults():
        if folder.skips_specs():
            roles.add(DocumentRole.SPEC)

    tasks: tuple[Task, ...] = ()
    tasks_digest = ""
    if folder.task_files:
        # A GSD plan states its own objective, and what must hold when it is done.
        roles |= (
            {DocumentRole.TASKS, DocumentRole.SPEC, DocumentRole.PLAN}
            if place.layout is Layout.GSD
            else {DocumentRole.TASKS}
        )
        with noting_faults():
            tasks, tasks_digest = _read_tasks(folder)
        tasks_digest = tasks_digest or "".join(map(digests.file_digest, folder.task_files))

    task_paths = [blob.path for blob in folder.task_files]
    records = frozenset(blob.path for name, blob in folder.files.items() if place.convention.is_record(name))
    return Feature(
        name=place.name,
        layout=place.layout,
        path=place.path,
        design_digest=_design_digest(folder, {*task_paths, *records}),
        tasks_digest=tasks_digest,
        tasks_path=task_paths[0] if task_paths else None,
        tasks=tasks,
        archived=place.archived,
        blobs={blob.path: blob.id for blob in folder.files.values()},
        roles=frozenset(roles),
        questions=tuple(questions),
        unreadable=tuple(dict.fromkeys(unreadable)),
        workflow=Workflow(asked_for[0].decode()) if asked_for else None,
        more_task_paths=tuple(task_paths[1:]),
        records=records,
        convention=place.convention,
    )


def _design_digest(folder: Folder, not_design: set[str]) -> str:
    digest = digests.design_digest({name: blob for name, blob in folder.files.items() if blob.path not in not_design})
    if folder.place.layout is Layout.GSD and folder.task_files:
        return digest_of(digest, *(digest_of(plans.design_of(blob.data or b"")) for blob in folder.task_files))
    return digest


def _read_tasks(folder: Folder) -> tuple[tuple[Task, ...], str]:
    """Returns the tasks, and the digest of their definitions."""
    layout = folder.place.layout
    if layout is Layout.GSD:
        contents = {blob.path: content_of(blob) for blob in folder.task_files}
        parts = [digest_of(path.rpartition("/")[2], plans.definition_of(data)) for path, data in contents.items()]
        return plans.read_plans(contents, {blob.path for blob in folder.files.values()}), digest_of("plans", *parts)
    (blob,) = folder.task_files
    data = content_of(blob)
    if is_markdown(blob.path):
        # A file that is far past the limit is refused before the slow work of parsing it.
        refuse_too_many(blob.path, len(_LOOKS_LIKE_A_TASK.findall(data)) // 2)
        tasks = read_task_list(blob.path, folder.blocks(blob), layout)
        return tasks, digests.task_list_digest(data, tasks, ignore_commits=layout is Layout.CUSTOM)
    document = read_data(blob.path, data)
    return read_task_data(document), digests.task_data_digest(document)
