"""`morph trace`: requirements, with their tasks, code and tests."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from bot.check.reports import count_patterns
from bot.check.specs.feature_status import ProjectFiles
from bot.check.specs.trace import trace_features
from bot.cli.options import echo_json, format_option, repo_option
from bot.config.load import load_settings
from bot.model.errors import UsageError
from bot.model.specs.tracing import CaseResults, FeatureTrace, TracedRequirement
from bot.render.escape import plain
from bot.render.trace import trace_csv, trace_json, trace_markdown, trace_text


@click.command()
@click.argument("name", metavar="[FEATURE]", required=False)
@click.option("--file", metavar="PATH", help="Show only the requirements that this file or folder serves.")
@click.option("--reports", metavar="GLOB", multiple=True, help="JUnit XML or TRX reports, for the tests' results.")
@repo_option
@format_option("markdown", "csv")
def trace(name: str | None, file: str | None, reports: tuple[str, ...], repo: Path, output: str) -> None:
    """Show requirements with their tasks, code and tests: of one feature, or of all."""
    workspace = ProjectFiles.open(repo)
    if name and not file and os.path.isfile(repo / name):  # noqa: PTH113 - it has an answer for any name.
        name, file = None, name
    path = _from_root(file, repo, workspace.root) if file else None
    traces = trace_features(workspace.tree, workspace.repo, load_settings(workspace.tree), name)
    if not name:
        for fault in (fault for traced in traces for fault in traced.feature.unreadable):
            click.echo(plain(str(fault)), err=True)
    elif traces[0].feature.unreadable:
        raise UsageError(str(traces[0].feature.unreadable[0]))
    if path:
        traces = _served_by(path, traces)
    results = _results(traces, reports, workspace.root)
    if output == "json":
        echo_json(trace_json(traces, results))
    elif output == "csv":
        click.echo(trace_csv(traces, results), nl=False)
    elif not traces:
        click.echo(plain(f"No task or citation ties {path} to a requirement.") if path else "No features yet.")
    else:
        click.echo(trace_markdown(traces, results) if output == "markdown" else trace_text(traces, results))


def _from_root(file: str, folder: Path, root: Path) -> str:
    for start in (folder, root):
        location = (start / file).resolve()
        if location.exists() and root in location.parents:
            return location.relative_to(root).as_posix()
    raise UsageError(f"There is no file or folder {file!r} in {root}. Check the spelling.")


def _served_by(path: str, traces: Sequence[FeatureTrace]) -> list[FeatureTrace]:
    kept = []
    for traced in traces:
        rows = [row for row in traced.requirements if _is_served_by(path, row)]
        if rows:
            kept.append(replace(traced, requirements=tuple(rows)))
    return kept


def _is_served_by(path: str, row: TracedRequirement) -> bool:
    files = [*row.files, *(citation.path for citation in (*row.citations, *row.uncertain))]
    return any(f"{file}/".startswith(f"{path}/") for file in files)


def _results(traces: Sequence[FeatureTrace], patterns: Sequence[str], root: Path) -> CaseResults:
    if not patterns:
        return {}
    tests = [test for traced in traces for row in traced.requirements for test in row.tests]
    counts = count_patterns(root, [[pattern] for pattern in patterns], tests)
    for problem in counts.problems:
        click.echo(plain(problem), err=True)
    return counts.cited
