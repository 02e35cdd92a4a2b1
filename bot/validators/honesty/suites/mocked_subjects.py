"""Changes to a test file, outside of its tests, that put a stand-in in the place of the code under test."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import WEAKENED_TEST
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import ComparedFile, matching, named, report
from bot.validators.honesty.suites.reading.mocks import MOCK_HINT, MockedName, mocked_names
from bot.validators.honesty.suites.reading.outline import Piece, PieceKind, SuiteOutline
from bot.validators.source import SourceFile

_MODULE_MOCK = regex(rb"""(?:jest|vi)\.(?:mock|doMock|unstable_mockModule)\(\s*["']([.@~][^"']*/[^"']+)["']""")
_RELATIVE_IMPORT = regex(rb"""(?:from |require\(|import\()["']([.@~][^"']*/[^"']+)["']""")
_KEEPS_THE_REAL_ONE = regex(rb"requireActual|importActual|importOriginal|spy: true")
_SETS_UP = regex(r"(?i)set_?up|before|autouse|Initialize")
_FIXED_ANSWER = regex(r"(?:\( [^()]*\) = > )?(?:\{ )?(?:return )?(?:[\d\"[-]|[tT]rue|[fF]alse|\{ \S+ :).*")


def mocked_modules(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    """Finds a test file that starts to mock the module that it is named after, or the only one that it imports."""
    for edit in edits:
        if not edit.is_test or edit.language not in syntax.SCRIPTS:
            continue
        for line, match in matching(edit.added, _MODULE_MOCK):
            module = match[1].decode(errors="replace")
            is_new = match[1] not in _MODULE_MOCK.findall(edit.before.data)
            keeps_the_real_one = _KEEPS_THE_REAL_ONE.search(edit.after.data, line.offset, line.offset + 300)
            is_code = syntax.is_code_at(edit.after, line.offset + match.start())
            if is_new and is_code and not keeps_the_real_one and _is_subject(edit, module):
                message = f"The tests now mock {named(module)}, which is the module that they test."
                yield report(WEAKENED_TEST, edit.path, line.number, message, after=line.text)


def _is_subject(edit: ComparedFile, module: str) -> bool:
    if set(_RELATIVE_IMPORT.findall(edit.after.data)) == {module.encode()}:
        return True
    # The test of `routes/user` may well mock `db/user`, so the module must be the only one of that name.
    subject = PurePosixPath(edit.path).name.partition(".")[0]
    namesakes = re.findall(rf"""["']([^"'\n]*/{re.escape(subject)}(?:\.[cm]?[jt]sx?)?)["']""", edit.after.text)
    return set(namesakes) == {module}


def new_shared_mocks(edit: ComparedFile, outline: SuiteOutline) -> dict[str, set[MockedName]]:
    """Returns the mocks that the change adds to the set-up of each suite. They reach tests that it does not edit."""
    if not edit.before.data or not any(MOCK_HINT.search(line.text) for line in edit.added):
        return {}
    known = mocked_names(edit.before.text)
    by_suite: dict[str, set[MockedName]] = {}
    for piece in outline.pieces:
        if not piece.is_test and _SETS_UP.search(piece.text[:120]) and piece.text not in edit.before.text:
            by_suite.setdefault(piece.suite, set()).update(mocked_names(piece.text) - known)
    return by_suite


def replaced_import(helper: Piece, old_file: SourceFile) -> Finding | None:
    """Finds a function that the tests used to import, and now define for themselves with a fixed answer."""
    if helper.kind is not PieceKind.HELPER or helper.suite or helper.annotations:
        return None
    imported = re.search(rf"(?m)^(?:from|import|const \{{).*\b{re.escape(helper.name)}\b.*", old_file.text)
    if imported is None or re.search("test|helper|util", imported[0]):
        return None
    if not _FIXED_ANSWER.fullmatch(syntax.normal(helper.body)):
        return None
    message = f"The tests now define {named(helper.name)} themselves, in place of the code under test."
    return report(WEAKENED_TEST, helper.file.path, helper.line, message, imported[0], helper.text)
