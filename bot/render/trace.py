"""`morph trace` as text, Markdown, JSON and CSV."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from bot.model.specs.tracing import CaseResults, Citation, FeatureTrace, TracedRequirement
from bot.model.wording import counted
from bot.render.escape import cell, code, markdown, plain, shortened
from bot.render.requirements import citation_json, citation_text, requirement_json

_COLUMNS = ("Requirement", "Text", "Tasks", "Code", "Tests", "Cannot tell")
_MOST_UNCERTAIN = 3


def trace_text(traces: Sequence[FeatureTrace], results: CaseResults) -> str:
    lines = []
    for trace in traces:
        lines += ["", f"{trace.feature.name}: {_summary(trace)}"]
        for row in trace.requirements:
            lines.append(f"  {row.requirement.id}  {shortened(row.requirement.text, 160)}")
            details = {
                "tasks": [", ".join(_tasks(row))],
                "their files": [", ".join(row.files)],
                "code": [_place(citation) for citation in row.citations if not citation.is_test],
                "test": _tests(row, results),
                "cannot tell": [", ".join(_uncertain(row))],
            }
            for label, values in details.items():
                lines += [f"      {label}: {value}" for value in values if value]
    return "\n".join(map(plain, lines)).strip()


def trace_markdown(traces: Sequence[FeatureTrace], results: CaseResults) -> str:
    lines = []
    for trace in traces:
        lines += ["", f"## {code(trace.feature.name)}", "", f"{_summary(trace)}."]
        rows = [_COLUMNS, ("---",) * len(_COLUMNS)]
        for row in trace.requirements:
            places = ("<br>".join(map(code, items)) for items in (_code(row), _tests(row, results), _uncertain(row)))
            tasks = markdown(", ".join(_tasks(row)))
            rows.append((markdown(row.requirement.id), markdown(row.requirement.text), tasks, *places))
        if trace.requirements:
            lines += ["", *(f"| {' | '.join(map(cell, cells))} |" for cells in rows)]
    return "\n".join(lines).strip()


def trace_csv(traces: Sequence[FeatureTrace], results: CaseResults) -> str:
    output = io.StringIO()
    # Quotes keep a semicolon from starting a new cell, where a spreadsheet splits on those.
    writer = csv.writer(output, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(["feature", *(column.lower().replace(" ", "_") for column in _COLUMNS)])
    for trace in traces:
        for row in trace.requirements:
            lists = _tasks(row), _code(row), _tests(row, results), list(map(_place, row.uncertain))
            cells = [trace.feature.name, row.requirement.id, row.requirement.text, *map("; ".join, lists)]
            writer.writerow(map(_as_data, cells))
    return output.getvalue()


def trace_json(traces: Sequence[FeatureTrace], results: CaseResults) -> dict[str, Any]:
    features = [
        {
            "name": trace.feature.name,
            "path": trace.feature.path,
            "requirements": [_row_json(row, results) for row in trace.requirements],
        }
        for trace in traces
    ]
    return {"features": features}


def _as_data(text: str) -> str:
    """Returns a value that a spreadsheet shows as it is. A spreadsheet would run a cell that starts like a formula."""
    line = plain(text)
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line


def _row_json(row: TracedRequirement, results: CaseResults) -> dict[str, Any]:
    return requirement_json(row.requirement) | {
        "tasks": [{"id": task.id, "description": task.description, "status": task.status.value} for task in row.tasks],
        "files": row.files,
        "code": [citation_json(citation, results) for citation in row.citations if not citation.is_test],
        "tests": [citation_json(citation, results) for citation in row.tests],
        "cannot_tell": [{"path": citation.path, "line": citation.line} for citation in row.uncertain],
    }


def _summary(trace: FeatureTrace) -> str:
    if not trace.requirements:
        return "no requirement with an id or a name"
    with_tasks = sum(1 for row in trace.requirements if row.tasks)
    with_tests = sum(1 for row in trace.requirements if row.tests)
    return f"{counted(len(trace.requirements), 'requirement')}, {with_tasks} with tasks, {with_tests} cited by tests"


def _tasks(row: TracedRequirement) -> list[str]:
    return [f"{task.id} ({'done' if task.done else 'open'})" for task in row.tasks]


def _code(row: TracedRequirement) -> list[str]:
    citing = {citation.path for citation in row.citations}
    named = [path for path in row.files if path not in citing]
    return [*(_place(citation) for citation in row.citations if not citation.is_test), *named]


def _tests(row: TracedRequirement, results: CaseResults) -> list[str]:
    return [citation_text(test, results) for test in row.tests]


def _uncertain(row: TracedRequirement) -> list[str]:
    places = list(map(_place, row.uncertain))
    if len(places) > _MOST_UNCERTAIN:
        return [*places[:_MOST_UNCERTAIN], f"and {len(places) - _MOST_UNCERTAIN:,} more"]
    return places


def _place(citation: Citation) -> str:
    return f"{citation.path}:{citation.line}"
