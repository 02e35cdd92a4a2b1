"""The lessons that morph can draw, in the words that agents are given."""

from dataclasses import dataclass
from enum import StrEnum

from bot.config.settings import Settings
from bot.model.rules import RULES
from bot.model.runs import TurnOutcome

MEMORY = ".morph/memory/patterns-learned.md"
LEARNED = ".morph/standards/learned/"
CASES_FOR_A_STANDARD = 3


class LessonKind(StrEnum):
    AVOID = "avoid"
    OPTIMIZATION = "optimization"
    SUCCESS = "success"


@dataclass(frozen=True, slots=True)
class Lesson:
    kind: LessonKind
    name: str
    title: str
    advice: str
    stage: str = "implement"
    domains: tuple[str, ...] = ("all",)
    paths: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.name}"


FAILING_TESTS = Lesson(
    LessonKind.AVOID,
    "failing-tests",
    "Work is handed in with failing tests",
    "Run the project's tests before you finish.",
)
SENT_BACK = Lesson(
    LessonKind.AVOID,
    "design-sent-back",
    "A design or its tasks are sent back",
    "Before you ask for approval, settle the open questions, and say what is out of scope and how it will be tested.",
    stage="design",
)
FAILED_RUNS = Lesson(
    LessonKind.AVOID,
    "failed-runs",
    "Runs fail before their tasks are done",
    "Keep each task small, name the files that it changes, and say how to tell that it is done.",
    stage="design",
)
MOVING_SPEC = Lesson(
    LessonKind.OPTIMIZATION,
    "spec-changes-after-approval",
    "The spec changes after its approval, and must be approved again",
    "Check the spec and the tasks against the code as it is before you ask for approval.",
    stage="design",
)
IDLE_WORKERS = Lesson(
    LessonKind.OPTIMIZATION,
    "idle-workers",
    "Parallel workers sit idle",
    "Write tasks of like size, and let one depend on another only where it needs that one's result.",
    stage="design",
)
SMALL_STEPS = Lesson(
    LessonKind.SUCCESS,
    "small-steps",
    "Features that land a few tasks at a time pass at the first try",
    "Order tasks so that every three or fewer leave the project working, and can be merged alone.",
    stage="design",
)
SPEC_FIRST = Lesson(
    LessonKind.SUCCESS,
    "spec-first",
    "Features whose spec is merged before their code pass at the first try",
    "Finish the spec and the tasks, and have them merged, before any code is written.",
    stage="design",
)
FIRST_TRY = Lesson(
    LessonKind.SUCCESS,
    "checked-first",
    "Every checkpoint passes at the first try",
    "Keep it so: run `morph check` and the tests before you hand work in.",
)
BUSY_WORKERS = Lesson(
    LessonKind.SUCCESS,
    "independent-tasks",
    "Independent tasks keep parallel workers busy",
    "Give each task its own files, and name them in the task.",
    stage="design",
)
FROM_OUTCOMES = {
    TurnOutcome.OUT_OF_BOUNDS: Lesson(
        LessonKind.AVOID,
        "out-of-bounds",
        "Agents edit the spec or morph's configuration",
        "Leave the feature's documents and `.morph/` as they are. If the spec is wrong, say so in your answer.",
    ),
    TurnOutcome.CONFLICT: Lesson(
        LessonKind.OPTIMIZATION,
        "conflicting-tasks",
        "Tasks that run side by side conflict",
        "Name every file that a task will change, shared ones such as routes and indexes included.",
        stage="design",
    ),
    TurnOutcome.TIMED_OUT: Lesson(
        LessonKind.OPTIMIZATION,
        "oversized-tasks",
        "Agents run out of time on a task",
        "Keep each task to one behaviour and a few files.",
        stage="design",
    ),
}
# The ledger keeps which rule fired, not where, so the rule itself has to say whose work it concerns.
_CONCERNS = {
    "security/sql-injection": (("backend", "data"), ("sql", "query", "database")),
    "security/xss": (("frontend", "backend"), ("html", "template", "render")),
    "architecture/dbcontext-lifetime": (("backend", "data", "frontend"), ("csharp",)),
    "architecture/captive-dependency": (("backend", "frontend"), ("csharp",)),
    "architecture/sync-over-async": (("all",), ("csharp",)),
    "architecture/async-void": (("all",), ("csharp",)),
    "design-system": (("frontend",), ("css", "token")),
    "packages": (("all",), ("dependency", "package")),
}
_ADVICE = {
    "security/secret": "Read credentials from the environment, and write none into code, tests or examples.",
    "security/not-checked": "Keep each source file small and well-formed, so that it can be analysed.",
    "security/suppression": "Fix the finding. Do not silence it.",
}
"""For rules whose own advice is about clearing up afterwards."""


def about_rule(rule: str, settings: Settings) -> Lesson:
    title = f"Findings of {rule}"
    validator = rule.partition("/")[0]
    for pattern in settings.patterns:
        if rule == f"custom/{pattern.name}":
            advice = f"{pattern.message.rstrip('.')}. {pattern.fix}"
            return Lesson(LessonKind.AVOID, rule, title, advice, paths=pattern.paths)
    if rule not in RULES:
        return Lesson(LessonKind.AVOID, rule, title, "Run the linter that reports this before you finish.")
    domains, keywords = _CONCERNS.get(rule) or _CONCERNS.get(validator) or (("all",), ())
    problem = RULES[rule].summary.partition(". ")[0].rstrip(".")
    advice = f"{problem}. {_ADVICE.get(rule, RULES[rule].fix)}"
    stage = "" if validator == "spec" else "implement"
    return Lesson(LessonKind.AVOID, rule, title, advice, stage, domains, keywords=keywords)
