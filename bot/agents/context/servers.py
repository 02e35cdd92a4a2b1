"""MCP servers that a repository configures. Each one's tool descriptions take up context in every turn."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass

from bot.formats.data import read_blob
from bot.formats.text import text_of_blob
from bot.model.errors import FileError
from bot.model.files import Blob, Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.runs import Run

_TABLES = {".mcp.json": "mcpServers", ".gemini/settings.json": "mcpServers", ".codex/config.toml": "mcp_servers"}


@dataclass(frozen=True, slots=True)
class Servers:
    configured: tuple[str, ...]
    unused: tuple[str, ...]
    runs: int
    """How many recorded runs reported their tool calls. With none, every server looks unused."""
    unreadable: tuple[str, ...]


def mcp_servers(tree: Tree, runs: Iterable[Run]) -> Servers:
    names: set[str] = set()
    unreadable = []
    for blob in tree.read(_TABLES, DOCUMENT_BYTES).values():
        try:
            names.update(_names(blob))
        except FileError as error:
            unreadable.append(str(error))
    reports = [[turn.usage.tools for turn in run.turns if turn.usage.tools is not None] for run in runs]
    called = {_spelled(tool) for turns in reports for tools in turns for tool, count in tools.items() if count}
    unused = (name for name in names if not any(tool.startswith(f"mcp__{_spelled(name)}__") for tool in called))
    return Servers(tuple(sorted(names)), tuple(sorted(unused)), sum(map(bool, reports)), tuple(unreadable))


def _names(blob: Blob) -> list[str]:
    try:
        is_toml = blob.path.endswith(".toml")
        document = tomllib.loads(text_of_blob(blob)) if is_toml else read_blob(blob).value
    except (tomllib.TOMLDecodeError, RecursionError):
        raise FileError(blob.path, None, "This is not valid TOML.") from None
    servers = document.get(_TABLES[blob.path]) if isinstance(document, dict) else None
    return list(servers) if isinstance(servers, dict) else []


def _spelled(name: str) -> str:
    """Agents replace punctuation in a server's name when they name its tools."""
    return re.sub(r"\W", "_", name)
