"""Groups source files into the areas that are installed or built as one, and tells which of them the tests name."""

import posixpath
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from bot.config.paths import PathKinds
from bot.model.limits import SOURCE_BYTES
from bot.model.regex import regex
from bot.prove.project_copy import Checkout
from bot.validators.languages import language_of, suffix_of

_WORD = regex(rb"\w+")
_COMMON_NAMES = frozenset({"src", "lib", "main", "java", "__init__"})


class Area(NamedTuple):
    """The files of one suffix in a folder just below a project's, such as `.py` in `api/src`."""

    suffix: str
    folder: str


class SourceAreas:
    def __init__(self, checkout: Checkout, kinds: PathKinds) -> None:
        self._checkout = checkout
        self._kinds = kinds

    def area_of(self, path: str) -> Area:
        folder = posixpath.dirname(path)
        while folder not in self._projects and posixpath.dirname(folder) not in self._projects:
            folder = posixpath.dirname(folder)
        return Area(suffix_of(path), folder)

    def files_in(self, area: Area) -> list[str]:
        paths = [path for path in self._checkout.files if suffix_of(path) == area.suffix and self.area_of(path) == area]
        return [path for path in paths if self._kinds.is_source(path) and not self._kinds.steers(path)]

    def is_mentioned(self, path: str, function: str = "") -> bool:
        """Returns whether any test names this file, one of its folders, or the function."""
        if not language_of(path):
            return False
        names = {*PurePosixPath(path).with_suffix("").parts, function.rpartition(".")[2]} - _COMMON_NAMES
        spellings = [_WORD.findall(name.encode(errors="replace")) for name in names]
        return any(words and self._words_in_tests.issuperset(words) for words in spellings)

    @cached_property
    def _projects(self) -> set[str]:
        return {"", *(posixpath.dirname(path) for path in self._checkout.files if self._kinds.is_manifest(path))}

    @cached_property
    def _words_in_tests(self) -> set[bytes]:
        words: set[bytes] = set()
        for path in filter(self._kinds.is_test, self._checkout.files):
            file = self._checkout.repo.root / path
            if file.is_file() and file.stat().st_size <= SOURCE_BYTES:
                words.update(_WORD.findall(file.read_bytes()))
        return words
