# Sees whether a pull request's tests would notice its code breaking, and leaves a report for morph's comment. It runs
# the pull request's code, so never give it a secret or a token that can write.
name: morph prove

on:
  pull_request:

permissions: {}

concurrency:
  group: morph-prove-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  prove:
    name: prove
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # the code
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # the base too
          persist-credentials: false
      - uses: OWNER/morph@0000000000000000000000000000000000000000 # `morph init` fills this in
        with:
          install-only: true

      # Install whatever `tests.command` needs here, as your CI does.

      - name: Prove
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: morph prove --base "$BASE" --format json > "$RUNNER_TEMP/morph-prove.json"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: morph-prove
          path: ${{ runner.temp }}/morph-prove.json
          if-no-files-found: error
          overwrite: true
