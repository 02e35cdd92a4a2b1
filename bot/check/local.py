"""The verdict on a user's own clone, with no token and no network."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from bot.check.change import read_change
from bot.check.coverage import local_coverage
from bot.check.reports import count_patterns, sarif_findings
from bot.check.reports.added_lines import on_added_lines
from bot.check.settings_source import settings_for
from bot.config.modes import Mode
from bot.git.repo import Repo
from bot.model.change import Change, Intent
from bot.model.errors import FileError, UsageError
from bot.model.findings import Finding
from bot.model.gates import Gate, GateResult, State
from bot.model.github.people import Level, Person
from bot.model.rules.config import BROKEN_CONFIG
from bot.model.trust import Trust
from bot.model.verdict import Verdict
from bot.policy.gates.evaluate import summary_of
from bot.policy.gates.inputs import CiReports, GateInputs
from bot.policy.trust.auto_approval import with_trust
from bot.policy.verdict import verdict_of

_GATES_FOR_A_WHOLE_TREE = (Gate.CHECKPOINT, Gate.TESTS)


@dataclass(frozen=True, slots=True)
class CheckRequest:
    base: str | None = None
    head: str | None = None
    """None is the working tree."""
    everything: bool = False
    reports: Sequence[Sequence[str]] = ()
    """The patterns of each `--reports` option."""
    coverage: Sequence[str] = ()
    sarif: Sequence[Path] = ()
    mode: Mode | None = None


def check_locally(repo: Repo, request: CheckRequest) -> Verdict:
    base_name = None if request.everything else request.base or default_base(repo)
    base = repo.resolve(base_name) if base_name else None
    with _head_of(repo, request.head) as (view, head):
        inputs = _read(view, base, head, request)
    for finding in inputs.change.findings:
        if finding.rule == BROKEN_CONFIG.id:
            raise FileError(finding.path, finding.line, finding.message)

    if request.everything:
        verdict = _whole_tree_verdict(inputs)
    else:
        verdict = replace(verdict_of(inputs), needs_person=_why_trust_is_not_enough(inputs))
    if verdict.state is State.FAILURE:
        return verdict
    summary = verdict.summary
    if base_name and not inputs.change.files:
        reason = f"Nothing differs from `{base_name.removeprefix('refs/heads/').removeprefix('refs/remotes/')}`"
        summary = replace(summary, reason=reason, way_out="Pass --base for another base, or --all.")
    elif summary.state is State.PENDING and verdict.needs_person:
        summary = replace(summary, way_out="Nothing fails. Open a pull request; a person must approve it.")
    elif summary.state is State.PENDING:
        summary = replace(summary, way_out="Nothing fails. Open a pull request; what waits is settled there.")
    return replace(verdict, summary=summary)


def _why_trust_is_not_enough(inputs: GateInputs) -> tuple[str, ...]:
    """Returns what would keep the change with people even if its author had the most trust."""
    most_trust = Trust(Person(0, "author"), Level.MAXIMUM, by_hand=True)
    return tuple(need.reason for need in with_trust(inputs, most_trust).autonomy.withheld)


def default_base(repo: Repo) -> str | None:
    """Returns the branch that local work goes into.

    HEAD will do only where there is nothing else that its commits could be going into.
    """
    base = repo.default_base()
    if base == "HEAD" and len(repo.run("for-each-ref", "--count=2", "refs/heads", "refs/remotes").splitlines()) > 1:
        raise UsageError("Cannot tell which branch this goes into. Pass --base, or --all to check every file.")
    return base


def _head_of(repo: Repo, revision: str | None) -> AbstractContextManager[tuple[Repo, str]]:
    """Gives a repository that has the head as a commit, and that commit."""
    if revision:
        return nullcontext((repo, repo.resolve(revision)))
    return repo.with_working_tree()


def _read(repo: Repo, base: str | None, head: str, request: CheckRequest) -> GateInputs:
    merge_base = _merge_base(repo, base, head) if base else None
    settings = settings_for(repo, base, head)
    if request.mode:
        settings = settings.with_changes(mode=request.mode)
    intent = _intent(repo, merge_base, head, request.head or repo.branch())
    change = read_change(repo, merge_base, head, settings, intent)

    linted = _read_sarif(request.sarif)
    if merge_base:
        linted = on_added_lines(linted, repo, merge_base, head, change)
    tests = count_patterns(repo.root, request.reports, change.specs.delivery.tests) if request.reports else None
    coverage = local_coverage(repo, merge_base, head, change.files, settings, request.coverage)
    return GateInputs(change, settings, CiReports(tests, linted, coverage))


def _merge_base(repo: Repo, base: str, head: str) -> str:
    if merge_base := repo.merge_base(base, head):
        return merge_base
    raise UsageError(
        "The base and the head share no history. In a shallow clone, run `git fetch --unshallow`; or use --all."
    )


def _intent(repo: Repo, base: str | None, head: str, branch: str) -> Intent:
    """Returns what the change says about itself.

    The commits' messages stand in for a pull request's title and description.
    """
    commits = repo.commits("--no-merges", "--reverse", head, f"^{base}") if base else []
    title, _, body = "\n".join(commit.message for commit in commits).partition("\n")
    return Intent(title, body, branch)


def _read_sarif(paths: Sequence[Path]) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    for path in paths:
        with path.open("rb") as file:
            findings += sarif_findings(path.name, file)
    return tuple(findings)


def _whole_tree_verdict(inputs: GateInputs) -> Verdict:
    """Returns the verdict for `--all`.

    A whole tree is no one change. It has no workflow, owes no documents, and has nothing to approve.
    """
    change = Change(features=inputs.change.features, findings=inputs.change.findings)
    verdict = verdict_of(replace(inputs, change=change))
    not_run = GateResult(State.SKIPPED, "Not run with --all")
    gates = {gate: result if gate in _GATES_FOR_A_WHOLE_TREE else not_run for gate, result in verdict.gates.items()}
    return replace(verdict, gates=gates, summary=summary_of(gates))
