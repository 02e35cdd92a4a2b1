"""Reads a feature's folder, in any layout, into a `Feature`."""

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
from bot.specs.markdown import refuse_conflicts
from bot.specs.openspec.archive import delta_files, spec_text
from bot.specs.questions import MARKER, open_questions
from bot.specs.tasks import plans
from bot.specs.tasks.ids import refuse_too_many
from bot.specs.tasks.task_data import read_task_data
from bot.specs.tasks.task_list import read_task_list

_LOOKS_LIKE_A_TASK = regex(rb"[-*+.)] \[[ xX]\]")
_WORKFLOW = regex(rf"\n\*\*Workflow(?:\*\*:|:\*\*) *({'|'.join(Workflow)})\s".encode())


def feature_of(folder: Folder) -> Feature:
    """Reads a feature, and never fails. A file that cannot be read goes into `unreadable`, and still has a digest."""
    unreadable: list[Passage] = []
    questions, workflow = _read_documents(folder, unreadable)
    roles = _written_roles(folder, unreadable)
    _note_conflicts(folder, unreadable)

    tasks: tuple[Task, ...] = ()
    tasks_digest = ""
    if folder.task_files:
        with _noting_errors(unreadable):
            tasks, tasks_digest = _read_tasks(folder)
        if not tasks_digest:
            tasks_digest = "".join(map(digests.file_digest, folder.task_files))

    place = folder.place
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
        workflow=workflow,
        more_task_paths=tuple(task_paths[1:]),
        records=records,
        convention=place.convention,
    )


@contextmanager
def _noting_errors(unreadable: list[Passage]) -> Iterator[None]:
    """Adds a `FileError` to the list, in place of raising it."""
    try:
        yield
    except FileError as error:
        unreadable.append(Passage(error.path, error.line or 1, error.problem))


def _read_documents(folder: Folder, unreadable: list[Passage]) -> tuple[list[Passage], Workflow | None]:
    """Returns the documents' open questions, and the first workflow that they ask for."""
    questions: list[Passage] = []
    workflow = None
    for _, blob in folder.documents:
        with _noting_errors(unreadable):
            data = content_of(blob)
            if not workflow and (asked_for := _WORKFLOW.search(data)):
                workflow = Workflow(asked_for[1].decode())
            if MARKER.encode() in data.upper():
                questions += open_questions(blob.path, folder.blocks(blob))
    for delta in delta_files(folder):
        with _noting_errors(unreadable):
            spec_text(delta.blob)  # This refuses a delta with too many requirements.
    return questions, workflow


def _note_conflicts(folder: Folder, unreadable: list[Passage]) -> None:
    for blob in (*(blob for _, blob in folder.documents), *folder.task_files):
        if is_markdown(blob.path) and b"<<<<<<< " in (blob.data or b""):
            with _noting_errors(unreadable):
                refuse_conflicts(blob.path, folder.blocks(blob))


def _written_roles(folder: Folder, unreadable: list[Passage]) -> set[DocumentRole]:
    """Returns the roles of the documents that the feature has, or need not have."""
    roles = {role for role, _ in folder.documents}
    with _noting_errors(unreadable):
        if folder.skips_specs():
            roles.add(DocumentRole.SPEC)
    if folder.task_files:
        roles.add(DocumentRole.TASKS)
        if folder.place.layout is Layout.GSD:
            # A GSD plan states its own objective, and what must hold when it is done.
            roles |= {DocumentRole.SPEC, DocumentRole.PLAN}
    return roles


def _design_digest(folder: Folder, not_design: set[str]) -> str:
    digest = digests.design_digest({name: blob for name, blob in folder.files.items() if blob.path not in not_design})
    if folder.place.layout is Layout.GSD and folder.task_files:
        plan_digests = [digest_of(plans.design_of(blob.data or b"")) for blob in folder.task_files]
        return digest_of(digest, *plan_digests)
    return digest


def _read_tasks(folder: Folder) -> tuple[tuple[Task, ...], str]:
    """Returns the tasks, and the digest of their definitions."""
    layout = folder.place.layout
    if layout is Layout.GSD:
        contents = {blob.path: content_of(blob) for blob in folder.task_files}
        parts = [digest_of(path.rpartition("/")[2], plans.definition_of(data)) for path, data in contents.items()]
        all_paths = {blob.path for blob in folder.files.values()}
        return plans.read_plans(contents, all_paths), digest_of("plans", *parts)
    (blob,) = folder.task_files
    data = content_of(blob)
    if is_markdown(blob.path):
        # A file that is far past the limit is refused before the slow work of parsing it.
        refuse_too_many(blob.path, len(_LOOKS_LIKE_A_TASK.findall(data)) // 2)
        tasks = read_task_list(blob.path, folder.blocks(blob), layout)
        return tasks, digests.task_list_digest(data, tasks, ignore_commits=layout is Layout.CUSTOM)
    document = read_data(blob.path, data)
    return read_task_data(document), digests.task_data_digest(document)
