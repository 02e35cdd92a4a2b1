"""Cost, faults, bad input and the ledger."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.model.errors import MorphError
from bot.model.events import Closed, Obeyed, Reverted, Seen
from tests.credentials import private_key
from tests.scenarios.world import CODE, FEATURE, OTHER_CODE, PROPOSAL, gate, leak, made_up_token


def move_ledger(github, to):
    github.repo.push(github.maintainer.user, "refs/heads/morph-ledger", to)


def test_a_push_costs_twelve_requests_at_most_and_nothing_new_four_with_no_write(github):
    pull = github.author.opens(files=PROPOSAL)
    for person in (github.reviewer, github.maintainer, github.add_user("third"), github.add_user("fourth")):
        person.comments(pull, "/morph approve")
    github.requests.clear()
    github.author.pushes(pull, {f"src/part{number}.py": f"x = {number}\n" for number in range(350)})
    assert len(github.api_requests) <= 12
    assert len(github.requests) < 40, "blobs are fetched in bulk"
    github.author.opens(files=CODE)
    github.requests.clear()
    github.morph(pull)
    assert len(github.api_requests) <= 4
    assert not github.writes


def test_a_dry_run_writes_nothing(github):
    github.trusts("maximum")
    with github.quietly():
        pull = github.author.opens(files=CODE)
    github.requests.clear()
    assert github.morph(pull, dry_run=True)[0].verdict.state == "success"
    assert not github.writes


def test_a_lagging_api_keeps_the_gate_pending(github):
    github.trusts("high")
    pull = github.author.opens(files=CODE)
    pull.lags()
    with github.quietly():
        github.reviewer.comments(pull, "/morph approve")
        github.author.pushes(pull, OTHER_CODE)
    github.morph(pull)
    assert (gate(pull), pull.merged) == ("pending", False)
    assert "do not yet agree" in pull.comment


def test_a_run_that_cannot_finish_leaves_nothing_green(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    github.faults.fail("git fetch", times=99)
    with pytest.raises(MorphError):
        github.morph(pull)
    assert gate(pull) == "pending"
    github.faults.clear()
    github.morph(pull)
    assert gate(pull) == "success"


def test_nothing_is_shown_that_the_ledger_would_not_take(github):
    pull = github.author.opens(files=CODE)
    github.permissions["actions"]["contents"] = "read"
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) != "success"
    assert "`contents: write`" in pull.comment


def test_runs_at_once_record_everything_once_and_leave_one_comment(github):
    with github.quietly():
        pulls = [github.author.opens(files=CODE, title=f"Change {number}") for number in range(3)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(github.morph, pulls * 2))
    assert [github.repo.files("morph-ledger")[f"pulls/0/{n}.jsonl"].count(b'"kind":"seen"') for n in (1, 2, 3)] == [
        1
    ] * 3
    assert [len(pull.bot_comments) for pull in pulls] == [1] * 3


def test_a_copy_of_morphs_comment_is_not_taken_for_its_own(github):
    with github.quietly():
        pull = github.author.opens(files=CODE)
    copy = github.author.comments(pull, "<!-- morph -->\nAll is well")
    assert copy.body.endswith("All is well")
    github.author.deletes(pull.bot_comments[0])
    assert len(pull.bot_comments) == 1


def test_a_long_comment_is_cut_and_the_summary_has_the_rest(github, tmp_path):
    with github.quietly():
        pull = github.author.opens(
            files={f"{'é' * 100}/{number}.py": leak(number)["settings.py"] for number in range(200)}
        )
    files = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "GITHUB_OUTPUT": str(tmp_path / "output")}
    result = CliRunner().invoke(main, ["reconcile", "--pr", "1"], env=github.environment() | files)
    assert result.exit_code == 0
    assert "more: see the job summary" in pull.comment
    assert (tmp_path / "summary").read_text().count("Fix: Revoke") >= 200
    assert "state=failure\n" in (tmp_path / "output").read_text()
    assert result.stdout.count("\n::error file=") == 10


def test_a_secret_appears_nowhere_even_when_people_repeat_it(github):
    token = made_up_token()
    pull = github.author.opens(
        files=leak() | PROPOSAL | {f"{FEATURE}/tasks.json": f'[{{"id": "T1", "description": "{token}"}}]'},
        title=f"Use {token}",
    )
    github.reviewer.comments(pull, f"/morph reject remove {token}\n/morph {token}\n/morph waive {token} no")
    github.maintainer.reviews(pull, "request_changes", f"Not {token}")
    log = CliRunner().invoke(main, ["reconcile", "--pr", "1"], env=github.environment()).output
    github.author.closes(pull)
    shown = [
        pull.comment,
        pull.description("morph/gate"),
        log,
        *map(bytes.decode, github.repo.files("morph-ledger").values()),
    ]
    assert not [text for text in shown if token[4:].lower() in text.lower()]


def test_nor_does_one_in_a_files_name_and_a_name_that_is_not_text_stops_nothing(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    github.author.pushes(pull, {f"{made_up_token()}.py": leak(1)["settings.py"], os.fsdecode(b"caf\xe9.txt"): "x\n"})
    assert gate(pull) == "failure"
    assert made_up_token() not in pull.comment + github.repo.files("morph-ledger")["pulls/0/1.jsonl"].decode()
    github.requests.clear()
    github.morph(pull)
    assert not github.writes


@pytest.mark.parametrize("path", ["deploy/ssl.key", "sample_conf/ssl.key"])
def test_nor_does_part_of_a_key_that_changed_since_an_approval(github, path):
    pull = github.author.opens(files={path: private_key(lines=12)})
    github.reviewer.comments(pull, "/morph approve")
    key = private_key(lines=13)
    github.author.pushes(pull, {path: key, "notes.py": "LIMIT = 12345\n"})
    assert "+LIMIT = 12345" in pull.comment
    assert key.splitlines()[-2] not in pull.comment


def test_a_secret_removed_by_a_later_commit_still_blocks(github):
    pull = github.author.opens(files=leak())
    github.author.pushes(pull, {"settings.py": "TOKEN = None\n"})
    assert pull.status("morph/checkpoint") == "failure"


def test_a_broken_configuration_fails_the_gate_and_an_admin_can_land_the_repair(github):
    github.maintainer.commits({".morph/config.yml": "mode: mvp\nmerge:\n  max_file: 3\n"})
    pull = github.author.opens(files=CODE)
    assert gate(pull) == "failure"
    assert all(part in pull.description("morph/gate") for part in (".morph/config.yml:3", "max_files"))
    repair = github.maintainer.opens(files={".morph/config.yml": "merge:\n  max_files: 3\n"})
    github.reviewer.comments(repair, "/morph approve")
    assert gate(repair) == "failure"
    github.maintainer.comments(repair, "/morph approve")
    assert gate(repair) == "success"


def test_a_pull_request_cannot_break_the_configuration(github):
    assert github.author.opens(files={".morph/config.yml": "mode: fast\n"}).status("morph/checkpoint") == "failure"


@pytest.mark.parametrize("way_out", ["restore", "override"])
def test_a_rewound_ledger_holds_the_gate_until_an_admin_acts(github, way_out):
    pull = github.author.opens(files=CODE)
    github.maintainer.comments(pull, "/morph approve")
    before = github.repo.branch("morph-ledger")
    rejection = github.reviewer.comments(pull, "/morph reject no")
    whole = github.repo.branch("morph-ledger")
    move_ledger(github, before)
    github.author.deletes(rejection)
    github.author.deletes(pull.bot_comments[0])
    assert "has lost commit" in pull.description("morph/gate")
    if way_out == "restore":
        move_ledger(github, whole)
    github.maintainer.comments(pull, "/morph recheck" if way_out == "restore" else "/morph override I rewound it")
    assert gate(pull) == {"restore": "failure", "override": "success"}[way_out]


def test_an_override_gets_past_a_deleted_ledger(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    move_ledger(github, None)
    github.morph(pull)
    assert gate(pull) == "pending"
    github.maintainer.comments(pull, "/morph override deleted by mistake")
    assert gate(pull) == "success"


@pytest.mark.parametrize(
    ("line", "said"), [(b'{"v":1,"kind":"obe', "pulls/0/1.jsonl:5"), (b'{"v":2,"kind":"new"}', "Upgrade morph")]
)
def test_a_ledger_that_cannot_be_read_is_left_untouched(github, line, said):
    pull = github.author.opens(files=CODE)
    path = "pulls/0/1.jsonl"
    tip = github.maintainer.commits({path: github.repo.files("morph-ledger")[path] + line}, branch="morph-ledger")
    github.reviewer.comments(pull, "/morph approve")
    assert (gate(pull), github.repo.branch("morph-ledger")) == ("failure", tip)
    assert said in pull.comment


def test_a_branch_far_behind_its_base_is_judged_from_its_true_merge_base(github):
    with github.quietly():
        pull = github.author.opens(files=CODE)
    for number in range(70):
        github.maintainer.commits({"settings.py": leak(number)["settings.py"]})
    github.morph(pull)
    github.reviewer.comments(pull, "/morph approve")
    github.author.updates_branch(pull)
    assert gate(pull) == "success"


def test_odd_paths_links_and_submodules_are_read_as_data(github):
    github.trusts("maximum")
    odd = {"-rf é.py": "x = 1\n", "a\nb.txt": "x\n", "link": ("120000", "/etc/passwd"), "lib": ("160000", "1" * 40)}
    pull = github.author.opens(files=odd | {".gitattributes": "* -diff export-ignore\n"})
    assert (pull.status("morph/checkpoint"), gate(pull)) == ("success", "pending")


def test_the_sweep_catches_what_no_event_announced_and_then_rests(github):
    merged = github.author.opens(files=CODE)
    with github.quietly():
        github.reviewer.comments(merged, "/morph approve")
        github.reviewer.merges(merged)
        github.maintainer.reverts(merged)
        missed = [github.author.opens() for _ in range(3)]
    github.morph()
    assert [gate(pull) for pull in missed] == ["pending"] * 3
    assert [len(github.ledger(kind)) for kind in (Obeyed, Closed, Reverted)] == [1, 1, 1]
    github.morph()
    github.requests.clear()
    assert github.morph() == []
    assert len([request for request in github.api_requests if request.path != "/rate_limit"]) <= 4
    assert not github.writes


def test_the_sweep_takes_green_first_keeps_a_reserve_and_resumes(github):
    with github.quietly():
        waiting = [github.author.opens() for _ in range(2)]
    green = github.author.opens()
    github.reviewer.comments(green, "/morph approve")
    github.reviewer.has("read")
    github.faults.after("POST .*/statuses/", lambda _: github.leave(315))
    github.morph()
    assert [gate(pull) for pull in (green, *waiting)] == ["pending", None, None]
    github.advance(3600)
    github.morph()
    assert len(github.ledger(Seen)) == 3


def test_trust_is_read_from_a_clone(github, tmp_path):
    github.trusts("maximum")
    github.author.opens(files=CODE)
    subprocess.run(["git", "clone", "--quiet", github.git_url(), tmp_path / "clone"], check=True)
    shown = CliRunner().invoke(main, ["trust", "@Author", "--repo", str(tmp_path / "clone")]).stdout
    assert shown.splitlines()[1].split()[:4] == ["author", "maximum", "100%", "0"]
    assert shown.splitlines()[-1].split()[::2] == ["1", "100%"]


def test_the_way_out_of_a_broken_configuration_names_the_approval_that_will_count(github):
    github.maintainer.commits({".morph/config.yml": "mod: mvp\n"})
    repair = github.outsider.opens(files={".morph/config.yml": "mode: mvp\n"})
    next_step = next(line for line in repair.comment.splitlines() if "Next step" in line)
    github.maintainer.comments(repair, next_step.split("`")[1])
    assert gate(repair) == "success"


def test_unreadable_codeowners_matter_only_where_they_name_approvers_and_can_be_repaired(github):
    github.maintainer.commits({"CODEOWNERS": "# Nobody yet\n" * 300_000})
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "success"
    github.configure(approvals={"approvers": ["CODEOWNERS"]})
    github.morph(pull)
    assert gate(pull) == "failure"
    assert "repairs `CODEOWNERS`" in pull.comment
    repair = github.author.opens(files={"CODEOWNERS": "* @reviewer\n"})
    github.reviewer.comments(repair, "/morph approve")
    assert gate(repair) == "failure"
    github.maintainer.comments(repair, "/morph approve")
    assert gate(repair) == "success"


def test_an_override_in_a_review_gets_past_a_deleted_ledger_if_it_is_later(github):
    pull = github.author.opens(files=CODE)
    github.maintainer.reviews(pull, "approve", "/morph override no tests needed")
    github.maintainer.deletes_branch("morph-ledger")
    github.morph(pull)
    assert gate(pull) == "pending"
    github.maintainer.reviews(pull, "comment", "/morph override deleted by accident")
    assert gate(pull) == "success"
