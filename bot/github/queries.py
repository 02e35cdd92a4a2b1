"""The GraphQL that morph sends. A query costs a point for every hundred lists that it may open."""

import re

NEWER_FIELDS = {"stack": " stack { id }", "runAttempt": " runAttempt", "allowedMergeMethods": " allowedMergeMethods"}
"""What to cut from a query for a GitHub Enterprise Server that does not know the field."""
OPTIONAL_FIELDS = frozenset({"requestedReviewer", "rules", "refUpdateRule", "collaborators"})
"""morph can do without these if the token is denied them."""

_FRAGMENTS = {
    "Who": "on Actor { __typename login ... on User { databaseId } ... on Bot { databaseId } }",
    "More": "on PageInfo { hasNextPage endCursor }",
    "Settings": """on Repository {
        nameWithOwner url isInOrganization squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
        defaultBranchRef { name target { oid } }
        ledger: ref(qualifiedName: $ledger) { target { oid } }
    }""",
    "Comments": """on IssueCommentConnection { totalCount pageInfo { ...More } nodes {
        id fullDatabaseId author { ...Who } body createdAt lastEditedAt viewerDidAuthor
        reactionGroups { content viewerHasReacted }
    } }""",
    "Reviews": """on PullRequestReviewConnection { totalCount pageInfo { ...More } nodes {
        id fullDatabaseId author { ...Who } body createdAt submittedAt lastEditedAt viewerDidAuthor
        reactionGroups { content viewerHasReacted } state commit { oid }
    } }""",
    "Dismissals": """on PullRequestTimelineItemsConnection { pageInfo { ...More } nodes {
        ... on ReviewDismissedEvent { actor { ...Who } previousReviewState review { id } }
    } }""",
    "Threads": """on PullRequestReviewThreadConnection { pageInfo { ...More } nodes {
        path line originalLine isResolved isOutdated comments(first: 1) { nodes { author { ...Who } body url state } }
    } }""",
    "ReviewRequests": """on PullRequest {
        reviewRequests(first: 100) { nodes { requestedReviewer { __typename ...Who ... on Team { combinedSlug } } } }
    }""",
    "Base": """on Ref {
        associatedPullRequests(states: OPEN, first: 1) { totalCount }
        refUpdateRule { requiresLinearHistory requiredStatusCheckContexts }
        rules(first: 100) { nodes { type parameters {
            __typename
            ... on PullRequestParameters { __typename allowedMergeMethods }
            ... on RequiredStatusChecksParameters { requiredStatusChecks { context } }
        } } }
    }""",
    "Status": "on StatusContext { context state description targetUrl createdAt }",
    "Check": "on CheckRun { databaseId name status conclusion detailsUrl startedAt completedAt }",
    "Checks": "on CheckRunConnection { pageInfo { ...More } nodes { ...Check } }",
    "Suite": """on CheckSuite {
        id status conclusion
        workflowRun { databaseId event url runAttempt createdAt updatedAt workflow { id name resourcePath } }
    }""",
    "Suites": """on CheckSuiteConnection { pageInfo { ...More } nodes {
        ...Suite checkRuns(first: 100, filterBy: {checkType: LATEST}) { ...Checks }
    } }""",
    "Ci": "on Commit { oid status { contexts { ...Status } } checkSuites(first: $suites) { ...Suites } }",
    "Merges": """on Repository {
        merges: pullRequests(states: MERGED, first: 6, orderBy: {field: CREATED_AT, direction: DESC}) { nodes {
            number baseRefName closedAt commits(last: 1) { nodes { commit { oid statusCheckRollup {
                contexts(first: 100) { nodes { ...Status ...Check ... on CheckRun { checkSuite { ...Suite } } } }
            } } } }
        } }
    }""",
    "Head": "on PullRequest { number state headRefOid baseRefName repository { nameWithOwner } }",
    "Heads": "on PullRequestConnection { pageInfo { ...More } nodes { ...Head } }",
    "Recent": """on Repository {
        recent: pullRequests(states: OPEN, first: 100, orderBy: {field: UPDATED_AT, direction: DESC}) { ...Heads }
    }""",
}

_VIEWER = "viewer { login databaseId }"


def _query(name: str, variables: str, in_repository: str, beside: str = "") -> str:
    """Returns a query on the repository, with just the fragments that it uses: GitHub refuses a spare one."""
    text = (
        f"query {name}($owner: String!, $name: String! {variables}) "
        f"{{ {beside} repository(owner: $owner, name: $name) {{ {in_repository} }} }}"
    )
    for fragment, body in reversed(_FRAGMENTS.items()):
        if re.search(rf"\.\.\.{fragment}\b", text):
            text += f" fragment {fragment} {body}"
    return " ".join(text.split())


def _pull_page(name: str, connection: str) -> str:
    return _query(name, "$number: Int!, $after: String", f"pullRequest(number: $number) {{ {connection} }}")


def _commit_page(name: str, connection: str) -> str:
    return _query(
        name, "$sha: GitObjectID!, $after: String", f"object(oid: $sha) {{ ... on Commit {{ {connection} }} }}"
    )


VIEWER = f"query Viewer {{ {_VIEWER} }}"
REPOSITORY = _query("Repository", "$ledger: String!", "...Settings", _VIEWER)
REVIEW_REQUESTS = _query(
    "ReviewRequests",
    "",
    """pullRequests(states: OPEN, first: 100, orderBy: {field: UPDATED_AT, direction: DESC}) {
        nodes { ...ReviewRequests }
    }""",
)

# The sizes of `reviewThreads` and `$suites` keep this at one point, since each of their nodes opens a list.
PULL = _query(
    "Pull",
    "$number: Int!, $ledger: String!, $suites: Int!",
    """...Settings ...Recent ...Merges
    collaborators(first: 100) { edges { permission node { login databaseId } } }
    pullRequest(number: $number) {
        id number title body author { ...Who } createdAt isDraft closedAt state
        headRefOid headRefName headRepository { nameWithOwner } baseRefName baseRef { ...Base }
        mergeCommit { oid } mergedBy { ...Who } mergeStateStatus isMergeQueueEnabled isInMergeQueue stack { id }
        labels(first: 100) { nodes { name } }
        ...ReviewRequests
        comments(first: 100) { ...Comments }
        reviews(first: 100) { ...Reviews }
        reviewThreads(first: 40) { ...Threads }
        timelineItems(first: 100, itemTypes: [REVIEW_DISMISSED_EVENT]) { ...Dismissals }
        retargets: timelineItems(first: 1, itemTypes: [BASE_REF_CHANGED_EVENT]) { nodes { __typename } }
        readied: timelineItems(last: 1, itemTypes: [READY_FOR_REVIEW_EVENT]) {
            nodes { ... on ReadyForReviewEvent { createdAt } }
        }
        assigned: timelineItems(first: 5, itemTypes: [ASSIGNED_EVENT]) {
            nodes { ... on AssignedEvent { assignee { ...Who } } }
        }
        commits(last: 1) { nodes { commit { ...Ci associatedPullRequests(first: 100) { ...Heads } } } }
    }""",
    _VIEWER,
)

THREADS = _pull_page("Threads", "reviewThreads(first: 100, after: $after) { ...Threads }")
COMMENTS = _pull_page("Comments", "comments(first: 100, after: $after) { ...Comments }")
REVIEWS = _pull_page("Reviews", "reviews(first: 100, after: $after) { ...Reviews }")
DISMISSALS = _pull_page(
    "Dismissals", "timelineItems(first: 100, after: $after, itemTypes: [REVIEW_DISMISSED_EVENT]) { ...Dismissals }"
)
SUITES = _commit_page("Suites", "checkSuites(first: 100, after: $after) { ...Suites }")
ASSOCIATED = _commit_page("Associated", "associatedPullRequests(first: 100, after: $after) { ...Heads }")
CHECKS = _query(
    "Checks",
    "$suite: ID!, $after: String",
    "id",
    """node(id: $suite) { ... on CheckSuite {
        checkRuns(first: 100, after: $after, filterBy: {checkType: LATEST}) { ...Checks }
    } }""",
)
AT_COMMIT = _query(
    "AtCommit",
    "$sha: GitObjectID!",
    "...Recent commit: object(oid: $sha) { ... on Commit { oid associatedPullRequests(first: 100) { ...Heads } } }",
)
SEARCH = _query(
    "Search",
    "$words: String!, $after: String",
    "id",
    "search(query: $words, type: ISSUE, first: 100, after: $after) { pageInfo { ...More } nodes { ...Head } }",
)

# Check runs are counted, not listed: listing them for many pull requests makes GitHub time out.
GLANCES = _query(
    "Glances",
    "$states: [PullRequestState!], $order: IssueOrder, $size: Int!, $after: String",
    """pullRequests(states: $states, orderBy: $order, first: $size, after: $after) { pageInfo { ...More } nodes {
        number author { ...Who } updatedAt state isDraft title body headRefOid baseRefName mergeStateStatus
        labels(first: 100) { nodes { name } }
        comments(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) { totalCount nodes { id updatedAt } }
        reviews(last: 20) { totalCount nodes { state lastEditedAt } }
        commits(last: 1) { nodes { commit {
            status { contexts { context state description } }
            checkSuites(last: 20) { totalCount nodes { status conclusion updatedAt } }
            statusCheckRollup { contexts(first: 1) { checkRunCountsByState { state count } } }
        } } }
    } }""",
)

ENQUEUE = """mutation Enqueue($pull: ID!, $sha: GitObjectID!) {
    enqueuePullRequest(input: {pullRequestId: $pull, expectedHeadOid: $sha}) { clientMutationId }
}"""


EDIT_COMMENT = """mutation EditComment($comment: ID!, $body: String!) {
    updateIssueComment(input: {id: $comment, body: $body}) { clientMutationId }
}"""


def ci(count: int) -> str:
    """Takes the commits `c0`, `c1` and so on, and answers under the same names."""
    variables = ", ".join(f"$c{index}: GitObjectID!" for index in range(count))
    fields = " ".join(f"c{index}: object(oid: $c{index}) {{ ...Ci }}" for index in range(count))
    return _query("Ci", f"$suites: Int!, {variables}", fields)


def react(count: int) -> str:
    """Takes the inputs `r0`, `r1` and so on."""
    inputs = ", ".join(f"$r{n}: AddReactionInput!" for n in range(count))
    fields = " ".join(f"r{n}: addReaction(input: $r{n}) {{ clientMutationId }}" for n in range(count))
    return f"mutation React({inputs}) {{ {fields} }}"
