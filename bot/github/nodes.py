"""The objects in GitHub's GraphQL answers, with the fields that `queries.py` asks for."""

from datetime import datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Item = TypeVar("Item")


class GraphNode(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)


class PageInfo(GraphNode):
    has_next_page: bool = False
    end_cursor: str | None = None


class NodePage(GraphNode, Generic[Item]):
    """One page of a list. A list with a hole in it does not validate, so none is ever short unnoticed."""

    nodes: list[Item]
    total_count: int = 0
    page_info: PageInfo = Field(default_factory=PageInfo)


class CountNode(GraphNode):
    total_count: int


class OidNode(GraphNode):
    oid: str


class IdNode(GraphNode):
    id: str


class NameNode(GraphNode):
    name: str


class ActorNode(GraphNode):
    """A user, a bot or a team. A mannequin, which stands for a person in an imported repository, has no id."""

    kind: str = Field("User", alias="__typename")
    login: str = ""
    database_id: int | None = None
    combined_slug: str | None = None


class TipNode(GraphNode):
    name: str = ""
    target: OidNode


class RepositoryNameNode(GraphNode):
    name_with_owner: str


class RepositoryNode(RepositoryNameNode):
    url: str
    is_in_organization: bool
    squash_merge_allowed: bool
    merge_commit_allowed: bool
    rebase_merge_allowed: bool
    default_branch_ref: TipNode | None
    ledger: TipNode | None


class StatusNode(GraphNode):
    context: str
    state: str
    description: str | None
    target_url: str | None = None
    created_at: datetime | None = None


class StatusesNode(GraphNode):
    contexts: list[StatusNode]


class WorkflowNode(GraphNode):
    id: str
    name: str
    resource_path: str


class RunNode(GraphNode):
    database_id: int
    event: str
    url: str
    run_attempt: int = 1
    created_at: datetime
    updated_at: datetime
    workflow: WorkflowNode


class CheckNode(GraphNode):
    database_id: int
    name: str
    status: str
    conclusion: str | None
    details_url: str | None
    started_at: datetime | None
    completed_at: datetime | None


class SuiteNode(GraphNode):
    id: str
    status: str
    conclusion: str | None
    workflow_run: RunNode | None


class ListedSuiteNode(SuiteNode):
    check_runs: NodePage[CheckNode]


class RollupCheckNode(CheckNode):
    check_suite: SuiteNode


class RollupNode(GraphNode):
    contexts: NodePage[RollupCheckNode | StatusNode]


class HeadNode(GraphNode):
    number: int
    state: str
    head_ref_oid: str
    base_ref_name: str
    repository: RepositoryNameNode


class CommitNode(OidNode):
    """Each query asks for only some of these."""

    status: StatusesNode | None = None
    check_suites: NodePage[ListedSuiteNode] | None = None
    status_check_rollup: RollupNode | None = None
    associated_pull_requests: NodePage[HeadNode] | None = None


class PullCommitNode(GraphNode):
    commit: CommitNode


class MergeNode(GraphNode):
    number: int
    base_ref_name: str
    closed_at: datetime
    commits: NodePage[PullCommitNode]


class ReactionNode(GraphNode):
    content: str
    viewer_has_reacted: bool


class CommentNode(GraphNode):
    id: str
    full_database_id: int
    author: ActorNode | None
    body: str
    created_at: datetime
    last_edited_at: datetime | None
    viewer_did_author: bool
    reaction_groups: list[ReactionNode] | None


class ReviewNode(CommentNode):
    state: str
    submitted_at: datetime | None
    commit: OidNode | None


class DismissalNode(GraphNode):
    actor: ActorNode | None
    previous_review_state: str
    review: IdNode | None


class TimelineNode(GraphNode):
    created_at: datetime | None = None
    assignee: ActorNode | None = None


class InlineCommentNode(GraphNode):
    author: ActorNode | None
    body: str
    url: str
    state: str


class ThreadNode(GraphNode):
    path: str
    line: int | None
    original_line: int | None
    is_resolved: bool
    is_outdated: bool
    comments: NodePage[InlineCommentNode]


class ReviewRequestNode(GraphNode):
    requested_reviewer: ActorNode | None
    """None for a team that the token may not see."""


class AwaitingReviewNode(GraphNode):
    review_requests: NodePage[ReviewRequestNode]


class RequiredCheckNode(GraphNode):
    context: str


class RuleParametersNode(GraphNode):
    allowed_merge_methods: list[str] | None = None
    required_status_checks: list[RequiredCheckNode] = []


class RuleNode(GraphNode):
    type: str
    parameters: RuleParametersNode | None


class ProtectionNode(GraphNode):
    requires_linear_history: bool
    required_status_check_contexts: list[str] | None


class BaseBranchNode(GraphNode):
    associated_pull_requests: CountNode
    rules: NodePage[RuleNode] | None
    ref_update_rule: ProtectionNode | None


class PullNode(GraphNode):
    id: str
    number: int
    title: str
    body: str
    author: ActorNode | None
    state: str
    is_draft: bool
    created_at: datetime
    closed_at: datetime | None
    head_ref_oid: str
    head_ref_name: str
    head_repository: RepositoryNameNode | None
    base_ref_name: str
    base_ref: BaseBranchNode | None
    merge_commit: OidNode | None
    merged_by: ActorNode | None
    merge_state_status: str
    is_merge_queue_enabled: bool
    is_in_merge_queue: bool
    stack: IdNode | None = None
    labels: NodePage[NameNode]
    review_requests: NodePage[ReviewRequestNode]
    comments: NodePage[CommentNode]
    reviews: NodePage[ReviewNode]
    review_threads: NodePage[ThreadNode]
    timeline_items: NodePage[DismissalNode]
    retargets: NodePage[TimelineNode]
    readied: NodePage[TimelineNode]
    assigned: NodePage[TimelineNode]
    commits: NodePage[PullCommitNode]


class CollaboratorEdge(GraphNode):
    permission: str
    node: ActorNode


class CollaboratorsNode(GraphNode):
    edges: list[CollaboratorEdge | None] | None


class PullAnswer(RepositoryNode):
    collaborators: CollaboratorsNode | None
    pull_request: PullNode
    recent: NodePage[HeadNode]
    merges: NodePage[MergeNode]


class CommitAnswer(GraphNode):
    commit: CommitNode | None
    recent: NodePage[HeadNode]


class GlancedCommitNode(GraphNode):
    status: StatusesNode | None


class GlancedHeadNode(GraphNode):
    commit: GlancedCommitNode


class GlanceNode(GraphNode):
    number: int
    author: ActorNode | None
    updated_at: datetime
    head_ref_oid: str
    merge_state_status: str
    commits: NodePage[GlancedHeadNode | None]
