"""The comment's second question: what does this deliver, and which requirements change?"""

from collections.abc import Iterator, Sequence

from bot.model.specs.features import FeatureChange, Task
from bot.model.specs.requirements import Edit, RequirementChange
from bot.model.verdict import Overlap, Progress, Verdict
from bot.model.wording import counted, listed
from bot.render.comment.blocks import bullets, folded, table, words
from bot.render.comment.task_graph import task_graph
from bot.render.escape import code, shortened
from bot.render.links import markdown_link
from bot.render.requirements import changes_markdown, delivery_markdown, suggestion_lines
from bot.specs.graph import work

_FEATURES_UNFOLDED = 3
_TASKS_UNFOLDED = 3
_REQUIREMENTS_UNFOLDED = 3
_CHARACTERS_UNFOLDED = 800
_BAR_LENGTH = 10
_FORMATTERS_MARKS = str.maketrans("", "", ",;'\" ")


def delivery_section(verdict: Verdict, most: int) -> Iterator[str]:
    specs = verdict.change.specs
    features = _main_first(verdict)
    shown = min(most, _FEATURES_UNFOLDED)
    items = [_feature(progress, verdict) for progress in features[:shown]]
    if len(features) > shown:
        items.append(f"It also touches {listed(code(progress.feature.name) for progress in features[shown:])}.")
    if removed := [code(changed.feature.name) for changed in verdict.change.features if not changed.after]:
        items.append(f"It deletes {listed(removed)}.")
    items += map(words, suggestion_lines(specs)[:shown])
    if items:
        yield "**What it delivers**"
        yield bullets(items)
    if specs.requirements:
        yield f"**Requirements:** {_count_edits(specs.requirements)}."
        if unfolded := _unfolded(specs.requirements)[:most]:
            yield changes_markdown(unfolded)
    if verdict.overlaps:
        yield "**Other open pull requests claim the same**"
        yield bullets(_overlap(overlap) for overlap in verdict.overlaps[:shown])


def delivery_folds(verdict: Verdict, most: int) -> Iterator[str]:
    specs = verdict.change.specs
    if len(specs.requirements) > len(_unfolded(specs.requirements)):
        yield folded("The changes to requirements", changes_markdown(specs.requirements, most))
    if specs.delivery.tasks and most:
        results = verdict.tests.cited if verdict.tests else {}
        delivered = delivery_markdown(specs.delivery, results, most // 2 + 1)
        yield folded("Ticked tasks, with their requirements, files and tests", delivered)
    for progress in _main_first(verdict)[: min(most, 1)]:
        if graph := task_graph(progress, _ticked(progress, verdict)):
            yield folded("Task graph", graph)
    if verdict.dependencies:
        rows = [
            (code(dependency.name), code(dependency.before or "none"), code(dependency.after or "none"))
            for dependency in verdict.dependencies[:most]
        ]
        yield folded(counted(len(verdict.dependencies), "dependency change"), table(("Package", "From", "To"), rows))


def _main_first(verdict: Verdict) -> list[Progress]:
    """Sorts the features so that the main one comes first.

    That is the one whose tasks it ticks, or else whose documents it changes most.
    """

    def weight(progress: Progress) -> tuple[int, int]:
        folder = f"{progress.feature.path}/"
        lines = sum(file.lines for file in verdict.change.files if file.path.startswith(folder))
        return len(_ticked(progress, verdict)), lines

    return sorted(verdict.features, key=weight, reverse=True)


def _change_of(progress: Progress, verdict: Verdict) -> FeatureChange:
    for changed in verdict.change.features:
        if changed.after and changed.after.path == progress.feature.path:
            return changed
    return FeatureChange(progress.feature, progress.feature)


def _ticked(progress: Progress, verdict: Verdict) -> list[Task]:
    """Returns the pieces of work that this change ticks, without the headings above them."""
    real_work = {task.id for task in work(progress.feature.tasks)}
    return [task for task in _change_of(progress, verdict).newly_done if task.id in real_work]


def _feature(progress: Progress, verdict: Verdict) -> str:
    feature = progress.feature
    ticked = _ticked(progress, verdict)
    actions = _actions(_change_of(progress, verdict), ticked)
    if link := verdict.change.specs.links.get(feature.path):
        actions = actions or [f"linked because {words(link)}"]
    parts = [f"{code(feature.name)}: {listed(actions)}" if actions else code(feature.name)]
    if total := len(feature.tasks):
        filled = _BAR_LENGTH * progress.done // total
        parts.append(f"{'▰' * filled}{'▱' * (_BAR_LENGTH - filled)} {progress.done:,} of {counted(total, 'task')} done")
    if progress.undone:
        parts.append(f"{counted(len(progress.undone), 'tick')} will count once a checkpoint passes")
    lines = [" · ".join(parts)]
    # A few tasks say what the change is. The first few of many would not.
    if len(ticked) <= _TASKS_UNFOLDED:
        lines += [f"  - {words(shortened(f'{task.label} {task.description}'.strip(), 140))}" for task in ticked]
    return "\n".join(lines)


def _actions(changed: FeatureChange, ticked: Sequence[Task]) -> list[str]:
    """Says what the change does to a feature."""
    actions = []
    if not changed.before:
        actions.append("adds its spec")
    elif changed.design_differs:
        actions.append("changes its spec")
    elif changed.tasks_differ:
        actions.append("changes its tasks")
    if ticked:
        actions.append(f"ticks {counted(len(ticked), 'task')}")
    if changed.feature.archived and not (changed.before and changed.before.archived):
        actions.append("archives it")
    return actions


def _overlap(overlap: Overlap) -> str:
    return f"{markdown_link(f'Pull request {overlap.pull}', overlap.url)}: {words(overlap.subject)}"


def _count_edits(changes: Sequence[RequirementChange]) -> str:
    """Counts each kind of edit, and names the requirements that lose or change their words or place."""
    parts = []
    for edit in Edit:
        names = [code(shortened(change.id, 60)) for change in changes if change.edit is edit]
        if names and edit in (Edit.REMOVED, Edit.REWORDED, Edit.MOVED):
            parts.append(f"{len(names):,} {edit} ({listed(dict.fromkeys(names))})")
        elif names:
            parts.append(f"{len(names):,} {edit}")
    return listed(parts, most=len(Edit))


def _unfolded(changes: Sequence[RequirementChange]) -> Sequence[RequirementChange]:
    """Returns as many changes as a few lines hold. Of many, only those that alter what was agreed are candidates."""
    if len(changes) > _REQUIREMENTS_UNFOLDED:
        changes = [change for change in changes if _alters_the_words(change)]
    shown: list[RequirementChange] = []
    for change in changes[:_REQUIREMENTS_UNFOLDED]:
        if len(changes_markdown([*shown, change])) <= _CHARACTERS_UNFOLDED:
            shown.append(change)
    return shown


def _alters_the_words(change: RequirementChange) -> bool:
    """A formatter's commas and quotes alter nothing that was agreed."""
    is_the_same = change.old.translate(_FORMATTERS_MARKS) == change.new.translate(_FORMATTERS_MARKS)
    return change.has_moved or (change.edit is not Edit.ADDED and not is_the_same)
