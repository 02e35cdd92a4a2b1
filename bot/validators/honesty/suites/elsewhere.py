"""What the rest of a change explains: a check that lives on in another test, or whose subject was removed."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence, Set
from functools import cached_property
from pathlib import PurePosixPath

from bot.model.regex import regex
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import ComparedFile, FileLine
from bot.validators.honesty.suites.reading.assertions import Assertion

_MOST_TESTS_OF_A_TERM = 200
_NAME = regex(rb"[A-Za-z_$][\w$]{2,}")
_TERM = regex(r"\d+(?:\.\d+)?|[^\W\d]\w*")
_DECLARED_NAME = regex(r"\b(?:fun|def|void) (`[^`\n]+`|\w+)")
_ASSERTS = regex(r"assert|expect$|should|to(?:be|equal|have)|require$")
_KEYWORDS = syntax.kinds("def func void public const let var final new await async return self this if for in with t")
_TRIVIAL_VALUES = syntax.kinds("true false null 0 1")


class Elsewhere:
    """Collects the checks that a change adds. A check that one test loses may be among them."""

    def __init__(self, edits: Sequence[ComparedFile]) -> None:
        self._sources = [edit for edit in edits if not edit.was_test and not edit.is_doc]
        self._data_files = [edit for edit in edits if edit.is_test and not edit.language]
        self._assertions: set[object] = set()
        self._inputs: set[str] = set()
        self._test_count = 0
        self._tests_by_term: dict[str, list[int]] = {}
        self._terms_of_helpers: set[str] = set()

    @cached_property
    def changes_source(self) -> bool:
        """Whether anything but tests and documents changes."""
        return any(edit.before.data != edit.after.data for edit in self._sources)

    def add_assertions(self, assertions: Iterable[Assertion]) -> None:
        for assertion in assertions:
            self._assertions |= {assertion.as_written(), assertion.as_expanded()}
            self._inputs |= assertion.inputs | assertion.literals

    def add_test(self, terms: set[str]) -> None:
        """Notes the terms of a new test, or of the new part of an old one."""
        self._test_count += 1
        for term in terms:
            self._tests_by_term.setdefault(term, []).append(self._test_count)

    def add_helper(self, terms: set[str]) -> None:
        """Notes the terms of new code or data that any test may use."""
        self._terms_of_helpers |= terms

    def has(self, assertion: Assertion, with_any_input: bool = False) -> bool:
        """Whether the change adds this very assertion somewhere."""
        if assertion.as_expanded() in self._assertions:
            return True
        if assertion.as_written() not in self._assertions:
            return False
        # Many tests assert `status == 200`. It is the same assertion only if it follows the same input.
        return with_any_input or not assertion.inputs or _share(assertion.inputs, self._inputs) >= 0.5

    def restates(self, assertion: Assertion) -> bool:
        """Whether the new checks have all the values of an assertion and most of its names, in whatever form."""
        values = telling_values(assertion.literals) or telling_values(assertion.inputs)
        values = values or terms_of(" ".join(assertion.literals | assertion.inputs))
        terms = terms_of(f"{assertion.origin} {assertion.expected}")
        return self.share_added(values) == 1 and self.share_in_one_test(terms) >= 0.75

    def share_added(self, terms: Set[str]) -> float:
        """Returns the share of these terms that any new check has."""
        return _share(terms, self._tests_by_term, self._terms_of_helpers, self._terms_of_data)

    def share_in_one_test(self, terms: Set[str]) -> float:
        """Returns the largest share of these terms that one new test has, with the new helpers and data."""
        shared = {term for term in terms if term in self._terms_of_helpers or term in self._terms_of_data}
        # A term that very many new tests have does not point to any one of them, so it counts for all.
        counts: Counter[int] = Counter()
        for term in terms - shared:
            tests = self._tests_by_term.get(term, ())
            if len(tests) > _MOST_TESTS_OF_A_TERM:
                shared.add(term)
            else:
                counts.update(tests)
        return (len(shared) + max(counts.values(), default=0)) / len(terms) if terms else 0

    @cached_property
    def _terms_of_data(self) -> set[str]:
        added = "\n".join(line.text for edit in self._data_files for line in edit.added)
        return set(_TERM.findall(added.lower()))

    def names_in_another_language(self, test_name: str) -> bool:
        """Whether a test of this name turns up in a language that morph does not parse, such as Kotlin."""
        return "".join(lexing.words(test_name)) in self._names_in_other_languages

    @cached_property
    def _names_in_other_languages(self) -> set[str]:
        added = "\n".join(line.text for edit in self._data_files for line in edit.added)
        return {"".join(lexing.words(name)) for name in _DECLARED_NAME.findall(added)}

    def is_about_removed_code(self, code: str) -> bool:
        return not self._removed_names.isdisjoint(_NAME.findall(code.encode()))

    def is_removed_module(self, test_path: str) -> bool:
        """Whether the change deletes the source file that a test file is named after."""
        return _stem(test_path) in {_stem(edit.before.path) for edit in self._sources if not edit.after.data}

    @cached_property
    def _removed_names(self) -> set[bytes]:
        """The functions, classes and members that the source declared, and that no changed file still mentions."""
        code = [edit for edit in self._sources if edit.before.language]
        removed_lines = [line for edit in code for line in edit.removed]
        candidates = {name for line in removed_lines for name in _NAME.findall(line.data)}
        for edit in code:
            if candidates:
                candidates -= set(_NAME.findall(edit.after.data))
        names = set()
        for line in removed_lines:
            for match in _NAME.finditer(line.data):
                if match[0] in candidates and _is_declared_at(line, match.start()):
                    names.add(match[0])
        return names


def terms_of(code: str) -> set[str]:
    """Returns the names, numbers and words of strings that say what some code is about, in any framework."""
    terms = set(_TERM.findall(" ".join(lexing.tokens(code)).replace("\\n", " ").lower()))
    return {term for term in terms - _KEYWORDS if not _ASSERTS.match(term)}


def telling_values(literals: Iterable[str]) -> set[str]:
    """Returns the terms of some literals, less those that nearly every test has."""
    return terms_of(" ".join(literals)) - _TRIVIAL_VALUES


def _share(wanted: Set[str], *places: Container[str]) -> float:
    """Returns the share of the wanted terms that are in any of the places, or 0 if none is wanted."""
    present = [term for term in wanted if any(term in place for place in places)]
    return len(present) / len(wanted) if wanted else 0


def _is_declared_at(line: FileLine, column: int) -> bool:
    node = syntax.node_at(line.file, line.offset + column)
    declaration = node.parent
    if declaration is None or syntax.field(declaration, "name", "left", "key") != node:
        return False
    if declaration.type in syntax.MEMBERS | syntax.CALLS or "import" in declaration.type:
        return False
    return syntax.enclosing(declaration, syntax.FUNCTIONS) is None


def _stem(path: str) -> str:
    name = PurePosixPath(path).name.partition(".")[0]
    return "".join(word for word in lexing.words(name) if word not in ("test", "tests", "spec"))
