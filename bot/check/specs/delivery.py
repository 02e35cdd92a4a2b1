"""Works out what a pull request delivers, from the files that it changes and the tests that its tasks name."""

from collections.abc import Sequence

from bot.check.specs.findings import FolderChange
from bot.check.specs.trace import citing_files, may_cite, specified_features
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.files import FileChange, Tree
from bot.model.specs.features import Layout
from bot.model.specs.requirements import Requirement
from bot.model.specs.tracing import DeliveredTask, Delivery, TracedRequirement
from bot.specs.requirements.attribution import Attributions, Attributor, LineOrigin, SpecifiedFeature
from bot.specs.requirements.tracing import (
    FileIndex,
    completed_requirements,
    delivered_tasks,
    traced_requirements,
    with_criteria,
)

_WRITTEN_HERE = "this pull request wrote the line"


def read_delivery(
    changes: Sequence[FolderChange], files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings
) -> tuple[Delivery, list[Requirement]]:
    """Returns what the change delivers, and the requirements that it implements."""
    kinds = PathKinds(settings)
    documents = {path for change in changes for side in change.features.sides for path in side.blobs}
    files = [file for file in files if file.path not in documents]
    sources = [file.path for file in files if kinds.is_source(file.path) and not kinds.is_manifest(file.path)]
    current = [change for change in changes if change.after and _is_under_way(change)]
    if not current or not (any(change.features.newly_done for change in current) or files):
        return Delivery(), []
    features = specified_features(
        after, [(change.after, change.features.feature) for change in current if change.after]
    )
    # Of several linked features, those whose tasks are ticked are the ones being worked on.
    ticking = [feature for change, feature in zip(current, features, strict=True) if change.features.newly_done]
    origin = LineOrigin(frozenset(feature.place.home for feature in ticking or features), _WRITTEN_HERE)
    attributions, new_lines = _attributed(features, origin, files, before, after, settings)

    changed = FileIndex(path for file in files for path in file.paths)
    tasks: list[DeliveredTask] = []
    completed: list[TracedRequirement] = []
    implemented: list[Requirement] = []
    explained: set[str] = set()
    for change, feature in zip(current, features, strict=True):
        traced = traced_requirements(feature, attributions, changed)
        rows = delivered_tasks(change.features, feature, traced, changed)
        tasks += rows
        completed += completed_requirements(change.features, traced)
        served = {requirement for row in rows for requirement in row.requirements}
        explained.update(path for row in rows for path in (*row.files, *changed.hinted_by(row.task)))
        explained.update(citation.path for row in traced if row.requirement in served for citation in row.citations)
        for requirement in feature.requirements:
            is_cited = any((cited.path, cited.line) in new_lines for cited in attributions.certain[requirement.key])
            # OpenSpec's tasks cite nothing, and a change is small: to work on it is to implement all of it.
            is_delta = feature.place.layout is Layout.OPENSPEC and bool(rows or sources)
            if requirement in served or is_cited or is_delta:
                implemented += with_criteria([requirement], feature.requirements)
    unexplained = [path for path in sources if path not in explained] if tasks else []
    return Delivery(tuple(tasks), tuple(unexplained), tuple(completed)), list(dict.fromkeys(implemented))


def _is_under_way(change: FolderChange) -> bool:
    return not change.features.feature.archived or change.features.was_archived


def _attributed(
    features: Sequence[SpecifiedFeature],
    origin: LineOrigin,
    files: Sequence[FileChange],
    before: Tree,
    after: Tree,
    settings: Settings,
) -> tuple[Attributions, set[tuple[str, int]]]:
    """Returns the citations, and which of their lines are new. A line that only moved is not new."""
    attributor, kinds = Attributor(features, knows_all=False), PathKinds(settings)
    if not any(feature.requirements for feature in features):
        return attributor.attributions, set()
    changed = {file.after.path for file in files if file.after}
    paths = sorted(path for path in {*changed, *_other_tests(features, after, settings)} if may_cite(path, kinds))
    citing = attributor.citing(citing_files(after, paths, kinds))
    old_paths = [file.before.path for file in files if file.before and may_cite(file.before.path, kinds)]
    old_files = citing_files(before, old_paths if citing else [], kinds)
    old_lines = {line.strip() for file in old_files for line in file.lines}
    new_lines = set()
    for file, citations in citing:
        for cited in citations:
            is_new = file.path in changed and file.lines[cited.line - 1].strip() not in old_lines
            attributor.add(file, cited, origin if is_new else None)
            if is_new:
                new_lines.add((file.path, cited.line))
    return attributor.attributions, new_lines


def _other_tests(features: Sequence[SpecifiedFeature], tree: Tree, settings: Settings) -> list[str]:
    """Returns the tests that tasks name. Only where a missed test would block is it worth reading them all."""
    kinds = PathKinds(settings)
    if settings.specs.require_tests:
        return [path for path in tree.files() if kinds.is_test(path)]
    return [
        f"{folder}{name}"
        for specified in features
        for task in specified.feature.tasks
        for name in task.files
        for folder in {"", specified.place.code_folder}
        if task.done and kinds.is_test(name)
    ]
