import pytest

from bot.policy.ci.filters import passes_filter
from bot.policy.ci.workflow_files import runnable_workflow


@pytest.mark.parametrize(
    ("patterns", "taken", "left_out"),
    [
        (["*.js"], "app.js", "src/app.js"),
        (["**.js"], "src/app.js", "app.json"),
        (["**/docs/**"], "docs/a.md", "mydocs/a.md"),
        (["*.jsx?"], "app.js", "app.jsxx"),
        (["v[12].[0-9]+"], "v1.10", "v3.1"),
        (["src/**", "!src/*.md", "src/KEEP.md"], "src/KEEP.md", "src/README.md"),
        (["a(b", "[z-a]"], "a(b", "ab"),
    ],
)
def test_filters_match_as_github_documents(patterns, taken, left_out):
    assert (passes_filter(taken, patterns, None), passes_filter(left_out, patterns, None)) == (True, False)
    assert (passes_filter(taken, None, patterns), passes_filter(left_out, None, patterns)) == (False, True)


@pytest.mark.parametrize("events", ["pull_request", "[push, pull_request]", "\n  pull_request:\n  push:"])
def test_every_spelling_of_the_events_is_read(events):
    workflow = runnable_workflow("ci.yml", f"on: {events}\njobs:\n  test: {{}}\n".encode())
    assert workflow.triggers["pull_request"].fires_on_every_head


@pytest.mark.parametrize("text", ["", "- a list", "on: push", "on: [push\njobs: {a: {}}", "jobs: 3"])
def test_a_file_that_github_would_not_run_is_no_workflow(text):
    assert runnable_workflow("ci.yml", text.encode()) is None


def test_a_job_is_known_by_its_checks_names_and_inherits_a_condition_on_drafts():
    text = """
        jobs:
          plan: {if: '!github.event.pull_request.draft'}
          test: {needs: plan, name: 'Test on ${{ matrix.os }}'}
          lint: {}
    """
    plan, test, lint = runnable_workflow("ci.yml", text.encode()).jobs
    assert [job.depends_on_draft for job in (plan, test, lint)] == [True, True, False]
    assert (test.is_named("Test on linux"), lint.is_named("lint (3.12)"), lint.is_named("linter")) == (
        True,
        True,
        False,
    )


@pytest.mark.parametrize("patterns", [["a*" * 501], ["docs/**"] * 1_001], ids=["long", "many"])
def test_a_filter_past_the_limits_takes_every_path(patterns):
    workflow = runnable_workflow("ci.yml", f"on: {{push: {{paths: {patterns}}}}}\njobs: {{test: {{}}}}".encode())
    assert workflow.triggers["push"].takes_any_path(["src/app.py"])


def test_a_name_full_of_unclosed_expressions_is_one_wildcard():
    workflow = runnable_workflow("ci.yml", b"on: push\njobs:\n  test:\n    name: a " + b"${{" * 100_000)
    assert workflow.jobs[0].name == "a *"
