"""Trust is spent only where it was earned: it does not stand in for people whom the team has named."""

from bot.model.gates import Gate
from bot.policy.approvals.eligibility import Approvers
from bot.policy.approvals.groups import ApproverGroup, group_in_words
from bot.policy.snapshot import Snapshot
from bot.policy.trust.autonomy import NeedsPerson


def owners_by_path(snapshot: Snapshot) -> dict[str, ApproverGroup]:
    """Returns the changed files that CODEOWNERS gives to someone, whether or not it names the approvers."""
    if not snapshot.codeowners:
        return {}
    owners = {path: frozenset(snapshot.codeowners.owners_of(path)) for path in snapshot.change.paths}
    return {path: group for path, group in owners.items() if group}


def belongs_to_others(snapshot: Snapshot) -> list[NeedsPerson]:
    """Asks for a person if files or gates are given to someone other than the author.

    A team that the token cannot read counts as one that the author is not in.
    """
    approvers = Approvers(snapshot)
    author = snapshot.pull.author
    needs = []
    for path, owners in owners_by_path(snapshot).items():
        if not approvers.is_member(author, owners):
            reason = f"`{path}` belongs to {group_in_words(owners)}"
            needs.append(NeedsPerson(reason, snapshot.scope.deciding_gates, kind="owners"))
            break
    for gate in snapshot.scope.gates_to_approve:
        if group := _group_without_author(gate, approvers):
            needs.append(NeedsPerson(f"{gate} is for {group_in_words(group)} to approve", (gate,), kind="owners"))
    return needs


def _group_without_author(gate: Gate, approvers: Approvers) -> ApproverGroup | None:
    author = approvers.snapshot.pull.author
    return next((group for group in approvers.groups[gate] if not approvers.is_member(author, group)), None)
