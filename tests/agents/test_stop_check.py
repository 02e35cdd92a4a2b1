"""`morph hook stop`."""

import json

import pytest

from tests.agents.features import FOLDER, SECRET, feature, task_file

DONE = {f"{FOLDER}/tasks.json": task_file([{"status": "done"}])}


@pytest.fixture
def stop(project):
    project.commit(feature(1))

    def stop(*options, event='{"session_id": "one", "stop_hook_active": true}'):
        result = project.morph("hook", "stop", *options, input=event)
        assert result.exit_code == 0
        return json.loads(result.stdout)

    return stop


def test_an_agent_goes_on_until_tasks_files_and_validators_are_in_order(project, stop):
    project.branch("morph/paging")
    assert "T1 is open" in stop()["reason"]
    project.write(DONE)
    assert "T1 is ticked, but nothing changed in src/T1.py" in stop()["reason"]
    project.write({"src/T1.py": f'token = "{SECRET}"\n'})
    answer = stop()
    assert (answer["decision"], "security/secret" in answer["reason"], SECRET in answer["reason"]) == (
        "block",
        True,
        False,
    )
    project.write({"src/T1.py": "value = 1\n"})
    assert stop() == {}


def test_unrelated_work_is_not_held_to_a_features_tasks(project, stop):
    project.write({"notes.py": "value = 1\n"})
    assert stop() == {}


def test_it_blocks_at_most_five_times_in_a_row(stop):
    assert ["decision" in stop("--feature", "paging") for _ in range(6)] == [True] * 5 + [False]


def test_what_cannot_be_checked_is_said_and_blocks_nothing(stop):
    assert list(stop(event="[")) == list(stop("--feature", "other")) == ["systemMessage"]


def test_it_takes_the_format_option_of_the_other_commands(stop):
    assert stop("--feature", "paging", "--format", "json")["decision"] == "block"


@pytest.mark.parametrize("on_main, on_branch", [("error", "off"), ("off", "error")])
def test_it_goes_by_the_same_settings_as_morph_check(project, stop, on_main, on_branch):
    project.commit({".morph/config.yml": f"rules:\n  security/secret: '{on_main}'\n"})
    project.branch()
    project.write({".morph/config.yml": f"rules:\n  security/secret: '{on_branch}'\n", "a.py": f'token = "{SECRET}"\n'})
    assert ("decision" in stop()) == (project.morph("check").exit_code == 1) == (on_main == "error")


def test_a_task_for_a_person_holds_no_agent_back(project, stop):
    project.commit(feature([{"description": "Deploy to production"}]))
    assert stop("--feature", "paging") == {}


def test_what_a_person_may_have_asked_for_is_said_once(project, stop):
    project.commit({"Makefile": "test:\n\tpytest\n"})
    project.write({"Makefile": "test:\n\tpytest -x\n"})
    assert [next(iter(stop())) for _ in range(3)] == ["decision", "systemMessage", "systemMessage"]
