"""GSD's phases."""

import pytest

from bot.check.specs.features import read_features
from bot.specs.graph import groups, is_finished
from bot.specs.ticks import ticked_files
from tests.features import MemoryTree, read

PHASE = ".planning/phases/01-login"
FIRST, SECOND = f"{PHASE}/01-01-PLAN.md", f"{PHASE}/01-02-PLAN.md"
REQUIREMENTS = """\
- [ ] **AUTH-01**: Users can log in
- [ ] **AUTH-02**: Sessions last 30 days

| Requirement | Status |
|---|---|
| AUTH-01 | Pending |
"""
PLAN = """\
---
wave: 1
requirements: [AUTH-01]
must_haves: "quotes" that: break YAML
---
<objective>Log in. Each `<task>` is small.</objective>
<tasks>
<task type="auto">
  <name>Task 1: Add the form</name>
  <files>src/form.ts, src/app/(auth)/page.tsx</files>
  <action>Render <Form /> if a < b && c</action>
</task>
<task type="checkpoint:human-verify" gate="blocking">
  <what-built>The form</what-built>
</task>
</tasks>
"""
FILES = {".planning/REQUIREMENTS.md": REQUIREMENTS, FIRST: PLAN, SECOND: PLAN.replace("wave: 1", "wave: 2")}


def phase(files):
    (feature,) = read_features(MemoryTree(files))
    return feature


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_task_elements_are_the_tasks_and_a_summary_finishes_its_plan(save):
    feature = phase({path: save(text) for path, text in FILES.items()} | {f"{PHASE}/01-01-SUMMARY.md": "Done."})
    assert [(task.description, task.done, task.line) for task in feature.tasks] == [
        *[("Add the form", True, 8), ("The form", True, 13)],
        *[("Add the form", False, 8), ("The form", False, 13)],
    ]
    assert feature.tasks[0].files == ("src/form.ts", "src/app/(auth)/page.tsx")
    assert groups(feature.tasks) == [["01-01.1"], ["01-01.2"], ["01-02.1"], ["01-02.2"]]
    assert (feature.design_digest, feature.tasks_digest) == (phase(FILES).design_digest, phase(FILES).tasks_digest)


def test_finishing_a_plan_delivers_its_requirements_and_needs_no_design_approval():
    ticked = REQUIREMENTS.replace("[ ]", "[x]", 1).replace("Pending", "Complete") + "\n*Last updated: today*\n"
    after = FILES | {f"{PHASE}/01-01-SUMMARY.md": "Done.", ".planning/REQUIREMENTS.md": ticked, "src/form.ts": ""}
    reading = read(FILES, after)
    assert (reading.changes.gated, reading.findings, reading.features[0].design_differs) == ((), (), False)
    delivered = reading.changes.delivery.tasks[0]
    assert (delivered.requirements[0].text, delivered.files) == ("Users can log in", ("src/form.ts",))


def test_rewording_a_requirement_is_design():
    changes = read(FILES, FILES | {".planning/REQUIREMENTS.md": REQUIREMENTS.replace("30", "14")}).changes
    assert changes.gated
    assert changes.altered == ("`AUTH-02` of `.planning/REQUIREMENTS.md`",)


def test_a_plans_objective_is_design_and_its_tasks_are_not():
    def differs(old, new):
        (change,) = read(FILES, FILES | {FIRST: PLAN.replace(old, new)}).features
        return change.design_differs, change.tasks_differ

    assert differs("Log in.", "Log out.") == (True, True)
    assert differs("Add the form", "Drop the form") == (False, True)


def test_ticking_writes_the_summary_with_the_last_task_and_moves_no_digest():
    def tick(files, id):
        contents = {path: files[path] for path in (FIRST, SECOND)}
        return files | ticked_files(phase(files), contents, [id])

    start = {path: text.encode() for path, text in FILES.items()}
    half = tick(start, "01-01.1")
    assert [task.done for task in phase(half).tasks] == [True, False, False, False]
    assert (phase(half).design_digest, phase(half).tasks_digest) == (
        phase(start).design_digest,
        phase(start).tasks_digest,
    )
    whole = tick(half, "01-01.2")
    assert [task.done for task in phase(whole).tasks] == [True, True, False, False]
    assert whole[FIRST] == start[FIRST]


def test_a_finished_milestone_is_archived_and_may_have_only_summaries():
    feature = phase({".planning/milestones/v1.0-phases/01-login/01-01-SUMMARY.md": "Done."})
    assert (feature.name, feature.archived, feature.tasks, feature.design_digest) == ("01-login", True, (), "")


TEST_FIRST = """\
---
type: tdd
wave: 2
requirements: [AUTH-02]
files_modified: ["src/session.ts", src/session.test.ts]
---
<objective>
Expire sessions.
</objective>
<feature><behavior>After 30 days, log in again.</behavior></feature>
"""


def test_a_plan_without_task_elements_is_one_task_until_it_has_a_summary():
    files = {FIRST: PLAN.encode(), f"{PHASE}/01-01-SUMMARY.md": b"Done.", SECOND: TEST_FIRST.encode()}
    feature = phase(files)
    task = feature.tasks[-1]
    assert not is_finished(feature.tasks)
    assert (task.id, task.description, task.requirements) == ("01-02.1", "Expire sessions.", ("AUTH-02",))
    assert task.files == ("src/session.ts", "src/session.test.ts")

    ticked = files | ticked_files(feature, {SECOND: files[SECOND]}, [task.id])
    assert is_finished(phase(ticked).tasks)
    assert ticked[SECOND] == files[SECOND]
