"""The JSON of REST replies and webhook payloads."""

import re
import zlib

from tests.standin import merging
from tests.standin.records import iso

_USER_LINKS = "avatar events followers following gists organizations received_events repos starred subscriptions"
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys
    labels languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags
    teams trees"""
_REPOSITORY_COUNTS = """forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count
    network_count subscribers_count"""
_REPOSITORY_FLAGS = "has_issues has_projects has_wiki has_pages has_discussions has_downloads archived disabled"
_LONG_AGO = iso(1_700_000_000)


def _links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def _association(user):
    return "COLLABORATOR" if user.at_least("write") else "NONE"


def workflow_file(name):
    return re.sub(r"\W+", "-", name.lower()) + ".yml"


class Shapes:
    def __init__(self, github):
        self.github = github
        self.api, self.web = f"{github.api_url}/repos/{github.repository}", f"{github.server_url}/{github.repository}"

    def _thing(self, kind, id, path, web=""):
        return {
            "id": id,
            "node_id": f"{kind}_{id}",
            "url": f"{self.api}/{path}",
            "html_url": f"{self.web}/{web or path}",
        }

    def user(self, user):
        if user is None:
            return None
        url = f"{self.github.api_url}/users/{user.login}"
        kind = (
            "Bot" if user.is_bot else "Organization" if self.github.teams and user is self.github.repo.owner else "User"
        )
        facts = {"id": user.id, "node_id": f"U_{user.id}", "login": user.login, "type": kind, "url": url}
        page = {"html_url": f"{self.github.server_url}/{user.login}", "gravatar_id": "", "site_admin": False}
        return facts | page | _links(url, _USER_LINKS)

    def profile(self, user):
        empty = dict.fromkeys(("bio", "blog", "company", "email", "hireable", "location", "name"))
        counts = dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0)
        return self.user(user) | empty | counts | {"created_at": _LONG_AGO, "updated_at": _LONG_AGO}

    def permissions(self, user):
        roles = {"pull": "read", "triage": "triage", "push": "write", "maintain": "maintain", "admin": "admin"}
        return {name: user.at_least(role) for name, role in roles.items()}

    def collaborator(self, user):
        return self.user(user) | {"role_name": user.role, "permissions": self.permissions(user)}

    def team(self, name):
        slug = name.partition("/")[2]
        thing = self._thing("T", zlib.crc32(name.encode()), f"teams/{slug}")
        facts = {"name": slug, "slug": slug, "type": "organization", "permission": "pull"}
        return thing | facts | {"description": None, "parent": None} | _links(thing["url"], "members repositories")

    def repository(self, repo):
        github = self.github
        url, web = f"{github.api_url}/repos/{repo.name}", f"{github.server_url}/{repo.name}"
        return {
            **_links(url, _REPOSITORY_LINKS),
            **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
            **dict.fromkeys(_REPOSITORY_FLAGS.split(), False),
            **dict.fromkeys(("description", "homepage", "language", "mirror_url", "license")),
            **dict.fromkeys(("created_at", "updated_at", "pushed_at"), _LONG_AGO),
            **dict.fromkeys(("clone_url", "git_url", "ssh_url", "svn_url"), f"{web}.git"),
            "id": repo.id,
            "node_id": f"R_{repo.id}",
            "name": repo.name.partition("/")[2],
            "full_name": repo.name,
            "owner": self.user(repo.owner),
            "url": url,
            "html_url": web,
            "private": github.private,
            "visibility": "private" if github.private else "public",
            "fork": repo.parent is not None,
            "default_branch": repo.default_branch,
            "allow_squash_merge": "squash" in github.merge_methods,
            "allow_merge_commit": "merge" in github.merge_methods,
            "allow_rebase_merge": "rebase" in github.merge_methods,
            "delete_branch_on_merge": github.delete_branch_on_merge,
        }

    def label(self, name):
        thing = self._thing("L", zlib.crc32(name.encode()), "labels/label")
        return thing | {"name": name, "description": "", "color": "ededed", "default": False}

    def _discussion(self, pull):
        return {
            "number": pull.number,
            "title": pull.title,
            "body": pull.body or None,
            "user": self.user(pull.user),
            "author_association": _association(pull.user),
            "state": "open" if pull.open else "closed",
            "draft": pull.draft,
            "locked": False,
            "labels": [self.label(name) for name in pull.labels],
            "assignee": None,
            "milestone": None,
            "created_at": iso(pull.created),
            "updated_at": iso(pull.updated),
            "closed_at": iso(pull.closed),
            "comments": len(pull.comments),
            "comments_url": f"{self.api}/issues/{pull.number}/comments",
        }

    def issue(self, pull):
        issue = self._thing("I", pull.id, f"issues/{pull.number}", f"pull/{pull.number}")
        link = {
            "url": f"{self.api}/pulls/{pull.number}",
            "html_url": issue["html_url"],
            "merged_at": self._merged_at(pull),
        }
        facts = {"repository_url": self.api, "pull_request": link | _links(issue["html_url"], "diff patch")}
        return issue | self._discussion(pull) | facts | _links(issue["url"], "events labels")

    def _merged_at(self, pull):
        return iso(pull.closed) if pull.merged else None

    def pull(self, pull):
        def side(repo, branch, sha):
            place = {"label": f"{repo.owner.login}:{branch}", "ref": branch, "sha": sha}
            return place | {"repo": self.repository(repo), "user": self.user(repo.owner)}

        thing = self._thing("PR", pull.id, f"pulls/{pull.number}", f"pull/{pull.number}")
        relations = "comments commits statuses html issue review_comments review_comment self"
        return {
            **thing,
            **self._discussion(pull),
            **_links(thing["url"], "commits diff patch review_comment review_comments"),
            "issue_url": f"{self.api}/issues/{pull.number}",
            "statuses_url": f"{self.api}/statuses/{pull.api_head}",
            "_links": {name: {"href": thing["url"]} for name in relations.split()},
            "head": side(pull.repo, pull.branch, pull.api_head),
            "base": side(self.github.repo, pull.base, pull.base_sha),
            "auto_merge": None,
            "requested_reviewers": [self.user(user) for user in pull.requested_users],
            "requested_teams": [self.team(name) for name in pull.requested_teams],
            "merged": pull.merged,
            "merged_at": self._merged_at(pull),
            "merged_by": self.user(pull.merged_by),
            "merge_commit_sha": pull.merge_commit,
        }

    def full_pull(self, pull):
        changes, state = pull.repo.objects.changes(pull.base_sha, pull.api_head), merging.merge_state(pull)
        return self.pull(pull) | {
            "additions": sum(change[3] for change in changes),
            "deletions": sum(change[4] for change in changes),
            "changed_files": len(changes),
            "commits": len(pull.commits()),
            "review_comments": 0,
            "maintainer_can_modify": False,
            "mergeable": None if state == "UNKNOWN" else state != "DIRTY",
            "mergeable_state": state.lower(),
        }

    def file(self, change):
        letter, path, old, added, deleted = change
        status = {"A": "added", "D": "removed", "R": "renamed"}.get(letter, "modified")
        counts = {"additions": added, "deletions": deleted, "changes": added + deleted}
        facts = {"filename": path, "status": status, "sha": None} | ({"previous_filename": old} if old else {})
        return facts | counts | _links(self.web, "blob raw contents")

    def _authored(self, comment):
        return {"user": self.user(comment.user), "body": comment.body, "author_association": _association(comment.user)}

    def comment(self, comment):
        number = comment.pull.number
        thing = self._thing(
            "IC", comment.id, f"issues/comments/{comment.id}", f"pull/{number}#issuecomment-{comment.id}"
        )
        times = {"created_at": iso(comment.created), "updated_at": iso(comment.edited or comment.created)}
        return thing | self._authored(comment) | times | {"issue_url": f"{self.api}/issues/{number}"}

    def review(self, review):
        path = f"pulls/{review.pull.number}"
        facts = {"state": review.state, "commit_id": review.commit, "submitted_at": iso(review.created)}
        links = {
            "pull_request_url": f"{self.api}/{path}",
            "_links": {name: {"href": self.web} for name in ("html", "pull_request")},
        }
        return self._thing("PRR", review.id, path) | self._authored(review) | facts | links

    def status(self, status, sha):
        return {
            **self._thing("SC", status.id, f"statuses/{sha}"),
            **dict.fromkeys(("created_at", "updated_at"), iso(status.created)),
            "context": status.context,
            "state": status.state,
            "description": status.description,
            "target_url": status.url,
            "avatar_url": None,
            "creator": self.user(status.user),
        }

    def check(self, check):
        output = {"title": None, "summary": None, "text": None, "annotations_count": 0, "annotations_url": self.api}
        return {
            **self._thing("CR", check.id, f"check-runs/{check.id}"),
            **dict.fromkeys(("details_url", "external_id", "app")),
            "name": check.name,
            "head_sha": check.suite.sha,
            "status": check.status,
            "conclusion": check.conclusion,
            "started_at": iso(check.started),
            "completed_at": iso(check.finished),
            "check_suite": {"id": check.suite.id},
            "output": output,
            "pull_requests": [],
        }

    def workflow(self, name, file=None):
        file = file or workflow_file(name)
        thing = self._thing("W", zlib.crc32(file.encode()), f"actions/workflows/{file}")
        state = "disabled_manually" if file in self.github.disabled_workflows else "active"
        facts = {"name": name, "path": f".github/workflows/{file}", "state": state, "badge_url": self.web}
        return thing | facts | {"created_at": _LONG_AGO, "updated_at": _LONG_AGO}

    def run(self, suite):
        def brief(pull):
            repo = {"id": pull.repo.id, "url": self.api, "name": "shop"}
            head = {"ref": pull.branch, "sha": pull.head, "repo": repo}
            base = {"ref": pull.base, "sha": pull.base_sha, "repo": repo}
            return {
                "id": pull.id,
                "number": pull.number,
                "url": f"{self.api}/pulls/{pull.number}",
                "head": head,
                "base": base,
            }

        home, pull, workflow = self.github.repo, suite.pull, self.workflow(suite.workflow, suite.file)
        # For a run that a review started, GitHub names the base repository as the head's, even for a fork.
        source = pull.repo if pull and not suite.event.startswith("pull_request_review") else home
        # GitHub lists the open pull requests from this repository's branch of that name, and none from a fork.
        own = [it for it in self.github.pulls.values() if it.open and it.repo is home]
        namesakes = [it for it in own if pull and it.branch == pull.branch]
        thing = self._thing("WFR", suite.id, f"actions/runs/{suite.id}")
        return {
            **thing,
            **_links(thing["url"], "jobs logs check_suite cancel rerun artifacts workflow"),
            **dict.fromkeys(("created_at", "updated_at"), iso(suite.updated)),
            **dict.fromkeys(("name", "display_title"), suite.workflow),
            "workflow_id": workflow["id"],
            "path": workflow["path"],
            "event": suite.event,
            "status": suite.status,
            "conclusion": suite.conclusion,
            "run_number": 1,
            "run_attempt": suite.attempt,
            "head_sha": suite.sha,
            "head_branch": pull.branch if pull else home.default_branch,
            "head_commit": self.simple_commit(suite.sha),
            "repository": self.repository(home),
            "head_repository": self.repository(source),
            "pull_requests": [brief(it) for it in namesakes] if source is home else [],
        }

    def artifact(self, artifact):
        thing = self._thing("A", artifact.id, f"actions/artifacts/{artifact.id}")
        facts = {"name": artifact.name, "size_in_bytes": len(artifact.data), "expired": artifact.expired}
        times = dict.fromkeys(("created_at", "updated_at"), iso(artifact.created)) | {"expires_at": None}
        return (
            thing
            | facts
            | times
            | {"archive_download_url": f"{thing['url']}/zip", "workflow_run": {"id": artifact.run}}
        )

    def _pointer(self, sha):
        return {"sha": sha, "url": f"{self.api}/commits/{sha}", "html_url": f"{self.web}/commit/{sha}"}

    def git_commit(self, sha):
        commit = self.github.repo.objects.commit(sha)
        name, email, seconds = re.match(r"(.*?) ?<(.*)> (\d+)", commit.author).groups()
        unsigned = {"verified": False, "reason": "unsigned", "signature": None, "payload": None, "verified_at": None}
        return {
            **self._pointer(sha),
            **{role: {"name": name, "email": email, "date": iso(int(seconds))} for role in ("author", "committer")},
            "node_id": f"C_{sha}",
            "message": commit.message.rstrip("\n"),
            "tree": self._pointer(commit.tree),
            "parents": [self._pointer(parent) for parent in commit.parents],
            "verification": unsigned,
        }

    def commit(self, sha):
        inner = self.git_commit(sha)
        facts = {"node_id": inner["node_id"], "parents": inner["parents"], "commit": inner | {"comment_count": 0}}
        return self._pointer(sha) | facts | {"author": None, "committer": None, "comments_url": self.api}

    def simple_commit(self, sha):
        commit = self.git_commit(sha)
        facts = {"id": sha, "tree_id": commit["tree"]["sha"], "timestamp": commit["author"]["date"]}
        return facts | {key: commit[key] for key in ("message", "author", "committer")}

    def branch(self, name, repo=None):
        sha = (repo or self.github.repo).branch(name)
        return {"name": name, "commit": self._pointer(sha), "protected": bool(self.github.rules.binding(name))}

    def ref(self, name, sha):
        target = self._pointer(sha) | {"type": "commit"}
        return {"ref": name, "node_id": f"REF_{name}", "url": f"{self.api}/git/{name}", "object": target}
