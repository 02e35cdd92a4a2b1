"""A pull request, and what GitHub lets people do to it."""

from tests.standin.records import Comment, Refusal, Review, Thread

_BODY_LIMIT = 65_536
_REVIEW_STATES = {
    "APPROVE": "APPROVED",
    "REQUEST_CHANGES": "CHANGES_REQUESTED",
    "COMMENT": "COMMENTED",
    None: "PENDING",
}


class Pull:
    def __init__(self, github, user, repo, branch, base, title, body="", draft=False):
        self.github, self.user, self.repo, self.branch, self.base = github, user, repo, branch, base
        self.title, self.body, self.draft = title, _sized(body or ""), draft
        self.head, self.base_sha = repo.branch(branch), github.repo.branch(base)
        self._check_branches(base)
        if not github.repo.objects.between(self.base_sha, self.head):
            raise Refusal(422, f"No commits between {base} and {branch}")
        self.id, self.number = github.next_id(), len(github.pulls) + 1
        self.node_id = f"PR_{self.id}"
        self.created = github.now()
        self.closed = self.merge_commit = self.merged_by = self.queue_commit = self._stale_head = None
        self.in_stack = False
        self.comments, self.reviews, self.former_bases = [], [], []
        self.labels, self.threads, self.assignees, self.readied = [], [], [], []
        self.requested_users, self.requested_teams = [], []
        github.pulls[self.number] = github.nodes[self.node_id] = self
        github.repo.write_ref(f"refs/pull/{self.number}/head", self.head)
        self._announce("pull_request", "opened", user)

    def __repr__(self):
        return f"<pull {self.number} at {self.head[:7]}>"

    @property
    def open(self):
        return self.closed is None

    @property
    def merged(self):
        return self.merge_commit is not None

    @property
    def queued(self):
        return self.queue_commit is not None

    @property
    def api_head(self):
        return self._stale_head or self.head

    @property
    def bot_comments(self):
        return [comment for comment in self.comments if comment.user.token in ("actions", "app")]

    @property
    def comment(self):
        """The text of the bot's one comment, empty if it has none."""
        assert len(self.bot_comments) <= 1, "the bot has more than one comment"
        return "".join(comment.body for comment in self.bot_comments)

    @property
    def requested_reviewers(self):
        """Logins, then teams."""
        return [user.login for user in self.requested_users] + self.requested_teams

    def status(self, context):
        status = self.github.results.latest_statuses(self.head).get(context.lower())
        return status and status.state

    def description(self, context):
        return self.github.results.latest_statuses(self.head)[context.lower()].description

    def lags(self):
        self._stale_head = self.head

    def catches_up(self):
        self._stale_head = None

    def commits(self):
        return self.repo.objects.between(self.base_sha, self.api_head)

    def head_moved(self, user, sha, forced):
        if sha is None:
            return self.close(user)
        before, self.head, self.queue_commit = self.head, sha, None
        self.base_sha = self.github.repo.branch(self.base)
        self.github.repo.write_ref(f"refs/pull/{self.number}/head", sha)
        dismisses = any(
            it.get("dismiss_stale_reviews_on_push") for it in self.github.rules.of(self.base, "pull_request")
        )
        for review in self.reviews:
            if forced and self.github.reviews_follow_force_pushes and review.commit == before:
                review.commit = sha
            if dismisses and review.state == "APPROVED":
                review.dismissed_by = user
        return self._announce("pull_request", "synchronize", user, before=before, after=sha)

    def base_moved(self, user, sha, arrived):
        if sha is None:
            self.close(user)
        elif self.head in arrived:
            self.close(user, merge_commit=sha)

    def close(self, user, merge_commit=None):
        self.closed, self.queue_commit = self.github.now(), None
        self.merge_commit, self.merged_by = merge_commit, merge_commit and user
        self._announce("pull_request", "closed", user)

    def update(self, user, title=None, body=None, base=None, state=None, draft=None):
        self._require_author_or_writer(user, self.user)
        changes = {}
        if base not in (None, self.base):
            if not self.open:
                raise Refusal(422, "Cannot change the base branch of a closed pull request.")
            self._check_branches(base)
            self.former_bases.append(self.base)
            changes["base"] = {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}
            self.base, self.base_sha, self.queue_commit = base, self.github.repo.branch(base), None
        for name, text in (("title", title), ("body", body)):
            if text not in (None, getattr(self, name)):
                changes[name] = {"from": getattr(self, name)}
                setattr(self, name, _sized(text))
        if changes:
            self._announce("pull_request", "edited", user, changes=changes)
        if draft not in (None, self.draft):
            self.draft = draft
            if not draft:
                self.readied.append(self.github.now())
            self._announce("pull_request", "converted_to_draft" if draft else "ready_for_review", user)
        if state == "closed" and self.open:
            self.close(user)
        elif state == "open" and not self.open:
            self._reopen(user)

    def set_labels(self, user, labels):
        action = "labeled" if set(labels) - set(self.labels) else "unlabeled"
        self.labels = list(dict.fromkeys(labels))
        self._announce("pull_request", action, user)

    def request_reviews(self, user, logins=(), teams=()):
        users = [self.github.user_named(login) for login in logins]
        teams = [f"acme/{slug}" for slug in teams]
        if self.user in users:
            raise Refusal(422, "Review cannot be requested from pull request author.")
        if not all(it and it.at_least("read") for it in users) or not set(teams) <= set(self.github.teams):
            raise Refusal(422, "Reviews may only be requested from collaborators.")
        if teams and not self.github.may(user, "members", "read"):
            raise Refusal(422, "Validation Failed: Could not resolve to a node with the global id of the team.")
        self.requested_users = list(dict.fromkeys(self.requested_users + users))
        self.requested_teams = list(dict.fromkeys(self.requested_teams + teams))
        self._announce("pull_request", "review_requested", user)

    def add_thread(self, review, path, line, body):
        self.threads.append(Thread(self.github.next_id(), review, path, line, _written(body)))
        return self.threads[-1]

    def add_comment(self, user, body):
        comment = self._keep(Comment(self.github.next_id(), self, user, _written(body), self.github.now()))
        self.comments.append(comment)
        self._announce("issue_comment", "created", user, comment)
        return comment

    def edit_comment(self, user, comment, body):
        self._require_author_or_writer(user, comment.user)
        before, comment.body = comment.body, _written(body)
        comment.edited, comment.revision = self.github.now(), self.github.next_id()
        name = "pull_request_review" if isinstance(comment, Review) else "issue_comment"
        self._announce(name, "edited", user, comment, changes={"body": {"from": before}})

    def delete_comment(self, user, comment):
        self._require_author_or_writer(user, comment.user)
        self.comments.remove(comment)
        del self.github.nodes[comment.node_id]
        self._announce("issue_comment", "deleted", user, comment)

    def add_review(self, user, event, body="", commit=None):
        if commit and not self.repo.resolve(commit):
            raise Refusal(422, "The commitOID is not part of the pull request")
        review = Review(self.github.next_id(), self, user, _sized(body), self.github.now(), commit=commit or self.head)
        self.submit_review(review, event, body)
        self.reviews.append(self._keep(review))
        return review

    def submit_review(self, review, event, body):
        if review.user is self.user and event in ("APPROVE", "REQUEST_CHANGES"):
            raise Refusal(422, f"Can not {event.lower().replace('_changes', ' changes on')} your own pull request")
        if review.user.token == "actions" and event == "APPROVE" and not self.github.actions_may_approve:
            raise Refusal(422, "GitHub Actions is not permitted to approve pull requests.")
        review.submitted_as, review.body, review.created = _REVIEW_STATES[event], body or review.body, self.github.now()
        if event:
            teams = self.github.teams
            self.requested_users = [user for user in self.requested_users if user is not review.user]
            self.requested_teams = [team for team in self.requested_teams if review.user.login not in teams[team]]
            self._announce("pull_request_review", "submitted", review.user, review)

    def dismiss_review(self, user, review):
        self._require_author_or_writer(user, None)
        if review.state not in ("APPROVED", "CHANGES_REQUESTED"):
            raise Refusal(422, f"Can not dismiss a {review.state.lower()} pull request review")
        review.dismissed_by = user
        self._announce("pull_request_review", "dismissed", user, review)

    def _reopen(self, user):
        if self.merged:
            raise Refusal(422, "A merged pull request cannot be reopened.")
        self._check_branches(self.base)
        self.closed, self.head = None, self.repo.branch(self.branch)
        self.github.repo.write_ref(f"refs/pull/{self.number}/head", self.head)
        self._announce("pull_request", "reopened", user)

    def _check_branches(self, base):
        if not self.repo.branch(self.branch) or not self.github.repo.branch(base):
            raise Refusal(422, "Validation Failed: the head or base branch does not exist")
        for other in self.github.pulls.values():
            if (
                other.open
                and other is not self
                and (other.repo, other.branch, other.base) == (self.repo, self.branch, base)
            ):
                raise Refusal(422, f"A pull request already exists for {self.repo.owner.login}:{self.branch}.")

    def _require_author_or_writer(self, user, author):
        if user is not author and not self.github.may(user, "pull-requests", "write"):
            raise Refusal(403, "Must have write access to the repository.")

    def _keep(self, comment):
        comment.revision = comment.id
        self.github.nodes[comment.node_id] = comment
        return comment

    def _announce(self, name, action, user, subject=None, **extra):
        self.updated, self.revision = self.github.now(), self.github.next_id()
        self.github.emit(name, action, user, self, subject, extra)


def _sized(body):
    if len(body) > _BODY_LIMIT:
        raise Refusal(422, f"Body is too long (maximum is {_BODY_LIMIT} characters)")
    return body


def _written(body):
    if not body.strip():
        raise Refusal(422, "Body cannot be blank")
    return _sized(body)
