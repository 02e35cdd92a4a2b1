"""What a job leaves behind: the step's outputs, its summary and its log."""

import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bot.formats.secrets.masking import masked
from bot.reconcile.passes import PassResult
from bot.render.annotations import annotations
from bot.render.comment import SUMMARY_BYTES, Links, verdict_markdown
from bot.render.data import gates_json, verdict_json
from bot.render.escape import plain
from bot.render.feedback import feedback
from bot.render.terminal import verdict_text

_MOST_SUMMARISED = 100


def write_outputs(environment: Mapping[str, str], results: Sequence[PassResult]) -> None:
    if not results:
        return
    for variable, text in (("GITHUB_OUTPUT", _outputs), ("GITHUB_STEP_SUMMARY", _summary)):
        if path := environment.get(variable):
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(masked(text(results)))


def log_lines(results: Sequence[PassResult]) -> Iterator[str]:
    for result in results:
        yield f"Pull request {result.pull.number} at {result.pull.head[:7]}\n\n{verdict_text(result.verdict)}\n"
    if len(results) == 1:
        yield from annotations(results[0].verdict.findings)
    if not results:
        yield "No pull request needs anything."


def results_json(results: Sequence[PassResult]) -> list[dict[str, object]]:
    return [
        {"number": result.pull.number, "merged": result.merged, **verdict_json(result.verdict)} for result in results
    ]


def error_line(error: Exception) -> str:
    return f"morph: {plain(str(error))}"


def _outputs(results: Sequence[PassResult]) -> str:
    result = next((result for result in results if result.merged), results[0])
    verdict = result.verdict
    values = {
        "state": verdict.state,
        "pull-request": result.pull.number,
        "gates": json.dumps(gates_json(verdict)),
        "merged": str(result.merged).lower(),
        "next-step": plain(verdict.summary.way_out),
    }
    end = secrets.token_hex(16)
    advice = feedback(verdict.findings, verdict.tests, verdict.feedback)
    return "".join(f"{name}={value}\n" for name, value in values.items()) + f"feedback<<{end}\n{advice}\n{end}\n"


def _summary(results: Sequence[PassResult]) -> str:
    shown = results[:_MOST_SUMMARISED]
    return "".join(_section(result, SUMMARY_BYTES // len(shown)) for result in shown)


def _section(result: PassResult, room: int) -> str:
    pull = result.pull
    body = verdict_markdown(result.verdict, Links(pull.head, pull.repository.url, pull.url), room)
    return f"## [Pull request {pull.number}]({pull.url})\n\n{body}\n\n"
