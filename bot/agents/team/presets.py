"""The command lines of the headless Claude Code, Codex and Gemini CLIs, and what each prints."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from bot.agents.team.roles import Agent, Preset
from bot.model.regex import regex
from bot.model.runs import Usage

# The command, then its flags for a role that edits files and for one that only reads. None switches a sandbox off.
_COMMANDS = {
    Preset.CLAUDE: (
        "claude -p --output-format stream-json --verbose",
        "--permission-mode acceptEdits",
        "--permission-mode dontAsk",
    ),
    Preset.CODEX: ("codex exec --json", "--sandbox workspace-write", "--sandbox read-only"),
    Preset.GEMINI: ("gemini --output-format json --skip-trust", "--approval-mode auto_edit", "--approval-mode default"),
}
_OBJECT_LINE = regex(r'^\{ ?".*', re.MULTILINE)
_CODEX_TOOLS = ("command_execution", "file_change", "web_search", "mcp_tool_call")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    usage: Usage = field(default_factory=Usage)
    error: str = ""
    """A failure that the agent reports, whatever its exit status."""


def command_line(agent: Agent, edits: bool) -> str:
    if not agent.preset:
        return agent.command or ""
    command, editing, reading = _COMMANDS[agent.preset]
    words = [command, editing if edits else reading]
    if agent.model:
        words += ["--model", shlex.quote(agent.model)]
    return " ".join(words)


def environment_of(agent: Agent) -> dict[str, str]:
    """Gemini reads a project's settings before its `--skip-trust` flag, so it must be told in this way too."""
    variables = {"MORPH_MODEL": agent.model} if agent.model else {}
    if agent.preset is Preset.GEMINI:
        variables["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return variables


def read_reply(output: str) -> Reply:
    """The format is known by its shape, so a team's own command line for one of these agents reports usage too."""
    events = list(_objects([output])) or list(_objects(_OBJECT_LINE.findall(output)))
    try:
        return _claude(events) or _codex(events) or _gemini(events) or Reply(output)
    except (LookupError, TypeError, AttributeError):
        return Reply(output)


def _objects(texts: Iterable[str]) -> Iterator[dict[str, Any]]:
    for text in texts:
        if text.lstrip().startswith("{"):
            try:
                yield json.loads(text)
            except (ValueError, RecursionError):
                continue


def _claude(events: list[dict[str, Any]]) -> Reply | None:
    result = next((event for event in reversed(events) if event.get("type") == "result" and "subtype" in event), None)
    if not result:
        return None
    messages = [event["message"] for event in events if event.get("type") == "assistant"]
    calls = (block["name"] for message in messages for block in message["content"] if block["type"] == "tool_use")
    # `usage` leaves out subagents; `modelUsage` does not.
    models = list((result.get("modelUsage") or {}).values())
    usage = Usage(
        _total(models, "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
        _total(models, "outputTokens"),
        result.get("total_cost_usd") if _is_amount(result.get("total_cost_usd")) else None,
        dict(Counter(map(str, calls))) if messages else None,
    )
    text = str(result.get("result") or "")
    if result.get("is_error"):
        return Reply(text, usage, text or str(result["subtype"]))
    return Reply(text, usage)


def _codex(events: list[dict[str, Any]]) -> Reply | None:
    ends = [event for event in events if event.get("type") in ("turn.completed", "turn.failed")]
    if not ends:
        return None
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    calls = (
        f"mcp__{item['server']}__{item['tool']}" if item["type"] == "mcp_tool_call" else item["type"]
        for item in items
        if item["type"] in _CODEX_TOOLS
    )
    turns = [end["usage"] for end in ends if "usage" in end]
    usage = Usage(_total(turns, "input_tokens"), _total(turns, "output_tokens"), tools=dict(Counter(calls)))
    text = next((str(item["text"]) for item in reversed(items) if item["type"] == "agent_message"), "")
    return Reply(text, usage, _message(ends[-1].get("error")) if ends[-1]["type"] == "turn.failed" else "")


def _gemini(events: list[dict[str, Any]]) -> Reply | None:
    result = events[-1] if events else {}
    if "stats" not in result or result.keys().isdisjoint(("response", "error")):
        return None
    models = [model["tokens"] for model in result["stats"].get("models", {}).values()]
    tools = result["stats"].get("tools", {}).get("byName")
    usage = Usage(
        _total(models, "prompt", "tool"),
        _total(models, "candidates", "thoughts"),
        tools=None if tools is None else {_mcp_name(name): _total([tools[name]], "count") or 0 for name in tools},
    )
    return Reply(str(result.get("response") or ""), usage, _message(result["error"]) if result.get("error") else "")


def _mcp_name(name: str) -> str:
    """Gemini spells it `mcp_<server>_<tool>`."""
    return "__".join(name.split("_", 2)) if name.startswith("mcp_") else name


def _message(error: Any) -> str:
    return str((error.get("message") if isinstance(error, dict) else error) or "no reason given")


def _total(reports: Iterable[dict[str, Any]], *keys: str) -> int | None:
    counts = [int(report[key]) for report in reports for key in keys if _is_amount(report.get(key))]
    return sum(counts) if counts else None


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e15
