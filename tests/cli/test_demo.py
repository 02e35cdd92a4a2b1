import json

from click.testing import CliRunner

from bot.cli.main import COMMANDS, main


def test_the_demo_goes_from_a_proposal_to_a_merge_with_no_one_asked(tmp_path):
    result = CliRunner().invoke(main, ["demo", "--format", "json", "--out", str(tmp_path / "page.html")])
    verdicts = [scene["verdict"] for scene in json.loads(result.stdout)["scenes"] if scene["verdict"]]
    assert [each["state"] for each in verdicts] == ["pending", "success", "failure", "pending", "success", "success"]
    assert verdicts[-1]["gates"]["merge"]["reason"] == "Approved on maximum trust"
    assert verdicts[-1]["reason"].startswith("Merged")
    assert "github_pat_" not in result.output
    assert "<svg" in (tmp_path / "page.html").read_text()


def test_every_command_has_help():
    assert [name for name in COMMANDS if CliRunner().invoke(main, [name, "--help"]).exit_code] == []
