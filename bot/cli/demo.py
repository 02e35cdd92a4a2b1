import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import cast

import click

from bot.cli.dashboard import write_dashboard
from bot.cli.options import echo_json, format_option, repo_option
from bot.git.repo import Repo
from bot.model.github.host import Host
from bot.onboarding.demo.stage import Stage
from bot.onboarding.demo.story import Scene, story
from bot.reconcile.mirrors import open_mirrors
from bot.reconcile.passes import reconcile_pull
from bot.reconcile.workspace import Workspace
from bot.render.data import verdict_json
from bot.render.escape import plain


@click.command()
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the dashboard. By default a temporary folder.",
)
@format_option()
@repo_option
def demo(out: Path | None, output: str, repo: Path) -> None:
    """Watch a hollow change be held and a proved one merge, in a temporary repository.

    The people, CI and GitHub are scripted; the engine, git and the ledger are real. Needs no network, and leaves your
    own repository alone.
    """
    out = out or Path(tempfile.mkdtemp(prefix="morph-demo-"), "dashboard.html")
    scenes = []
    with tempfile.TemporaryDirectory(prefix="morph-") as folder:
        stage = Stage(Path(folder, "shop"), start=datetime.now(UTC).replace(microsecond=0) - timedelta(days=8))
        with open_mirrors(stage.remote) as copies:
            workspace = Workspace(cast(Host, stage), copies)
            for scene in story(stage, lambda number: reconcile_pull(workspace, number)[0].verdict):
                scenes.append(scene)
                if output == "text":
                    _print(len(scenes), scene)
        write_dashboard(Repo.open(Path(folder, "shop")), out)
    if output == "json":
        told = []
        for scene in scenes:
            told.append({"caption": scene.caption, "verdict": verdict_json(scene.verdict) if scene.verdict else None})
        echo_json({"scenes": told, "dashboard": str(out)})
    else:
        click.echo(f"The dashboard of this history is in {out}\nFor a repository of your own, run `morph init`.")


def _print(number: int, scene: Scene) -> None:
    click.secho(f"{number}. {scene.caption}", bold=True)
    for line in scene.answer:
        click.echo(f"   │ {plain(line)}")
    click.echo()
