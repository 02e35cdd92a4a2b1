import json

from click.testing import CliRunner

from bot.cli.main import COMMANDS, main


def test_the_demo_holds_a_hollow_change_and_merges_a_proved_one(tmp_path):
    result = CliRunner().invoke(main, ["demo", "--format", "json", "--out", str(tmp_path / "page.html")])
    verdicts = [scene["verdict"] for scene in json.loads(result.stdout)["scenes"] if scene["verdict"]]
    states = [verdict["state"] for verdict in verdicts]
    assert states == ["pending", "failure", "success", "pending", "pending", "success"]
    hollow, unproved, proved = verdicts[-3:]
    assert {finding["rule"] for finding in hollow["findings"]} == {"honesty/stub", "honesty/weakened-test"}
    assert "its risk is medium" in unproved["reason"]
    assert proved["gates"]["merge"]["reason"] == "Approved on maximum trust"
    assert proved["reason"].startswith("Merged")
    assert "github_pat_" not in result.output

    page = (tmp_path / "page.html").read_text()
    assert "Mail large exports</a>" in page
    assert "1 of 3, and 1 more in review" in page


def test_every_command_has_help():
    assert [name for name in COMMANDS if CliRunner().invoke(main, [name, "--help"]).exit_code] == []
