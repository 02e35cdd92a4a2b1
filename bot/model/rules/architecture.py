"""Rules of the `architecture` validator."""

from bot.model.findings import Rule, Severity

DBCONTEXT_LIFETIME = Rule(
    "architecture/dbcontext-lifetime",
    Severity.ERROR,
    "A Blazor component or a singleton is given a `DbContext`, which is meant for one short unit of work.",
    "Inject `IDbContextFactory<T>`, and create a context for each operation.",
)
CAPTIVE_DEPENDENCY = Rule(
    "architecture/captive-dependency",
    Severity.ERROR,
    "A singleton holds on to a scoped service, directly or through transient ones.",
    "Inject `IServiceScopeFactory` and resolve the service in a scope, or register both as scoped.",
)
SYNC_OVER_ASYNC = Rule(
    "architecture/sync-over-async",
    Severity.ERROR,
    "`.Result` or `.Wait()` blocks a thread on a task. A warning where the caller may have no way to be async.",
    "Await the task, and make the caller async.",
)
ASYNC_VOID = Rule(
    "architecture/async-void",
    Severity.ERROR,
    "A method that is no event handler is `async void`: nobody can await it, and its exceptions end the process.",
    "Return `Task`.",
)
MISSING_AWAIT = Rule(
    "architecture/missing-await",
    Severity.ERROR,
    "A task, coroutine or promise is dropped, or used as if it were its result. A warning where that may be meant.",
    "Await it. If it is meant to run on its own, say so: `_ =` in C#, `void` in TypeScript, `create_task` in Python.",
)
BLOCKING_CALL = Rule(
    "architecture/blocking-call",
    Severity.ERROR,
    "An async function makes a call that blocks its thread. In JavaScript and TypeScript, reported only in servers.",
    "Await the asynchronous counterpart, or move the call to another thread.",
)
BOUNDARY = Rule(
    "architecture/boundary",
    Severity.ERROR,
    "An import crosses a boundary that `architecture.boundaries` declares.",
    "Depend on something that this side of the boundary owns, or move the code.",
)
SKIPPED_TEST = Rule(
    "architecture/skipped-test",
    Severity.WARNING,
    "The change skips a test, or expects it to fail.",
    "Make the test pass, or have a person approve the change.",
    needs_person=True,
)
FOCUSED_TEST = Rule(
    "architecture/focused-test",
    Severity.WARNING,
    "The change focuses a test, so the others no longer run.",
    "Remove the focus.",
    needs_person=True,
)
DELETED_TEST = Rule(
    "architecture/deleted-test",
    Severity.WARNING,
    "The change deletes a test or comments it out. Moving or renaming one does not count.",
    "Restore the test, or have a person approve the change.",
    needs_person=True,
)
