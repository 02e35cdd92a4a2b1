"""When a pull request is ready for a person, morph asks someone who can approve it for a review."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.model.events import Acted
from bot.model.gates import APPROVABLE, Gate, State
from bot.model.turns import Party
from bot.model.verdict import Verdict
from bot.policy.approvals.eligibility import Approvers
from bot.policy.approvals.groups import ApproverGroup, is_address, is_team
from bot.policy.event_history import every
from bot.policy.gates.inputs import GateInputs
from bot.policy.merge.work_in_progress import work_in_progress_mark
from bot.policy.snapshot import Snapshot
from bot.policy.trust.ownership import owners_by_path

_FIRST_REQUEST = "first-review"
_MOST_REVIEWERS = 3
_MUST_PASS_FIRST = (Gate.CHECKPOINT, Gate.CI, Gate.TESTS)


@dataclass(frozen=True, slots=True)
class ReviewRequest:
    occasion: str
    """morph asks once for each: the first time that it is ready, and after each rejection has been answered."""
    groups: tuple[ApproverGroup, ...]
    """One person or team is to be asked from each."""


def due_review_request(snapshot: Snapshot, inputs: GateInputs, verdict: Verdict) -> ReviewRequest | None:
    if not snapshot.settings.approvals.request_review or not _is_ready_for_a_person(snapshot, inputs, verdict):
        return None
    done = {acted.subject for acted in every(Acted, snapshot.events) if acted.action == "request"}
    asked = {person.login.lower() for person in snapshot.pull.requested_reviewers}
    for rejection in inputs.commands.rejections.values():
        reviewer = rejection.origin.by.login.lower()
        occasion = f"again-after-{rejection.id}"
        if rejection.id in inputs.commands.revised_since and occasion not in done and reviewer not in asked:
            return ReviewRequest(occasion, (frozenset({reviewer}),))

    if verdict.state is not State.PENDING or _FIRST_REQUEST in done or _someone_is_on_it(snapshot):
        return None
    groups = [group for group in _groups_to_ask(snapshot, inputs, verdict) if group]
    return ReviewRequest(_FIRST_REQUEST, tuple(groups)) if groups else None


def candidates_in(group: ApproverGroup, snapshot: Snapshot) -> list[str]:
    """Returns the group's people who can approve. A team that the token cannot read is a candidate as a whole."""
    directory = snapshot.directory
    names: set[str] = set()
    for name in group:
        names.update(directory.teams.get(name) or [name])
    barred = {person.login.lower() for person in Approvers(snapshot).contributors[Gate.MERGE]}
    people = {name for name in names if not is_team(name) and not is_address(name) and not name.endswith("[bot]")}
    if directory.writers is not None:
        people &= {person.login.lower() for person in directory.writers}
    return sorted(people - barred) or sorted(name for name in names if is_team(name))


def choose_reviewers(
    request: ReviewRequest, snapshot: Snapshot, commits_to_files: Mapping[str, int], waiting: Mapping[str, int]
) -> list[str]:
    """Prefers someone who has lately worked on the changed files, and among those whoever has least waiting."""
    chosen: list[str] = []
    for group in request.groups:
        candidates = candidates_in(group, snapshot)
        if candidates and set(candidates).isdisjoint(chosen):
            knowing = [login for login in candidates if commits_to_files.get(login)] or candidates
            chosen.append(min(knowing, key=lambda login: (waiting.get(login, 0), -commits_to_files.get(login, 0))))
    return chosen[:_MOST_REVIEWERS]


def _is_ready_for_a_person(snapshot: Snapshot, inputs: GateInputs, verdict: Verdict) -> bool:
    pull = snapshot.pull
    if pull.closed_at or pull.draft or work_in_progress_mark(pull) or inputs.commands.holds or inputs.commands.abort:
        return False
    return verdict.summary.party is Party.REVIEWER and all(verdict.gates[gate].passes for gate in _MUST_PASS_FIRST)


def _someone_is_on_it(snapshot: Snapshot) -> bool:
    """Returns whether someone has been asked to review, or has.

    GitHub forgets a request once the review is in, so a review counts as one.
    """
    pull = snapshot.pull
    people = [*pull.requested_reviewers, *(review.comment.author for review in pull.reviews)]
    return bool(pull.requested_teams) or any(not person.is_bot and person.id != pull.author.id for person in people)


def _groups_to_ask(snapshot: Snapshot, inputs: GateInputs, verdict: Verdict) -> list[ApproverGroup]:
    """Returns the named approvers of the first gate that waits or, where anyone may approve, the files' owners."""
    for gate in APPROVABLE:
        result = verdict.gates[gate]
        if result.state is State.PENDING and not result.automatic and inputs.approvals[gate].missing:
            if admins := inputs.approvals[gate].admins:
                return [frozenset(login.lower() for login in admins)]
            if any(inputs.approvals[gate].missing):
                return list(inputs.approvals[gate].missing)
            return [frozenset().union(*owners_by_path(snapshot).values())]
    return []
