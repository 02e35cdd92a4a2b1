"""Rules of the `spec` validator."""

from bot.model.findings import Rule, Severity

UNREADABLE = Rule(
    "spec/unreadable",
    Severity.ERROR,
    "A feature's document or task file cannot be read.",
    "Correct the file, so that its content can be checked.",
)
CYCLE = Rule(
    "spec/dependency-cycle",
    Severity.ERROR,
    "Tasks wait for each other, so none of them can start.",
    "Remove one of the dependencies.",
)
UNKNOWN_DEPENDENCY = Rule(
    "spec/unknown-dependency",
    Severity.ERROR,
    "A task depends on an id that no task has.",
    "Correct the id, add the task, or remove the dependency.",
)
UNFILLED_TEMPLATE = Rule(
    "spec/unfilled-template",
    Severity.ERROR,
    "A document is still its template. One stray placeholder, or any in a finished feature, only warns.",
    "Replace the placeholders with the feature's own content, or delete the file.",
)
TASKS_WITHOUT_SPEC = Rule(
    "spec/tasks-without-spec",
    Severity.ERROR,
    "A feature has tasks, and no spec, plan or proposal. In a finished feature, it only warns.",
    "Write down what the tasks are to achieve.",
)
INVALID_DELTA = Rule(
    "spec/invalid-delta",
    Severity.ERROR,
    "`openspec validate` would reject the change.",
    "Correct the delta spec.",
)
OPEN_QUESTION = Rule(
    "spec/open-question",
    Severity.WARNING,
    "A `NEEDS CLARIFICATION` marker is unanswered. An error from the `full-morph` workflow up.",
    "Answer the question in the document, and remove the marker.",
)
MISSING_DOCUMENT = Rule(
    "spec/missing-document",
    Severity.WARNING,
    "The workflow asks for a document that has not been written. An error in `enterprise` mode.",
    "Write the document, or ask an approver for `/morph workflow fast-track`.",
)
WEAK_REQUIREMENT = Rule(
    "spec/weak-requirement",
    Severity.WARNING,
    "An OpenSpec requirement says neither SHALL nor MUST.",
    "State the requirement with SHALL or MUST, in the text below its heading.",
)
DUPLICATE_ID = Rule(
    "spec/duplicate-id",
    Severity.WARNING,
    "Two tasks have one id.",
    "Give one of them another id. Until then, a dependency on it means the first.",
)
NO_TASKS = Rule(
    "spec/no-tasks",
    Severity.WARNING,
    "A task file holds no tasks, so progress cannot be followed.",
    "Write each task as `- [ ] T001 What to do`.",
)
UNCOVERED_REQUIREMENT = Rule(
    "spec/uncovered-requirement",
    Severity.WARNING,
    "Tasks cite requirements, and none cites this one.",
    "Cite it in the task that meets it, or add such a task.",
)
UNKNOWN_REQUIREMENT = Rule(
    "spec/unknown-requirement",
    Severity.WARNING,
    "A task cites a requirement that the spec does not have.",
    "Correct the reference, or add the requirement.",
)
TICKED_WITHOUT_WORK = Rule(
    "spec/ticked-without-work",
    Severity.WARNING,
    "A task was ticked, but the files that it promises do not exist, and no changed file stands in for them.",
    "Push the work, correct the task's file names, or untick it.",
    needs_person=True,
)
DONE_BEFORE_DEPENDENCY = Rule(
    "spec/done-before-dependency",
    Severity.WARNING,
    "A task is done, and one that it depends on is not.",
    "Tick the dependency if it is done too; else untick the task or remove the dependency.",
)
ARCHIVED_UNFINISHED = Rule(
    "spec/archived-unfinished",
    Severity.WARNING,
    "A feature was archived with open tasks.",
    "Finish the tasks, move them to another feature, or delete them.",
)
UNAPPLIED_DELTA = Rule(
    "spec/unapplied-delta",
    Severity.WARNING,
    "An OpenSpec delta does not fit the living spec, or stands where archiving would drop it.",
    "Use the living spec's names, and keep each requirement under a delta heading.",
)
INVALID_LIVING_SPEC = Rule(
    "spec/invalid-living-spec",
    Severity.WARNING,
    "A spec in `openspec/specs/` has a requirement that OpenSpec cannot see, or has one twice.",
    "Keep each requirement once, under `## Requirements`.",
)
ARCHIVE_MISMATCH = Rule(
    "spec/archive-mismatch",
    Severity.WARNING,
    "An OpenSpec change is archived, and the living spec is not what its deltas make of it.",
    "Archive it with `morph feature archive` or `openspec archive`, or correct the delta.",
    needs_person=True,
)
UNTESTED_REQUIREMENT = Rule(
    "spec/untested-requirement",
    Severity.ERROR,
    "With `specs.require_tests`, a requirement is completed and no passing test cites it.",
    "Name the requirement and its feature in a test, or in a comment above it.",
)
