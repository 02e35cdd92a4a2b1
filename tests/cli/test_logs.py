import json
import logging

import pytest
from click.testing import CliRunner

from bot.cli.main import COMMANDS, main
from bot.cli.options import echo_json
from bot.cli.rules import rules
from tests.credentials import drawn, github_token

log = logging.getLogger("bot.example")


@pytest.fixture
def run(monkeypatch):
    """Runs `morph rules` with its body replaced."""

    def run(body, *arguments, **environment):
        monkeypatch.setattr(rules, "callback", lambda **options: body())
        environment = {"RUNNER_DEBUG": None, "ACTIONS_STEP_DEBUG": None, **environment}
        return CliRunner().invoke(main, arguments or ["rules"], env=environment)

    return run


def say_hello():
    log.debug("hello")


def crash():
    raise KeyError(github_token())


def test_logs_appear_on_standard_error_only_when_asked_for(run):
    asked = [
        run(say_hello, "--verbose", "rules"),
        run(say_hello, "rules", "--verbose"),
        run(say_hello, RUNNER_DEBUG="1"),
    ]
    assert all("example: hello" in result.stderr and result.stdout == "" for result in asked)
    assert run(say_hello).output == ""


@pytest.mark.parametrize("command", [*COMMANDS, "feature list"])
def test_every_command_takes_verbose(command):
    assert "--verbose" in CliRunner().invoke(main, [*command.split(), "--help"]).stdout


def test_logs_are_masked_and_hold_no_workflow_command(run):
    given = drawn(40)
    title = f"{github_token()} {given}\n::error::x\r::add-mask::y ##[error]z"
    result = run(lambda: log.warning("The title is %s", title), GITHUB_TOKEN=given)
    assert result.stderr == "morph: The title is [redacted] [redacted]\n  | : :error::x ::add-mask::y ## [error]z\n"


def test_a_crash_is_one_line_that_says_how_to_see_more(run):
    result = run(crash)
    assert result.exit_code == 2
    [line] = result.stderr.splitlines()
    assert line.startswith("morph: Unexpected KeyError: '[redacted]'.")
    assert "--verbose" in line

    details = run(crash, "rules", "--verbose").stderr
    assert "in crash" in details
    assert github_token() not in details


def test_json_is_masked_and_holds_no_workflow_command(run):
    printed = run(lambda: echo_json({"title": f"##[error] {github_token()}"})).stdout
    assert "##[" not in printed
    assert json.loads(printed) == {"title": "##[error] [redacted]"}
