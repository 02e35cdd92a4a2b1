"""Features, for the terminal and JSON."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bot.model.findings import Finding
from bot.model.gates import Gate
from bot.model.specs.features import Feature, Phase, Task, TaskStatus
from bot.model.specs.requirements import Requirement
from bot.render.escape import plain, shortened
from bot.render.findings import finding_json
from bot.render.requirements import requirement_json
from bot.render.terminal import columns
from bot.specs.layouts import convention_of

_MARKS = {TaskStatus.DONE: "[x]", TaskStatus.IN_PROGRESS: "[-]", TaskStatus.PENDING: "[ ]"}


def feature_json(feature: Feature, phase: Phase) -> dict[str, Any]:
    counts: dict[str, Any] = _counts(feature.tasks)
    if optional := [task for task in feature.tasks if task.optional]:
        counts["optional"] = _counts(optional)
    return {
        "name": feature.name,
        "layout": convention_of(feature).name,
        "path": feature.path,
        "phase": phase.value,
        "tasks": counts,
    }


def feature_details(
    feature: Feature, requirements: Iterable[Requirement], findings: Iterable[Finding]
) -> dict[str, Any]:
    return {
        "workflow": feature.workflow,
        "files": list(feature.blobs),
        "requirements": [requirement_json(requirement) for requirement in requirements if not requirement.parent],
        "questions": [{"text": asked.text, "path": asked.path, "line": asked.line} for asked in feature.questions],
        "task_list": list(map(task_json, feature.tasks)),
        "findings": list(map(finding_json, findings)),
    }


def task_json(task: Task) -> dict[str, Any]:
    return {
        "id": task.id,
        "description": task.description,
        "status": task.status.value,
        "line": task.line,
        "parent": task.parent,
        "dependsOn": task.depends_on,
        "files": task.files,
        "agent": task.agent,
        "optional": task.optional,
        "parallel": task.parallel,
        "stories": task.stories,
        "requirements": task.requirements,
    }


def feature_table(features: Iterable[tuple[Feature, Phase]]) -> str:
    rows = [(feature.name, convention_of(feature).name, phase, progress(feature)) for feature, phase in features]
    return columns([("FEATURE", "LAYOUT", "PHASE", "TASKS"), *rows])


def feature_text(feature: Feature, phase: Phase, approved: Mapping[Gate, bool], findings: Sequence[Finding]) -> str:
    gates = ", ".join(f"{gate} {'approved' if stands else 'not approved'}" for gate, stands in approved.items())
    files = [path.removeprefix(f"{feature.path}/") for path in feature.blobs]
    facts = {
        "Folder": f"{feature.path} ({convention_of(feature).name})",
        "Phase": phase,
        "Workflow": feature.workflow,
        "Gates": gates,
        "Files": shortened(", ".join(files), 400),
        "Tasks": progress(feature),
    }
    indents: dict[str | None, str] = {None: ""}
    for task in feature.tasks:
        indents[task.id] = f"{indents[task.parent]}  "
    sections = [
        [plain(feature.name), *(plain(f"  {name + ':':<10}{value}") for name, value in facts.items() if value)],
        [f"{indents[task.id]}{task_line(task)}" for task in feature.tasks],
        [plain(f"{asked.path}:{asked.line}: open question: {asked.text}") for asked in feature.questions],
        [plain(f"{fault.path}:{fault.line}: {fault.severity}: {fault.message} {fault.fix}") for fault in findings],
    ]
    return "\n\n".join("\n".join(section) for section in sections if section)


def progress(feature: Feature) -> str:
    if any(fault.path in feature.task_paths for fault in feature.unreadable):
        return "unreadable"
    return "{done}/{total}".format_map(_counts(feature.tasks)) if feature.tasks_path else "-"


def task_line(task: Task) -> str:
    optional = " (optional)" if task.optional else ""
    return plain(f"{_MARKS[task.status]} {task.id}{optional} {shortened(task.description, 100)}")


def plan_text(tasks: Sequence[Task], groups: Sequence[Sequence[str]], critical_path: Sequence[str]) -> str:
    by_id = {task.id: task for task in tasks}
    lines = []
    for number, group in enumerate(groups, 1):
        lines += [f"Group {number}", *(f"  {task_line(by_id[id])}" for id in group)]
    return "\n".join([*lines, "", plain(f"Critical path: {' → '.join(critical_path)}")])


def _counts(tasks: Sequence[Task]) -> dict[str, int]:
    return {"total": len(tasks), "done": sum(task.done for task in tasks)}
