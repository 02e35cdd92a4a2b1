"""Gathers a snapshot. Policy names each thing that it needs, and this fetches it."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace

from bot.formats.secrets.masking import masked
from bot.ledger.format import author_path, claim_paths, objection_paths, pull_path
from bot.model.events import Event, Lost, Obeyed, Seen
from bot.model.gates import State
from bot.model.github.pull import Comment, Pull, Push
from bot.model.limits import COMMENTS
from bot.model.turns import Party
from bot.policy.approvals import same_content
from bot.policy.approvals.pushers import attributions, time_of_push, unattributed
from bot.policy.approvals.status import reviewed_head
from bot.policy.ci import expected
from bot.policy.ci.earlier_heads import earlier_heads_to_read, new_earlier_checks
from bot.policy.ci.reports import reports_to_read, with_due_artifacts
from bot.policy.commands.target_commit import heads_needing_report_time
from bot.policy.event_history import every, latest
from bot.policy.lost_ledger import new_loss
from bot.policy.objections.elsewhere import revert_as_objection, unlisted_reverts
from bot.policy.requirements import new_base_requirements
from bot.policy.snapshot import MergeFacts, Snapshot
from bot.policy.status_names import SUMMARY, context
from bot.policy.trust.on_pull_request import may_use_trust, people_to_trust, trusts_more_than
from bot.policy.trust.reverts import new_reverts
from bot.reconcile import base_history, head_history
from bot.reconcile.artifacts import read_reports
from bot.reconcile.git_reader import CodeReader, PullCode, UndecidableError
from bot.reconcile.people import People
from bot.reconcile.workspace import Workspace
from bot.render.comment import MARKER, ledger_commit_in


def own_comments(pull: Pull) -> list[Comment]:
    """Returns morph's comments, oldest first. There is more than one only after two runs raced."""
    return [comment for comment in pull.comments if comment.mine and comment.body.startswith(MARKER)]


def anchor_of(pull: Pull) -> str | None:
    """Returns the ledger commit that morph's comment names."""
    comments = own_comments(pull)
    return ledger_commit_in(comments[0].body) if comments else None


@dataclass(frozen=True, slots=True)
class _OnRecord:
    events: Sequence[Event]
    objections: Sequence[Event]
    lost_commit: str | None


class SnapshotReader:
    """Remembers what cannot change within a run, and people's access until it is told to read afresh."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._host = workspace.host
        self._ledger = workspace.ledger
        self._mirror = workspace.code
        self._code_reader = CodeReader(workspace.code)
        self._code_of: dict[int, PullCode] = {}
        self._activity_of: dict[int, Future[list[Push] | None]] = {}
        self._disabled_workflows: frozenset[str] | None = None
        self.people = People(workspace)

    def pull(self, number: int) -> Pull:
        return _without_secrets(self._host.pull(number))

    def snapshot(self, pull: Pull, afresh: bool = False) -> Snapshot:
        """Gathers everything that a decision needs.

        Each step adds something that the later ones, and policy, rely on.
        """
        snapshot = self._as_on_record(pull, afresh)
        steps = (
            self._add_head,
            self._add_pushers,
            self._add_trust,
            self._add_reverts,
            self._add_expected_checks,
            self._add_reports,
            self._add_people,
            self._add_report_times,
            self._add_changes_since_approval,
        )
        for step in steps:
            snapshot = step(snapshot)
        return snapshot

    def with_merge_facts(self, snapshot: Snapshot) -> Snapshot:
        code = self._code_of[snapshot.pull.number]
        base_commits = base_history.latest_base_commits(self._mirror, code)
        ci_of_base = self._workspace.threads.submit(self._host.ci_of, base_commits)
        movement = base_history.base_movement(self._mirror, code)
        token_matters = snapshot.pull.has_merge_queue or movement.commits > 0
        facts = MergeFacts(
            ci_of_base=tuple(ci_of_base.result()[commit] for commit in base_commits),
            movement=movement,
            acts_as_app=token_matters and self._host.acts_as_app(),
        )
        return replace(snapshot, merge_facts=facts)

    def recent_commits_to_files(self, pull: Pull) -> dict[str, int]:
        return base_history.recent_commits_to(self._mirror, self._code_of[pull.number])

    def _as_on_record(self, pull: Pull, afresh: bool) -> Snapshot:
        """Reads the code and the ledger side by side."""
        if pull.too_many_comments:
            reason = f"It has more than {COMMENTS:,} comments, which is more than morph reads"
            way_out = "The author closes it and opens a new one from the same branch."
            raise UndecidableError(State.FAILURE, reason, way_out, Party.AUTHOR)
        self._activity_of = {}
        if afresh:
            self.people = People(self._workspace)
        reading_ledger = self._workspace.threads.submit(self._read_ledger, pull, afresh)
        try:
            last_seen = latest(Seen, reading_ledger.result().events) if pull.closed_at else None
            code = self._code_reader.read(pull, last_seen, afresh)
        finally:
            wait([reading_ledger])
        self._code_of[pull.number] = code
        on_record = reading_ledger.result()
        specs = code.change.specs
        has_claims = specs.claims or specs.implemented or any(seen.has_claims for seen in every(Seen, on_record.events))
        claims = self._ledger.events(claim_paths(self._host.now())) if has_claims else []
        return Snapshot(
            now=self._host.now(),
            pull=pull,
            settings=code.settings,
            change=code.change,
            lines=code.lines,
            events=tuple(on_record.events),
            shared_events=(*on_record.objections, *claims),
            codeowners=code.codeowners,
            workflows=code.workflows,
            requirements_on_base=code.requirements_on_base,
            requirements_at_fork=code.requirements_at_fork,
            broken_config=code.broken_config,
            lost_commit=on_record.lost_commit,
            rebased=head_history.rebased_commits(self._mirror, pull, code),
            own_workflows=self._workspace.own_workflows,
        )

    def _read_ledger(self, pull: Pull, afresh: bool) -> _OnRecord:
        ledger = self._ledger
        anchor = anchor_of(pull)
        if afresh or ledger.tip != pull.repository.ledger_head or (anchor and not ledger.holds(anchor)):
            ledger.refresh()
        objections = objection_paths(self._host.now())
        # Each read is a fetch, so the author's file comes along now.
        ledger.read([pull_path(pull.number), author_path(pull.author.id), *objections])
        events = ledger.events([pull_path(pull.number)])
        self._ask_ahead(pull, events)
        # The comment may be deleted, but the loss that it once showed stays on record.
        noticed = latest(Lost, events)
        named = [anchor, noticed.commit if noticed else None]
        lost = next((commit for commit in named if commit and not ledger.holds(commit)), None)
        return _OnRecord(events, ledger.events(objections), lost)

    def _ask_ahead(self, pull: Pull, events: Sequence[Event]) -> None:
        """Starts the requests that policy is sure to want, while the code is still being checked."""
        self.people.ask([pull.author, *(obeyed.origin.by for obeyed in every(Obeyed, events))])
        seen = latest(Seen, events)
        if not seen or seen.head != pull.head:
            self._activity(pull)

    def _activity(self, pull: Pull) -> Future[list[Push] | None]:
        def read() -> list[Push] | None:
            return self._host.pushes(pull.head_repository, pull.head_branch) if pull.head_repository else None

        if pull.number not in self._activity_of:
            self._activity_of[pull.number] = self._workspace.threads.submit(read)
        return self._activity_of[pull.number]

    def _add_head(self, snapshot: Snapshot) -> Snapshot:
        pull = snapshot.pull
        code = self._code_of[pull.number]
        events: list[Event] = [*new_loss(snapshot), *new_base_requirements(snapshot)]
        if same_content.is_new(pull, code.merge_base, snapshot.events):
            earlier = same_content.heads_to_compare(pull, snapshot.events)
            comparison = head_history.compare(self._mirror, earlier, pull, code)
            seen = same_content.sighting(pull, code.merge_base, code.change, snapshot.events, comparison, snapshot.now)
            if snapshot.lost_commit and not snapshot.sightings:
                # With the record gone, the time on GitHub's status is all that says when this head was reported.
                seen = replace(seen, at=pull.created_at, after_comment=0, after_review=0)
            events.append(seen)
        return snapshot.with_events(events)

    def _add_pushers(self, snapshot: Snapshot) -> Snapshot:
        if not unattributed(snapshot.events):
            return snapshot
        activity = self._activity(snapshot.pull).result()
        return snapshot.with_events(attributions(snapshot.pull, snapshot.events, activity, snapshot.now))

    def _add_trust(self, snapshot: Snapshot) -> Snapshot:
        paths = [author_path(person.id) for person in people_to_trust(snapshot)]
        snapshot = replace(snapshot, author_events=tuple(self._ledger.events(paths)))
        code = self._code_of[snapshot.pull.number]
        if code.base_tip == code.merge_base or not snapshot.pull.into_default or not may_use_trust(snapshot):
            return snapshot
        at_fork = base_history.settings_at(self._mirror, code.merge_base)
        if not trusts_more_than(at_fork, snapshot):
            return snapshot
        # The settings have granted trust since the branch began. Only GitHub's log says if that was before the push.
        repository = snapshot.pull.repository
        pushed_at = time_of_push(snapshot.events)
        log = self._host.pushes(repository.name, repository.default_branch) or []
        tip_by_then = next((push.after for push in log if push.at < pushed_at), code.merge_base)
        return replace(snapshot, settings_at_push=base_history.settings_at(self._mirror, tip_by_then))

    def _add_reverts(self, snapshot: Snapshot) -> Snapshot:
        recent = self._code_of[snapshot.pull.number].recent
        objections = [
            revert_as_objection(revert, base_history.work_undone_by(self._mirror, revert), snapshot)
            for revert in unlisted_reverts(recent, snapshot)
        ]
        return snapshot.with_events([*new_reverts(recent, snapshot.author_events, snapshot.now), *objections])

    def _add_expected_checks(self, snapshot: Snapshot) -> Snapshot:
        # The branch's log has been asked for if the head is new, which is when it matters.
        activity = self._activity_of.get(snapshot.pull.number)
        log = activity.result() if activity else None
        if heads := earlier_heads_to_read(snapshot, log or ()):
            ci_of_head = self._host.ci_of(heads)
            snapshot = snapshot.with_events(new_earlier_checks(snapshot, [ci_of_head[head] for head in heads]))
        if not expected.may_wait_for_disabled_workflow(snapshot):
            return snapshot
        if self._disabled_workflows is None:
            self._disabled_workflows = self._host.disabled_workflows()
        return replace(snapshot, workflows=replace(snapshot.workflows, disabled=self._disabled_workflows))

    def _add_reports(self, snapshot: Snapshot) -> Snapshot:
        key = reports_to_read(snapshot)
        if not key:
            return snapshot
        wanting_what_is_due = replace(snapshot, settings=with_due_artifacts(snapshot))
        base_tip = self._code_of[snapshot.pull.number].base_tip
        return snapshot.with_events([read_reports(self._workspace, wanting_what_is_due, base_tip, key)])

    def _add_people(self, snapshot: Snapshot) -> Snapshot:
        return replace(snapshot, directory=self.people.directory(snapshot))

    def _add_report_times(self, snapshot: Snapshot) -> Snapshot:
        default_branch = snapshot.pull.repository.default_branch
        asked = {
            seen.id: self._workspace.threads.submit(
                self._host.reported_at, seen.head, context(SUMMARY, seen.base_branch, default_branch)
            )
            for seen in heads_needing_report_time(snapshot)
        }
        return replace(snapshot, report_times={seen_id: answer.result() for seen_id, answer in asked.items()})

    def _add_changes_since_approval(self, snapshot: Snapshot) -> Snapshot:
        reviewed = reviewed_head(snapshot)
        if not reviewed:
            return snapshot
        code = self._code_of[snapshot.pull.number]
        return replace(snapshot, since_approval=head_history.diff_since(self._mirror, reviewed, snapshot.pull, code))


def _without_secrets(pull: Pull) -> Pull:
    """Masks the secrets in a pull request's title and commands.

    Policy cuts and recases what people write, after which a secret in it could no longer be recognised.
    """

    def with_masked_body(comment: Comment) -> Comment:
        return replace(comment, body=masked(comment.body))

    def may_hold_commands(comment: Comment) -> bool:
        return not comment.mine and "/morph" in comment.body.lower()

    return replace(
        pull,
        title=masked(pull.title),
        comments=tuple(
            with_masked_body(comment) if may_hold_commands(comment) else comment for comment in pull.comments
        ),
        reviews=tuple(replace(review, comment=with_masked_body(review.comment)) for review in pull.reviews),
    )
