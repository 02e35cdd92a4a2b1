"""`morph learn`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from bot.agents.context.learning import learned_files, write_files
from bot.agents.records import read_runs
from bot.check.records import read_history
from bot.check.specs.features import read_features
from bot.check.specs.folder import FolderTree
from bot.cli.options import echo_json, format_option, repo_option
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.insights.lessons import MEMORY
from bot.insights.patterns import LearnedPattern, patterns_of
from bot.ledger.local import FETCH_ADVICE, ledger_tip
from bot.render.escape import plain
from bot.render.patterns import how_often


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would be written, and write nothing.")
@format_option()
@repo_option
def learn(dry_run: bool, output: str, repo: Path) -> None:
    """Draw patterns from pull requests and runs, and propose a standard for each that was seen three times."""
    repository = Repo.open(repo)
    tree = FolderTree(repository.root)
    settings = load_settings(tree)
    patterns = patterns_of(read_history(repository, settings, read_runs(repository)), read_features(tree), settings)
    files = learned_files(repository.root, patterns)
    if not dry_run:
        write_files(repository.root, files)
    if output == "json":
        described = [
            {**asdict(pattern.lesson), "evidence": list(map(asdict, pattern.evidence))} for pattern in patterns
        ]
        proposed = [path for path in files if path != MEMORY]
        echo_json({"patterns": described, "proposed": proposed, "changed": list(files)})
    elif patterns:
        click.echo("\n".join(map(plain, _lines(patterns, list(files), dry_run))))
    else:
        click.echo("No pattern yet. Patterns come from findings, failures and finished features.")
        if not ledger_tip(repository):
            click.echo(f"If morph already runs on GitHub, fetch its ledger: `{FETCH_ADVICE}`")


def _lines(patterns: Sequence[LearnedPattern], paths: Sequence[str], dry_run: bool) -> list[str]:
    lines = [f"{pattern.lesson.kind}: {pattern.lesson.title} ({how_often(pattern)})" for pattern in patterns]
    lines.append("")
    verb = "Would write" if dry_run else "Wrote"
    lines += [f"{verb} {path}" for path in paths]
    if not paths:
        lines.append(f"Nothing is new: {MEMORY} has it all.")
    elif not dry_run and set(paths) - {MEMORY}:
        lines.append("Review the proposed standards. Agents are given those that you commit.")
    return lines
