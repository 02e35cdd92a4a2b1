# Decides pull requests as a GitHub App, whose key only the default branch can use. It needs morph-signal.yml beside it,
# and an environment named `morph` that holds the key.
name: morph

on: # zizmor: ignore[dangerous-triggers] the pull request is read as data, never checked out or run
  workflow_run:
    # Add every workflow that runs on pull requests, so that morph wakes when it ends. `morph doctor` checks this.
    workflows: ["morph signal"]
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
    # No runner starts for talk, for morph's own comment and statuses, or for CI on the default branch.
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
    # A newcomer cancels the run that waits in its group, so a group holds only runs that would do the same work.
    # It is set on the job, since a job that `if` skips then cancels nothing.
    concurrency:
      group: >-
        morph-${{ github.event.issue.number || inputs.pr
        || (github.event.workflow_run && format('run-{0}-{1}-{2}', github.event.workflow_run.head_sha,
        github.event.workflow_run.head_repository.id, github.event.workflow_run.head_branch))
        || format('{0}-{1}', github.event_name, github.event.sha || github.event.check_suite.head_sha || github.sha) }}
    runs-on: ubuntu-slim
    timeout-minutes: 15
    environment: morph
    steps:
      - id: app
        uses: actions/create-github-app-token@bcd2ba49218906704ab6c1aa796996da409d3eb1 # v3.2.0
        with:
          client-id: ${{ vars.MORPH_APP_CLIENT_ID }}
          private-key: ${{ secrets.MORPH_APP_PRIVATE_KEY }}
          permission-actions: read # CI's runs and artifacts; `merge.dispatch` and `/morph implement` need `write`
          permission-checks: read # CI's results
          permission-contents: write # the ledger branch, and merging
          permission-issues: write # closing the issues that a merged pull request names
          permission-pull-requests: write # the comment, reactions and reviews
          permission-statuses: write # morph/gate and its parts
          # permission-members: read # teams as approvers, in an organization
          # permission-workflows: write # merging changes to .github/workflows
      - uses: OWNER/morph@0000000000000000000000000000000000000000 # `morph init` fills this in
        with:
          token: ${{ steps.app.outputs.token }}
