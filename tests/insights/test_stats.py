import csv
import io
import json
from dataclasses import replace
from datetime import timedelta

import pytest

from bot.config.settings import Settings
from bot.insights.history import History, by_feature
from bot.insights.period import Period
from bot.insights.pulls import record_of
from bot.insights.stats import stats_of
from bot.ledger.format import encode
from bot.model.commands import Verb
from bot.model.events import AuthorEvent
from bot.model.gates import Gate, GateResult, State
from tests.credentials import github_token
from tests.insights.known import SQL, XSS, day, write_history
from tests.insights.story import Story, commit_ledger, commit_ledger_files, feature_files
from tests.project import Project

HOUR = 3600


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("known") / "shop")
    write_history(project)
    return project


@pytest.fixture(scope="module")
def figures(known):
    return known.json("stats", "--until", "2026-03-15")


def record(story):
    return record_of(story.events, Settings())


def stats(*stories):
    scores = [event for story in stories for event in story.events if isinstance(event, AuthorEvent)]
    return stats_of(History(list(map(record, stories)), scores), (), Settings(), now=max(each.now for each in stories))


def test_counts_and_rates(figures):
    project = figures["project"]
    assert [project[key] for key in ("pulls", "merged", "closed_unmerged", "open")] == [5, 3, 1, 1]
    assert (project["features_completed"], project["reverted"], project["merged_unattended"]) == (1, 1, 1)
    # #1 has two checkpoints and fails the second; #2 and #4 fail their only one; #3 and #5 pass theirs.
    assert project["first_try"] == {"count": 3, "of": 6, "rate": 0.5}
    assert project["iterations"] == {"1": 2, "3": 1}
    assert project["mean_iterations"] == pytest.approx(5 / 3)
    assert project["approved_automatically"] == {"count": 1, "of": 4, "rate": 0.25}
    assert project["median_seconds_to_merge"] == 8 * HOUR


def test_time_at_each_gate_leaves_out_drafts_and_waits_that_go_on(figures):
    gates = {gate["gate"]: gate for gate in figures["project"]["gates"]}
    waits = {name: (gate["waited"], gate["median_seconds"], gate["p90_seconds"]) for name, gate in gates.items()}
    assert waits == {
        "checkpoint": (3, 2 * HOUR, 6 * HOUR),  # 2, 1 and 6 hours
        "design": (1, 3 * HOUR, 3 * HOUR),  # 2, and 1 more after the lapse
        "tasks": (0, None, None),
        "merge": (3, 3 * HOUR, 6 * HOUR),  # 6, 3 and 0, without the time in which the author was fixing
    }
    assert gates["design"]["lapsed"] == 1
    assert [(each["pull"], each["gate"]) for each in figures["project"]["waiting"]] == [(5, "design")]


def test_a_finding_that_outlasts_a_push_counts_once(figures):
    assert figures["project"]["rules"] == [
        {"rule": SQL, "pulls": 2, "findings": 3, "waived": 0, "pulls_unwaived": 2},
        {"rule": XSS, "pulls": 1, "findings": 1, "waived": 1, "pulls_unwaived": 0},
    ]


def test_the_timeline_has_a_step_for_each_day(figures):
    steps = figures["project"]["timeline"]
    assert (steps[0]["start"], steps[-1]["start"], len(steps)) == ("2026-03-02", "2026-03-15", 14)
    assert [step["merged"] for step in steps[:4]] == [1, 1, 1, 0]
    assert [step["first_try"]["rate"] for step in steps[:5]] == [0.5, 0, 0.5, None, 1]


def test_threads(figures):
    everything = figures["threads"]["all"]
    assert (everything["runs"], everything["mean_seconds"], everything["interventions"]) == (2, 100, 1)
    assert (everything["tokens"], everything["peak_tokens"], everything["mean_tokens"]) == (4000, 3000, 2000)
    assert (everything["cost"], everything["turns_with_cost"]) == (0.75, 2)
    assert everything["tool_calls"] == {"Read": 5, "Edit": 1, "mcp__docs__search": 1}
    assert everything["parallel_efficiency"] == 180 / (150 * 3)
    rates = {role["role"]: role["passed"]["rate"] for role in figures["threads"]["roles"]}
    assert rates == {"designer": 1, "implementer": 0.5, "reviewer": 1}


def test_what_no_agent_reported_is_unknown_and_not_zero(figures):
    base = figures["threads"]["by_thread"]["base"]
    assert [base[key] for key in ("tokens", "cost", "tool_calls", "parallel_efficiency")] == [None] * 4


def test_low_efficiency_is_an_alert_that_names_an_action(known):
    assert "- ALERT: Parallel efficiency was 40% with 3 workers" in (text := known.morph("stats").stdout)
    assert "`morph plan paging`" in text


def test_a_period_takes_whole_days(known):
    project = known.json("stats", "--since", "2026-03-03", "--until", "2026-03-03")["project"]
    assert ([merge["pull"] for merge in project["latest_merges"]], project["reverted"]) == ([2], 0)


@pytest.mark.parametrize("period", [("--since", "30d"), ("--until", "2020-01-01"), ("--since", "9999-12-31")])
def test_a_period_with_nothing_in_it_says_when_there_was_something(project, period):
    commit_ledger(project, Story(1, "author", day(4)).push().merge())
    assert "The latest record is from 2026-03-06" in project.morph("stats", *period).stdout


def test_the_headline_is_the_share_of_merges_with_nobody_asked(project):
    def merged(number):
        story = Story(number, "author", day(number), f"feature-{number}").push(waiting=[Gate.DESIGN])
        return story.approve(Gate.DESIGN, automatic=number > 2).approve(Gate.MERGE, automatic=number > 2).merge()

    commit_ledger(project, *map(merged, range(1, 5)))
    text = " ".join(project.morph("stats", "--until", "2026-03-06").stdout.split())
    assert "Merged with nobody asked 50% 2 of 4 merges; up from 0% to 100%" in text


def test_unattended_merges_that_a_fix_rewrote_are_counted(project):
    project.commit({"README.md": "Shop\n"})
    stories = []
    for number, automatic in enumerate((True, True, False), 1):
        story = Story(number, "author", day(number)).push().approve(Gate.MERGE, automatic=automatic)
        story.head = project.commit({f"part_{number}.py": "FEE = 1\n"})
        stories.append(story.merge())
    project.commit({"part_1.py": "FEE = 2\n"}, "Fix the fee")
    commit_ledger(project, *stories)
    unattended = project.json("stats")["project"]["unattended"]
    assert unattended["fixed_later"] == {"count": 1, "of": 2, "rate": 0.5}
    assert unattended["others_fixed_later"] == {"count": 0, "of": 1, "rate": 0}


def test_every_feature_is_listed_with_or_without_a_ledger(project):
    project.write(feature_files("half", ("One", "done"), ("Two", "pending")) | feature_files("over", ("One", "done")))
    project.write({".morph/features/idea/spec.md": "# Idea\n"})
    project.write(feature_files("broken") | {".morph/features/broken/tasks.json": "[{"})
    states = {"broken": "unreadable", "half": "in progress", "idea": "spec only", "over": "finished"}
    assert {item["feature"]: item["state"] for item in project.json("stats")["features"]} == states
    assert "broken/tasks.json:1" in project.morph("stats", "--format", "markdown").stdout

    commit_ledger(project, Story(1, "author", day(0), feature="new").push(done=2))
    (new,) = [item for item in project.json("stats")["features"] if item["state"] == "proposed"]
    assert (new["feature"], new["open_pulls"], new["done_in_open_pulls"], new["total"]) == ("new", [1], 2, 3)


def test_only_a_step_that_goes_on_after_the_period_is_unfinished(known):
    assert not known.json("stats", "--until", "2026-03-15")["project"]["timeline"][-1]["unfinished"]
    steps = known.json("stats", "--until", "2026-04-15")["project"]["timeline"]
    assert [step["start"] for step in steps if step["unfinished"]] == ["2026-04-13"]


@pytest.mark.parametrize(
    "period", [("--since", "03/04/2026"), ("--since", "9" * 30 + "d"), ("--since", "1d", "--until", "2d")]
)
def test_a_period_that_makes_no_sense_is_refused(known, period):
    assert known.morph("stats", *period).exit_code == 2


def test_no_history_gives_advice_and_no_zeros(project):
    text = project.morph("stats").stdout
    assert "git fetch origin morph-ledger" in text
    assert "0" not in text
    assert [project.json("stats")[key] for key in ("project", "threads")] == [None, None]
    assert project.morph("stats", "--format", "csv").stdout.count("\n") == 1


@pytest.mark.parametrize("command", ["stats", "state", "learn"])
def test_a_damaged_line_is_reported_with_its_place(project, command):
    events = Story(7, "author", day(0)).push().events
    commit_ledger_files(project, {"pulls/0/7.jsonl": encode(events[:2]) + encode(events[2:3])[:-9] + b"\n"})
    result = project.morph(command)
    assert result.exit_code == 2
    assert "pulls/0/7.jsonl:3" in result.stderr


def test_peoples_text_stays_text(project):
    title, task = '=HYPERLINK("x");+1 | @all <b>\x1b[31m', f" -2+3\nwith {github_token()}"
    write_history(project, title, task)
    outputs = {form: project.morph("stats", "--format", form).stdout for form in ("csv", "markdown", "text", "json")}
    rows = {tuple(row[:3]): row[3] for row in csv.reader(io.StringIO(outputs["csv"]))}
    assert rows["project.latest_merges", "#1", "title"].startswith("'=HYPERLINK")
    assert rows["features", "export", "next_task"].startswith("'")
    assert rows["project.gates", "design", "median_seconds"] == "10800.0"
    assert "\\| @\u200ball &lt;b&gt;" in outputs["markdown"]
    for output in (*outputs.values(), project.morph("state").stdout):
        assert "\x1b" not in output
        assert github_token() not in output


def test_state(known):
    state = json.loads(known.morph("state").stdout)
    assert list(state) == ["version", "project", "threads", "features", "metadata"]
    export, paging = state["features"]
    assert (paging["workflow"], paging["phase"], paging["tasks"]["done"]) == ("standard", "sync", 1)
    assert paging["approvals"][0]["at"] == "2026-03-02T11:00:00Z"
    assert paging["thread_metrics"]["tokens"] == 4000
    assert paging["bundles"][0]["decisions"] == ["Cursors, not offsets"]
    assert export["trust"] == {"author": "outsider", "level": "low", "rate": None, "evidence": 0}
    assert [state["metadata"][key] for key in ("features", "tasks_done", "pull_requests", "threads")] == [2, 1, 5, 2]


def test_trust_over_time_rises_with_evidence_and_falls_at_a_revert():
    merges = [Story(number, "author", day(number)).push().approve(Gate.MERGE).merge() for number in range(1, 11)]
    merges[-1].after(days=1).revert()
    (author,) = stats(*merges).authors
    assert [each.level for each in author.over_time] == ["low"] * 4 + ["medium"] * 5 + ["high", "low"]
    assert author.rate == 0.9


def test_an_approved_gate_that_waits_for_another_is_not_waiting_for_people():
    story = Story(1, "author", day(0)).push(rules={SQL: 1}).after(hours=1)
    story.verdict(merge=GateResult(State.PENDING, "Approved; waiting for checkpoint", approver="reviewer"))
    assert record(story.after(hours=5).close()).time.by_gate == {Gate.CHECKPOINT: 6 * HOUR}


def test_time_spent_closed_is_no_wait():
    story = Story(1, "author", day(0)).push().after(hours=1).close().after(days=9).verdict()
    assert not record(story).closed
    assert record(story.after(hours=2).approve(Gate.MERGE).merge()).time.by_gate == {Gate.MERGE: 3 * HOUR}


def test_iterations_before_a_resume_still_count():
    story = Story(1, "author", day(0)).push(rules={SQL: 1}).push(rules={SQL: 1}).command(Verb.RESUME).push()
    assert record(story).iterations == 3


def test_a_feature_that_two_pull_requests_finish_side_by_side_is_completed_once():
    first, second, later = (Story(number, "author", day(number), "paging", tasks=4) for number in (1, 2, 3))
    first.push(done=2).merge()
    second.push(done=2).merge()
    later.push().merge()
    pulls = list(map(record, (first, second, later)))
    assert by_feature(pulls, ())["paging"].completed is None
    pulls[1] = replace(pulls[1], ticked=("paging/T008", "paging/T009"))
    assert by_feature(pulls, ())["paging"].completed == day(2)


def test_slow_gates_and_waived_rules_get_advice_only_with_enough_cases():
    def slow(number):
        story = Story(number, "author", day(number)).push(rules={XSS: 1}).waive(XSS)
        return story.after(days=2).approve(Gate.MERGE).merge()

    assert not stats(slow(1), slow(2)).recommendations
    advice = " ".join(each.finding for each in stats(*map(slow, range(1, 6))).recommendations)
    assert "wait for a reviewer wait for more than a day" in advice
    assert f"Often waived: `{XSS}` (5 of 5)" in advice


@pytest.mark.parametrize(("days", "step", "count"), [(0, "day", 1), (70, "week", 11), (400, "month", 14)])
def test_longer_periods_take_longer_steps(days, step, count):
    period = Period.between(day(0), day(0) + timedelta(days=days))
    assert (period.step, len(period.starts)) == (step, count)
