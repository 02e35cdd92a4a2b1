"""Finds the exposures in one version of one file."""

from collections.abc import Sequence

from bot.validators.injection.exposures import Exposure
from bot.validators.injection.project import focus as focusing
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.project.focus import Focus
from bot.validators.injection.project.fragments import passed_parameters
from bot.validators.injection.project.outline import Outline
from bot.validators.injection.support import SUPPORT
from bot.validators.injection.templates import embedded, outputs
from bot.validators.source import SourceFile


def whole_programs(file: SourceFile) -> list[Focus]:
    programs = embedded.programs_in(file)
    return [focusing.whole(Outline(program)) for program in programs if program.language in SUPPORT]


def exposures_in(file: SourceFile, focuses: Sequence[Focus], project: SourceTree) -> list[Exposure]:
    exposures = list(outputs.exposures_in(file, passed_parameters(file, project)))
    for focus in focuses:
        exposures += _in_code(focus, project)
    return exposures


def _in_code(focus: Focus, project: SourceTree) -> list[Exposure]:
    outline = focus.outline
    if not focus.regions:
        return []
    input_sinks = []
    if outline.inputs:
        input_sinks = outline.plain_sinks + outline.input_sinks + project.calls_towards_sinks(focus)
    if not focus.holds_any(sorted(focus.plain_sinks + input_sinks)):
        return []
    # Most changes get no further than this, and are spared the time that it takes to load the engine.
    from bot.validators.injection.engine.entry_points import analyse

    return analyse(focus, input_sinks, project)
