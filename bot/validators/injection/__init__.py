"""Follows request data to SQL, HTML, commands, file paths, addresses and `eval`.

`change` decides what to analyse and what is new. `lowering` turns each language into the `ir`, `engine` runs that on
what `models` knows about each value, and `catalogs` says what frameworks do. `project` finds the other files that a
call leads to. `templates` are matched by pattern.
"""

from bot.model.findings import Finding
from bot.validators.injection import analysis
from bot.validators.injection.change import check_change
from bot.validators.injection.exposures import findings_of
from bot.validators.injection.project.files import SourceTree
from bot.validators.source import SourceFile

__all__ = ["check_change", "check_file"]


def check_file(file: SourceFile) -> list[Finding]:
    """Checks all of one file, as if the project had no other."""
    exposures = analysis.exposures_in(file, analysis.whole_programs(file), SourceTree(None))
    return findings_of(exposures, {file.path})
