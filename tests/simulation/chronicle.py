"""Tells the oracle where the stand-in's pull requests and branches stand."""

from functools import cache

from tests.simulation.oracle import commands, objections, trust
from tests.simulation.oracle.content import Version
from tests.simulation.oracle.facts import Request
from tests.simulation.oracle.model import Branch


class Chronicle:
    def __init__(self, github, model, reached):
        self.github, self.model, self.reached = github, model, reached
        self.files = cache(github.repo.files)
        self._ancestors = cache(self._read_ancestors)

    def catch_up(self, pusher):
        """Returns the pull requests that have come to another commit's statuses, or back to their own."""
        model = self.model
        model.now = self.github.now()
        arrived = [pull.number for pull in self.github.pulls.values() if self._follow(pull, pusher)]
        model.take_stock()
        trust.note_levels(model)
        objections.forget_lifted(model)
        return arrived

    def _follow(self, pull, pusher):
        model = self.model
        if pull.number not in model.requests:
            model.requests[pull.number] = Request(pull.number, pull.user.login, bool(pull.repo.parent), pull.created)
        request = model.requests[pull.number]
        is_reopened = pull.open and not request.open
        request.open, request.draft, request.queued = pull.open, pull.draft, pull.queued
        request.merged, request.merged_at = pull.merged, pull.closed if pull.merged else None
        request.was_closed |= not pull.open
        request.was_queued |= pull.queued
        request.had_tests_gate |= model.rules.tests
        request.ready_since = max([pull.created, *pull.readied])
        request.lagging = pull.api_head != pull.head
        for remark in request.remarks:
            remark.commit_ids |= {review.commit for review in pull.reviews if review.id == remark.source}
        if not pull.open:
            return False
        others = [other for other in self.github.pulls.values() if other.open and not other.repo.parent]
        request.stacked = any(other.branch == pull.base for other in others)
        self._follow_branch(pull.base)
        return self._follow_head(pull, request, pusher) or is_reopened

    def _follow_branch(self, name):
        commits = [self.github.repo.branch(name)]
        while parents := self.github.repo.objects.commit(commits[-1]).parents:
            commits.append(parents[0])
        self.model.branches[name] = Branch(commits, self.files(commits[0]))

    def _follow_head(self, pull, request, pusher):
        model, tip = self.model, self.github.repo.branch(pull.base)
        last = request.version if request.versions else None
        history = self._ancestors(tip) & self._ancestors(pull.head)
        if last and (last.sha, last.base, last.history) == (pull.head, pull.base, history):
            return False
        fork = self.github.repo.objects.merge_base(tip, pull.head)
        version = Version(
            sha=pull.head,
            base=pull.base,
            fork=fork,
            history=history,
            before=self.files(fork),
            after=self.files(pull.head),
            commits={sha: self.files(sha) for sha in self._ancestors(pull.head) - history},
            at=model.now,
            pusher=pusher if last and last.sha != pull.head else None,
            rules=model.rules,
            best_levels=dict(model.best_levels),
        )
        approved = [gate for gate in last.gates if commands.is_approved(model, request, gate)] if last else []
        model.moved(request, version)
        for gate in approved:
            self.reached["approval carried over" if last in version.carries[gate] else "approval lapsed"] += 1
        return True

    def _read_ancestors(self, sha):
        parents = self.github.repo.objects.commit(sha).parents
        return frozenset([sha]).union(*map(self._ancestors, parents))
