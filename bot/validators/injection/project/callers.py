"""Looks for the request handlers, in other files, that call a changed function."""

import posixpath
from collections.abc import Iterator, Mapping

from bot.model.regex import regex
from bot.validators.injection.catalogs.variable_names import words_of
from bot.validators.injection.project import focus
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.project.outline import Outline
from bot.validators.injection.support import SUPPORT
from bot.validators.languages import language_of

_MOST_FILES_SEARCHED = 500
_MOST_CALLING_FILES = 10
_MOST_GO_BETWEENS = 6
_LEVELS = 3
_HANDLER_PATH = regex(r"(?i)route|view|controller|handler|api|endpoint|resource|servlet|server|web|service|app\.")


def callers_of(changed: Mapping[str, set[bytes]], project: SourceTree) -> dict[str, set[bytes]]:
    """Takes changed functions by path. Returns the files that read requests, with the names by which they get there."""
    paths = _likely_callers(list(changed), project)
    project.read(paths)
    callers: dict[str, set[bytes]] = {}
    level = changed
    for _ in range(_LEVELS):
        next_level: dict[str, set[bytes]] = {}
        for path, names in _mentions(level, paths, project):
            outline = project.outline(path)
            if outline is None or names <= callers.get(path, set()):
                continue
            if outline.inputs and (path in callers or len(callers) < _MOST_CALLING_FILES):
                callers.setdefault(path, set()).update(names)
            else:
                next_level.setdefault(path, set()).update(_functions_that_pass_on(outline, names))
        level = next_level
    return callers


def _mentions(
    functions: Mapping[str, set[bytes]], paths: list[str], project: SourceTree
) -> Iterator[tuple[str, set[bytes]]]:
    """Yields each file that imports one of these files and holds some of its names."""
    for path in paths:
        outline = project.outline(path)
        if outline is None:
            continue
        for defining_path, names in functions.items():
            mentioned = {name for name in names if name in outline.file.data}
            is_template = language_of(defining_path) is None
            if mentioned and (is_template or defining_path in project.imports_of(outline)):
                yield path, mentioned


def _functions_that_pass_on(outline: Outline, names: set[bytes]) -> set[bytes]:
    """Returns the functions that use these names, unless there are too many to follow. One word is too vague a name."""
    functions = {name for name in focus.of_callers(outline, names).functions if len(words_of(name.decode())) > 1}
    return functions if len(functions) <= _MOST_GO_BETWEENS else set()


def _likely_callers(changed_paths: list[str], project: SourceTree) -> list[str]:
    """Only so many files are fetched: first those named like handlers, and of these the closest."""
    languages = {language_of(path) for path in changed_paths}
    supports = set(SUPPORT.values()) if None in languages else {SUPPORT[language] for language in languages if language}
    paths = [
        path for path in project.index.paths if (language := language_of(path)) and SUPPORT.get(language) in supports
    ]

    def rank(path: str) -> tuple[bool, int, str]:
        closeness = max(len(posixpath.commonprefix([path, changed])) for changed in changed_paths[:20])
        return not _HANDLER_PATH.search(path), -closeness, path

    return sorted(project.own_code(paths), key=rank)[:_MOST_FILES_SEARCHED]
