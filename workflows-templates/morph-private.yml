# morph in one file, for private repositories: public ones block `pull_request_target` by default.
name: morph

on: # zizmor: ignore[dangerous-triggers] the pull request is read as data, never checked out or run
  pull_request_target:
    types: [opened, synchronize, reopened, edited, ready_for_review, converted_to_draft, unlabeled, closed]
  pull_request_review:
    types: [submitted, edited, dismissed]
  merge_group:
  workflow_run:
    # List every workflow that runs on pull requests, so that morph wakes when it ends. `morph doctor` checks this.
    workflows: ["CI"]
    types: [completed]
  issue_comment:
    types: [created, edited, deleted]
  status:
  check_suite:
    types: [completed]
  schedule:
    - cron: "23 */3 * * *"
  workflow_dispatch:
    inputs:
      pr:
        description: A pull request's number. Leave it empty to look at them all.
        required: false

permissions: {}

jobs:
  reconcile:
    name: morph
    # No runner starts for talk, for morph's own comment and statuses, for CI on the default branch, or for a
    # review of a fork, whose token cannot write.
    if: >-
      (github.event_name != 'issue_comment' || (
        github.event.issue.pull_request
        && (contains(github.event.comment.body, '/morph') || contains(github.event.changes.body.from, '/morph')
          || contains(github.event.comment.body, '<!-- morph -->'))
        && !(github.event.sender.type == 'Bot' && contains(github.event.comment.body, '<!-- morph -->'))))
      && (github.event_name != 'status' || (
        github.event.state != 'pending' && !startsWith(github.event.context, 'morph/')
        && !contains(github.event.branches.*.name, github.event.repository.default_branch)))
      && (github.event_name != 'workflow_run' || startsWith(github.event.workflow_run.event, 'pull_request')
        || github.event.workflow_run.head_branch != github.event.repository.default_branch)
      && (github.event_name != 'check_suite'
        || github.event.check_suite.head_branch != github.event.repository.default_branch)
      && (github.event_name != 'pull_request_review'
        || github.event.pull_request.head.repo.id == github.event.repository.id)
    # A newcomer cancels the run that waits in its group, so a group holds only runs that would do the same work.
    # It is set on the job, since a job that `if` skips then cancels nothing.
    concurrency:
      group: >-
        morph-${{ github.event.issue.number || github.event.pull_request.number || inputs.pr
        || (github.event.workflow_run && format('run-{0}-{1}-{2}', github.event.workflow_run.head_sha,
        github.event.workflow_run.head_repository.id, github.event.workflow_run.head_branch))
        || format('{0}-{1}', github.event_name, github.event.sha || github.event.check_suite.head_sha || github.sha) }}
    runs-on: ubuntu-slim
    timeout-minutes: 15
    permissions:
      actions: read # CI's runs and artifacts; `merge.dispatch` and `/morph implement` need `write`
      checks: read # CI's results
      contents: write # the ledger branch, and merging
      issues: write # closing the issues that a merged pull request names
      pull-requests: write # the comment, reactions and reviews
      statuses: write # morph/gate and its parts
    steps:
      - uses: OWNER/morph@0000000000000000000000000000000000000000 # `morph init` fills this in
