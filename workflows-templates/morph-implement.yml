# `/morph implement` starts this on the default branch. Coding agents do the feature's open tasks, a runner to a squad,
# and their commits are pushed to the pull request. Name your agent in .morph/agents.yml, and install it below.
#
# The job that runs an agent holds no write token. The job that pushes runs nothing that an agent wrote.
name: morph implement

on:
  workflow_dispatch:
    inputs:
      pr:
        description: The pull request's number.
        required: true
      sha:
        description: Its head, whose design and tasks are approved.
        required: true
      branch:
        description: Its branch.
        required: true
      feature:
        description: The feature's name.
        required: true

permissions: {}

concurrency:
  group: morph-implement-${{ inputs.pr }}

# Inputs are anyone's text. They reach a shell only as variables, and `admit` checks each against GitHub.
env:
  PR: ${{ inputs.pr }}
  SHA: ${{ inputs.sha }}
  BRANCH: ${{ inputs.branch }}
  FEATURE: ${{ inputs.feature }}
  DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}

jobs:
  plan:
    name: plan
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read # morph reads a pull request together with its CI
      checks: read # the same
      statuses: read # the same
      contents: read # the feature and the ledger branch
      pull-requests: read # its state, branch and head
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0 # every branch, so the pull request's and the ledger too
          persist-credentials: false
      - uses: OWNER/morph@0000000000000000000000000000000000000000 # `morph init` fills this in
        with:
          install-only: true
      - name: Check the pull request, and spread its tasks
        id: plan
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          git remote set-head origin "$DEFAULT_BRANCH"
          morph thread admit --pr "$PR" --sha "$SHA" --branch "$BRANCH" -- "$FEATURE"
          git switch --quiet --detach "$SHA"
          matrix=$(morph plan --matrix -- "$FEATURE")
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"

  implement:
    name: implement (${{ matrix.squad }})
    needs: plan
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ubuntu-latest
    timeout-minutes: 330
    permissions:
      contents: read # the code
    steps:
      # Settings, roles, prompts and standards come from this checkout, and so from the default branch.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/morph@0000000000000000000000000000000000000000 # `morph init` fills this in
        with:
          install-only: true

      # Install your agent here, at a pinned version, and whatever `tests.command` needs.
      # Codex's sandbox also needs `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0` on Ubuntu 24.04.
      # Claude Code ignores the project's allow rules in a new folder, so name its tools in your own command line.

      - name: Run the agents
        timeout-minutes: 300
        env:
          TASKS: ${{ matrix.tasks }}
          # Keep only your agent's key.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
        run: |
          git remote set-head origin "$DEFAULT_BRANCH"
          morph run --from "$SHA" --tasks "$TASKS" -- "$FEATURE"
      - name: Pack the finished tasks, even if others failed
        if: ${{ !cancelled() }}
        env:
          BUNDLE: ${{ runner.temp }}/${{ matrix.squad }}.bundle
        run: |
          # Branches with other candidates or refused work sort after the feature's own.
          branch=$(git for-each-ref --count=1 --format='%(refname)' refs/heads/morph/)
          if [ -z "$branch" ] || [ -z "$(git rev-list "$branch" "^$SHA")" ]; then exit 0; fi
          git bundle create --quiet "$BUNDLE" "$branch" "^$SHA"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: morph-work-${{ matrix.squad }}
          path: ${{ runner.temp }}/${{ matrix.squad }}.bundle
          if-no-files-found: ignore
          overwrite: true
          retention-days: 7

  push:
    name: push
    needs: [plan, implement]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: write # starting morph.yml
      contents: write # the pull request's branch
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/morph@0000000000000000000000000000000000000000 # `morph init` fills this in
        with:
          install-only: true
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: morph-work-*
          path: ${{ runner.temp }}/gathered
          merge-multiple: true
      - name: Validate the commits again, and join them
        id: gather
        env:
          GATHERED: ${{ runner.temp }}/gathered
        run: |
          shopt -s nullglob
          commit=$(morph thread gather --from "$SHA" -- "$FEATURE" "$GATHERED"/*.bundle) || status=$?
          echo "commit=$commit" >> "$GITHUB_OUTPUT"
          exit "${status:-0}"
      # The pusher is github-actions[bot], so this work never counts as the author's.
      - name: Push, and have morph look at the result
        if: ${{ !cancelled() && steps.gather.outputs.commit && steps.gather.outputs.commit != inputs.sha }}
        env:
          COMMIT: ${{ steps.gather.outputs.commit }}
          TOKEN: ${{ github.token }}
        run: |
          # The lease refuses the push if the branch has moved or gone since it was approved.
          git -c "credential.helper=!f() { echo username=x-access-token; echo \"password=\$TOKEN\"; }; f" \
            push --force-with-lease="refs/heads/$BRANCH:$SHA" origin "$COMMIT:refs/heads/$BRANCH"
          # After a push with this token, CI waits until someone clicks "Approve workflows to run" on the pull request.
          # Do not dispatch CI instead: a dispatched run satisfies no required check. morph itself is started here.
          jq --null-input '{ref: env.DEFAULT_BRANCH, inputs: {pr: env.PR}}' |
            curl --fail-with-body --silent --show-error --header "Authorization: Bearer $TOKEN" \
              --header 'Content-Type: application/json' --data @- \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/workflows/morph.yml/dispatches"
