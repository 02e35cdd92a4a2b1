"""Who each pull request waits for: in `morph stats`, and in `morph inbox`."""

from dataclasses import replace

import pytest

from bot.model.events import Decided
from bot.model.gates import Gate
from bot.model.turns import Party, Turn
from tests.insights.known import SQL, day
from tests.insights.story import Story, commit_ledger
from tests.project import Project

HOUR = 3600


def recorded(story, title, turn, risk="low"):
    """Adds to the latest verdict what release 0.1.0 did not record."""
    assert isinstance(story.events[-1], Decided)
    url = f"https://github.example/acme/shop/pull/{story.number}"
    story.events[-1] = replace(story.events[-1], title=title, url=url, turn=turn, risk=risk, reason="Merge: Waiting")
    return story


def opened(number, author="author"):
    return Story(number, author, day(number)).push()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("waiting") / "shop")
    project.git("remote", "add", "origin", "git@github.example:acme/shop.git")
    commit_ledger(
        project,
        recorded(opened(1), "Asked \x1b[31m", Turn(Party.REVIEWER, ("Reviewer", "maintainer"), ("Reviewer",)), "high"),
        recorded(opened(2), "For a team", Turn(Party.REVIEWER, ("@acme/web",))),
        recorded(opened(3), "Running", Turn(Party.CI)),
        opened(4, "reviewer"),
        Story(5, "author", day(5)).push(rules={SQL: 1}),
        opened(6).approve(Gate.MERGE),
        Story(7, "author", day(7)).push(draft=True),
        opened(8).approve(Gate.MERGE).merge(),
    )
    return project


@pytest.mark.parametrize(
    ("login", "to_review", "as_author", "could_take"),
    [
        ("reviewer", [1, 6], [], [2]),
        ("@REVIEWER", [1, 6], [], [2]),
        ("maintainer", [], [], [1, 2, 4]),
        ("author", [], [5, 6, 7], [4]),
        ("acme/web", [2], [], [4]),
    ],
)
def test_whose_inbox_each_is_in(clone, login, to_review, as_author, could_take):
    inbox = clone.json("inbox", login)
    numbers = [[item["pull"] for item in inbox[part]] for part in ("to_review", "as_author", "could_take")]
    assert numbers == [to_review, as_author, could_take]


def test_an_item_has_its_title_link_wait_reason_and_risk(clone):
    text = clone.morph("inbox", "reviewer").stdout
    assert "#1 Asked" in text
    assert " d for Reviewer to review it, high risk\n      Merge: Waiting\n" in text
    assert "https://github.example/acme/shop/pull/1\n" in text
    assert "\x1b" not in text


def test_a_ledger_from_the_first_release_gets_its_links_from_the_remote(clone):
    assert "https://github.example/acme/shop/pull/5\n" in clone.morph("inbox", "author").stdout


def test_without_a_ledger_it_does_not_say_that_nothing_waits(project):
    assert project.morph("inbox", "author").stdout.startswith("This clone has no ledger")


def test_a_recent_period_does_not_hide_what_is_stuck(clone):
    waiting = clone.json("stats", "--since", "1d")["project"]["waiting"]
    assert [item["pull"] for item in waiting] == [1, 2, 3, 4, 5, 6, 7]
    assert [item["party"] for item in waiting[3:]] == ["reviewer", "author", "merger", "author"]


def test_an_earlier_period_gives_the_reasons_of_that_time(project):
    story = Story(1, "author", day(0)).push(rules={SQL: 1}).after(days=2).push().after(days=1)
    commit_ledger(project, story.approve(Gate.MERGE).merge("Paging"))
    (item,) = project.json("stats", "--until", "2026-03-03T09:00")["project"]["waiting"]
    assert (item["title"], item["party"], item["seconds"]) == ("Paging", "author", 24 * HOUR)
    assert item["reason"] == "Checkpoint: 1 error"


def test_the_authors_time_is_not_blamed_on_reviewers(project):
    def fixed_slowly(number):
        story = Story(number, "author", day(number)).push(rules={f"custom/{number}": 1}).after(days=3).push()
        return story.after(minutes=10).approve(Gate.MERGE).merge()

    commit_ledger(project, *map(fixed_slowly, range(1, 7)))
    stats = project.json("stats")
    medians = {turn["party"]: turn["median_seconds"] for turn in stats["project"]["turns"]}
    assert medians == {"author": 72 * HOUR, "reviewer": 600}
    advice = " ".join(f"{item['finding']} {item['action']}" for item in stats["recommendations"])
    assert "for their author" in advice
    assert "approvers" not in advice
