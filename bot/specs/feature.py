"""Reads a folder of any layout into the one model."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.model.features import Feature, Passage, Role, Task
from bot.model.files import Blob
from bot.model.workflows import Workflow
from bot.specs import digests
from bot.specs.folder import Folder, content_of
from bot.specs.ids import refuse_too_many
from bot.specs.layouts import is_markdown
from bot.specs.questions import MARKER, open_questions
from bot.specs.task_data import read_task_data
from bot.specs.task_list import read_task_list

_LOOKS_LIKE_A_TASK = re.compile(rb"[-*+.)] \[[ xX]\]")
_WORKFLOW = re.compile(rf"\n\*\*Workflow(?:\*\*:|:\*\*) *({'|'.join(Workflow)})\s".encode())


def feature_of(folder: Folder) -> Feature:
    """Never fails: what cannot be read is noted in the feature, and still has a digest."""
    unreadable: list[Passage] = []

    @contextmanager
    def noting_faults() -> Iterator[None]:
        try:
            yield
        except FileError as error:
            unreadable.append(Passage(error.path, error.line or 1, error.problem))

    roles = {role for role, _ in folder.documents}
    questions: list[Passage] = []
    asked_for: list[bytes] = []
    for _, blob in folder.documents:
        with noting_faults():
            asked_for += _WORKFLOW.findall(data := content_of(blob))
            if MARKER.encode() in data.upper():
                questions += open_questions(blob.path, folder.blocks(blob))
    with noting_faults():
        roles |= {Role.SPEC} if folder.skips_specs() else set()

    tasks: tuple[Task, ...] = ()
    tasks_digest = ""
    if task_file := folder.task_file:
        roles.add(Role.TASKS)
        with noting_faults():
            tasks, tasks_digest = _read_tasks(folder, task_file)
        tasks_digest = tasks_digest or digests.file_digest(task_file)

    design = {name: blob for name, blob in folder.files.items() if blob is not task_file}
    return Feature(
        name=folder.place.name,
        layout=folder.place.layout,
        path=folder.place.path,
        design_digest=digests.design_digest(design),
        tasks_digest=tasks_digest,
        tasks_path=task_file.path if task_file else None,
        tasks=tasks,
        archived=folder.place.archived,
        blobs={blob.path: blob.id for blob in folder.files.values()},
        roles=frozenset(roles),
        questions=tuple(questions),
        unreadable=tuple(unreadable),
        workflow=Workflow(asked_for[0].decode()) if asked_for else None,
    )


def _read_tasks(folder: Folder, blob: Blob) -> tuple[tuple[Task, ...], str]:
    if is_markdown(blob.path):
        # A file that is far past the limit is refused before the slow work of parsing it.
        refuse_too_many(blob.path, len(_LOOKS_LIKE_A_TASK.findall(content_of(blob))) // 2)
        tasks = read_task_list(blob.path, folder.blocks(blob), folder.place.layout)
        return tasks, digests.task_list_digest(content_of(blob), tasks)
    document = read_data(blob.path, content_of(blob))
    return read_task_data(document), digests.task_data_digest(document)
