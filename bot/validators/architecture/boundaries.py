"""Imports that cross a boundary which the team has declared. Names and folders are compared part by part."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from bot.config.globs import matcher
from bot.config.settings import Settings
from bot.model.findings import Finding
from bot.model.rules.architecture import BOUNDARY
from bot.validators.architecture.imports import imports_of
from bot.validators.source import Language, SourceFile

Parts = tuple[str, ...]


def check(file: SourceFile, settings: Settings) -> Iterator[Finding]:
    boundaries = [boundary for boundary in settings.architecture.boundaries if matcher(boundary.paths)(file.path)]
    if not boundaries:
        return
    for imported in imports_of(file):
        for boundary in boundaries:
            denied = next((entry for entry in boundary.deny if _covers(entry, imported.name, file)), None)
            if denied and not any(_covers(entry, imported.name, file) for entry in boundary.allow):
                message = f"`{imported.name}` is imported where `{denied}` is out of bounds. {boundary.reason}"
                yield BOUNDARY.finding(file.path, imported.line, message.strip(), fingerprint=imported.name)


def _covers(entry: str, name: str, file: SourceFile) -> bool:
    wanted, folder = _parts(entry.removesuffix("**").removesuffix("/*").removesuffix(".*")), _folder(file)
    if name.startswith("."):
        readings = _relative(name, file)
    elif "/" in entry:
        # A folder is named from the repository's root, an import from some source root above the file.
        roots = [folder[:depth] for depth in range(min(len(folder) + 1, len(wanted)))]
        roots = [root for root in roots if root[-1:] not in (("internal",), ("pkg",))]  # Go spells these out.
        readings = [root + inside for root in roots for inside in _inside_project(name, file)]
    else:
        readings = [_parts(name.removeprefix("node:"))]
    return any(len(parts) >= len(wanted) and all(map(fnmatchcase, parts, wanted)) for parts in readings)


def _relative(name: str, file: SourceFile) -> list[Parts]:
    """Returns the target as named from the root, and from each folder that could be the top package."""
    if file.language is Language.PYTHON:
        module = name.lstrip(".")
        name = "../" * (len(name) - len(module) - 1) + module
    target = _parts(posixpath.normpath(posixpath.join(posixpath.dirname(file.path), name)))
    shared = len(posixpath.commonprefix([target, _folder(file)]))
    least = 2 if target[:1] == ("src",) else 1
    return [target[depth:] for depth in range(max(shared, least))]


def _inside_project(name: str, file: SourceFile) -> list[Parts]:
    """Go's paths start with the module's name, and C#'s namespaces with the product's; no folder has those."""
    parts = _parts(re.sub("^[@~#]/", "", name))
    if file.language in (Language.GO, Language.CSHARP) and parts[:1] not in (("System",), ("Microsoft",)):
        return [parts[depth:] for depth in range(len(parts))]
    return [parts]


def _folder(file: SourceFile) -> Parts:
    return _parts(posixpath.dirname(file.path))


def _parts(name: str) -> Parts:
    return tuple(filter(None, re.split("[./]", name)))
