"""As much of GitHub as the demo's story needs, in memory, over a real git repository."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import IO

from bot.git.mirror import Mirror, Remote
from bot.model.github.host import LEDGER_BRANCH
from bot.model.github.merge_methods import MergeMethod
from bot.model.github.people import Access, Person
from bot.model.github.pull import (
    Artifact,
    Check,
    Ci,
    Comment,
    Conclusion,
    Glance,
    Pull,
    Push,
    Reaction,
    Repository,
    Status,
    WorkflowRun,
)

AUTHOR, REVIEWER, MORPH = Person(1, "author"), Person(2, "reviewer"), Person(3, "morph[bot]")
_NAME = "demo/shop"
_CI = (Check("tests", Conclusion.SUCCESS, "ci"),)


class Stage:
    """Stands in for GitHub. First come the things that people do, then the methods of `Host` that morph calls."""

    def __init__(self, folder: Path, start: datetime) -> None:
        self.remote = Remote(folder.as_uri())
        self._git = Mirror(folder, self.remote)
        self._git.run("config", "uploadpack.allowFilter", "true")
        self._git.run("symbolic-ref", "HEAD", "refs/heads/main")
        self._clock = start
        self._ids = count(1)
        self._pulls: dict[int, Pull] = {}
        self._files: dict[int, dict[str, bytes]] = {}
        self._statuses: dict[str, dict[str, Status]] = {}
        self._reported: dict[str, datetime] = {}
        self._runs: dict[str, WorkflowRun] = {}
        self._uploads: dict[int, Mapping[str, tuple[str, str]]] = {}
        self._main = self._commit(None, {"README.md": b"# A shop\n"}, "Start", "refs/heads/main")

    def wait(self, **span: float) -> None:
        self._clock += timedelta(**span)

    def open(self, title: str, files: Mapping[str, str]) -> int:
        number = len(self._pulls) + 1
        repository = self.repository()
        url = f"{repository.url}/pull/{number}"
        self._pulls[number] = Pull(
            repository, number, url, title, "", AUTHOR, "", f"work-{number}", _NAME, "main", self._clock
        )
        self._files[number] = {}
        self.push(number, files)
        return number

    def push(self, number: int, files: Mapping[str, str]) -> None:
        """Rewrites the branch as one commit."""
        self._files[number] |= {path: text.encode() for path, text in files.items()}
        head = self._commit(self._main, self._files[number], self._pulls[number].title, f"refs/pull/{number}/head")
        self._pulls[number] = replace(self._pulls[number], head=head)

    def commit_to_main(self, files: Mapping[str, str]) -> None:
        encoded = {path: text.encode() for path, text in files.items()}
        self._main = self._commit(self._main, encoded, "Configure morph", "refs/heads/main")

    def upload(self, number: int, workflow: str, artifacts: Mapping[str, tuple[str, str]]) -> None:
        """A workflow passes on the head, and leaves artifacts that each hold one file: its name and its text."""
        run = WorkflowRun(next(self._ids), workflow, Conclusion.SUCCESS, self._clock)
        self._runs[self._pulls[number].head] = run
        self._uploads[run.id] = artifacts

    def comment(self, number: int, by: Person, body: str) -> int:
        pull = self._pulls[number]
        comment_id = next(self._ids)
        comment = Comment(comment_id, str(comment_id), by, body, self._clock, mine=by is MORPH)
        self._pulls[number] = replace(pull, comments=(*pull.comments, comment))
        return comment_id

    def merge(self, number: int, sha: str = "", method: MergeMethod = MergeMethod.SQUASH, by: Person = MORPH) -> None:
        pull = self._pulls[number]
        self._main = self._commit(self._main, self._files[number], f"{pull.title} (#{number})", "refs/heads/main")
        self._pulls[number] = replace(pull, closed_at=self._clock, merge_commit=self._main, merged_by=by)

    def now(self) -> datetime:
        return self._clock

    def repository(self) -> Repository:
        ledger = self._git.find(f"refs/heads/{LEDGER_BRANCH}")
        return Repository(_NAME, f"https://github.example/{_NAME}", "main", self._main, ledger, (MergeMethod.SQUASH,))

    def pull(self, number: int) -> Pull:
        pull = self._pulls[number]
        runs = (self._runs[pull.head],) if pull.head in self._runs else ()
        ci = Ci(tuple(self._statuses.get(pull.head, {}).values()), _CI, runs)
        return replace(pull, repository=self.repository(), ci=ci)

    def access(self, person: Person) -> Access:
        return Access.WRITE

    def pushes(self, repository: str, branch: str) -> list[Push]:
        return [
            Push(None, pull.head, AUTHOR, pull.created_at)
            for pull in self._pulls.values()
            if pull.head_branch == branch
        ]

    def reported_at(self, sha: str, context: str) -> datetime | None:
        return self._reported.get(sha)

    def ci(self, sha: str) -> Ci:
        return Ci(checks=_CI)

    def ci_of(self, commits: Sequence[str]) -> dict[str, Ci]:
        return {commit: self.ci(commit) for commit in commits}

    def artifacts_of(self, runs: Sequence[WorkflowRun]) -> dict[int, list[Artifact]]:
        return {run.id: [Artifact(run.id, name, 0, False) for name in self._uploads[run.id]] for run in runs}

    def download(self, artifact: Artifact, file: IO[bytes], limit: int) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(*self._uploads[artifact.id][artifact.name])

    def disabled_workflows(self) -> frozenset[str]:
        return frozenset()

    def requests_left(self) -> int | None:
        return None

    def is_busy(self) -> bool:
        return False

    def acts_as_app(self) -> bool:
        return False

    def some_writers(self) -> dict[int, Access]:
        return {person.id: Access.WRITE for person in self.writers()}

    def writers(self) -> frozenset[Person]:
        return frozenset({AUTHOR, REVIEWER})

    def closed_pulls(self, since: datetime, with_merged: bool = True) -> list[Glance]:
        return []

    def admins(self) -> frozenset[str]:
        return frozenset()

    def review_requests(self) -> dict[str, int]:
        return {}

    def request_review(self, number: int, logins: Sequence[str], teams: Sequence[str] = ()) -> None:
        asked = tuple(person for person in self.writers() if person.login in logins)
        self._pulls[number] = replace(self._pulls[number], requested_reviewers=asked)

    def update_branch(self, number: int, expected_head: str) -> None:
        self.push(number, {})

    def post_status(self, sha: str, status: Status, url: str) -> None:
        self._reported.setdefault(sha, self._clock)
        self._statuses.setdefault(sha, {})[status.context] = status

    def withdraw_status(self, sha: str, status: Status, url: str) -> None:
        self.post_status(sha, status, url)

    def add_comment(self, number: int, body: str) -> int:
        return self.comment(number, MORPH, body)

    def edit_comment(self, comment: int, body: str) -> None:
        for number, pull in self._pulls.items():
            edited = tuple(replace(old, body=body) if old.id == comment else old for old in pull.comments)
            self._pulls[number] = replace(pull, comments=edited)

    def react(self, reactions: dict[str, Reaction]) -> None:
        """Does nothing, because the demo does not show reactions."""

    def _commit(self, parent: str | None, files: Mapping[str, bytes], message: str, ref: str) -> str:
        commit = self._git.commit(parent, files, message)
        self._git.run("update-ref", ref, commit)
        return commit
