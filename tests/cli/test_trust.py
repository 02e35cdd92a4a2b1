import pytest

from bot.config.load import settings_from
from tests.scenarios.world import leak

TRUSTED = "trust:\n  authors:\n    author: maximum\n"


@pytest.fixture
def lands(project, monkeypatch):
    def commit(day, files, message="Change"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{1_790_000_000 + day * 86_400} +0000")
        return project.commit(files, message)

    return commit


def lines(count):
    return "".join(f"value_{number} = {number}\n" for number in range(count))


def test_a_backtest_replays_trust_and_changes_nothing(project, lands):
    project.git("config", "user.email", "12+octo@users.noreply.github.com")
    lands(0, leak(), "Start")
    for day in range(1, 39):
        lands(day, {f"part{day}.py": "x = 1\n"}, f"Part (#{day})")
    lands(39, {"src/auth.py": "x = 1\n"}, "Sign in")
    lands(40, {"part38.py": None}, 'Revert "Part (#38)" (#40)')
    for day in range(41, 46):
        lands(day, {f"part{day}.py": "x = 1\n"}, "More")
    refs = project.git("for-each-ref")

    result = project.json("trust", "backtest")

    # One failure in 21 is the first rate over 95%, so days 21 to 38 and the revert merge. Five clean merges end the
    # probation, the revert being the first, and 2 failures in 45 are still over 95%.
    assert [result[key] for key in ("changes", "blocked", "auto_merged", "auto_merged_then_reverted")] == [46, 1, 20, 1]
    assert result["suggested_authors"] == {"octo": "maximum"}
    assert project.git("for-each-ref") == refs
    assert "git shows neither reviews nor CI" in project.morph("trust", "backtest", "--last", 3).stdout


def test_without_a_ledger_there_is_advice_and_no_figures(project):
    assert "git fetch origin morph-ledger" in project.morph("trust").stdout
    assert project.json("trust", "someone")["rate"] is None
    assert project.morph("trust", "backtest").exit_code == 2


def test_a_gap_in_the_clone_costs_the_backtest_only_that_change(project):
    project.commit({"a.py": "x = 1\n"})
    project.commit({"large.bin": "gone\n"})
    blob = project.git("rev-parse", "HEAD:large.bin")
    project.commit({"b.py": "x = 2\n"})
    (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    result = project.json("trust", "backtest")
    assert [result[key] for key in ("changes", "blocked", "unread")] == [3, 0, 1]


def test_later_fixes_and_the_trade_off_of_each_setting_are_reported(project, lands):
    lands(0, {".morph/config.yml": TRUSTED})
    small = lands(1, {"fee.py": "fee = 1\n"})
    lands(2, {"cart.py": lines(30)})
    lands(3, {"shop.py": lines(100)})
    fix = lands(4, {"fee.py": "fee = 2\n", "shop.py": lines(99)}, "Fix the fee")

    result = project.json("trust", "backtest")

    assert [(change["risk"], change["auto_merged"], change["fixed_later"]) for change in result["commits"][1:]] == [
        ("low", True, True),
        ("medium", False, False),
        ("high", False, True),
        ("low", True, False),
    ]
    assert result["commits"][2]["held_because"] == ["risk"]
    assert [(row["risk"], row["unattended"]["changes"], row["size_limit"]) for row in result["trade_offs"]] == [
        ("low", 2, 3),
        ("medium", 3, 30),
        ("high", 4, 100),
    ]
    text = project.morph("trust", "backtest").stdout
    assert f"{small[:7]}            fixed by {fix[:7]}" in text
    assert "It is a weak label" in text


def test_the_daily_limit_holds_in_a_replay(project, lands):
    lands(0, {".morph/config.yml": f"{TRUSTED}merge:\n  daily_lines: 100\n"})
    for day, name in ((1, "a.md"), (1, "b.md"), (3, "c.md")):
        lands(day, {name: lines(60)})
    held = [change["held_because"] for change in project.json("trust", "backtest")["commits"][1:]]
    assert held == [[], ["daily limit"], []]


def test_a_change_that_lacks_its_spec_counts_as_blocked(project, lands):
    lands(0, {".morph/config.yml": "require_spec_from: fast-track\n"})
    lands(1, {"shop.py": lines(30)})
    assert project.json("trust", "backtest", "--last", 1)["blocked"] == 1


def test_the_suggested_authors_load_when_pasted(project, lands):
    people = [("Ann Lee", "ann@example.com"), ("Bo Ray", "bo@example.com")] * 6
    for day, (name, address) in enumerate([*people, ("Bo Ray", "7+Bo-Ray@users.noreply.github.com")]):
        project.git("config", "user.name", name)
        project.git("config", "user.email", address)
        lands(day, {f"{day}.md": "Text\n"})

    text = project.morph("trust", "backtest").stdout

    pasted = text[text.index("trust:\n") : text.index('"Fixed later" means')]
    assert settings_from(pasted.encode()).trust.authors == {"bo-ray": "medium"}
    assert "Ann Lee (medium)" in pasted


def test_progress_goes_to_standard_error(project):
    for number in range(25):
        project.git("commit", "--allow-empty", "--message", str(number))
    assert "Replayed 25 of 25 changes" in project.morph("trust", "backtest", "--format", "json").stderr
