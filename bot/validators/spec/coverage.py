"""Matches a spec's requirements with the tasks that cite them."""

from collections.abc import Iterator, Mapping, Sequence

from bot.model.findings import Finding
from bot.model.rules import spec as rules
from bot.model.specs.features import Feature, Layout, Task
from bot.model.specs.requirements import Requirement
from bot.specs.folder import Folder
from bot.specs.graph import work
from bot.specs.layouts import is_markdown
from bot.specs.markdown import quoted
from bot.specs.references import EVERY_REQUIREMENT, cited_requirements
from bot.specs.requirements.reading import is_story_or_outcome, requirements_of
from bot.specs.tasks.ids import loosely

_PARTS = "abcdefgh"
_NUMBER = "0123456789."


def check(folder: Folder, feature: Feature) -> Iterator[Finding]:
    citing = [task for task in feature.tasks if task.requirements]
    if not citing or not folder.task_file or feature.layout is Layout.GSD:
        return
    defined = [requirement for requirement in requirements_of(folder) if not requirement.is_section]
    wholes = {loosely(whole.id): whole for whole in defined if not whole.parent and not is_story_or_outcome(whole)}

    # A table or a note beside the tasks may say which of them meet a requirement.
    notes = folder.blocks(folder.task_file) if is_markdown(folder.task_file.path) else []
    cited = {reference for task in citing for reference in task.requirements}
    cited.update(reference for block in notes if block.is_prose for reference in cited_requirements(block.text))
    covered = {_whole_of(reference, wholes) for reference in cited} - {""}
    # Where a few tasks cite a few requirements in passing, the authors trace nothing, and a gap means nothing.
    least_share = 0.25 if 2 * len(covered) >= len(wholes) else 0.5
    if not covered or len(citing) / len(work(feature.tasks)) < least_share:
        return
    if EVERY_REQUIREMENT not in cited:
        yield from _uncovered(wholes, covered)
    yield from _unknown(folder.task_file.path, citing, wholes, defined)


def _whole_of(reference: str, wholes: Mapping[str, Requirement]) -> str:
    """`1.2` is a criterion of requirement 1, and `FR-010b` a part of `FR-010`."""
    exact = loosely(reference)
    return next((id for id in (exact, exact.rpartition(".")[0], exact.rstrip(_PARTS)) if id in wholes), "")


def _uncovered(wholes: Mapping[str, Requirement], covered: set[str]) -> Iterator[Finding]:
    covered = covered | {id.rpartition(".")[0] for id in covered}
    for id, requirement in wholes.items():
        if covered.isdisjoint({id, id.rpartition(".")[0] or id, id.rstrip(_PARTS)}):
            message = f"No task cites requirement {quoted(requirement.id)}."
            yield rules.UNCOVERED_REQUIREMENT.finding(requirement.path, requirement.line, message, fingerprint=id)


def _unknown(
    path: str, tasks: Sequence[Task], wholes: Mapping[str, Requirement], defined: Sequence[Requirement]
) -> Iterator[Finding]:
    series = {id.rstrip(_NUMBER) for id in wholes}
    last_criterion = {loosely(part.parent): int(part.id.rpartition(".")[2]) for part in defined if part.parent}
    for task in tasks:
        for reference in task.requirements:
            whole = _whole_of(reference, wholes)
            criterion = reference.partition(".")[2]
            if not whole:
                is_unknown = loosely(reference).rstrip(_NUMBER) in series
            elif criterion.isdigit() and whole in last_criterion and "." not in whole:
                is_unknown = int(criterion) > last_criterion[whole]
            else:
                is_unknown = False
            if is_unknown:
                message = f"Task {quoted(task.id)} cites requirement {quoted(reference)}, which the spec does not have."
                yield rules.UNKNOWN_REQUIREMENT.finding(path, task.line, message, fingerprint=reference)
