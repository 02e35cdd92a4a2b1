"""Everything that morph knows, as one JSON document."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from bot.insights.history import FeatureHistory, History, by_feature
from bot.insights.threads import metrics_of, run_figures
from bot.model.specs.features import Feature, Phase
from bot.model.specs.workflows import Workflow
from bot.model.trust import Trust
from bot.render.features import feature_json, task_json

VERSION = 1


def state_json(
    project: Mapping[str, object], features: Sequence[tuple[Feature, Phase]], history: History, trusts: Sequence[Trust]
) -> dict[str, Any]:
    histories = by_feature(history.pulls, history.runs)
    authors = {trust.person.id: _trust(trust) for trust in trusts}
    described = []
    for feature, workflow in _features(features, histories):
        its_history = histories.get(feature["name"]) or FeatureHistory(feature["name"])
        described.append(feature | _recorded(its_history, workflow, authors))
    metrics = metrics_of(history.runs)
    document = {
        "version": VERSION,
        "project": {**project, "trust": list(authors.values())},
        "threads": [run_figures(run) for run in history.runs],
        "features": described,
        "metadata": {
            "features": len(described),
            "features_completed": sum(feature["phase"] in (Phase.SYNC, Phase.ARCHIVED) for feature in described),
            "tasks": sum(feature["tasks"]["total"] for feature in described),
            "tasks_done": sum(feature["tasks"]["done"] for feature in described),
            "pull_requests": len(history.pulls),
            "pull_requests_merged": sum(pull.merged for pull in history.pulls),
            "threads": metrics.runs,
            "tokens": metrics.tokens,
            "cost": metrics.cost,
            "last_recorded": max(history.times, default=None),
        },
    }
    return dict(to_jsonable_python(document))


def _features(
    features: Sequence[tuple[Feature, Phase]], histories: Mapping[str, FeatureHistory]
) -> Iterator[tuple[dict[str, Any], Workflow | None]]:
    """Yields the working tree's features, then those that only a pull request has, each with its own workflow."""
    for feature, phase in features:
        described = feature_json(feature, phase)
        described["tasks"]["items"] = list(map(task_json, feature.tasks))
        yield described | {"in_working_tree": True}, feature.workflow
    here = {feature.name for feature, _ in features}
    for name, history in histories.items():
        if name not in here and history.pulls:
            note = history.note_in(history.pulls[-1])
            place = {"name": name, "layout": note.layout, "path": note.path, "phase": note.phase}
            tasks = {"total": note.total, "done": note.done, "items": []}
            yield {**place, "tasks": tasks, "in_working_tree": False}, None


def _recorded(history: FeatureHistory, asked: Workflow | None, trusts: Mapping[int, object]) -> dict[str, Any]:
    workflow, trust = asked, None
    if history.pulls:
        latest = history.pulls[-1]
        workflow = asked or latest.workflow
        trust = trusts.get(latest.author.id)
    return {
        "workflow": workflow or Workflow.STANDARD,
        "completed": history.completed,
        "pull_requests": [pull.number for pull in history.pulls],
        "approvals": history.trail,
        "trust": trust,
        "threads": [run.id for run in history.runs],
        "thread_metrics": metrics_of(history.runs) if history.runs else None,
        "bundles": [bundle for run in history.runs for bundle in run.bundles],
    }


def _trust(trust: Trust) -> dict[str, Any]:
    rate = None if trust.rate is None else float(trust.rate)
    return {"author": trust.person.login, "level": trust.level, "rate": rate, "evidence": trust.evidence}
