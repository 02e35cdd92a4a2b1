"""The samples follow the makers' published types. None was printed by a real agent."""

import json

import pytest

from bot.agents.team.presets import Reply, command_line, environment_of, read_reply
from bot.agents.team.roles import Agent, Preset
from bot.model.runs import Usage


def lines(*events):
    return "".join(f"{json.dumps(event)}\n" for event in events)


def test_claude_counts_every_model_and_tool():
    blocks = [
        {"type": "text", "text": "ABORT"},
        *({"type": "tool_use", "name": name} for name in ("Edit", "Edit", "Read")),
    ]
    models = {
        "large": {"inputTokens": 10, "outputTokens": 5, "cacheReadInputTokens": 100, "cacheCreationInputTokens": 20},
        "small": {"inputTokens": 1, "outputTokens": 2},
    }
    result = {"type": "result", "subtype": "success", "result": "PROCEED", "total_cost_usd": 0.25, "modelUsage": models}
    output = lines({"type": "system"}, {"type": "assistant", "message": {"content": blocks}}, result)
    assert read_reply(f"A warning\n{output}") == Reply("PROCEED", Usage(131, 7, 0.25, {"Edit": 2, "Read": 1}))


def test_codex_reports_no_cost():
    items = [
        {"type": "agent_message", "text": "Looking"},
        {"type": "command_execution"},
        {"type": "mcp_tool_call", "server": "docs", "tool": "find"},
        {"type": "agent_message", "text": "Done"},
    ]
    end = {"type": "turn.completed", "usage": {"input_tokens": 90, "cached_input_tokens": 60, "output_tokens": 9}}
    output = lines(*({"type": "item.completed", "item": item} for item in items), end)
    assert read_reply(output) == Reply("Done", Usage(90, 9, None, {"command_execution": 1, "mcp__docs__find": 1}))


def test_gemini_prints_one_indented_object():
    tokens = {"prompt": 80, "candidates": 5, "cached": 40, "thoughts": 3, "tool": 2}
    stats = {"models": {"pro": {"tokens": tokens}}, "tools": {"byName": {"mcp_docs_find_page": {"count": 2}}}}
    output = json.dumps({"response": "Done", "stats": stats}, indent=2)
    assert read_reply(output) == Reply("Done", Usage(82, 8, None, {"mcp__docs__find_page": 2}))


@pytest.mark.parametrize(
    "event, error",
    [
        ({"type": "result", "subtype": "error_max_turns", "is_error": True}, "error_max_turns"),
        ({"type": "turn.failed", "error": {"message": "No quota"}}, "No quota"),
        ({"stats": {}, "error": {"message": "No quota"}}, "No quota"),
    ],
)
def test_a_reported_failure_is_one_and_its_usage_is_unknown(event, error):
    reply = read_reply(lines(event))
    assert (reply.error, reply.usage.tokens, reply.usage.cost) == (error, None, None)


@pytest.mark.parametrize("output", ["Done", '{"score": 1}', '{"stats": 3, "response": ""}', '{"type": "result"}'])
def test_any_other_output_is_the_answer_itself(output):
    assert read_reply(output) == Reply(output)


def test_a_model_is_one_word_and_a_reviewer_cannot_write():
    agent = Agent(preset=Preset.CODEX, model="a; b")
    assert command_line(agent, edits=False) == "codex exec --json --sandbox read-only --model 'a; b'"


def test_only_gemini_is_told_to_trust_the_worktree():
    assert environment_of(Agent(preset=Preset.GEMINI)) == {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    assert environment_of(Agent(preset=Preset.CODEX, model="large")) == {"MORPH_MODEL": "large"}
