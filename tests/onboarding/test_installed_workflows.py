import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.onboarding.installed_workflows import Workflows, is_ci, literal, runs_on_push_to
from bot.policy.ci.filters import is_selected
from bot.policy.ci.workflow_files import read_workflow


def workflow(text, file="ci.yml"):
    return read_workflow(f".github/workflows/{file}", text.encode())


@pytest.mark.parametrize(
    ("on", "counts_as_ci", "runs_on_main"),
    [
        ("pull_request", True, False),
        ("[push, pull_request]", True, True),
        ("push", True, True),
        ("{pull_request_target: {types: [opened]}}", True, False),
        ("{pull_request: {types: closed}}", False, False),
        ("{push: {branches: main}}", False, True),
        ("{push: {branches: ['**', '!main']}}", True, False),
        ("{push: {branches-ignore: ['ma*']}}", True, False),
        ("{push: {tags: ['v*']}}", False, False),
        ("{push: {tags: ['v*'], branches: [main]}}", False, True),
        ("{push: {paths: [src/**]}}", True, True),
        ("{schedule: [{cron: '0 0 * * *'}], workflow_call: null}", False, False),
    ],
)
def test_what_a_trigger_means(on, counts_as_ci, runs_on_main):
    file = workflow(f"on: {on}\n")
    assert (is_ci(file, "main"), runs_on_push_to(file, "main")) == (counts_as_ci, runs_on_main)


@pytest.mark.parametrize(
    ("pattern", "name", "fits"),
    [
        ("releases/*", "releases/v1/beta", False),
        ("releases/**", "releases/v1/beta", True),
        ("v[12].[0-9]+", "v2.10", True),
        ("v[12].[0-9]+", "v2x10", False),
        ("*.jsx?", "page.js", True),
        ("C++", "C++", False),
        ("[ci] build", "[ci] build", False),
    ],
)
def test_filter_patterns(pattern, name, fits):
    assert is_selected(name, [pattern]) is fits


@given(st.text("ab!*?+[]\\. é", min_size=1))
def test_an_escaped_name_matches_only_itself(name):
    assert is_selected(name, [literal(name)])
    assert not is_selected(name + "a", [literal(name)])


def test_a_workflow_without_a_name_is_known_by_its_path():
    assert workflow("on: push").name == ".github/workflows/ci.yml"


@pytest.mark.parametrize(
    "text", ["", "[]", "7", "on: 7\njobs: []", "name: morph\njobs: {a: null, b: {steps: [1, {}]}}"]
)
def test_a_workflow_of_the_wrong_shape_is_nothing_to_morph(text):
    workflows = Workflows((workflow(text),))
    assert (workflows.call, workflows.ci("main"), workflows.deployments("main")) == (None, [], [])


def test_deployments_are_told_from_a_repeat_of_ci():
    both = "on: {push: {branches: [main]}, pull_request: null}\n"
    files = (
        workflow(f"{both}jobs: {{lint: {{}}}}", "lint.yml"),
        workflow(f"{both}jobs: {{site: {{environment: pages}}}}", "site.yml"),
        workflow(f"name: Build\n{both}", "build.yml"),
        workflow("on: {workflow_run: {workflows: [Build]}}", "deploy.yml"),
        workflow("on: {push: {branches: [main, develop]}}", "image.yml"),
        workflow("on: push\njobs: {all: {steps: [{run: make deploy}]}}", "all.yml"),
        workflow("on: push\njobs: {test: {steps: [{name: Publish results}]}}", "test.yml"),
        workflow("on: {pull_request: {types: [closed]}}", "release.yml"),
        workflow("on: {push: {tags: ['v*']}}", "publish.yml"),
    )
    found = [file.file_name for file in Workflows(files).deployments("main")]
    assert found == ["site.yml", "build.yml", "image.yml", "all.yml", "release.yml"]
