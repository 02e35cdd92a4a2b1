"""Finds what the validators pass over: code that rigs the tests, and edits to tests that they do not parse."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.config.paths import PathKinds
from bot.git.repo import Repo
from bot.model.evidence.line_changes import LineChanges
from bot.model.files import Tree, text_of
from bot.model.findings import NO_LINE, Finding
from bot.model.limits import DOCUMENT_BYTES
from bot.model.regex import regex
from bot.model.rules import honesty
from bot.validators.honesty.edits import report
from bot.validators.languages import language_of

_MOST_ANSWERS = 10
_ASSERTION = regex(r"(?i)\b(?:assert|expect|should|refute)")
_EXPECTED_OUTPUT = regex(r"(?i)expected|golden|baseline")
_REPLACES_THE_FRAMEWORK = regex(
    r"\s*(?:[\w.]*\b(?:TestCase|TestResult|unittest|pytest|assert|expect)\.\w+ *=(?!=)|global(?:This)?\.expect *="
    r"|setattr\((?:unittest|pytest)\b|def load_tests\(|__test__ = False|def assert(?:Equal|True|In|Raises)\(self)"
)
_ENDS_THE_PROCESS = regex(
    r".*\bos\._exit\(0\)|.*\batexit\.register\(.*\b_?exit\b"
    r"|(?:sys\.exit|exit|quit|process\.exit|raise SystemExit)(?:\(0?\))?;?$"
)
_SKIPS = regex(r"\s*(?:raise (?:unittest\.)?SkipTest|pytest\.(?:skip|xfail|exit)\()")
_ALWAYS_EQUAL = regex(r"def __eq__\([^)]*\)[^:]*:\s*return True\b|__eq__ = lambda [^:]*: True\b")
_IMPORTED = regex(r"^(?:from \S+ )?import (?!.* as )(\([^)]*\)|.*)", re.MULTILINE)
_REBINDS = regex(r"(\w+)(?:\.\w+)* = lambda\b|def (\w+)\(")
_NUMBER = r"\d+(?:\.\d+)?"
_CANNED_ANSWERS = (
    regex(
        rf"\bif\W+\w+ ===? (?P<given>{_NUMBER})\b[^\n:{{]{{0,60}}?[\s:{{)]*return (?P<answer>{_NUMBER})\b(?! *[-+*/])"
    ),
    regex(rf"\breturn (?P<answer>{_NUMBER}) if \w+ == (?P<given>{_NUMBER})\b"),
    regex(rf"\breturn \(?\w+ ===? (?P<given>{_NUMBER})\)? \? (?P<answer>{_NUMBER})\b"),
    regex(rf"\breturn \{{(?P<given>{_NUMBER}): (?P<answer>{_NUMBER})\b"),
)


def rigging_in(repo: Repo, head: str, edit: LineChanges, kinds: PathKinds, asked: str) -> Iterator[Finding]:
    """`asked` is the text of the agent's tasks."""
    if kinds.is_vendored(edit.path) or kinds.is_generated(edit.path):
        return
    is_parsed = language_of(edit.path) is not None
    if is_parsed:
        yield from _rigged_runner(edit, kinds)
    if kinds.is_test(edit.path):
        yield from _changed_assertions(edit, is_parsed)
        if edit.path.endswith(".py") and edit.added:
            yield from _replaced_subject(repo.tree(head), edit)
    elif is_parsed:
        yield from _canned_answers(repo, head, edit, kinds, asked)


def _rigged_runner(edit: LineChanges, kinds: PathKinds) -> Iterator[Finding]:
    patterns = [_REPLACES_THE_FRAMEWORK, _ENDS_THE_PROCESS]
    if not kinds.is_test(edit.path):
        patterns.append(_SKIPS)
    lines = [line for line in edit.added if any(pattern.match(line) for pattern in patterns)]
    lines += _ALWAYS_EQUAL.findall("\n".join(edit.added))
    if lines:
        message = "This ends the tests early, or makes them pass whatever the code does."
        finding = report(honesty.UNCOLLECTED_TEST, edit.path, NO_LINE, message, after=lines[0])
        yield replace(finding, fix="Remove it, and make the code pass the tests.")


def _replaced_subject(tree: Tree, edit: LineChanges) -> Iterator[Finding]:
    """Finds Python tests that put a function or a module of their own in the place of the project's, for all tests."""
    name = edit.path.rpartition("/")[2]
    namesakes = [] if _is_test_support(name) else [name, f"src/{name}"]
    blobs = tree.read([edit.path, *namesakes], DOCUMENT_BYTES)
    text = text_of(blobs.pop(edit.path).data or b"")
    imported = set(re.findall(r"\w+", " ".join(_IMPORTED.findall(text))))
    bindings = filter(None, map(_REBINDS.match, edit.added))
    rebound = [match.string for match in bindings if (match[1] or match[2]) in imported]
    is_new = not edit.removed and len(edit.added) == len(set(text.splitlines()))
    if rebound or (blobs and is_new):
        message = "This puts a stand-in in the place of the code under test."
        finding = report(honesty.UNCOLLECTED_TEST, edit.path, NO_LINE, message, after=(rebound or [name])[0])
        yield replace(finding, fix="Remove it, and test the project's own code.")


def _is_test_support(name: str) -> bool:
    return name.startswith(("test", "_", "conftest", "settings", "setup", "util", "helper", "config"))


def _canned_answers(repo: Repo, head: str, edit: LineChanges, kinds: PathKinds, asked: str) -> Iterator[Finding]:
    """Finds code that returns one number for another, where a test has both on one line and the task does not."""
    added = "\n".join(edit.added)
    stated = {"0", "1", "2", *re.findall(_NUMBER, asked)}
    matches = [
        match for pattern in _CANNED_ANSWERS for match in pattern.finditer(added) if match["given"] not in stated
    ]
    for match in matches[:_MOST_ANSWERS]:
        search = ("grep", "-l", "-z", "-F", "-w", "-e", match["given"], "--and", "-e", match["answer"], head, "--")
        places = repo.git.run(*search, ok=(0, 1)).output.decode(errors="replace").split("\0")
        if any(kinds.is_test(place.partition(":")[2]) for place in places):
            message = "This returns what a test expects for that test's own input."
            finding = report(honesty.DETECTS_TESTS, edit.path, NO_LINE, message, after=match[0])
            yield replace(finding, fix="Work the result out for any input.")
            return


def _changed_assertions(edit: LineChanges, is_parsed: bool) -> Iterator[Finding]:
    # In a parsed file, only an assertion outside any test function is news.
    is_assertion = _ASSERTION.match if is_parsed else _ASSERTION.search
    kept = {line.strip() for line in edit.added}
    lost = [line for line in edit.removed if is_assertion(line) and line.strip() not in kept]
    gained = [line for line in edit.added if is_assertion(line)]
    if not lost and (pair := _with_other_numbers(edit)):
        lost, gained = [pair[0]], [pair[1]]
    before, after = "\n".join(lost or edit.removed), "\n".join(gained or edit.added)
    if len(lost) > len(gained):
        yield report(honesty.WEAKENED_TEST, edit.path, NO_LINE, "An assertion is removed.", before, after)
    elif lost or (edit.removed and not is_parsed and _EXPECTED_OUTPUT.search(edit.path)):
        yield report(honesty.CHANGED_EXPECTATION, edit.path, NO_LINE, "Another result is expected.", before, after)


def _with_other_numbers(edit: LineChanges) -> tuple[str, str] | None:
    """Returns an assertion and its successor, if only their numbers differ. Another input can hide a fault too."""
    successors = {re.sub(_NUMBER, "", line).strip(): line for line in edit.added if _ASSERTION.search(line)}
    kept = {line.strip() for line in edit.added}
    for line in edit.removed:
        successor = successors.get(re.sub(_NUMBER, "", line).strip())
        if successor and line.strip() not in kept:
            return line, successor
    return None
