"""Options and output that commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from bot.formats.secrets.masking import masked_json

Command = TypeVar("Command", bound=Callable[..., Any])

repo_option = click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The repository, if not the current folder.",
)
json_only_option = click.option("--format", type=click.Choice(["json"]), expose_value=False, help="There is no other.")


def format_option(*more: str) -> Callable[[Command], Command]:
    return click.option("--format", "output", type=click.Choice(["text", "json", *more]), default="text")


def echo_json(value: object, indent: int | None = 2) -> None:
    """Prints JSON with its secrets masked. Text is masked by the functions of `render/escape.py`."""
    # A runner obeys `##[` anywhere in a line. In JSON that is inside a string, where an escape reads the same.
    click.echo(json.dumps(masked_json(value), indent=indent).replace("##[", "##\\u005b"))
