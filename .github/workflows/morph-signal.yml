# Tells morph.yml that a pull request moved. A pull request can rewrite this file, so it gets no permissions and morph
# takes nothing from it but where to look.
name: morph signal

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, ready_for_review, converted_to_draft, unlabeled, closed]
  pull_request_review:
    types: [submitted, edited, dismissed]
  merge_group:

permissions: {}

jobs:
  signal:
    name: morph signal
    # A run whose job is skipped still completes, which is all that morph.yml waits for. So no runner is billed.
    if: github.event_name == 'never'
    runs-on: ubuntu-slim
    timeout-minutes: 5
    steps:
      - run: "true"
