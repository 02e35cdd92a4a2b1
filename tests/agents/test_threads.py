"""The parallel, fusion and long-running threads."""

import json

import pytest

from tests.agents.features import FOLDER, LEAK, SECRET, SPEC, score


def after(name):
    return f"until [ -e $HERE/{name} ]; do sleep 0.02; done"


def test_an_idle_worker_does_not_wait_for_the_rest_of_a_group(crew):
    crew.has([{}, {}, {"dependsOn": ["T2"]}])
    crew.follows(T1=f"{after('third')}; $WORK", T3="test -f src/T2.py && touch $HERE/third; $WORK")
    run = crew.run("--thread", "parallel", "--max-concurrent", 2, "--timeout", 30)
    assert (run["exit"], crew.ticked(), len(crew.asked()), crew.is_tidy()) == (0, ["T1", "T2", "T3"], 3, True)


def test_one_failing_task_spares_all_but_those_that_wait_for_it(crew):
    run = crew.has([{}, {"dependsOn": ["T1"]}, {}, {}, {}]).follows(T1="exit 1").run("--thread", "parallel")
    assert (run["exit"], crew.ticked(), "T2" in crew.asked()) == (1, ["T3", "T4", "T5"], False)


def test_a_conflict_is_redone_on_the_merged_result(crew):
    together = f"touch $HERE/$MORPH_TASKS; {after('T1')}; {after('T2')}; {after('T3')}"
    crew.has(3, {"index.txt": "", ".morph/config.yml": "max_iterations: 1\n"})
    run = crew.follows(implementer=f"{together}; $WORK; echo $MORPH_TASKS >> index.txt").run("--thread", "parallel")
    assert sorted(crew.project.git("show", "morph/paging:index.txt").split()) == crew.ticked() == ["T1", "T2", "T3"]
    assert (run["exit"], [turn["outcome"] for turn in run["turns"]].count("conflict")) == (0, 2)


def rivals(crew, **scripts):
    agents = {name: {"command": f"{crew.command} {name}"} for name in "abc"}
    team = {"agents": agents, "fusion": list(agents), "reviewers": ["critic"]}
    crew.has(2, {".morph/agents.yml": json.dumps(team)})
    crew.follows(reviewer=f"if [ -e plain.txt ]; then {score(0.5)}; else {score(1)}; fi", **scripts)


def test_fusion_takes_the_best_candidate_and_keeps_the_others_but_no_secret(crew):
    rivals(crew, a=f"$WORK; {LEAK}", b="$WORK; echo 1 > plain.txt; rm src/T2.py", c="$WORK")
    run = crew.run("--thread", "fusion")
    assert len({call["prompt"] for call in crew.calls()}) == 1
    assert [(candidate["agent"], candidate["score"], candidate["chosen"]) for candidate in run["candidates"]] == [
        ("a", 0, False),
        ("b", 0.7, False),
        ("c", 1, True),
    ]
    assert (run["exit"], crew.ticked(), crew.files()) == (0, ["T1", "T2"], ["src/T1.py", "src/T2.py"])
    assert crew.files(run["candidates"][1]["branch"]) == ["plain.txt", "src/T1.py"]
    assert SECRET not in crew.project.git("log", "--all", "--patch")


def test_consensus_starts_from_what_the_candidates_agree_on(crew):
    rivals(crew, a="$WORK", b="$WORK; echo 1 > plain.txt", c="$WORK; echo 'value = 2' > src/T1.py", implementer="true")
    run = crew.run("--strategy", "consensus")
    assert (run["exit"], [candidate["name"] for candidate in run["candidates"] if candidate["chosen"]]) == (
        0,
        ["consensus"],
    )
    assert "+value = 2" in crew.calls()[3]["prompt"]
    assert (crew.files(), crew.project.git("show", "morph/paging:src/T1.py")) == (
        ["src/T1.py", "src/T2.py"],
        "value = 1",
    )


def test_manual_select_waits_for_a_choice_and_then_finishes_what_it_left_open(crew):
    rivals(crew, a="$WORK", b="$WORK; echo 'value = 2' > src/T1.py; rm src/T2.py", c="$WORK")
    for _ in range(2):
        run = crew.run("--strategy", "manual-select")
        assert (run["exit"], run["status"], crew.ticked(), len(crew.calls())) == (0, "waiting", [], 3)
    assert crew.run("--select", "9")["exit"] == 2
    assert crew.run("--select", "2")["status"] == "completed"
    assert (crew.asked()[3:], crew.project.git("show", "morph/paging:src/T1.py")) == (["T2"], "value = 2")


def test_fusion_with_no_passing_candidate_fails(crew):
    run = crew.has(1, {".morph/config.yml": "max_iterations: 2\n"}).follows(T1="true").run("--thread", "fusion")
    assert (run["exit"], len(crew.calls()), crew.ticked()) == (1, 6, [])


def test_a_long_run_keeps_each_slices_work_and_continues_with_feedback(crew):
    crew.has(2).follows(
        implementer=["echo 1 > half.txt; sleep 60", "test -f half.txt && MORPH_TASKS=T1 && $WORK", "$WORK"]
    )
    run = crew.run("--thread", "long-running", "--timeout", 2)
    assert (run["exit"], crew.asked(), crew.ticked()) == (0, ["T1,T2", "T1,T2", "T2"], ["T1", "T2"])
    assert "T2 is open: Step 2 (not written: src/T2.py)" in crew.calls()[2]["prompt"]
    assert "half.txt" in crew.files()


def test_a_long_run_believes_the_agents_own_ticks_over_its_exit(crew):
    crew.project.commit({f"{FOLDER}/spec.md": "# Paging\n", f"{FOLDER}/tasks.md": "- [ ] T1 List\n- [ ] T2 Page\n"})
    tick = f"printf '%s\\n' '- [x] T1 List' '- [ ] T2 Page' > {FOLDER}/tasks.md"
    crew.follows(implementer=[f"echo 1 > one.txt; {tick}", "true", "$WORK"])
    assert (crew.run("--thread", "long-running")["exit"], crew.asked()) == (0, ["T1,T2", "T2", "T2"])


@pytest.mark.parametrize("seconds, calls, said", [(3600, 6, "After 5 retries"), (0, 0, "After 0 hours")])
def test_a_long_run_has_limits(crew, monkeypatch, seconds, calls, said):
    monkeypatch.setattr("bot.agents.threads.slices.TOTAL_SECONDS", seconds)
    run = crew.has().follows(T1="true").run("--thread", "long-running")
    assert (run["exit"], len(crew.calls()), said in run["reason"]) == (1, calls, True)


ELSEWHERE = [{"files": ["lib/one.py"]}, {"files": ["lib/two.py"]}]


def test_fusion_finishes_when_every_candidate_puts_the_work_in_other_files_than_the_tasks_name(crew):
    run = (
        crew.has(ELSEWHERE)
        .follows(implementer="$WORK; seq 5 | tee -a src/T1.py >> src/T2.py")
        .run("--thread", "fusion")
    )
    assert (run["exit"], crew.ticked(), crew.files()) == (0, ["T1", "T2"], ["src/T1.py", "src/T2.py"])


def test_one_stray_file_does_not_finish_two_tasks_in_fusion(crew):
    run = crew.has(ELSEWHERE).follows(implementer="echo 1 > notes.txt").run("--thread", "fusion")
    assert (run["exit"], crew.ticked()) == (1, [])


def test_a_long_run_keeps_naming_the_files_that_it_waits_for(crew):
    run = crew.has(ELSEWHERE).run("--thread", "long-running")
    assert (run["exit"], crew.ticked()) == (1, [])
    assert "not written: lib/two.py" in run["reason"]
    assert "not written: lib/two.py" in crew.calls()[-1]["prompt"]


def designers(crew):
    """One leaves a question open, one pleases nobody, and one is good."""
    request = "# Proposal\n\nDesign authentication (need high confidence)\n"
    crew.project.commit({f"{FOLDER}/proposal.md": request, ".morph/agents.yml": "reviewers: [critic]\n"})
    endings = ["- [NEEDS CLARIFICATION: which provider?]", "- Plain passwords.", "- Passkeys."]
    crew.follows(
        designer=[f"printf '%s\\n' '{SPEC}{ending}' > {FOLDER}/spec.md" for ending in endings],
        reviewer=f"if grep -q Plain {FOLDER}/spec.md; then {score(0.2)}; else {score(1)}; fi",
    )


def spec_on_the_branch(crew):
    return crew.project.git("show", f"morph/paging:{FOLDER}/spec.md")


def test_a_request_for_high_confidence_gets_three_designs_and_the_best_is_taken(crew):
    designers(crew)
    run = crew.run()
    assert (run["thread"], run["status"], len({candidate["score"] for candidate in run["candidates"]})) == (
        "fusion",
        "waiting",
        3,
    )
    assert "Passkeys" in spec_on_the_branch(crew)
    assert (crew.run()["turns"], len(crew.calls("designer"))) == ([], 3)


def test_a_person_may_choose_the_design(crew):
    designers(crew)
    for _ in range(2):
        assert "--select NAME" in crew.run("--strategy", "manual-select", "--max-concurrent", 1)["reason"]
    assert "approval of the design" in crew.run("--select", "2")["reason"]
    assert ("Plain passwords" in spec_on_the_branch(crew), len(crew.calls("designer"))) == (True, 3)


def test_a_consensus_design_sees_the_others(crew):
    designers(crew)
    run = crew.run("--strategy", "consensus")
    assert [candidate["name"] for candidate in run["candidates"] if candidate["chosen"]] == ["consensus"]
    assert "+- Plain passwords." in crew.calls("designer")[3]["prompt"]
