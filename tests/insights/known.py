"""A small history whose figures can be worked out on paper."""

from datetime import UTC, datetime, timedelta

from bot.model.gates import Gate
from bot.model.runs import AgentTurn, Bundle, Checkpoint, Intervention, Role, Run, RunStatus, Thread, TurnOutcome, Usage
from tests.insights.story import Story, commit_ledger, feature_files, record_run

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
SQL, XSS = "security/sql-injection", "security/xss"


def day(number):
    return MONDAY + timedelta(days=number)


def turn(role, seconds, outcome=TurnOutcome.DONE, **usage):
    return AgentTurn(role, "claude", day(1), day(1) + timedelta(seconds=seconds), outcome, usage=Usage(**usage))


def write_history(project, title="Add paging", task="Stream the rows"):
    one = Story(1, "author", day(0), feature="paging").push(waiting=[Gate.DESIGN])
    one.after(hours=2).approve(Gate.DESIGN).after(hours=1).push(lapses=Gate.DESIGN)
    one.after(hours=1).approve(Gate.DESIGN).push(done=3, rules={SQL: 2})
    one.after(hours=1).push(rules={SQL: 1}).after(hours=1).push()
    one.after(hours=2).approve(Gate.MERGE).merge(title)
    two = Story(2, "author", day(1)).push(draft=True).after(hours=5).push(rules={XSS: 1})
    two.after(hours=1).waive(XSS).after(hours=3).approve(Gate.MERGE).merge("Show names").after(days=2).revert()
    three = Story(3, "maintainer", day(2)).push().approve(Gate.MERGE, automatic=True).merge("Fix a typo")
    four = Story(4, "outsider", day(2)).push(rules={SQL: 1}).after(hours=6).close()
    five = Story(5, "outsider", day(4), feature="export").push(waiting=[Gate.DESIGN])
    commit_ledger(project, one, two, three, four, five)
    project.commit(feature_files("paging", ("Page the list", "done")) | feature_files("export", (task, "pending")))

    turns = (
        turn(Role.IMPLEMENTER, 100, input_tokens=900, output_tokens=100, cost=0.25, tools={"Read": 3, "Edit": 1}),
        turn(Role.IMPLEMENTER, 50, TurnOutcome.CRASHED),
        turn(Role.REVIEWER, 30, input_tokens=3000, cost=0.5, tools={"Read": 2, "mcp__docs__search": 1}),
    )
    checkpoints = (Checkpoint(day(1), ("T1",), False), Checkpoint(day(1), ("T1",), True, retry=1))
    parallel = Run(
        *("paging-1", "paging", Thread.PARALLEL, RunStatus.COMPLETED, day(1), day(1) + timedelta(seconds=150)),
        workers=3,
        turns=turns,
        checkpoints=checkpoints,
        bundles=(Bundle(day(1), "a" * 40, ("T1",), decisions=("Cursors, not offsets",)),),
    )
    waiting = Run(
        *("export-1", "export", Thread.BASE, RunStatus.WAITING, day(4), day(4) + timedelta(seconds=50)),
        turns=(turn(Role.DESIGNER, 50),),
        interventions=(Intervention(day(4), "The design needs approval"),),
    )
    record_run(project, parallel)
    record_run(project, waiting)
