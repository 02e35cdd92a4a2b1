"""`morph run` on a GSD phase, whose plans have no boxes to tick."""

PHASE = "apps/shop/.planning/phases/01-paging"
TASK = '<task type="auto">\n<name>Task {0}: Step {0}</name>\n</task>\n'


def test_a_finished_plan_gets_its_summary_and_stays_as_it_was(crew):
    plan = f"<objective>Page the lists.</objective>\n<tasks>\n{TASK.format(1)}{TASK.format(2)}</tasks>\n"
    crew.project.commit({f"{PHASE}/01-01-PLAN.md": plan})
    result = crew.run()
    assert (result["status"], result["done"]) == ("completed", 2)
    changed = crew.project.git("diff", "--name-only", "main", result["branch"], "--", PHASE)
    assert changed.split() == [f"{PHASE}/01-01-SUMMARY.md"]
