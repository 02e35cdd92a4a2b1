"""Snapshots built by hand, for tests that call `decide` with no GitHub and no git."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.files import FileChange, Version
from bot.model.github.merge_methods import MergeMethod
from bot.model.github.people import Access, Person
from bot.model.github.pull import Ci, Comment, Pull, Push, Repository, Status
from bot.policy.approvals.pushers import attributions
from bot.policy.approvals.same_content import Comparison, sighting
from bot.policy.snapshot import Directory, MergeFacts, Snapshot

OPENED = datetime(2026, 3, 2, 9, tzinfo=UTC)
HEAD, BASE = "a" * 40, "b" * 40
AUTHOR, REVIEWER, ADMIN, OUTSIDER = (
    Person(1, "author"),
    Person(2, "reviewer"),
    Person(3, "admin"),
    Person(4, "outsider"),
)
ACCESS = {AUTHOR.id: Access.WRITE, REVIEWER.id: Access.WRITE, ADMIN.id: Access.ADMIN, OUTSIDER.id: Access.READ}
TRUSTED = {"trust": {"authors": {"author": "maximum"}}}


def snapshot(*said, path="app.py", settings=None, statuses=None, **about_pull):
    """A pull request that morph saw when it opened. `said` are pairs of a person and a comment, five minutes apart."""
    comments = tuple(
        Comment(number, f"comment-{number}", person, body, OPENED + timedelta(minutes=5 * number))
        for number, (person, body) in enumerate(said, start=1)
    )
    pull = Pull(
        repository=Repository("acme/shop", "https://github.example/acme/shop", "main", BASE, None, tuple(MergeMethod)),
        number=1,
        node_id="pull-1",
        title="Greet people",
        body="",
        author=AUTHOR,
        head=HEAD,
        head_branch="greet",
        head_repository="acme/shop",
        base_branch="main",
        created_at=OPENED,
        ci=Ci(tuple(Status(name, state, "") for name, state in (statuses or {}).items())),
    )
    pull = replace(pull, **about_pull)
    change = Change((FileChange(None, Version(path, "blob"), added=1),))
    seen = sighting(pull, BASE, change, (), Comparison(), OPENED)
    pushed = attributions(pull, [seen], [Push(None, HEAD, AUTHOR, OPENED)], OPENED)
    return Snapshot(
        now=OPENED + timedelta(minutes=5 * len(said) + 1),
        pull=replace(pull, comments=comments),
        settings=Settings.model_validate(settings or {}),
        change=change,
        events=(seen, *pushed),
        directory=Directory(ACCESS, writers=frozenset({AUTHOR, REVIEWER, ADMIN})),
        report_times={seen.id: OPENED},
        merge_facts=MergeFacts(),
    )
