"""Tasks that only check, that are for a person, or that act on the outside world."""

import pytest

from bot.agents.task_kinds import kind_of
from bot.model.specs.features import Feature, Layout, Task
from tests.agents.features import FOLDER, NO_REVIEWERS, task_list

KINDS = {
    "tests": ["Run the full test suite", "Checkpoint - Ensure all tests pass", "Run `npm test` and fix any failures"],
    "check": [
        "Run `npm run lint` and `npm test`",
        "Run the tests and confirm that they fail",
        "[US2] Verify that the old links still work",
        "Run `npm publish --dry-run`",
        "Verify `npm run build` gives a clean production build",
        "Run the backfill tests",
        "Run the live E2E suite",
        "Test `--quiet` with `--play`",
        "Mobile responsiveness check (375px) on all pages",
        "Update the README if any behaviour changed",
        "Ejecutar las pruebas",
        "Refunds accrue correctly",
    ],
    "person": [
        "Manually test the drawer",
        "Get sign-off from legal",
        "[manual] Fill in the form",
        "Visual check of it",
        "[Future] Create the repository",
        "Add notes (SKIPPED: there is no docs folder)",
    ],
    "outside": [
        "Execute approved backfills",
        "Deploy to staging",
        "Run the backfill in `scripts/fill.py` against the production database",
        "Run the migration against production",
        "Run the tests, then publish the package to npm",
        "Run `terraform apply`",
        "Open a pull request",
        "Rotate the signing keys",
        "Suite green → review → merge --no-ff",
        "Watch CI until it is green",
        "Close issue #36",
        "Desplegar la función",
        "Production deployment with Supabase",
    ],
    "change": [
        "Add a workflow that deploys to production",
        "Verify the signature in `hooks.py`",
        "Publish the release event in `src/events.py`",
        "Write a script to backfill the totals",
        "Test `fee()` with a negative amount",
        "Add manual overrides",
        "Validate the inputs with short errors",
        "Health check on start-up",
        "Check if the list is empty in handleList",
        "`docs/roadmap.md`: posture first, release the pipeline second",
        "Provision the bucket in `infra/main.tf`",
        "[agent] Deploy the parachute when the altitude is low",
    ],
}


@pytest.mark.parametrize("kind, words", [(kind, words) for kind, examples in KINDS.items() for words in examples])
def test_a_tasks_words_say_who_does_it(kind, words):
    assert kind_of(Task("T1", words), Feature("paging", Layout.MORPH, FOLDER)) == kind


def with_tasks(crew, *tasks, files=None):
    crew.project.commit(
        {**task_list(*tasks), **NO_REVIEWERS, ".morph/config.yml": "tests:\n  command: 'true'\n", **(files or {})}
    )
    return crew


@pytest.mark.parametrize("thread", ["base", "long-running"])
def test_the_run_goes_on_past_tasks_for_people_and_ends_by_listing_them(crew, thread):
    tasks = ["Add paging", "Execute approved backfills", "Run all tests", "Check that no link is broken"]
    with_tasks(crew, *tasks, "Manually test it", "Drop the old column (depends on T2)")
    run = crew.follows(T4="echo 'Followed 12 links.'; echo PASSED").run("--thread", thread)
    assert (run["exit"], run["status"], crew.asked(), crew.boxes()) == (0, "waiting", ["T1", "T4"], "x xx  ")
    assert [task["id"] for task in run["left"]] == ["T2", "T5", "T6"]
    assert "- T2 Execute approved backfills (it acts on the outside world)" in run["reason"]
    assert "Followed 12 links." in run["turns"][1]["report"]
    assert "Followed 12 links." in crew.project.git("log", "morph/paging")
    assert crew.run()["turns"] == []

    crew.project.git("switch", "morph/paging")
    crew.project.commit(
        {f"{FOLDER}/tasks.md": (crew.project.path / FOLDER / "tasks.md").read_text().replace("[ ]", "[x]")}
    )
    finished = crew.run()
    assert (finished["status"], finished["turns"]) == ("completed", [])


@pytest.mark.parametrize(
    "report, status",
    [("echo FAILED", "failed"), ("echo 2 links failed", "failed"), ("echo BLOCKED", "waiting"), ("true", "waiting")],
)
def test_a_check_that_does_not_pass_gets_one_turn_and_no_tick(crew, report, status):
    run = with_tasks(crew, "Check that no link is broken", "Add paging").follows(T1=report).run()
    assert (run["status"], crew.asked(), crew.boxes()) == (status, ["T1", "T2"], " x")


def test_a_task_that_an_earlier_turn_did_costs_no_retry(crew):
    with_tasks(crew, "Add `first_page` in `a.py`", "Add `last_page` in `a.py`")
    run = crew.follows(T1="printf 'first_page = 1\\nlast_page = 9\\n' > a.py", T2="true").run()
    assert (run["status"], crew.asked()) == ("completed", ["T1", "T2"])


def test_a_task_may_write_the_notes_that_it_names_and_not_the_contract_that_it_cites(crew):
    tasks = ["Record the timings in `quickstart.md`", "Add paging per `api.md`"]
    with_tasks(crew, *tasks, files={f"{FOLDER}/quickstart.md": "# Start\n", f"{FOLDER}/api.md": "# API\n"})
    crew.follows(
        T1=f"echo '3 s' >> {FOLDER}/quickstart.md", T2=[f"$WORK; echo Easier >> {FOLDER}/api.md", "seq 5 > paging.py"]
    )
    assert crew.run("--tasks", "T1")["status"] == "completed"
    run = crew.run()
    assert (run["status"], [turn["outcome"] for turn in run["turns"][:2]]) == ("completed", ["out-of-bounds", "done"])
