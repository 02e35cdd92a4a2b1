from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from bot.cli.options import echo_json, format_option, repo_option
from bot.git.repo import Repo
from bot.onboarding.doctor import examine
from bot.onboarding.doctor.checks import DoctorCheck, Health
from bot.render.escape import plain

_COLOURS = {Health.OK: "green", Health.WARNING: "yellow", Health.ERROR: "red", Health.UNCHECKED: "cyan"}


@click.command()
@repo_option
@format_option()
def doctor(repo: Path, output: str) -> None:
    """Find what is wrong with a repository's set-up, and say how to fix it.

    With GITHUB_TOKEN or GH_TOKEN set, it reads the repository's settings on GitHub too. It changes nothing, and exits
    with 1 if it finds an error.
    """
    checks = examine(Repo.open(repo))
    counts = Counter(check.result.health for check in checks)
    if output == "json":
        listed = [{"check": check.subject, **asdict(check.result)} for check in checks]
        echo_json({"ok": not counts[Health.ERROR], "checks": listed})
    else:
        _show(checks)
        click.echo("\n" + ", ".join(f"{health}: {counts[health]}" for health in Health if counts[health]))
    if counts[Health.ERROR]:
        raise SystemExit(1)


def _show(checks: list[DoctorCheck]) -> None:
    for check, following in zip(checks, [*checks[1:], None], strict=True):
        result = check.result
        label = click.style(f"{result.health:<9}", fg=_COLOURS[result.health])
        click.echo(f"{label} {check.subject:<15} {plain(result.message)}")
        if result.fix and not (following and following.result.fix == result.fix):
            click.echo(f"{'':<25} {plain(result.fix)}")
