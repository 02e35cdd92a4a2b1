"""Turns the objects in GitHub's GraphQL answers into morph's values."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bot.github import nodes
from bot.github.checks import ci_from_rollup
from bot.github.payloads import parse
from bot.github.replies import Json
from bot.model.errors import HostError
from bot.model.findings import digest_of
from bot.model.github.merge_methods import MergeMethod
from bot.model.github.people import GHOST, Access, Person
from bot.model.github.pull import (
    HIDDEN_TEAM,
    Comment,
    Glance,
    Mergeability,
    Pull,
    Reaction,
    RecentMerge,
    Repository,
    Review,
    ReviewState,
    ReviewThread,
)

_COPILOT = "copilot-swe-agent[bot]"
_MERGEABILITY = {
    "CLEAN": Mergeability.READY,
    "HAS_HOOKS": Mergeability.READY,
    "UNSTABLE": Mergeability.READY,
    "BLOCKED": Mergeability.BLOCKED,
    "DRAFT": Mergeability.BLOCKED,
    "BEHIND": Mergeability.BEHIND,
    "DIRTY": Mergeability.CONFLICTED,
}
_WRITE_ACCESS = {"ADMIN": Access.ADMIN, "MAINTAIN": Access.WRITE, "WRITE": Access.WRITE}
_REVIEW_STATES = {"APPROVED": ReviewState.APPROVED, "CHANGES_REQUESTED": ReviewState.CHANGES_REQUESTED}


def person(node: nodes.ActorNode | None) -> Person:
    if not node or not node.database_id:
        return GHOST
    if node.kind == "Bot":
        # GraphQL leaves the suffix off, and REST does not.
        return Person(node.database_id, node.login.removesuffix("[bot]") + "[bot]")
    return Person(node.database_id, node.login)


def repository(node: nodes.RepositoryNode) -> Repository:
    if not node.default_branch_ref:
        raise HostError(f"{node.name_with_owner} has no commits yet. Push its default branch first.", 409)
    allowed = {
        MergeMethod.SQUASH: node.squash_merge_allowed,
        MergeMethod.MERGE: node.merge_commit_allowed,
        MergeMethod.REBASE: node.rebase_merge_allowed,
    }
    return Repository(
        name=node.name_with_owner,
        url=node.url,
        default_branch=node.default_branch_ref.name,
        default_head=node.default_branch_ref.target.oid,
        ledger_head=node.ledger.target.oid if node.ledger else None,
        merge_methods=tuple(method for method in MergeMethod if allowed[method]),
    )


def pull(answer: nodes.PullAnswer) -> Pull:
    """Returns the pull request without the lists that may run past their first page."""
    node, home = answer.pull_request, repository(answer)
    methods = tuple(method for method in home.merge_methods if _rules_allow(method, node.base_ref))
    base_is_a_head = bool(node.base_ref and node.base_ref.associated_pull_requests.total_count)
    merge_commit = merged_by = None
    if node.state == "MERGED":
        # GitHub names no merge commit for some pull requests that were merged by a push.
        merge_commit = node.merge_commit.oid if node.merge_commit else node.head_ref_oid
        merged_by = person(node.merged_by)
    return Pull(
        repository=replace(home, merge_methods=methods),
        number=node.number,
        node_id=node.id,
        title=node.title,
        body=node.body,
        author=person(node.author),
        head=node.head_ref_oid,
        head_branch=node.head_ref_name,
        head_repository=node.head_repository.name_with_owner if node.head_repository else None,
        base_branch=node.base_ref_name,
        created_at=node.created_at,
        draft=node.is_draft,
        closed_at=None if node.state == "OPEN" else node.closed_at,
        merge_commit=merge_commit,
        merged_by=merged_by,
        mergeability=_MERGEABILITY.get(node.merge_state_status, Mergeability.UNKNOWN),
        stacked=bool(node.stack) or (base_is_a_head and node.base_ref_name != home.default_branch),
        was_retargeted=bool(node.retargets.nodes),
        has_merge_queue=node.is_merge_queue_enabled,
        queued=node.is_in_merge_queue,
        labels=tuple(label.name for label in node.labels.nodes),
        ready_at=node.readied.nodes[-1].created_at if node.readied.nodes else None,
        requested_reviewers=tuple(requested_people(node.review_requests.nodes)),
        requested_teams=tuple(_requested_teams(node.review_requests.nodes)),
        requested_by=_who_asked_copilot(node),
        required_checks=tuple(dict.fromkeys(_required_checks(node.base_ref))),
        recent_merges=tuple(_recent_merges(answer)),
    )


def listed_writers(answer: nodes.PullAnswer) -> dict[int, Access]:
    edges = answer.collaborators.edges if answer.collaborators else None
    return {
        edge.node.database_id: _WRITE_ACCESS[edge.permission]
        for edge in edges or ()
        if edge and edge.node.database_id and edge.permission in _WRITE_ACCESS
    }


def requested_people(requests: Iterable[nodes.ReviewRequestNode]) -> Iterator[Person]:
    for request in requests:
        if request.requested_reviewer and request.requested_reviewer.database_id:
            yield person(request.requested_reviewer)


def _requested_teams(requests: Iterable[nodes.ReviewRequestNode]) -> Iterator[str]:
    for request in requests:
        reviewer = request.requested_reviewer
        if reviewer is None:
            yield HIDDEN_TEAM
        elif reviewer.kind.endswith("Team"):
            yield reviewer.combined_slug or HIDDEN_TEAM


def _who_asked_copilot(node: nodes.PullNode) -> Person | None:
    """Returns who asked Copilot for the pull request.

    Copilot assigns that person as it opens the pull request, and the timeline keeps that when they unassign.
    """
    if person(node.author).login != _COPILOT:
        return None
    assignees = (person(event.assignee) for event in node.assigned.nodes)
    return next((assignee for assignee in assignees if assignee != GHOST and not assignee.is_bot), None)


def _rules_of(base: nodes.BaseBranchNode | None) -> list[nodes.RuleNode]:
    return base.rules.nodes if base and base.rules else []


def _rules_allow(method: MergeMethod, base: nodes.BaseBranchNode | None) -> bool:
    linear = bool(base and base.ref_update_rule and base.ref_update_rule.requires_linear_history)
    for rule in _rules_of(base):
        linear = linear or rule.type == "REQUIRED_LINEAR_HISTORY"
        allowed = rule.parameters.allowed_merge_methods if rule.parameters else None
        if allowed and method.upper() not in allowed:
            return False
    return not (linear and method is MergeMethod.MERGE)


def _required_checks(base: nodes.BaseBranchNode | None) -> Iterator[str]:
    if base and base.ref_update_rule:
        yield from base.ref_update_rule.required_status_check_contexts or ()
    for rule in _rules_of(base):
        if rule.parameters:
            yield from (check.context for check in rule.parameters.required_status_checks)


def _recent_merges(answer: nodes.PullAnswer) -> Iterator[RecentMerge]:
    own = answer.pull_request
    for merge in sorted(answer.merges.nodes, key=lambda merge: merge.closed_at, reverse=True):
        if merge.number != own.number and merge.base_ref_name == own.base_ref_name and merge.commits.nodes:
            rollup = merge.commits.nodes[-1].commit.status_check_rollup
            yield RecentMerge(merge.number, merge.closed_at, ci_from_rollup(rollup))


def comment(node: nodes.CommentNode, my_id: int | None) -> Comment:
    author, written = person(node.author), node.created_at
    if isinstance(node, nodes.ReviewNode) and node.submitted_at:
        written = node.submitted_at
    edited = node.last_edited_at
    reacted = {group.content for group in node.reaction_groups or () if group.viewer_has_reacted}
    return Comment(
        id=node.full_database_id,
        node_id=node.id,
        author=author,
        body=node.body,
        created_at=written,
        # A review can be edited while it is still a draft, which nobody else saw.
        edited_at=edited if edited and edited >= written else None,
        mine=node.viewer_did_author or author.id == my_id,
        my_reactions=frozenset(reaction for reaction in Reaction if reaction in reacted),
    )


def reviews(
    listed: Iterable[nodes.ReviewNode], dismissals: Iterable[nodes.DismissalNode], my_id: int | None
) -> Iterator[Review]:
    dismissal_of = {dismissal.review.id: dismissal for dismissal in dismissals if dismissal.review}
    for node in listed:
        if node.state == "PENDING":
            continue
        state, dismisser = node.state, None
        if state == "DISMISSED":
            dismisser = GHOST
            if dismissal := dismissal_of.get(node.id):
                state, dismisser = dismissal.previous_review_state, person(dismissal.actor)
        commit = node.commit.oid if node.commit else None
        yield Review(comment(node, my_id), _REVIEW_STATES.get(state, ReviewState.COMMENTED), commit, dismisser)


def unresolved_threads(threads: Iterable[nodes.ThreadNode]) -> Iterator[ReviewThread]:
    for thread in threads:
        if thread.is_resolved or not thread.comments.nodes:
            continue
        first, line = thread.comments.nodes[0], thread.line or thread.original_line
        if first.state != "PENDING":
            yield ReviewThread(thread.path, line, person(first.author), first.body, first.url, thread.is_outdated)


def glance(data: Json) -> Glance:
    """Reads one pull request of a listing.

    The mark digests all that the query asked for, except mergeability, which GitHub forgets and works out anew.
    """
    node = parse(nodes.GlanceNode, data)
    statuses = [
        status for head in node.commits.nodes if head and head.commit.status for status in head.commit.status.contexts
    ]
    return Glance(
        number=node.number,
        author=person(node.author),
        updated_at=node.updated_at,
        head=node.head_ref_oid,
        green=any(status.context.startswith("morph/gate") and status.state == "SUCCESS" for status in statuses),
        mark=digest_of(json.dumps(data | {"mergeStateStatus": None}, sort_keys=True))[:16],
        mergeability=_MERGEABILITY.get(node.merge_state_status, Mergeability.UNKNOWN),
    )
