"""One stateful test GitHub: REST, GraphQL and git over HTTP on 127.0.0.1, over real bare repositories.

    with StandIn() as github:                              # StandIn(validate=False) skips GitHub's schemas
        github.maintainer.commits({"README.md": "Hello"})  # the repository starts empty
        github.after_action = lambda event: ...            # after each action: event.name, .action, .pull, .payload()
        pull = github.author.opens(files={"app.py": "x = 1"})
        github.reviewer.comments(pull, "/morph approve")
        assert pull.status("morph/gate") == "success"

People (story.py): `maintainer` (admin), `reviewer` and `author` (write), `outsider` (read; works from a fork),
`actions`, `app`, `dependabot`, and `github.add_user(login, "write")`. A token is the name used here. Each has `.id`,
`.login`, `.has("read")` to change their role, and these actions:
    opens  pushes  force_pushes  rebases  updates_branch  retargets  describes  drafts  readies  closes  reopens
    comments  edits  deletes  reviews  dismisses  merges  commits  reverts  deletes_branch
    labels  unlabels  requests_review  comments_inline  resolves  asks_copilot
Files map a path to text, bytes, None (delete) or (mode, content). What GitHub would refuse raises `Refusal`.
`with github.quietly():` and fault hooks act without `after_action`. `github.events` keeps every event.

CI (ci.py): `github.ci.reports(pull, "test", "success", artifacts={"junit": {"a.xml": b"..."}})`, with None for still
running; `.posts(pull, context, state)` for a commit status, `.checks(...)` for another app, `.expires_artifacts()`.
The conclusion "waiting" is a deployment that awaits approval. `.awaits_approval(pull)` is "Approve workflows to run",
`.copilot_reviews(pull)` a `dynamic` run, and `.publishes(run, name)` a check made through the API that joins a run.

A pull (pulls.py): `.number .head .open .merged .merged_by .merge_commit .queued .comments .reviews`,
`.requested_reviewers`, `.labels`,
`.status(context)`, `.description(context)`, `.comment` (the bot's text), `.bot_comments`. `.lags()` holds the API's
head until `.catches_up()`. A comment or review: `.id .body .reacted` (such as {"+1"}).
Git: `github.repo.branch(name)`, `.files(rev)`, `.path`, `.prune()`, and `github.git_url(token)`.

The bot: `github.environment(token="actions", event=None)` gives the GITHUB_* variables, with an event's file if given.
`event.relayed()` is the `workflow_run` that follows it, and `github.event("schedule")` an event that no action causes.
`GitHub(connection, sleep=github.advance)` retries without waiting.

Settings: `github.advance(seconds)`, `.pace` (seconds before each action), `.latency`, `.merge_methods`, `.teams`,
`.permissions["actions"] = {"contents": "read"}`, `.protect(statuses=[...], reviews=1, strict=True, merge_queue=True)`,
`.run_queue()`, `.private`, `.reviews_follow_force_pushes`, `.actions_may_approve`, `.computing_mergeability`,
`.allowance` (1,000 requests an hour), `.leave(requests)`, `.left()`, `.disabled_workflows`.

Traffic: `github.requests` (`.line .write .git .status .body`), `.api_requests`, `.writes`, `.dispatches`;
`github.requests.clear()` starts a new count. Leaving the `with` block fails if anything broke GitHub's schemas.

Faults (faults.py) take a predicate, or a pattern for a request's line ("PUT /repos/acme/shop/pulls/1/merge",
"query Pull", "mutation React", "git fetch", "git push"), and `skip=` and `times=`. On `github.faults`:
    fail(match, status=502, after=False)  rate_limit(match)  before(match, hook)  after(match, hook)
    kill(match, after=False)  clear()
"""

from tests.standin.github import StandIn
from tests.standin.records import Refusal

__all__ = ["Refusal", "StandIn"]
