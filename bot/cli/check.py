from pathlib import Path

import click

from bot.check.local import CheckRequest, check_locally
from bot.cli.options import echo_json, format_option, repo_option
from bot.config.modes import Mode
from bot.git.repo import Repo
from bot.model.gates import State
from bot.model.verdict import Verdict
from bot.render.comment import SUMMARY_BYTES, verdict_markdown
from bot.render.data import verdict_json
from bot.render.sarif import sarif as sarif_log
from bot.render.terminal import verdict_text


@click.command()
@click.option("--base", metavar="REF", help="What the change goes into. By default the repository's default branch.")
@click.option("--head", metavar="REF", help="The change. By default the working tree, untracked files included.")
@click.option("--all", "everything", is_flag=True, help="Take every file as new, and run only checkpoint and tests.")
@click.option("--reports", metavar="GLOB", multiple=True, help="JUnit XML or TRX reports for the tests gate.")
@click.option("--coverage", metavar="GLOB", multiple=True, help="lcov, Cobertura, JaCoCo or Go coverage reports.")
@click.option(
    "--sarif",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Another linter's results.",
)
@click.option("--mode", type=click.Choice(list(map(str, Mode))), help="Use this mode's thresholds.")
@click.argument("expanded", nargs=-1, metavar="")
@format_option("markdown", "sarif")
@repo_option
def check(
    base: str | None,
    head: str | None,
    everything: bool,
    reports: tuple[str, ...],
    coverage: tuple[str, ...],
    sarif: tuple[Path, ...],
    mode: str | None,
    expanded: tuple[str, ...],
    output: str,
    repo: Path,
) -> None:
    """Give the verdict that a pull request would get. Needs no token and no network.

    Exits with 1 if a gate fails. Waiting for approval is no failure.
    """
    # A shell turns an unquoted `--reports *.xml` into one value and some arguments.
    report_options = [[pattern] for pattern in reports]
    if expanded and reports:
        report_options = [[*reports, *expanded]]
    elif expanded and coverage:
        coverage += expanded
    elif expanded:
        raise click.UsageError(f"Unexpected argument {expanded[0]!r}. For another repository, use --repo.")
    request = CheckRequest(base, head, everything, report_options, coverage, sarif, Mode(mode) if mode else None)
    verdict = check_locally(Repo.open(repo), request)
    _print(verdict, output)
    raise SystemExit(int(verdict.state is State.FAILURE))


def _print(verdict: Verdict, output: str) -> None:
    match output:
        case "json":
            echo_json(verdict_json(verdict))
        case "sarif":
            echo_json(sarif_log(verdict.findings))
        case "markdown":
            click.echo(verdict_markdown(verdict, room=SUMMARY_BYTES))
        case _:
            click.echo(verdict_text(verdict))
