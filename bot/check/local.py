"""The verdict on a user's own clone, with no token and no network."""

import glob
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from bot.check.change import read_change, touches_config
from bot.check.reports.added_lines import on_added_lines
from bot.config.load import load_settings
from bot.config.modes import Mode
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.change import Change, Intent
from bot.model.errors import FileError, UsageError
from bot.model.findings import Finding
from bot.model.gates import Gate, GateResult, State
from bot.model.reports import CaseCounts
from bot.model.rules.config import BROKEN_CONFIG
from bot.model.verdict import Verdict
from bot.policy.gates.evaluate import Case, Measured, summary_of
from bot.policy.verdict import verdict_of


@dataclass(frozen=True, slots=True)
class Request:
    base: str | None = None
    head: str | None = None
    everything: bool = False
    reports: Sequence[str] = ()
    sarif: Sequence[Path] = ()
    mode: Mode | None = None


def check_locally(repo: Repo, request: Request) -> Verdict:
    name = None if request.everything else request.base or _default_base(repo)
    base = name and repo.resolve(name)
    with ExitStack() as stack:
        # Python reads the settings while git records the working tree. The thread ends before any worker is forked.
        with ThreadPoolExecutor(1) as thread:
            of_base = thread.submit(load_settings, repo.tree(base)) if base else None
            view, head = (
                (repo, repo.resolve(request.head)) if request.head else stack.enter_context(repo.with_working_tree())
            )
            merge_base = base and _merge_base(view, base, head)
            intent = _intent(view, merge_base, head, request.head or repo.branch())
        settings = _settings(view, of_base, merge_base, head)
        settings = replace(settings, mode=request.mode or settings.mode)
        change = read_change(view, merge_base, head, settings, intent)
        linted = _linted(request.sarif)
        linted = on_added_lines(linted, view, merge_base, head, change) if merge_base else linted
    if broken := next((finding for finding in change.findings if finding.rule == BROKEN_CONFIG.id), None):
        raise FileError(broken.path, broken.line, broken.message)
    case = Case(change, settings, Measured(_counts(repo, request.reports), linted))
    verdict = _as_seen_from_here(verdict_of(_files_only(case) if request.everything else case), request.everything)
    if name and not change.files and verdict.state is not State.FAILURE:
        reason = f"Nothing differs from `{name.removeprefix('refs/heads/').removeprefix('refs/remotes/')}`"
        return replace(
            verdict, summary=replace(verdict.summary, reason=reason, way_out="Pass --base for another base, or --all.")
        )
    return verdict


def _default_base(repo: Repo) -> str | None:
    """HEAD will do only where there is nothing else that its commits could be going into."""
    base = repo.default_base()
    if base == "HEAD" and len(repo.run("for-each-ref", "--count=2", "refs/heads", "refs/remotes").splitlines()) > 1:
        raise UsageError("Cannot tell which branch this goes into. Pass --base, or --all to check every file.")
    return base


def _merge_base(repo: Repo, base: str, head: str) -> str:
    if found := repo.merge_base(base, head):
        return found
    raise UsageError(
        "The base and the head share no history. In a shallow clone, run `git fetch --unshallow`; or use --all."
    )


def _settings(repo: Repo, of_base: Future[Settings] | None, merge_base: str | None, head: str) -> Settings:
    """As on GitHub, the branch that a change goes into sets the rules, unless the change is there to repair them."""
    try:
        return of_base.result() if of_base else load_settings(repo.tree(head))
    except FileError:
        if not touches_config(repo.changed(merge_base, head)):
            raise
        return load_settings(repo.tree(head))


def _intent(repo: Repo, base: str | None, head: str, branch: str) -> Intent:
    """The commits' messages stand in for a pull request's title and description."""
    commits = repo.commits("--no-merges", "--reverse", head, f"^{base}") if base else []
    title, _, body = "\n".join(commit.message for commit in commits).partition("\n")
    return Intent(title, body, branch)


def _counts(repo: Repo, patterns: Sequence[str]) -> CaseCounts | None:
    if not patterns:
        return None
    from bot.check.reports import count_files, pooled

    found = {pattern: _matches(repo.root, pattern) or _matches(Path.cwd(), pattern) for pattern in patterns}
    missing = tuple(f"Test reports are missing: no file matches `{pattern}`" for pattern in found if not found[pattern])
    paths = sorted({path for paths in found.values() for path in paths})
    return pooled([CaseCounts(problems=missing), *([count_files(paths)] if paths else [])])


def _matches(folder: Path, pattern: str) -> list[Path]:
    # `Path.glob` takes no absolute pattern.
    names = [pattern] if (folder / pattern).exists() else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    paths = [(folder / name).resolve() for name in names]
    inside = (each for path in paths for each in path.rglob("*") if each.suffix.lower() in (".xml", ".trx"))
    return [path for path in (*paths, *inside) if path.is_file()]


def _linted(paths: Sequence[Path]) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    for path in paths:
        from bot.check.reports import sarif_findings

        with path.open("rb") as file:
            findings += sarif_findings(path.name, file)
    return tuple(findings)


def _files_only(case: Case) -> Case:
    """A whole tree is no one change: it has no workflow, and so owes no documents."""
    return replace(case, change=Change(features=case.change.features, findings=case.change.findings))


def _as_seen_from_here(verdict: Verdict, everything: bool) -> Verdict:
    gates = dict(verdict.gates)
    if everything:
        not_run = (gate for gate in gates if gate not in (Gate.CHECKPOINT, Gate.TESTS))
        gates |= dict.fromkeys(not_run, GateResult(State.SKIPPED, "Not run with --all"))
    summary = summary_of(gates)
    if summary.state is State.PENDING:
        summary = replace(summary, way_out="Nothing fails. Open a pull request; what waits is settled there.")
    return replace(verdict, gates=gates, summary=summary)
