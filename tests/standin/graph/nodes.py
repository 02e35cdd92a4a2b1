"""The objects of the GraphQL API, as one user sees them."""

from tests.standin import merging
from tests.standin.graph.objects import connection, node
from tests.standin.graph.results import ResultNodes
from tests.standin.pulls import Pull
from tests.standin.records import REACTIONS, Comment, Refusal, Review, Suite, iso

_PULL_ORDERS = {"CREATED_AT": lambda pull: pull.number, "UPDATED_AT": lambda pull: pull.revision}


def _state(pull):
    return "OPEN" if pull.open else "MERGED" if pull.merged else "CLOSED"


def _rule(rule):
    given, parameters = rule.get("parameters", {}), None
    if rule["type"] == "pull_request":
        methods = given.get("allowed_merge_methods")
        parameters = node("PullRequestParameters", allowedMergeMethods=methods and [it.upper() for it in methods])
    elif rule["type"] == "required_status_checks":
        checks = [node("StatusCheckConfiguration", context=it["context"]) for it in given["required_status_checks"]]
        parameters = node("RequiredStatusChecksParameters", requiredStatusChecks=checks)
    return node("RepositoryRule", type=rule["type"].upper(), parameters=parameters)


class Nodes:
    def __init__(self, github, user):
        self.github, self.user, self.repo = github, user, github.repo
        self._results = ResultNodes(github, self._needing)

    def query(self):
        viewer = node("User", login=self.user.login, databaseId=self.user.id)
        return node("Query", viewer=viewer, repository=self._find_repository, node=self._node, search=self._search)

    def mutation(self):
        return node(
            "Mutation",
            addReaction=self._react,
            updateIssueComment=self._edit_comment,
            enqueuePullRequest=self._enqueue,
            markPullRequestReadyForReview=lambda input: self._draft(input, False, "MarkPullRequestReadyForReview"),
            convertPullRequestToDraft=lambda input: self._draft(input, True, "ConvertPullRequestToDraft"),
        )

    def _react(self, input):
        if self.user.is_bot:
            self.github.require(self.user, "pull-requests", "write")
        content = next(name for name, value in REACTIONS.items() if value == input["content"])
        self._find(input["subjectId"]).reactions.setdefault((self.user, content), self.github.next_id())
        return node("AddReactionPayload", clientMutationId=None)

    def _edit_comment(self, input):
        self.github.require(self.user, "pull-requests", "write")
        comment = self._find(input["id"])
        comment.pull.edit_comment(self.user, comment, input["body"])
        return node("UpdateIssueCommentPayload", clientMutationId=None)

    def _enqueue(self, input):
        merging.enqueue(self._find(input["pullRequestId"]), self.user, input.get("expectedHeadOid"))
        return node("EnqueuePullRequestPayload", clientMutationId=None)

    def _draft(self, input, draft, name):
        pull = self._find(input["pullRequestId"])
        pull.update(self.user, draft=draft)
        return node(f"{name}Payload", clientMutationId=None, pullRequest=self._pull(pull))

    def _find(self, node_id):
        if node_id not in self.github.nodes:
            raise Refusal(404, f"Could not resolve to a node with the global id of '{node_id}'")
        return self.github.nodes[node_id]

    def _node(self, id):
        shapes = {Pull: self._pull, Suite: self._results.suite, Comment: self._comment, Review: self._review}
        return shapes[type(self._find(id))](self._find(id))

    def _needing(self, scope, resolve):
        def guarded(**arguments):
            self.github.require(self.user, scope, "read")
            return resolve(**arguments)

        return guarded

    def _search(self, query, type, **page):
        """Only by a commit's SHA, among open pull requests."""
        found = [pull for pull in self.github.pulls.values() if pull.open and pull.api_head in query.split()]
        return connection("SearchResultItem", found, self._pull, **page)

    def _find_repository(self, owner, name):
        if f"{owner}/{name}".lower() != self.repo.name or not self.github.may(self.user, "metadata", "read"):
            raise Refusal(404, f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return self._repository(self.repo)

    def _repository(self, repo):
        methods = self.github.merge_methods
        return node(
            "Repository",
            id=f"R_{repo.id}",
            nameWithOwner=repo.name,
            url=f"{self.github.server_url}/{repo.name}",
            isInOrganization=bool(self.github.teams),
            isPrivate=self.github.private,
            squashMergeAllowed="squash" in methods,
            mergeCommitAllowed="merge" in methods,
            rebaseMergeAllowed="rebase" in methods,
            defaultBranchRef=self._needing("contents", lambda: self._ref(repo.default_branch)),
            ref=self._needing("contents", lambda qualifiedName: self._ref(qualifiedName.removeprefix("refs/heads/"))),
            object=self._needing(
                "contents", lambda oid=None, expression=None: self._commit(repo.resolve(oid or expression))
            ),
            pullRequest=self._needing("pull-requests", self._find_pull),
            pullRequests=self._pulls(lambda pull: True),
            collaborators=self._collaborators,
        )

    def _collaborators(self, first):
        """A fault on the REST route for someone's permission hides them here too."""
        if not (self.user.is_bot or self.user.at_least("write")):
            raise Refusal(403, "You do not have permission to view repository collaborators.")
        route = f"GET /repos/{self.repo.name}/collaborators/{{}}/permission"
        edges = [
            node("RepositoryCollaboratorEdge", permission=user.role.upper(), node=self._actor(user))
            for user in self.github.collaborators_seen_by(self.user)[:first]
            if not self.github.faults.is_set_for(route.format(user.login))
        ]
        return node("RepositoryCollaboratorConnection", edges=edges)

    def _ref(self, branch):
        sha = self.repo.branch(branch)
        heads = self._pulls(lambda pull: pull.repo is self.repo and pull.branch == branch)
        return sha and node(
            "Ref",
            name=branch,
            target=self._commit(sha),
            associatedPullRequests=heads,
            rules=lambda **page: self._rules(branch, **page),
            refUpdateRule=lambda: self._protection(branch),
        )

    def _rules(self, branch, **page):
        rules = [rule for ruleset in self.github.rules.active(branch) for rule in ruleset["rules"]]
        return connection("RepositoryRule", rules, _rule, **page)

    def _protection(self, branch):
        if branch not in self.github.rules.classic:
            return None
        linear = bool(self.github.rules.classic[branch].get("required_linear_history"))
        contexts = self.github.rules.summary(branch)["required_status_checks"]["contexts"]
        return node("RefUpdateRule", requiresLinearHistory=linear, requiredStatusCheckContexts=contexts)

    def _pulls(self, wanted):
        def resolve(states=("OPEN", "CLOSED", "MERGED"), orderBy=None, **page):
            order = orderBy or {"field": "CREATED_AT", "direction": "ASC"}
            pulls = [pull for pull in self.github.pulls.values() if _state(pull) in states and wanted(pull)]
            pulls.sort(key=_PULL_ORDERS[order["field"]], reverse=order["direction"] == "DESC")
            return connection("PullRequest", pulls, self._pull, **page)

        return self._needing("pull-requests", resolve)

    def _find_pull(self, number):
        if number not in self.github.pulls:
            raise Refusal(404, f"Could not resolve to a PullRequest with the number of {number}.")
        return self._pull(self.github.pulls[number])

    def _pull(self, pull):
        def comments(orderBy=None, **page):
            ordered = sorted(pull.comments, key=lambda it: it.revision) if orderBy else pull.comments
            backwards = orderBy and orderBy["direction"] == "DESC"
            return connection("IssueComment", ordered[::-1] if backwards else ordered, self._comment, **page)

        def reviews(**page):
            visible = [review for review in pull.reviews if review.state != "PENDING" or review.user is self.user]
            return connection("PullRequestReview", visible, self._review, **page)

        def timeline(itemTypes, **page):
            items, shape = {
                "BASE_REF_CHANGED_EVENT": (pull.former_bases, lambda _: node("BaseRefChangedEvent")),
                "READY_FOR_REVIEW_EVENT": (pull.readied, lambda at: node("ReadyForReviewEvent", createdAt=iso(at))),
                "ASSIGNED_EVENT": (pull.assignees, lambda user: node("AssignedEvent", assignee=self._actor(user))),
                "REVIEW_DISMISSED_EVENT": ([review for review in pull.reviews if review.dismissed_by], self._dismissal),
            }[itemTypes[0]]
            return connection("PullRequestTimelineItems", items, shape, **page)

        def threads(**page):
            visible = [it for it in pull.threads if it.review.state != "PENDING" or it.review.user is self.user]
            return connection("PullRequestReviewThread", visible, self._thread, **page)

        def commits(**page):
            listed = pull.commits()[:250]
            return connection(
                "PullRequestCommit", listed, lambda sha: node("PullRequestCommit", commit=self._commit(sha)), **page
            )

        return node(
            "PullRequest",
            id=pull.node_id,
            number=pull.number,
            title=pull.title,
            body=pull.body,
            state=_state(pull),
            merged=pull.merged,
            isDraft=pull.draft,
            author=lambda: self._actor(pull.user),
            createdAt=lambda: iso(pull.created),
            updatedAt=lambda: iso(pull.updated),
            closedAt=lambda: iso(pull.closed),
            headRefOid=pull.api_head,
            headRefName=pull.branch,
            headRepository=lambda: self._repository(pull.repo) if pull.repo.name in self.github.repos else None,
            baseRefName=pull.base,
            baseRef=lambda: self._ref(pull.base),
            mergeCommit=lambda: self._commit(pull.merge_commit),
            mergedBy=lambda: self._actor(pull.merged_by),
            mergeStateStatus=lambda: merging.merge_state(pull),
            isMergeQueueEnabled=lambda: bool(self.github.rules.of(pull.base, "merge_queue")),
            isInMergeQueue=pull.queued,
            stack=node("PullRequestStack", id="PRS_1") if pull.in_stack else None,
            comments=comments,
            reviews=reviews,
            timelineItems=timeline,
            commits=commits,
            repository=lambda: self._repository(self.repo),
            reviewThreads=threads,
            labels=lambda **page: connection("Label", pull.labels, lambda name: node("Label", name=name), **page),
            reviewRequests=lambda **page: connection(
                "ReviewRequest", pull.requested_users + pull.requested_teams, self._review_request, **page
            ),
        )

    def _review_request(self, reviewer):
        """A token that cannot read teams gets an error in a team's place."""
        if isinstance(reviewer, str):
            team = self._needing("members", lambda: node("Team", combinedSlug=reviewer))
            return node("ReviewRequest", requestedReviewer=team)
        return node("ReviewRequest", requestedReviewer=self._actor(reviewer))

    def _thread(self, thread):
        review, pull = thread.review, thread.review.pull
        comment = node(
            "PullRequestReviewComment",
            author=self._actor(review.user),
            body=thread.body,
            url=f"{self.github.server_url}/{self.repo.name}/pull/{pull.number}#discussion_r{thread.id}",
            state="PENDING" if review.state == "PENDING" else "SUBMITTED",
        )
        outdated = review.commit != pull.head
        return node(
            "PullRequestReviewThread",
            path=thread.path,
            line=None if outdated else thread.line,
            originalLine=thread.line,
            isResolved=thread.resolved,
            isOutdated=outdated,
            comments=lambda **page: connection("PullRequestReviewComment", [comment], dict, **page),
        )

    def _actor(self, user):
        """None for a deleted account."""
        if not user or user.token not in self.github.users:
            return None
        return node("Bot" if user.is_bot else "User", login=user.login.removesuffix("[bot]"), databaseId=user.id)

    def _comment(self, comment):
        def groups():
            return [
                node("ReactionGroup", content=content, viewerHasReacted=(self.user, name) in comment.reactions)
                for name, content in REACTIONS.items()
            ]

        return node(
            "IssueComment",
            id=comment.node_id,
            databaseId=comment.id,
            fullDatabaseId=str(comment.id),
            author=self._actor(comment.user),
            body=comment.body,
            createdAt=iso(comment.created),
            updatedAt=iso(comment.edited or comment.created),
            lastEditedAt=iso(comment.edited),
            viewerDidAuthor=comment.user is self.user,
            reactionGroups=groups,
        )

    def _review(self, review):
        submitted = None if review.state == "PENDING" else iso(review.created)
        commit = self._commit(review.commit and self.repo.resolve(review.commit))
        return self._comment(review) | node(
            "PullRequestReview", state=review.state, submittedAt=submitted, commit=commit
        )

    def _dismissal(self, review):
        facts = {"actor": self._actor(review.dismissed_by), "previousReviewState": review.submitted_as}
        return node("ReviewDismissedEvent", review=self._review(review), **facts)

    def _commit(self, sha):
        return sha and node(
            "Commit", oid=sha, associatedPullRequests=self._associated(sha), **self._results.fields_of_commit(sha)
        )

    def _associated(self, sha):
        """GitHub is reported to leave out pull requests from forks, and to list those in the repository forked from."""
        own = self._pulls(lambda pull: pull.repo is self.repo and pull.api_head == sha)
        upstream = node("Repository", nameWithOwner="upstream/shop")
        facts = {"state": "OPEN", "headRefOid": sha, "baseRefName": "main", "repository": upstream}
        foreign = [node("PullRequest", number=it[0], **facts) for it in self.github.upstream_pulls if it[1] == sha]

        def resolve(**arguments):
            page = own(**arguments)
            return page | {"nodes": lambda: page["nodes"]() + foreign}

        return resolve
