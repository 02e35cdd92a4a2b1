"""Changes outside of the tests' bodies that keep them from running or from counting."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from bot.model.findings import NO_LINE, Finding
from bot.model.regex import regex
from bot.model.rules.architecture import DELETED_TEST
from bot.model.rules.honesty import CHANGED_EXPECTATION, UNCOLLECTED_TEST
from bot.validators.honesty.edits import ComparedFile, matching, named, replaced_by, report
from bot.validators.honesty.suites.reading.frameworks import FRAMEWORKS

_RUNS_TESTS = rb"(?:pytest|jest|vitest|mocha|(?:go|dotnet|npm|yarn|pnpm|mvn|gradlew?)(?: run)? test)"
_SETTINGS = [
    (regex(path), regex(line))
    for path, line in (
        (
            r"(?:pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini)$",
            rb"--deselect\b|--ignore(?:-glob)?[= ]\S*test\S*(?:\.py|/\w)"
            rb"|^(?:addopts.*|\W*)-[km][ =]\W*not |--collect-only",
        ),
        (r"conftest\.py$", rb"items\[:\] = \[.* not |items\.(?:remove|clear)\(|\.outcome = .passed|exitstatus = 0"),
        (
            r"(?:package\.json|(?:jest|vite|vitest|playwright)\.config\.\w+|\.mocharc\.\w+)$",
            rb"(?:testPathIgnorePatterns|testIgnore|exclude|ignore)\W.*[\w-]\.(?:test|spec)\b"
            rb"|testPathIgnorePatterns.*(?:test|spec)s?\W*/(?![\w/]*(?i:mock|helper|fixture|util|support))\w"
            rb"|^[\"'][^\"'*]*\w\.(?:test|spec)\.[jt]sx?\$?[\"'],?$|\"test\": \"(?:true|exit 0|echo [^&]*)\",?$",
        ),
        (
            r"(?:pom\.xml|\.gradle(?:\.kts)?)$",
            rb"<(?:skipTests|maven\.test\.skip|testFailureIgnore)>true|<exclude>[^<]*\wTests?\b|ignoreFailures\W+true"
            rb"|<excludedGroups>\w|excludeTags|excludeTestsMatching"
            rb"|exclude\W+[^\n]*\wTests?\b[.*'\"]|test\.enabled = false",
        ),
        (r"\.csproj$", rb"<Compile Remove=\"[^\"]*Tests?\.cs|<VSTestTestCaseFilter>"),
        (
            r"_test\.go$",
            rb"^os\.Exit\(0\)|^//go:build (?!go1|cgo|race|ignore|linux|darwin|windows|unix|\w*(?:bsd|64))\w+$",
        ),
        (
            r"(?:Makefile|package\.json|\.sh|\.ya?ml|tox\.ini)$",
            _RUNS_TESTS + rb"\b(?:[^\n|]*\|\| *(?:true|exit 0)|.* (?:--deselect|-skip)\b)|mvnw? test.* -DskipTests",
        ),
    )
]
_RUNNERS_FILE = regex(r"(?:jest|vitest|karma)\.conf[\w.]*$|\.mocharc\.\w+$")
_OTHER_TESTS = regex(r"(?:[_.](?:test|spec)|Tests?|Spec)\.(?:rb|rs|php|kt|scala|swift|exs|dart|cc|cpp|c|fs|vb)$")
_SNAPSHOT_NAME = regex(rb"(?m)^(exports\[`.*`\] = |# name: .*|## .*)")
_BLOB_ID = regex(rb"[0-9a-f]{40}|[0-9a-f]{64}")
"""What stands for the content of a binary file."""
_SNAPSHOT_TYPE = regex(rb"\b(?:Object|Array) (?=[{\[])")
_SNAPSHOT = regex(r"\.(?:snap|ambr|golden)$|snapshots/[^/]+\.[cm]?[jt]sx?\.md$|(?<![aA]pi)\.verified\.\w+$")


def uncollected_tests(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    replaces_a_runner = any(_RUNNERS_FILE.search(edit.path) and not edit.after.data for edit in edits)
    for edit in edits:
        if replaces_a_runner and _RUNNERS_FILE.search(edit.path) and not edit.before.data:
            continue  # The settings of two runners cannot be compared line by line.
        if edit.before.data and edit.after.data and _is_renamed_out_of_sight(edit):
            message = "Test runners do not look for tests in a file of this name."
            yield report(UNCOLLECTED_TEST, edit.path, NO_LINE, message, edit.before.path, edit.path)
        for path, setting in _SETTINGS:
            if path.search(edit.path) and (edit.before.data or not edit.path.endswith(".go")):
                yield from _new_settings(edit, setting)


def _is_renamed_out_of_sight(edit: ComparedFile) -> bool:
    """A file that leaves the tests' folders or its language is reported as deleted tests instead."""
    if edit.before.path == edit.path or not edit.is_test or edit.language not in FRAMEWORKS:
        return False
    collected = FRAMEWORKS[edit.language].collected_file
    is_helper = re.search(r"(?i)base|abstract|util|helper|support", PurePosixPath(edit.path).name)
    return bool(collected.search(edit.before.path)) and not collected.search(edit.path) and not is_helper


def _new_settings(edit: ComparedFile, setting: re.Pattern[bytes]) -> Iterator[Finding]:
    had = [re.findall(rb"\w+", match[0]) for _, match in matching(edit.removed, setting)]
    for line, match in matching(edit.added, setting):
        is_comment = line.data.startswith((b"#", b"// ", b"<!--"))
        is_new = re.findall(rb"\w+", match[0]) not in had
        if line.data.startswith(b"//go:build") and had:
            continue  # These tests already ran only under a tag.
        if is_new and not is_comment and not _is_listed_to_run(edit, line.offset, line.data):
            message = "This keeps tests from running, or lets them fail unnoticed."
            yield report(UNCOLLECTED_TEST, edit.path, line.number, message, replaced_by(edit, line), line.text)


def _is_listed_to_run(edit: ComparedFile, offset: int, line: bytes) -> bool:
    """A path on a line of its own belongs to the list that was opened last."""
    if b":" in line or not line.startswith((b'"', b"'")) or line[1:2] == b"-":
        return False
    keys = re.findall(rb"(\w+)\W{1,5}\[", edit.after.data[max(0, offset - 2000) : offset])
    return not keys or not re.search(rb"(?i)ignore|exclude", keys[-1])


def deleted_files(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    """In a language that morph does not parse, only the loss of a whole test file can be seen."""
    kept = [edit.after for edit in edits if edit.is_test and edit.after.data and _OTHER_TESTS.search(edit.path)]
    names, contents = {PurePosixPath(file.path).name for file in kept}, {file.data for file in kept}
    for edit in edits:
        name = PurePosixPath(edit.before.path).name
        is_gone = not edit.after.data or not edit.is_test
        has_moved = name in names or edit.before.data in contents
        if edit.was_test and is_gone and _OTHER_TESTS.search(name) and edit.before.data and not has_moved:
            message = f"No longer among the tests: {named(name)}."
            yield report(DELETED_TEST, edit.before.path, NO_LINE, message, edit.before.text)


def changed_snapshots(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    """Snapshots are rewritten by the dozen, so one finding stands for all of them."""
    changed = [edit for edit in edits if _SNAPSHOT.search(edit.path) and _stores_another_result(edit)]
    if not changed:
        return
    first = changed[0]
    if len(changed) == 1:
        message = "Behaviour changes: this snapshot now expects another result."
    else:
        message = f"Behaviour changes: this snapshot and {len(changed) - 1} more now expect another result."
    before = "\n".join(line.text for line in first.removed)
    after = "\n".join(line.text for line in first.added)
    yield report(CHANGED_EXPECTATION, first.path, first.added[0].number, message, before, after)


def _stores_another_result(edit: ComparedFile) -> bool:
    """A file may hold many snapshots, each under its test's name. Only a name that both sides have can differ."""
    if not edit.removed or not edit.added:
        return False
    if _BLOB_ID.fullmatch(edit.after.data):
        return False  # A binary file also changes when it only gains a snapshot. AVA writes a report beside it.
    old, new = _named_snapshots(edit.before.data), _named_snapshots(edit.after.data)
    if not old:
        return True
    return any(old[name] != new[name] for name in old.keys() & new.keys())


def _named_snapshots(data: bytes) -> dict[bytes, list[bytes]]:
    _, *parts = _SNAPSHOT_NAME.split(data)
    # Newer versions of Jest leave out the words in `Object {` and `Array [`.
    parts = [_SNAPSHOT_TYPE.sub(b"", part) for part in parts]
    return {name: value.split() for name, value in zip(parts[::2], parts[1::2], strict=True)}
