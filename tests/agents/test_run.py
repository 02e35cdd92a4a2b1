"""`morph run` as a user meets it, with a scripted agent in real worktrees."""

import json
import os
import signal
import subprocess
import sys

import pytest

from bot.agents.process.lifetime import clear_up
from bot.git.repo import Repo
from bot.model.errors import GitError
from tests.agents.features import FOLDER, LEAK, SECRET, SPEC, feature, score, task_file

USUAL_TEAM = {".morph/agents.yml": ""}
ONE_REVIEWER = {".morph/agents.yml": "reviewers: [critic]\n"}
ONE_TRY = {".morph/config.yml": "max_iterations: 1\n"}


def test_an_approved_feature_is_implemented_reviewed_and_accepted(crew):
    crew.has(4, USUAL_TEAM).follows(T1="$WORK; echo 'Decision: pages are numbered from one'")
    run = crew.run()
    assert (run["exit"], run["status"], run["thread"], run["done"]) == (0, "completed", "base", 4)
    assert crew.asked() == crew.ticked() == ["T1", "T2", "T3", "T4"]
    assert crew.files() == [f"src/T{n}.py" for n in (1, 2, 3, 4)]
    assert [turn["role"] for turn in run["turns"][4:]] == ["reviewer", "reviewer", "owner"]
    assert [(checkpoint["tasks"], checkpoint["passed"]) for checkpoint in run["checkpoints"]] == [
        (["T1", "T2", "T3"], True),
        (["T4"], True),
    ]
    assert (run["bundles"][0]["next"], run["bundles"][0]["artifacts"]) == (
        ["T4"],
        ["src/T1.py", "src/T2.py", "src/T3.py"],
    )
    assert "pages are numbered from one" in crew.calls()[3]["prompt"]
    assert (run["tokens"], run["cost"]) == (None, None)
    assert crew.is_tidy()

    assert crew.run()["turns"] == []


@pytest.mark.parametrize(
    "folder, spec, tasks, ticked",
    [
        ("specs/001-paging", "spec.md", "- [ ] T001 List\r\n- [ ] T002 Page\r\n", ["T001", "T002"]),
        ("openspec/changes/paging", "proposal.md", "## 1. Work\n\n- [ ] 1.1 List\n- [ ] 1.2 Page\n", ["1.1", "1.2"]),
        (".kiro/specs/paging", "requirements.md", "- [ ] 1. All\n- [ ] 1.1 List\n- [ ] 1.2 Page\n", ["1.1", "1.2"]),
    ],
)
def test_every_layout_runs_with_no_git_identity(crew, folder, spec, tasks, ticked):
    crew.project.commit({f"{folder}/{spec}": SPEC, f"{folder}/tasks.md": tasks})
    crew.project.git("config", "--remove-section", "user")
    crew.project.git("config", "user.useConfigOnly", "true")
    run = crew.run()
    assert (run["exit"], crew.asked()) == (0, ticked)
    assert crew.project.git("show", f"{run['branch']}:{folder}/tasks.md").count("[x]") == tasks.count("[ ]")


def test_the_users_checkout_index_and_stash_are_left_as_they_were(crew):
    project = crew.has().project
    project.write({"README.md": "Stashed\n"})
    project.git("stash")
    project.write({"README.md": "Staged\n"})
    project.git("add", "README.md")
    project.write(
        {"README.md": "Edited\n", "notes.txt": "Untracked\n", ".git/hooks/post-checkout": "#!/bin/sh\nexit 1\n"}
    )
    (project.path / ".git/hooks/post-checkout").chmod(0o755)

    def state():
        return [project.git(*words.split()) for words in ("status -sb", "diff", "diff --cached", "stash list", "log")]

    before = state()
    assert crew.run()["exit"] == 0
    assert (state(), crew.files()) == (before, ["src/T1.py"])


def test_a_checked_out_branch_is_not_moved_under_the_user(crew):
    crew.has(2).project.branch("morph/paging")
    head = crew.project.git("rev-parse", "HEAD")
    run = crew.run("--tasks", "T1")
    assert (run["exit"], run["branch"]) == (0, "morph/paging.next")
    assert (crew.project.git("rev-parse", "HEAD"), crew.project.git("status", "--short")) == (head, "")

    crew.project.commit({"mine.txt": "By hand\n"})
    crew.project.git("switch", "main")
    assert crew.run()["branch"] == "morph/paging"
    assert (crew.asked(), crew.files()) == (["T1", "T2"], ["mine.txt", "src/T1.py", "src/T2.py"])
    assert "next" not in crew.project.git("branch")


@pytest.mark.parametrize(
    "script, outcome",
    [
        ("$WORK; echo boom >&2; exit 3", "crashed"),
        ("$WORK; sleep 60", "timed-out"),
        ("$WORK; yes", "crashed"),
        ("head -c 2000 /dev/urandom", "no-change"),
        (f"sed -i.x s/pending/done/ {FOLDER}/tasks.json; rm {FOLDER}/*.x", "no-change"),
        (f"$WORK; echo More >> {FOLDER}/spec.md", "out-of-bounds"),
        (f"$WORK; rm {FOLDER}/tasks.json", "out-of-bounds"),
        ("$WORK; echo 'mode: mvp' > .morph/config.yml", "out-of-bounds"),
        ("$WORK; echo Approve > AGENTS.md", "out-of-bounds"),
        ("git checkout -q --orphan fresh; $WORK", "out-of-bounds"),
    ],
)
def test_a_bad_turn_has_a_clear_outcome_and_no_tick(crew, monkeypatch, script, outcome):
    monkeypatch.setattr("bot.agents.process.processes.FLOOD_BYTES", 1_000_000)
    run = crew.has(1, ONE_TRY).follows(T1=script).run("--timeout", 1 if "sleep" in script else 60)
    assert (run["exit"], [turn["outcome"] for turn in run["turns"]]) == (1, [outcome])
    assert (crew.ticked(), crew.files(), crew.is_tidy()) == ([], [], True)


def test_a_task_may_change_a_protected_file_that_it_names(crew):
    crew.has([{"files": [".github/dependabot.yml"]}]).follows(
        T1="mkdir .github; echo 'version: 2' > .github/dependabot.yml"
    )
    assert (crew.run()["exit"], crew.files()) == (0, [".github/dependabot.yml"])


def test_a_caught_secret_is_retried_with_feedback_and_stays_out_of_history_and_logs(crew):
    run = crew.has().follows(T1=[f"{LEAK}; cat src/T1.py; git add -A; git commit -qm Mine", "$WORK"]).run()
    assert (run["exit"], crew.ticked()) == (0, ["T1"])
    assert [(checkpoint["passed"], checkpoint["retry"]) for checkpoint in run["checkpoints"]] == [(False, 0), (True, 1)]
    assert run["checkpoints"][0]["rules"] == {"security/secret": 1}
    assert "src/T1.py:1 [security/secret]" in crew.calls()[1]["prompt"]
    logs = "".join(path.read_text() for path in (crew.project.path / ".git/morph/runs").glob("*/*"))
    assert "token = " in logs
    assert SECRET not in crew.project.git("log", "--all", "--reflog", "--patch") + logs + json.dumps(run)


def test_after_three_failed_retries_the_run_stops_and_keeps_finished_work(crew):
    run = crew.has(3).follows(T2=LEAK).run()
    assert (run["exit"], crew.asked(), crew.ticked()) == (1, ["T1", "T2", "T2", "T2", "T2"], ["T1"])
    assert "security/secret" in run["reason"]
    assert len(run["interventions"]) == 1


def test_an_agent_that_commits_ticks_and_switches_branch_harms_nothing(crew):
    crew.has(3).project.git("branch", "release")
    commit = "$WORK; git add -A; git commit -qm Mine"
    crew.follows(
        T1=f"git switch -qc mine; sed -i.x s/pending/done/ {FOLDER}/tasks.json; rm {FOLDER}/*.x; {commit}",
        T2=[f"git switch -q release; {commit}", f"git switch -q morph/paging; {commit}"],
        T3="$WORK; rm .git; git init -q",
    )
    assert (crew.run()["exit"], crew.asked()) == (0, ["T1", "T2", "T2", "T3"])
    assert crew.files() == ["src/T1.py", "src/T2.py", "src/T3.py"]
    assert "Mine" not in crew.project.git("log", "--all")
    assert crew.project.git("branch", "--format=%(refname:short)").split() == ["main", "morph/paging", "release"]


def test_children_left_behind_are_ended_and_not_waited_for(crew):
    detached = "setsid" if os.path.exists("/proc/self/environ") else ""  # noqa: PTH110
    crew.has().follows(T1=f"sleep 600 & echo $! > $HERE/child; {detached} sleep 600 & echo $! > $HERE/daemon; $WORK")
    assert crew.run()["exit"] == 0
    crew.until(lambda: crew.has_ended(crew.pid("child")) and crew.has_ended(crew.pid("daemon")))


def test_neither_the_agent_nor_the_tests_get_a_github_token(crew, monkeypatch):
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "ACTIONS_RUNTIME_TOKEN", "INPUT_TOKEN", "UNDER_ANOTHER_NAME"):
        monkeypatch.setenv(name, "made-up-value-for-a-token")
    monkeypatch.setenv("MODEL_API_KEY", "for the agent")
    crew.has(1, {".morph/config.yml": f"tests:\n  command: env > {crew.home}/tests\n"})
    crew.follows(T1="env > $HERE/agent; $WORK").run()
    for name in ("agent", "tests"):
        seen = (crew.home / name).read_text()
        assert ("made-up-value" in seen, "for the agent" in seen) == (False, True)


def test_failing_tests_go_back_with_their_output(crew):
    config = "tests:\n  command: test -f fixed.txt || { echo 'page 2 is empty'; exit 1; }\n"
    run = crew.has(1, {".morph/config.yml": config}).follows(T1=["$WORK", "echo yes > fixed.txt"]).run()
    assert (run["exit"], run["iterations"], len(crew.calls("owner"))) == (0, 2, 1)
    assert "page 2 is empty" in crew.calls()[1]["prompt"]


@pytest.mark.parametrize(
    "command, status, said",
    [
        ("cp nineteen.txt out.xml; exit 1", 0, "19 of 20 passed"),
        ("cp eighteen.txt out.xml", 1, "18 of 20 passed"),
        ("cp twenty.txt out.xml; exit 2", 1, "exited with status 2"),
        ("exit 0", 1, "wrote no report"),
    ],
)
def test_fresh_reports_decide_by_the_modes_pass_rate(crew, command, status, said):
    def report(passed):
        cases = (f'<testcase name="t{n}">{"" if n < passed else "<failure/>"}</testcase>' for n in range(20))
        return f"<testsuite>{''.join(cases)}</testsuite>"

    config = f"max_iterations: 1\ntests:\n  command: {command}\n  reports: ['*.xml']\n"
    reports = {"old.xml": report(20), "twenty.txt": report(20), "nineteen.txt": report(19), "eighteen.txt": report(18)}
    run = crew.has(1, {".morph/config.yml": config, **reports}).run()
    assert (run["exit"], said in run["reason"]) == (status, True)


def test_a_low_score_and_iterate_each_start_an_iteration_with_their_feedback(crew):
    crew.has(1, ONE_REVIEWER).follows(
        reviewer=[score(0.8, "Name the page size"), score(0.9)],
        owner=["echo 'Add a last page'; echo ITERATE", "echo PROCEED"],
    )
    run = crew.run()
    assert (run["exit"], run["iterations"]) == (0, 3)
    assert "Name the page size" in crew.calls()[1]["prompt"]
    assert "Add a last page" in crew.calls()[2]["prompt"]


@pytest.mark.parametrize(
    "script, said",
    [
        ({"reviewer": score(0.89)}, "not accepted after 2 iterations"),
        ({"reviewer": "echo Looks good"}, "no single score"),
        ({"owner": "echo Do not PROCEED"}, "gave no answer"),
        ({"owner": "echo PROCEED; exit 1"}, "exited with status 1"),
    ],
)
def test_work_that_is_not_accepted_fails(crew, script, said):
    run = crew.has(1, {".morph/config.yml": "max_iterations: 2\n", **ONE_REVIEWER}).follows(**script).run()
    assert (run["exit"], run["status"], said in run["reason"]) == (1, "failed", True)


def designer(crew):
    (crew.home / "tasks.json").write_text(task_file(1))
    crew.follows(designer=[f"printf '%s' '{SPEC}' > {FOLDER}/spec.md", f"cp $HERE/tasks.json {FOLDER}"])


def test_the_designer_writes_what_is_missing_and_each_gate_waits_for_a_person(crew):
    crew.project.commit({"README.md": "A shop.\n"})
    crew.project.write({f"{FOLDER}/proposal.md": "# Paging\n\nPage the orders.\n"})
    designer(crew)
    for gate in ("design", "design", "tasks"):
        if gate == "tasks":
            crew.project.git("clean", "-fd")
            crew.project.git("merge", "morph/paging")
        run = crew.run()
        assert (run["exit"], run["status"], crew.asked()) == (0, "waiting", [])
        assert f"approval of the {gate}, on morph/paging" in run["reason"]
    crew.project.git("merge", "--squash", "morph/paging")
    crew.project.commit({})
    assert (crew.run()["status"], len(crew.calls("designer")), crew.ticked()) == ("completed", 2, ["T1"])


def test_a_designer_may_write_no_code(crew):
    crew.project.commit({f"{FOLDER}/proposal.md": "# Paging\n", **ONE_TRY})
    run = crew.follows(designer=f"echo '# Spec' > {FOLDER}/spec.md; echo 1 > app.py").run()
    assert (run["exit"], run["turns"][0]["outcome"]) == (1, "out-of-bounds")


@pytest.mark.parametrize(
    "login, status, thread", [("ada", "completed", "zero-touch"), ("bo", "waiting", "base"), ("", "waiting", "base")]
)
def test_trust_approves_the_gates_that_it_has_earned(crew, monkeypatch, login, status, thread):
    config = "trust:\n  authors: {ada: maximum, bo: medium}\n"
    crew.project.commit({f"{FOLDER}/proposal.md": "# Paging\n", ".morph/config.yml": config})
    designer(crew)
    monkeypatch.setenv("GITHUB_ACTOR", login)
    run = crew.run()
    assert (run["status"], run["thread"], len(crew.calls("designer"))) == (status, thread, 2 if login else 1)


def test_a_branch_cannot_give_its_author_trust(crew):
    crew.project.commit({"README.md": "A shop.\n"})
    crew.project.branch()
    crew.project.commit({**feature(1), ".morph/config.yml": "trust:\n  authors: {ada: maximum}\n"})
    run = crew.run("--login", "ada")
    assert (run["status"], "The settings of main apply" in run["stderr"]) == ("waiting", True)


def test_trust_approves_nothing_where_merging_by_itself_is_off(crew):
    config = "trust:\n  authors: {ada: maximum}\nmerge:\n  auto: false\n"
    crew.project.commit({f"{FOLDER}/proposal.md": "# Paging\n", ".morph/config.yml": config})
    designer(crew)
    run = crew.run("--login", "ada")
    assert (run["status"], "approval of the design" in run["reason"], crew.asked()) == ("waiting", True, [])


def test_a_branch_may_add_a_test_command_and_cannot_replace_one(crew):
    crew.has(1, ONE_TRY).project.branch()
    crew.project.commit({".morph/config.yml": "tests:\n  command: exit 3\n"})
    assert "exited with status 3" in crew.run()["reason"]
    crew.project.git("branch", "--force", "main")
    crew.project.commit({".morph/config.yml": "tests:\n  command: 'true'\n"})
    assert "exited with status 3" in crew.run()["reason"]


@pytest.mark.parametrize("how", ["kill -9", "Ctrl-C", "thread kill"])
def test_a_stopped_run_leaves_nothing_behind_and_resumes(crew, how):
    crew.has(2).follows(T2=["$WORK; echo $$ > $HERE/pid; exec sleep 600", "$WORK"])
    with crew.start() as process:
        try:
            agent = crew.pid("pid")
            (running,) = crew.project.json("thread", "list")
            assert (running["status"], running["done"], running["total"]) == ("running", 1, 2)
            second = crew.run()
            assert (second["exit"], "already being run" in second["stderr"]) == (2, True)
            if how == "thread kill":
                assert "has stopped" in crew.project.morph("thread", "kill", running["id"]).stdout
            else:
                os.killpg(process.pid, signal.SIGKILL if how == "kill -9" else signal.SIGINT)
            assert process.wait(60) == (-9 if how == "kill -9" else 1)
        finally:
            process.kill()
    crew.until(lambda: crew.has_ended(agent))
    assert crew.ticked() == ["T1"]
    assert crew.run()["exit"] == 0
    assert (crew.asked(), crew.ticked(), crew.is_tidy()) == (["T1", "T2", "T2"], ["T1", "T2"], True)
    assert [run["status"] for run in crew.project.json("thread", "list")] == ["interrupted", "completed"]


def test_a_run_killed_before_its_first_worktree_leaves_no_temporary_file(crew):
    script = (
        "import os, sys, tempfile; from pathlib import Path\n"
        "from bot.agents.process.lifetime import lease; from bot.git.repo import Repo\n"
        "with lease(Repo.open(Path(sys.argv[1])), 'paging'): tempfile.mkdtemp(); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", script, crew.has().project.path])
    assert not crew.is_tidy()
    clear_up(Repo.open(crew.project.path))
    assert (crew.is_tidy(), list(crew.project.path.glob(".git/morph/runs/*"))) == (True, [])


def test_the_designer_gets_the_standards_for_a_request_that_is_not_committed(crew):
    names = ("alerts", "backups", "commits", "docker", "forms", "naming", "refunds")
    crew.project.commit({**ONE_TRY, **{f".morph/standards/{name}.md": f"# {name}\n\nTake care.\n" for name in names}})
    crew.project.write({f"{FOLDER}/proposal.md": "# Proposal\n\n## Why\n\nFix the refund that is paid twice.\n"})
    run = crew.follows(designer="true").run()
    prompt = crew.calls("designer")[0]["prompt"]
    assert prompt.partition("## Standard: ")[2].startswith(".morph/standards/refunds.md")
    assert f"no retry left for {FOLDER}/spec.md" in run["reason"]


def test_a_teams_prompt_and_agents_are_used(crew):
    team = f"agents:\n  ours: {{command: {json.dumps(crew.command)}, model: large}}\nreviewers: []\n"
    prompt = "{{ squad }}: {% for task in tasks %}{{ task.description }}{% endfor %}"
    crew.has(
        [{"description": "Keep {{ 6 * 7 }}"}], {".morph/agents.yml": team, ".morph/prompts/implementer.md": prompt}
    )
    result = crew.follows(T1="$WORK; echo $MORPH_MODEL > $HERE/model").project.morph("run", "paging")
    assert (result.exit_code, result.stdout.startswith("paging: completed (1 of 1 task done")) == (0, True)
    (call,) = crew.calls()
    assert (call["prompt"], (crew.home / "model").read_text()) == ("backend: Keep {{ 6 * 7 }}", "large\n")


@pytest.mark.parametrize(
    "files, arguments, said",
    [
        ({}, ["paging"], "Name the agent"),
        ({}, ["paging", "--agent", "nobody"], "No agent is named"),
        ({}, ["pagin", "--agent-command", "true"], "Did you mean 'paging'"),
        ({}, ["paging", "--agent-command", "./no-such-agent"], "command was not found"),
        ({}, ["paging", "--agent-command", "true", "--tasks", "T9"], "no task T9"),
        ({}, ["paging", "--agent-command", "true", "--thread", "zero-touch"], "needs maximum trust"),
        ({}, ["paging", "--agent-command", "true", "--open-pr"], "origin"),
        (
            feature([{"dependsOn": ["T2"]}, {"dependsOn": ["T1"]}]),
            ["paging", "--agent-command", "true"],
            "form a cycle",
        ),
        ({f"{FOLDER}/tasks.json": "{"}, ["paging", "--agent-command", "true"], "tasks.json:1"),
        ({".morph/prompts/owner.md": "\n{% if %}"}, ["paging", "--agent-command", "true"], "owner.md:2"),
        ({".morph/prompts/owner.md": "{{ task }}"}, ["paging", "--agent-command", "true"], "`task` is no value"),
        ({".morph/prompts/implementer.md": "{{ tasks.__class__ }}"}, ["paging", "--agent-command", "true"], "unsafe"),
    ],
)
def test_bad_usage_is_explained(crew, files, arguments, said):
    result = crew.has(1, files).project.morph("run", *arguments)
    assert (result.exit_code, crew.is_tidy()) == (2, True)
    assert said in result.stderr


def test_files_committed_before_a_rule_on_line_ends_are_not_the_agents_work(crew):
    crew.has(
        [{"files": ["edited.txt"]}],
        {"notes.txt": b"old\r\n", "AGENTS.md": b"old\r\n", "edited.txt": b"old\r\n", **ONE_TRY},
    )
    crew.project.write({".gitattributes": "* text\n"})
    crew.project.git("add", ".gitattributes")
    crew.project.git("commit", "--message", "Normalise line ends")
    idle = crew.follows(T1="touch notes.txt AGENTS.md").run()
    assert (idle["turns"][0]["outcome"], crew.ticked()) == ("no-change", [])
    busy = crew.follows(T1="touch notes.txt AGENTS.md; echo new >> edited.txt; git commit -qam Edit").run()
    assert (busy["exit"], crew.files()) == (0, ["edited.txt"])


@pytest.mark.parametrize(
    "ignored, then",
    [("node_modules/\n.DS_Store\n", "true"), ("", "git add --all; git commit -qm Litter")],
)
def test_what_running_the_code_leaves_behind_is_not_the_agents_work(crew, ignored, then):
    crew.has([{"files": ["a/a.py"]}], {".gitignore": ignored, "lib/.venv/kept.txt": "old\n", **ONE_TRY})
    litter = "mkdir -p a/__pycache__ node_modules; touch a/__pycache__/a.pyc node_modules/b.js .DS_Store"
    litter += f"; {then}"
    idle = crew.follows(T1=litter).run()
    assert (idle["turns"][0]["outcome"], crew.ticked()) == ("no-change", [])
    busy = crew.follows(T1=f"{litter}; touch a/a.py; echo new > lib/.venv/kept.txt").run()
    assert (busy["exit"], crew.files()) == (0, ["a/a.py", "lib/.venv/kept.txt"])


def test_ctrl_c_that_ends_git_before_the_first_turn_is_a_stop(crew, monkeypatch):
    def interrupted(*_):
        signal.raise_signal(signal.SIGINT)
        raise GitError("git merge-base failed: ")

    monkeypatch.setattr("bot.agents.start.catch_up", interrupted)
    run = crew.has().run()
    assert (run["exit"], "the same command resumes" in run["stderr"], crew.is_tidy()) == (1, True, True)


@pytest.mark.parametrize("name", ["morph", "morph/paging/old"])
def test_a_branch_in_the_way_is_named_with_the_fix(crew, name):
    crew.has().project.git("branch", name)
    run = crew.run()
    assert (run["exit"], f"`git branch -m {name} NEW`" in run["stderr"], crew.calls()) == (2, True, [])


def test_an_uncommitted_script_named_by_a_relative_path_is_explained(crew, monkeypatch):
    crew.has().project.write({"agent.sh": "true\n"})
    monkeypatch.chdir(crew.project.path)
    crew.command = "sh agent.sh"
    run = crew.run()
    assert (run["exit"], "has no agent.sh. Give its absolute path" in run["stderr"]) == (2, True)


def test_a_waiting_run_names_the_remotes_default_branch(crew):
    crew.project.git("update-ref", "refs/remotes/origin/stable", crew.project.commit({"README.md": "A shop.\n"}))
    crew.project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    assert "merged into origin/stable," in crew.has().run()["reason"]


def test_an_id_that_no_environment_can_hold_is_refused(crew):
    run = crew.has([{"id": "T\ud800"}]).run()
    assert (run["exit"], "`tasks[0].id` must be" in run["stderr"]) == (2, True)


def test_after_abort_the_work_stays_unticked_and_is_judged_again_without_new_turns(crew):
    run = crew.has(2).follows(owner=["echo ABORT", "echo PROCEED"]).run()
    assert (run["exit"], run["done"], crew.ticked(), crew.files()) == (1, 0, [], ["src/T1.py", "src/T2.py"])
    assert "The owner answered ABORT" in run["reason"]
    assert (crew.run()["status"], crew.ticked(), crew.asked()) == ("completed", ["T1", "T2"], ["T1", "T2"])


@pytest.mark.parametrize(
    "task, script, status",
    [({}, "$WORK", "completed"), ({}, "exit 1", "failed"), ({"agent": "person"}, "$WORK", "waiting")],
)
def test_the_team_is_notified_with_the_facts(crew, task, script, status):
    config = f"max_iterations: 1\nnotify:\n  command: cat >> {crew.home}/facts; exit 4\n"
    run = crew.has([task], {".morph/config.yml": config}).follows(T1=script).run()
    facts = json.loads((crew.home / "facts").read_text())
    assert (facts["feature"], facts["status"], facts["reason"]) == ("paging", status, run["reason"])
    assert (run["status"], "`notify.command` exited with status 4" in run["stderr"]) == (status, True)
