import shlex
import sys

import pytest

from bot.insights.lessons import LEARNED, MEMORY
from bot.model.gates import Gate
from bot.model.runs import Checkpoint, Role, Run, RunStatus, Thread, TurnOutcome
from tests.insights.known import SQL, day, turn
from tests.insights.story import Story, commit_ledger, feature_files, record_run

STANDARD = f"{LEARNED}security-sql-injection.md"
ADVICE = "Pass the value as a query parameter."


def stumbled(number, feature=None, rule=SQL, done=3):
    story = Story(number, "author", day(number), feature or f"feature-{number}")
    return story.push(rules={rule: 1}).push(done=done).approve(Gate.MERGE).merge()


def read(project, path):
    return (project.path / path).read_bytes()


def test_the_same_finding_in_three_features_reaches_the_next_agents_prompt(project, tmp_path):
    commit_ledger(project, *map(stumbled, (1, 2, 3)))
    assert project.json("learn")["proposed"] == [STANDARD]
    others = {f".morph/standards/orders-{number}.md": "# Orders\n\nList orders by date.\n" for number in range(9)}
    project.commit(others | feature_files("orders", ("List a customer's orders", "pending", "orders.py")))

    prompt, agent = tmp_path / "prompt", tmp_path / "agent.py"
    agent.write_text(
        "import os, pathlib, sys\n"
        "if os.environ['MORPH_ROLE'] == 'implementer':\n"
        f"    pathlib.Path({str(prompt)!r}).write_text(sys.stdin.read())\n"
        "    pathlib.Path('orders.py').write_text('ORDERS = []\\n')\n"
        'print(\'{"score": 1, "feedback": ""}\\nPROCEED\')\n'
    )
    project.morph("run", "orders", "--agent-command", shlex.join([sys.executable, str(agent)]))
    assert ADVICE in prompt.read_text()


def test_a_learned_standard_stays_away_from_work_that_it_does_not_concern(project):
    commit_ledger(project, *map(stumbled, (1, 2, 3)))
    project.write(feature_files("menu", ("Round the corners", "pending", "menu.css")))
    project.morph("learn")
    assert ADVICE not in project.json("context", "menu")["text"]


@pytest.mark.parametrize("feature", [None, "unfinished"])
def test_it_finds_the_rule_that_the_statistics_send_it_after(project, feature):
    commit_ledger(project, *(Story(number, "author", day(1), feature).push(rules={SQL: 1}) for number in (1, 2, 3)))
    assert f"`{SQL}` fired in 3 pull requests. Run `morph learn`" in project.morph("stats").stdout
    assert project.json("learn")["proposed"] == [STANDARD]
    assert b"#1, #2 and #3" in read(project, MEMORY)
    assert project.json("learn")["changed"] == []


def test_a_feature_whose_runs_failed_did_not_pass_at_the_first_try(project):
    passed = (Checkpoint(day(1), ("T1",), True),)
    for name, status in (("first", RunStatus.FAILED), ("second", RunStatus.COMPLETED)):
        record_run(
            project, Run(name, "paging", Thread.BASE, status, day(1), day(2), total=1, done=1, checkpoints=passed)
        )
    assert [pattern["name"] for pattern in project.json("learn")["patterns"]] == ["failed-runs"]


def test_a_waived_finding_makes_no_third_case(project):
    waived = Story(3, "author", day(3), "feature-3").push(rules={SQL: 1}, done=3).waive(SQL).merge()
    commit_ledger(project, stumbled(1), stumbled(2), waived)
    assert project.json("learn")["proposed"] == []
    assert b"Seen in `feature-2`: #2" in read(project, MEMORY)


def test_runs_teach_too(project):
    for name in ("one", "two", "three"):
        turns = (turn(Role.IMPLEMENTER, 10, TurnOutcome.CONFLICT),)
        checkpoints = (Checkpoint(day(1), ("T1",), False, rules={"custom/no-print": 1}),)
        done = {"workers": 3, "total": 1, "done": 1, "turns": turns, "checkpoints": checkpoints}
        record_run(project, Run(name, name, Thread.PARALLEL, RunStatus.COMPLETED, day(1), day(2), **done))
    rule = "patterns: [{name: no-print, pattern: print, message: Do not print, fix: Log it., paths: [src/]}]"
    project.write({".morph/config.yml": rule} | feature_files("next", ("Greet", "pending", "src/greet.py")))
    kinds = {pattern["name"]: pattern["kind"] for pattern in project.json("learn")["patterns"]}
    assert kinds == {"custom/no-print": "avoid", "conflicting-tasks": "optimization", "idle-workers": "optimization"}
    text = project.json("context", "next")["text"]
    assert "Do not print. Log it." in text
    assert "Parallel workers sit idle" not in text  # That one is for the designer.


def test_a_clean_feature_is_a_success_unless_it_was_reverted(project):
    def landed(feature, start):
        spec = Story(start, "author", day(start), feature).push(waiting=[Gate.DESIGN]).approve(Gate.DESIGN).merge()
        return spec, Story(start + 1, "author", day(start + 1), feature).push(done=3).merge()

    spec, code = landed("reverted", 3)
    commit_ledger(project, *landed("kept", 1), spec, code.revert())
    (pattern,) = project.json("learn")["patterns"]
    assert (pattern["kind"], pattern["name"]) == ("success", "spec-first")
    assert pattern["evidence"] == [{"feature": "kept", "places": ["#1", "#2"]}]


def test_running_it_twice_changes_nothing(project):
    commit_ledger(project, *map(stumbled, (1, 2, 3)))
    assert project.json("learn", "--dry-run")["changed"] == [STANDARD, MEMORY]
    assert not project.git("status", "--short")
    project.morph("learn")
    project.commit({})
    assert project.json("learn")["changed"] == []
    assert not project.git("status", "--short")


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_what_people_wrote_is_kept(project, newline):
    commit_ledger(project, *map(stumbled, (1, 2, 3)))
    project.morph("learn")
    edited = read(project, MEMORY).replace(b"#2", b"#2, caf\xe9 night").replace(ADVICE.encode(), b"Use the builder.")
    edited = (b"\xef\xbb\xbfOur notes\n" + edited + b"\nNo newline at the end").replace(b"\n", newline)
    project.write({MEMORY: edited, STANDARD: "# Ours now\n"})
    commit_ledger(project, stumbled(4), stumbled(5, rule="security/xss"))
    project.morph("learn")
    added = b"- Seen in `feature-4`: #4" + newline
    assert added in read(project, MEMORY)
    assert read(project, MEMORY).replace(added, b"").startswith(edited + newline)
    assert read(project, STANDARD) == b"# Ours now\n"


def test_a_deleted_standard_is_not_proposed_again(project):
    commit_ledger(project, *map(stumbled, (1, 2, 3)))
    project.morph("learn")
    project.write({STANDARD: None})
    assert project.json("learn")["changed"] == []


def test_nothing_is_written_through_a_link(project, tmp_path):
    commit_ledger(project, stumbled(1))
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (project.path / ".morph").mkdir()
    (project.path / ".morph/memory").symlink_to(elsewhere)
    assert project.morph("learn").exit_code == 2
    assert not list(elsewhere.iterdir())


def test_with_no_history_nothing_is_written(project):
    assert "No pattern yet" in project.morph("learn").stdout
    assert not (project.path / ".morph").exists()
