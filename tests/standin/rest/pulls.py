"""Pull requests, their reviews, and merging."""

from tests.standin import merging
from tests.standin.pulls import Pull
from tests.standin.records import Refusal
from tests.standin.rest.router import found, route, to_id
from tests.standin.server import Response


@route("POST ~/pulls", "pull-requests", open_to_readers=True)
def create(call):
    owner, _, branch = call.given("head").rpartition(":")
    repo = call.github.repos.get(f"{owner}/shop") if owner else call.repo
    if not repo:
        raise Refusal(422, "Validation Failed: head is invalid")
    facts = (call.given("base"), call.given("title"), call.body.get("body"), call.body.get("draft", False))
    return Response(201, call.shapes.full_pull(Pull(call.github, call.user, repo, branch, *facts)))


@route("GET ~/pulls", "pull-requests")
def index(call):
    state, head, base = call.query.get("state", "open"), call.query.get("head", ""), call.query.get("base")
    pulls = [
        pull
        for pull in call.github.pulls.values()
        if state in ("all", "open" if pull.open else "closed") and base in (None, pull.base)
        # GitHub ignores a head that names no owner.
        if ":" not in head or head == f"{pull.repo.owner.login}:{pull.branch}"
    ]
    by_update = call.query.get("sort") == "updated"
    direction = call.query.get("direction", "asc" if by_update else "desc")
    pulls.sort(key=lambda pull: pull.revision if by_update else pull.number, reverse=direction == "desc")
    return call.page(pulls, call.shapes.pull)


@route("GET ~/commits/{commit_sha}/pulls", "pull-requests")
def with_commit(call, rev):
    sha, own = call.commit(rev), [pull for pull in call.github.pulls.values() if pull.repo is call.repo]
    return call.page([pull for pull in own if sha == pull.merge_commit or sha in pull.commits()], call.shapes.pull)


@route("GET ~/pulls/{pull_number}", "pull-requests")
def read(call, number):
    return call.shapes.full_pull(call.pull(number))


@route("PATCH ~/pulls/{pull_number}", "pull-requests", open_to_readers=True)
def update(call, number):
    call.pull(number).update(call.user, *map(call.body.get, ("title", "body", "base", "state", "draft")))
    return read(call, number)


@route("GET ~/pulls/{pull_number}/files", "pull-requests")
def files(call, number):
    pull = call.pull(number)
    return call.page(call.repo.objects.changes(pull.base_sha, pull.api_head)[:3000], call.shapes.file)


@route("GET ~/pulls/{pull_number}/commits", "pull-requests")
def commits(call, number):
    return call.page(call.pull(number).commits()[:250], call.shapes.commit)


@route("GET ~/pulls/{pull_number}/merge", "pull-requests")
def is_merged(call, number):
    found(call.pull(number).merge_commit)


@route("PUT ~/pulls/{pull_number}/merge", "contents")
def merge(call, number):
    options = map(call.body.get, ("sha", "commit_title", "commit_message"))
    sha = merging.merge(call.pull(number), call.user, call.body.get("merge_method", "merge"), *options)
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}


@route("PUT ~/pulls/{pull_number}/update-branch", "pull-requests", open_to_readers=True)
def update_branch(call, number):
    pull = call.pull(number)
    if call.body.get("expected_head_sha", pull.head) != pull.head:
        raise Refusal(422, "expected head sha didn't match current head ref.")
    merging.update_branch(pull, call.user)
    return Response(202, {"message": "Updating pull request branch.", "url": f"{call.shapes.web}/pull/{number}"})


@route("GET ~/pulls/{pull_number}/reviews", "pull-requests")
def reviews(call, number):
    visible = [review for review in call.pull(number).reviews if review.state != "PENDING" or review.user is call.user]
    return call.page(visible, call.shapes.review)


@route("POST ~/pulls/{pull_number}/reviews", "pull-requests", open_to_readers=True)
def add_review(call, number):
    facts = (call.body.get("event"), call.body.get("body", ""), call.body.get("commit_id"))
    review = call.pull(number).add_review(call.user, *facts)
    for comment in call.body.get("comments", ()):
        review.pull.add_thread(review, comment["path"], comment.get("line"), comment["body"])
    return call.shapes.review(review)


@route("GET ~/pulls/{pull_number}/requested_reviewers", "pull-requests")
def requested_reviewers(call, number):
    pull = call.shapes.pull(call.pull(number))
    return {"users": pull["requested_reviewers"], "teams": pull["requested_teams"]}


@route("POST ~/pulls/{pull_number}/requested_reviewers", "pull-requests")
def request_reviewers(call, number):
    pull = call.pull(number)
    pull.request_reviews(call.user, call.body.get("reviewers", ()), call.body.get("team_reviewers", ()))
    return Response(201, call.shapes.pull(pull))


@route("POST ~/issues/{issue_number}/labels", "pull-requests issues")
def add_labels(call, number):
    pull = call.pull(number)
    pull.set_labels(call.user, [*pull.labels, *call.given("labels")])
    return [call.shapes.label(name) for name in pull.labels]


@route("DELETE ~/issues/{issue_number}/labels/{name}", "pull-requests issues")
def remove_label(call, number, name):
    pull = call.pull(number)
    if name not in pull.labels:
        raise Refusal(404, "Label does not exist")
    pull.set_labels(call.user, [label for label in pull.labels if label != name])
    return [call.shapes.label(name) for name in pull.labels]


@route("GET ~/pulls/{pull_number}/reviews/{review_id}", "pull-requests")
def read_review(call, number, review):
    return call.shapes.review(_review(call, number, review))


@route("PUT ~/pulls/{pull_number}/reviews/{review_id}", "pull-requests", open_to_readers=True)
def edit_review(call, number, review):
    call.pull(number).edit_comment(call.user, _review(call, number, review), call.given("body"))
    return read_review(call, number, review)


@route("POST ~/pulls/{pull_number}/reviews/{review_id}/events", "pull-requests", open_to_readers=True)
def submit_review(call, number, review):
    draft = _review(call, number, review)
    if draft.state != "PENDING" or draft.user is not call.user:
        raise Refusal(422, "Only your own pending review can be submitted.")
    draft.pull.submit_review(draft, call.given("event"), call.body.get("body"))
    return call.shapes.review(draft)


@route("PUT ~/pulls/{pull_number}/reviews/{review_id}/dismissals", "pull-requests")
def dismiss_review(call, number, review):
    call.pull(number).dismiss_review(call.user, _review(call, number, review))
    return read_review(call, number, review)


def _review(call, number, review):
    return found(next((it for it in call.pull(number).reviews if it.id == to_id(review)), None))
