import io
import zipfile
from dataclasses import replace

import pytest

from bot.model.errors import HostError, LimitError
from bot.model.github.merge_methods import MergeMethod
from bot.model.github.pull import Reaction, ReviewState, Status


def refusal(call, *args):
    with pytest.raises(HostError) as raised:
        call(*args)
    return raised.value


def test_a_comment_from_start_to_end(github, host):
    pull = github.author.opens()
    comment = host.add_comment(pull.number, "Waiting")
    host.edit_comment(comment, "Approved ✅")
    assert pull.comment == "Approved ✅"
    host.delete_comment(comment)
    host.delete_comment(comment)
    assert pull.comments == []
    assert refusal(host.edit_comment, comment, "Gone").status == 404


def test_statuses_and_their_limits(github, host):
    pull = github.author.opens()
    host.post_status(pull.head, Status("morph/gate", "pending", "x" * 140), "https://example.com")
    assert pull.status("morph/gate") == "pending"
    for text in ("x" * 141, "🎉"):
        assert refusal(host.post_status, pull.head, Status("morph/gate", "success", text), "").status == 422
    assert refusal(host.add_comment, pull.number, "x" * 65_537).status == 422


def test_a_refused_write_names_the_permission(github, host):
    github.permissions["actions"]["pull-requests"] = "read"
    assert "pull-requests: write" in str(refusal(host.add_comment, github.author.opens().number, "Hello"))


def test_reactions_are_batched_and_survive_a_deletion(github, host, host_as):
    pull = github.author.opens()
    gone, *comments = [github.reviewer.comments(pull, "/morph hold") for _ in range(25)]
    review = github.reviewer.reviews(pull)
    github.reviewer.deletes(gone)
    host.react({})
    host.react({it.node_id: Reaction.OBEYED for it in (gone, *comments)} | {review.node_id: Reaction.REFUSED})
    assert len(github.requests) == 2
    read = host.pull(pull.number)
    assert {comment.my_reactions for comment in read.comments} == {frozenset({Reaction.OBEYED})}
    assert read.reviews[0].comment.my_reactions == {Reaction.REFUSED}
    assert not host_as("app").pull(pull.number).comments[0].my_reactions


def test_approving_and_taking_it_back(github, host):
    pull = github.author.opens()
    assert "not permitted to approve" in str(refusal(host.approve, pull.number, pull.head, "Trusted"))
    github.actions_may_approve = True
    seen = pull.head
    github.author.pushes(pull, {"more": ""})
    host.approve(pull.number, seen, "Trusted")
    host.dismiss(pull.number, pull.reviews[0].id, "The content changed")
    [review] = host.pull(pull.number).reviews
    assert (review.state, review.commit, review.comment.mine) == (ReviewState.APPROVED, seen, True)
    assert review.dismissed_by.login == "github-actions[bot]"


@pytest.mark.parametrize(("method", "commits"), [("squash", 1), ("merge", 3), ("rebase", 2)])
def test_merging(github, host, method, commits):
    pull = github.author.opens(files={"a": "1"})
    github.author.pushes(pull, {"src/b": "2"})
    before = github.maintainer.commits({"c": "3"})
    host.merge(pull.number, pull.head, MergeMethod(method))
    assert set(github.repo.files()) == {"README.md", "a", "src/b", "c"}
    assert len(github.repo.objects.between(before, pull.merge_commit)) == commits


def test_a_push_just_before_the_merge_stops_it(github, host):
    pull = github.author.opens()
    github.faults.before("PUT .*/merge", lambda _: github.author.pushes(pull, {"late": ""}))
    assert refusal(host.merge, pull.number, pull.head, MergeMethod.SQUASH).status == 409
    assert pull.open


def test_merges_that_github_refuses(github, host):
    workflow = github.author.opens(files={".github/workflows/ci.yml": ""})
    assert refusal(host.merge, workflow.number, workflow.head, MergeMethod.SQUASH).status == 403
    pull = github.author.opens()
    github.merge_methods = ["merge"]
    assert refusal(host.merge, pull.number, pull.head, MergeMethod.SQUASH).status == 405
    github.protect(statuses=["morph/gate"], app_id=github.app.user.app_id)
    host.post_status(pull.head, Status("morph/gate", "success", "From another app"), "")
    assert refusal(host.merge, pull.number, pull.head, MergeMethod.MERGE).status == 405


def test_the_merge_queue(github, host_as):
    github.protect(statuses=["build"], merge_queue=True)
    host, pull = host_as("app"), github.author.opens()
    github.ci.posts(pull, "build")
    assert refusal(host.enqueue, pull.node_id, "1" * 40).status == 422
    host.enqueue(pull.node_id, pull.head)
    read = host.pull(pull.number)
    assert (read.has_merge_queue, read.queued) == (True, True)
    github.run_queue()
    assert not pull.merged
    github.ci.posts(github.events[-1].payload()["merge_group"]["head_sha"], "build")
    github.run_queue()
    assert pull.merged


def test_dispatch(github, host):
    assert refusal(host.dispatch, "deploy.yml", "main", {}).status == 404
    github.maintainer.commits({".github/workflows/deploy.yml": "on: workflow_dispatch"})
    host.dispatch(".github/workflows/deploy.yml", "main", {"pr": "1"})
    assert [(it.workflow, it.ref, it.inputs) for it in github.dispatches] == [("deploy.yml", "main", {"pr": "1"})]


def test_opening_a_pull_request_twice_gives_the_same_one(github, host):
    github.author.opens()
    github.author.commits({"a": ""}, branch="morph/paging")
    urls = [host.open_pull("morph/paging", "main", "Paging", "") for _ in range(2)]
    assert urls == [f"{github.server_url}/acme/shop/pull/2"] * 2


def test_artifacts(github, host):
    pull = github.author.opens()
    github.ci.reports(pull, "unit", "failure", artifacts={"junit": {"a.xml": b"old"}})
    run = github.ci.reports(pull, "unit", artifacts={"junit": {"a.xml": b"new"}})
    [artifact] = host.artifacts(run.id)
    host.download(artifact, into := io.BytesIO(), artifact.size)
    assert zipfile.ZipFile(into).read("a.xml") == b"new"
    for claimed in (artifact, replace(artifact, size=1)):
        with pytest.raises(LimitError):
            host.download(claimed, io.BytesIO(), artifact.size - 1)
    github.ci.expires_artifacts()
    assert refusal(host.download, artifact, io.BytesIO(), 1000).status == 410


@pytest.mark.parametrize("status", [502, None])
def test_a_write_that_took_effect_is_not_sent_again(github, host, status):
    pull = github.author.opens()
    github.faults.fail("POST .*/comments", status, after=True)
    assert refusal(host.add_comment, pull.number, "Once").status == status
    assert pull.comment == "Once"
