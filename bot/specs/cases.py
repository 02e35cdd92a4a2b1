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
    """Finds the citing tests that a report's test case stands for.

    Runners join a test's name with its groups and parameters in many ways, so names are compared word by word.
    """

    def __init__(self, tests: Iterable[Citation]) -> None:
        self._by_longest_word: dict[str, list[tuple[str, Citation]]] = defaultdict(list)
        distinct_tests = {test.key: test for test in tests}
        for test in distinct_tests.values():
            words = _words(_fixed_name(test))
            if words:
                longest_word = max(words.split(), key=len)
                self._by_longest_word[longest_word].append((words, test))

    def keys_of(self, classname: str, name: str, file: str = "") -> list[str]:
        """Returns the `Citation.key` of each citing test that this case is, or is a part of."""
        if not self._by_longest_word:
            return []
        case_words = _words(f"{file} {classname} {name}")
        keys = []
        for word in dict.fromkeys(case_words.split()):
            for test_words, test in self._by_longest_word.get(word, ()):
                if test_words not in case_words:
                    continue
                if _fits_file(test, case_words, file or classname) and _fits_function(test, classname, name):
                    keys.append(test.key)
        return keys


def _fixed_name(test: Citation) -> str:
    """Returns the longest part of a test's name that has no placeholder or, outside any test, the file's name."""
    if not test.case:
        return _stem(test.path)
    return max(_PLACEHOLDER.split(test.case), key=len)


def _fits_file(test: Citation, words: str, origin: str) -> bool:
    """Where the report says which file a case is in, it must be the test's. pytest always gives the module."""
    if _SOURCE_FILE.search(origin) or test.path.endswith(".py"):
        return _words(_stem(test.path)) in words
    return True


def _fits_function(test: Citation, classname: str, name: str) -> bool:
    """A function's name must be there whole: `test_paging` is not `test_paging_twice`."""
    names_tests_in_prose = _SOURCE_FILE.search(test.path) and not test.path.endswith(".py")
    if names_tests_in_prose or not test.case.isidentifier():
        return True
    return test.case in re.split(r"\W+", f"{classname} {name}")


def _stem(path: str) -> str:
    return PurePosixPath(path).stem


def _words(text: str) -> str:
    """Returns the words in lower case, each between spaces, so that `in` matches whole words only."""
    words = _WORD.findall(text.lower())
    return f" {' '.join(words)} " if words else ""
