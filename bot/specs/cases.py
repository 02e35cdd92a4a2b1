"""Tells which test cases of a report are the tests that cite a requirement."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from bot.model.regex import regex
from bot.model.specs.tracing import Citation

_WORD = regex(r"[^\W_]+")
_PLACEHOLDER = regex(r"%[sdifjop#]|\$\{[^}]*\}|\$\w+|\{\w*\}")
_SOURCE_FILE = regex(r"\.(?:[cm]?[jt]sx?|py|rb|php)$")


class CaseMatcher:
    """Runners join a test's name with its groups and parameters in many ways, so names are compared word by word."""

    def __init__(self, tests: Iterable[Citation]) -> None:
        self._by_word: dict[str, list[tuple[str, Citation]]] = defaultdict(list)
        for test in {test.key: test for test in tests}.values():
            name = max(_PLACEHOLDER.split(test.case), key=len) if test.case else _stem(test.path)
            if words := _words(name):
                self._by_word[max(words.split(), key=len)].append((words, test))

    def keys_of(self, classname: str, name: str, file: str = "") -> list[str]:
        """Returns the `Citation.key` of each citing test that this case is, or is a part of."""
        if not self._by_word:
            return []
        words = _words(f"{file} {classname} {name}")
        return [
            test.key
            for word in dict.fromkeys(words.split())
            for wanted, test in self._by_word.get(word, ())
            if wanted in words and _fits_file(test, words, file or classname) and _fits_function(test, classname, name)
        ]


def _fits_file(test: Citation, words: str, origin: str) -> bool:
    """Where the report says which file a case is in, it must be the test's. pytest always gives the module."""
    if _SOURCE_FILE.search(origin) or test.path.endswith(".py"):
        return _words(_stem(test.path)) in words
    return True


def _fits_function(test: Citation, classname: str, name: str) -> bool:
    """A function's name must be there whole: `test_paging` is not `test_paging_twice`."""
    if not test.case.isidentifier() or (_SOURCE_FILE.search(test.path) and not test.path.endswith(".py")):
        return True
    return test.case in re.split(r"\W+", f"{classname} {name}")


def _stem(path: str) -> str:
    return PurePosixPath(path).stem


def _words(text: str) -> str:
    """Returns the words in lower case, each between spaces, so that `in` matches whole words only."""
    words = _WORD.findall(text.lower())
    return f" {' '.join(words)} " if words else ""
