"""Features and their tasks: one model for every layout."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase

from bot.model.gates import Gate
from bot.model.specs.workflows import Workflow


class Layout(StrEnum):
    MORPH = "morph"
    SPECKIT = "speckit"
    OPENSPEC = "openspec"
    KIRO = "kiro"
    GSD = "gsd"
    CUSTOM = "custom"
    """One that the team describes in `specs.layouts`."""


class Phase(StrEnum):
    PROPOSAL = "proposal"
    SETUP = "setup"
    UIUX = "uiux"
    DESIGN = "design"
    CLARIFY = "clarify"
    TASKS = "tasks"
    IMPLEMENT = "implement"
    SYNC = "sync"
    ARCHIVED = "archived"


class DocumentRole(StrEnum):
    """What a document is for, whatever its layout calls it."""

    PROPOSAL = "proposal"
    CONTEXT = "context"
    UIUX = "uiux"
    SPEC = "spec"
    PLAN = "plan"
    TASKS = "tasks"


@dataclass(frozen=True, slots=True, eq=False)
class Convention:
    """Where a layout keeps its features, and what it calls their documents. Folders are given from the project's."""

    name: str
    layout: Layout
    root: str
    documents: Mapping[str, DocumentRole]
    """In the order in which they are written. `*` stands for anything, and `specs/` for the Markdown files in it."""
    task_files: tuple[str, ...] = ("tasks.md", "task.md")
    """The first that exists holds the tasks. Agents sometimes drop the plural."""
    archives: tuple[str, ...] = ()
    """The folders that hold finished features. `*` stands for any part of a folder's name."""
    standing: tuple[str, ...] = ()
    """The documents, and folders of documents, that outlast features."""
    records: tuple[str, ...] = ()
    """The files of a feature that record work, and so are neither design nor tasks."""
    tool_folder: str = ""
    """A folder which shows that the layout's tool is installed."""
    shares_root: bool = False
    """Other things than features are kept in a folder of the root's name, so a feature must show its documents."""

    def role_of(self, name: str) -> DocumentRole | None:
        """Returns the role of a file, given its path from the feature's folder."""
        if not name.lower().endswith(".md"):
            return None
        folder, slash, _ = name.lower().partition("/")
        for pattern, role in self.documents.items():
            if fnmatchcase(folder + slash, pattern.lower()):
                return role
        return None

    def name_of(self, role: DocumentRole) -> str | None:
        """Returns the name that a new document with this role gets, if the layout fixes one."""
        names = [name for name, its_role in self.documents.items() if its_role is role]
        if role is DocumentRole.TASKS:
            names = list(self.task_files)
        return next((name for name in names if "*" not in name), None)

    def is_task_file(self, name: str) -> bool:
        return "/" not in name and any(fnmatchcase(name.lower(), file.lower()) for file in self.task_files)

    def is_record(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.records)


class TaskStatus(StrEnum):
    PENDING = "pending"
    IN_PROGRESS = "in_progress"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    """Unique in its feature: made up where the file has none, and given a suffix where the file repeats one."""
    description: str
    status: TaskStatus = TaskStatus.PENDING
    line: int = 1
    depends_on: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    agent: str | None = None
    label: str = ""
    """The id as the file has it, if it has one."""
    details: str = ""
    """The sub-bullets and paragraphs below it."""
    parent: str | None = None
    optional: bool = False
    parallel: bool = False
    checklist: bool = False
    """A box of a closing checklist: counted, but no work."""
    step: int | None = None
    """The order that the file implies. Tasks of one step run side by side, after those of earlier steps."""
    stories: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    path: str = ""
    """Its file, in a layout that has several task files."""

    @property
    def done(self) -> bool:
        return self.status is TaskStatus.DONE


@dataclass(frozen=True, slots=True)
class Passage:
    """Some words of a document, and where they are."""

    path: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.text}"


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    """Its folder's name, after its project and group if it has any. It stays the same when the feature is archived."""
    layout: Layout
    path: str
    design_digest: str = ""
    """A hash of its design documents, which ticks and a move of the folder leave alone. Empty if it has none."""
    tasks_digest: str = ""
    """A hash of its task definitions, without ticks or statuses. Empty if it has no task file."""
    tasks_path: str | None = None
    tasks: tuple[Task, ...] = ()
    archived: bool = False
    blobs: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Every file in its folder, with git's name for the content."""
    roles: frozenset[DocumentRole] = frozenset()
    """The documents that have been written."""
    questions: tuple[Passage, ...] = ()
    """Those still open."""
    unreadable: tuple[Passage, ...] = ()
    """Why a document or the task file could not be read."""
    workflow: Workflow | None = None
    """The one that its documents ask for."""
    more_task_paths: tuple[str, ...] = ()
    """The task files after the first. Each plan of a GSD phase is one."""
    records: frozenset[str] = frozenset()
    """Its files that record work. Neither the `design` nor the `tasks` gate covers them."""
    convention: Convention | None = field(default=None, compare=False, repr=False)

    @property
    def task_paths(self) -> tuple[str, ...]:
        return (self.tasks_path, *self.more_task_paths) if self.tasks_path else ()

    @property
    def design_paths(self) -> list[str]:
        return [path for path in self.blobs if self.covers(path) is Gate.DESIGN]

    def path_of(self, task: Task) -> str:
        return task.path or self.tasks_path or self.path

    @property
    def is_specified(self) -> bool:
        return not self.roles.isdisjoint({DocumentRole.SPEC, DocumentRole.PLAN, DocumentRole.PROPOSAL})

    def covers(self, path: str) -> Gate | None:
        """Returns the gate whose digest includes this file."""
        if path in self.task_paths:
            return Gate.TASKS
        if path in self.blobs and path not in self.records:
            return Gate.DESIGN
        return None


@dataclass(frozen=True, slots=True)
class FeatureChange:
    """A feature that a change touches or names: at the merge base, and at the head."""

    before: Feature | None
    after: Feature | None

    @property
    def sides(self) -> tuple[Feature, ...]:
        return tuple(side for side in (self.before, self.after) if side)

    @property
    def feature(self) -> Feature:
        return self.sides[-1]

    @property
    def design_differs(self) -> bool:
        before = self.before.design_digest if self.before else ""
        after = self.after.design_digest if self.after else ""
        return before != after

    @property
    def tasks_differ(self) -> bool:
        before = self.before.tasks_digest if self.before else ""
        after = self.after.tasks_digest if self.after else ""
        return before != after

    @property
    def newly_done(self) -> tuple[Task, ...]:
        """The tasks that this change ticks. One without an id is known by its words, since its made-up id can shift."""

        def identity(task: Task) -> str:
            return task.id if task.label else task.description

        done = {identity(task) for task in self.before.tasks if task.done} if self.before else set()
        tasks = self.after.tasks if self.after else ()
        return tuple(task for task in tasks if task.done and identity(task) not in done)

    @property
    def was_archived(self) -> bool:
        """Whether this very change archives the feature."""
        return bool(self.after and self.after.archived) and not (self.before and self.before.archived)

    def covers(self, path: str) -> Gate | None:
        """Returns the gate whose digest includes this file, on the later side that has it."""
        for side in reversed(self.sides):
            if gate := side.covers(path):
                return gate
        return None
