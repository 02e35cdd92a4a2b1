"""`morph context`."""

from dataclasses import asdict
from pathlib import Path

import click

from bot.agents.context import BUDGET, Context, choose_context
from bot.agents.context.servers import Servers, mcp_servers
from bot.agents.records import read_runs
from bot.check.specs.features import find_feature
from bot.check.specs.folder import FolderTree
from bot.cli.options import echo_json, format_option, repo_option
from bot.git.repo import Repo
from bot.model.errors import UsageError
from bot.model.specs.features import Feature, Task
from bot.model.wording import counted, listed
from bot.render.escape import plain, plain_lines
from bot.specs.graph import open_work, work


@click.command()
@click.argument("name", metavar="FEATURE")
@click.option("--task", "ids", multiple=True, metavar="ID", help="Only for this task. By default, for all open ones.")
@click.option("--budget", type=click.IntRange(min=1), default=BUDGET, show_default=True, help="The most tokens.")
@format_option("markdown")
@repo_option
def context(name: str, ids: tuple[str, ...], budget: int, output: str, repo: Path) -> None:
    """Show the rules, roles and standards that an agent is given. `--format markdown` prints the text itself."""
    repository = Repo.open(repo)
    tree = FolderTree(repository.root)
    feature = find_feature(tree, name)
    chosen = choose_context(tree, feature, _tasks(feature, ids), budget=budget)
    if output == "markdown":
        click.echo(plain_lines(chosen.text))
        return
    servers = mcp_servers(tree, read_runs(repository))
    if output == "json":
        echo_json({"feature": feature.name, **_as_json(chosen, budget), "mcp_servers": asdict(servers)})
    else:
        click.echo("\n".join(map(plain, [*_lines(feature, chosen, budget), *_server_lines(servers)])))


def _tasks(feature: Feature, ids: tuple[str, ...]) -> list[Task]:
    by_id = {task.id: task for task in feature.tasks}
    if unknown := [task_id for task_id in ids if task_id not in by_id]:
        raise UsageError(f"{feature.name} has no task {unknown[0]!r}. `morph plan {feature.name}` lists its tasks.")
    return [by_id[task_id] for task_id in ids] or open_work(feature.tasks) or work(feature.tasks)


def _as_json(chosen: Context, budget: int) -> dict[str, object]:
    return {
        "prime": chosen.kind,
        "domains": chosen.domains,
        "roles": {squad.name: [role.name for role in squad.roles] for squad in chosen.squads},
        "requirements": chosen.requirements,
        "standards": [
            {
                "path": document.path,
                "title": document.title,
                "why": document.why,
                "tokens": document.tokens,
                "whole": document.whole,
            }
            for document in chosen.standards
        ],
        "standards_available": chosen.available,
        "budget": budget,
        "tokens": chosen.tokens,
        "tokens_of_everything": chosen.everything,
        "saving": round(chosen.saving, 4),
        "text": chosen.text,
    }


def _lines(feature: Feature, chosen: Context, budget: int) -> list[str]:
    heading = f"{feature.name}: the {chosen.kind} prime"
    if chosen.domains:
        heading += f", for {listed(chosen.domains)} work"
    lines = [heading, "", "Roles"]
    lines += [f"  {squad.name}: {', '.join(member.name for member in squad.roles)}" for squad in chosen.squads]
    if chosen.requirements:
        lines += ["", f"Requirements: {listed(chosen.requirements, most=10)}"]
    lines += ["", f"Standards: {len(chosen.standards)} of {chosen.available:,}"]
    for document in chosen.standards:
        size = f"{document.tokens:,} tokens" if document.whole else f"{document.tokens:,} tokens, in part"
        lines.append(f"  {document.path} ({size}): {document.why}")
    total = f"About {chosen.tokens:,} tokens of a budget of {budget:,}."
    return [*lines, "", f"{total} Loading everything takes {chosen.everything:,}, so this saves {chosen.saving:.0%}."]


def _server_lines(servers: Servers) -> list[str]:
    lines = [f"MCP servers were not read from {problem}" for problem in servers.unreadable]
    if servers.unused:
        basis = (
            f"That is from {counted(servers.runs, 'run')}; removing a server frees its share of every turn's context."
            if servers.runs
            else "No run has reported its tool calls yet, so this says little."
        )
        lines.append(f"MCP servers that no recorded run used: {', '.join(servers.unused)}. {basis}")
    return lines
