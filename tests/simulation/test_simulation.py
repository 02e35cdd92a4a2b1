"""A few histories. The long run is `python -m tests.simulation`."""

import ast
from pathlib import Path

from tests.simulation import history, oracle


def test_a_history_on_real_git_and_http():
    assert history.play("real", 0).reached["runs"]


def test_histories_in_memory_reach_what_matters():
    reached = {name for seed in range(30) for name in +history.play("memory", seed).reached}
    assert {
        "green",
        "morph merged",
        "had to be green, since it is approved",
        "had to merge",
        "approval lapsed",
        "CI failure",
        "base moved",
        "derived pull request",
        "two runs at once",
        "kill",
    } <= reached


def test_the_floor_in_memory_tells_the_same_story_as_real_git_and_http(monkeypatch):
    # Which request a fault strikes depends on how real threads happen to run.
    monkeypatch.setattr(history.History, "_trouble", lambda self: None)
    assert history.play("memory", 2).story == history.play("real", 2).story


def test_the_oracle_takes_nothing_from_morph():
    imported = set()
    for file in Path(oracle.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
    own = {name for name in imported if name.startswith(("bot", "tests"))}
    assert own and all(name.startswith(oracle.__name__) for name in own)
