"""People, as a test tells of them. They act in process, under the same rules as over HTTP."""

from functools import wraps

from tests.standin import merging
from tests.standin.pulls import Pull
from tests.standin.records import Refusal

_VERDICTS = {
    "approve": "APPROVE",
    "approved": "APPROVE",
    "request_changes": "REQUEST_CHANGES",
    "changes_requested": "REQUEST_CHANGES",
    "comment": "COMMENT",
    "commented": "COMMENT",
    "pending": None,
}


def action(method):
    """Runs as one step, then calls `after_action` with its event: one about a pull request, if it caused any."""

    @wraps(method)
    def act(self, *args, **options):
        github = self.github
        with github.lock:
            github.advance(github.pace)
            seen = len(github.events)
            result = method(self, *args, **options)
            events = sorted(github.events[seen:], key=lambda event: event.pull is None)
        if events:
            github.announce(events[0])
        return result

    return act


class Actor:
    def __init__(self, github, user):
        self.github, self.user = github, user
        self.id, self.token = user.id, user.token

    @property
    def login(self):
        return self.user.login

    def has(self, role):
        """Gives this person a role: none, read, triage, write, maintain or admin."""
        self.user.role = role

    @action
    def commits(self, files, message="Change", branch="main"):
        """Straight to a branch, whatever its rules. A new branch starts at the default one."""
        repo = self.github.repo
        return self._commit(repo, branch, repo.branch(branch) or repo.resolve("HEAD"), files, message)

    @action
    def opens(self, files=None, title="Change", body="", branch=None, base="main", draft=False, at=None, fork=None):
        """Commits `files` on the branch, which starts at the base or the commit `at`, and opens a pull request."""
        github, home = self.github, self.github.repo
        if not home.branch(base):
            self._commit(home, base, home.resolve("HEAD"), {}, "Start", github.maintainer.user)
        repo = github.fork(self.user) if fork or (fork is None and not home.may_push(self.user)) else home
        branch = branch or f"change-{chr(ord('a') + len(github.pulls) % 26) * (1 + len(github.pulls) // 26)}"
        start = at or repo.branch(branch)
        if files is None and start:
            repo.push(self.user, f"refs/heads/{branch}", start)
        else:
            files = {f"{branch}.txt": "A change.\n"} if files is None else files
            self._commit(repo, branch, start or home.branch(base), files, title)
        return Pull(github, self.user, repo, branch, base, title, body, draft)

    @action
    def pushes(self, pull, files, message="Change"):
        return self._commit(pull.repo, pull.branch, pull.repo.branch(pull.branch), files, message)

    @action
    def force_pushes(self, pull, files=None, message="Change", to=None):
        """Amends the head with `files`, or moves the branch `to` a commit."""
        objects = pull.repo.objects
        if not to:
            head = objects.commit(pull.head)
            tree = objects.edit(head.tree, files or {})
            to = objects.write_commit(tree, head.parents, message, self.login, self.github.now())
        pull.repo.push(self.user, f"refs/heads/{pull.branch}", to)
        return to

    @action
    def rebases(self, pull):
        sha = pull.repo.objects.replay(self.github.repo.branch(pull.base), pull.head, self.login, self.github.now())
        if not sha:
            raise Refusal(422, "The rebase conflicts.")
        pull.repo.push(self.user, f"refs/heads/{pull.branch}", sha)
        return sha

    @action
    def updates_branch(self, pull, files=None):
        """Merges the base in. `files` are changed in the merge commit itself."""
        return merging.update_branch(pull, self.user, files)

    @action
    def deletes_branch(self, branch):
        self.github.repo.push(self.user, f"refs/heads/{branch}", None)

    @action
    def retargets(self, pull, base):
        pull.update(self.user, base=base)

    @action
    def describes(self, pull, title=None, body=None):
        pull.update(self.user, title=title, body=body)

    @action
    def drafts(self, pull):
        pull.update(self.user, draft=True)

    @action
    def readies(self, pull):
        pull.update(self.user, draft=False)

    @action
    def closes(self, pull):
        pull.update(self.user, state="closed")

    @action
    def reopens(self, pull):
        pull.update(self.user, state="open")

    @action
    def comments(self, pull, body):
        return pull.add_comment(self.user, body)

    @action
    def edits(self, comment, body):
        comment.pull.edit_comment(self.user, comment, body)

    @action
    def deletes(self, comment):
        comment.pull.delete_comment(self.user, comment)

    @action
    def reviews(self, pull, verdict="approve", body="", commit=None):
        """`verdict` is approve, request_changes, comment or pending."""
        return pull.add_review(self.user, _VERDICTS[verdict.lower()], body, commit)

    @action
    def comments_inline(self, pull, path, line, body, verdict="comment"):
        """Leaves a review with one inline comment, and returns its thread."""
        return pull.add_thread(pull.add_review(self.user, _VERDICTS[verdict]), path, line, body)

    def resolves(self, thread):
        """No workflow can run on this."""
        thread.resolved = True

    @action
    def requests_review(self, pull, *names):
        """Takes logins, and teams as `acme/slug`."""
        teams = [name.partition("/")[2] for name in names if "/" in name]
        pull.request_reviews(self.user, [name for name in names if "/" not in name], teams)

    @action
    def labels(self, pull, *names):
        pull.set_labels(self.user, [*pull.labels, *names])

    @action
    def unlabels(self, pull, *names):
        pull.set_labels(self.user, [label for label in pull.labels if label not in names])

    @action
    def asks_copilot(self, **options):
        """Copilot opens a pull request, with the options of `opens`, and assigns itself and this person."""
        with self.github.quietly():
            pull = self.github.copilot.opens(**options)
        pull.assignees += [self.github.copilot.user, self.user]
        return pull

    @action
    def dismisses(self, review):
        review.pull.dismiss_review(self.user, review)

    @action
    def merges(self, pull, method=None, bypass=False):
        """Through the queue, where there is one. An admin can `bypass` the branch's rules."""
        if self.github.rules.of(pull.base, "merge_queue") and not bypass:
            return merging.enqueue(pull, self.user)
        return merging.merge(pull, self.user, method or self.github.merge_methods[0], bypass=bypass)

    @action
    def reverts(self, pull, message=None):
        """Commits what `git revert` would on the base branch."""
        repo, objects = self.github.repo, self.github.repo.objects
        tip = repo.branch(pull.base)
        before = next(entry.before for entry in repo.activity if entry.after == pull.merge_commit)
        if not (tree := objects.apply(tip, pull.merge_commit, before)):
            raise Refusal(422, "The revert conflicts.")
        message = message or f'Revert "{pull.title}"\n\nThis reverts commit {pull.merge_commit}.'
        sha = objects.write_commit(tree, [tip], message, self.login, self.github.now())
        repo.push(self.user, f"refs/heads/{pull.base}", sha)
        return sha

    def _commit(self, repo, branch, parent, files, message, user=None):
        sha = repo.commit(user or self.user, parent, files, message)
        repo.push(user or self.user, f"refs/heads/{branch}", sha)
        return sha
