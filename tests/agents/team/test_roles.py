import pytest

from bot.agents.team.roles import TEAM_PATH, Agent, Preset, Team, load_team
from bot.check.specs.folder import FolderTree
from bot.model.errors import FileError, UsageError
from bot.model.specs.features import Task


@pytest.fixture
def team(tmp_path):
    def loaded(text, path=TEAM_PATH):
        (tmp_path / ".morph").mkdir()
        (tmp_path / path).write_text(text)
        return load_team(FolderTree(tmp_path))

    return loaded


def test_an_empty_file_gives_the_defaults(team):
    assert team("# Nothing yet\n") == Team()


def test_agents_are_presets_or_commands_and_the_first_is_the_default(team):
    ours = team("agents:\n  quick: {preset: claude, model: small}\n  local: {command: ./agent}\n  other: codex\n")
    assert ours.agent(ours.default) == Agent(preset=Preset.CLAUDE, model="small")
    assert [ours.agent(name).preset for name in ("local", "other", "gemini")] == [None, "codex", "gemini"]
    with pytest.raises(UsageError, match="quick, local"):
        ours.agent("quik")


def test_a_built_in_squad_keeps_what_the_file_does_not_set(team):
    squad = team("squads:\n  backend: {agent: codex, members: []}\n").squads["backend"]
    assert (squad.mission, squad.members) == (Team().squads["backend"].mission, ())
    assert squad.role_for(Task("T1", "")).agent == "codex"


@pytest.mark.parametrize(
    ("task", "squad"),
    [
        (Task("T", "Call the orders API endpoint", files=("web/Orders.tsx",)), "frontend"),
        (Task("T", "Reject a malformed form", files=("signup.py",)), "backend"),
        (Task("T", "Add a column", files=("db/1.sql",)), "backend"),
        (Task("T", "Cache it", files=(".github/workflows/ci.yml",)), "infrastructure"),
        (Task("T", "Deploy with Helm"), "infrastructure"),
        (Task("T", "Tidy up"), "backend"),
        (Task("T", "Add an endpoint", agent="ui-developer"), "frontend"),
        (Task("T", "Add a button", files=("ios/View.swift",)), "mobile"),
    ],
)
def test_a_task_goes_to_its_squad(team, task, squad):
    assert team("squads:\n  mobile: {paths: [ios/]}\n").squad_for(task).name == squad


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nsquad: {}", r":2: .*Did you mean `squads`"),
        ("agents:\n  a: {preset: claude, command: x}", r":2: `agents.a` needs a `preset` or a `command`"),
        ("agents:\n  a: {model: x}", r":2: `agents.a` needs"),
        ("reviewers:\n  - one\n  - {name: two, agent: clade}", r":3: .*Did you mean `claude`"),
        ("fusion: [codex, nobody]", r":1: `fusion\[1\]`"),
    ],
)
def test_a_mistake_is_named_with_its_line(team, text, message):
    with pytest.raises(FileError, match=message):
        team(text)


def test_the_other_extension_is_not_passed_over(team):
    with pytest.raises(FileError, match="Rename"):
        team("default: codex", ".morph/agents.yaml")
