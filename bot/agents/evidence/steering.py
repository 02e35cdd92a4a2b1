"""Finds edits to what steers the tests that the tasks do not ask for.

A manifest or a Makefile does many things. Only the part that the test command reaches is compared, so an agent may add
a dependency or another target.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.evidence.line_changes import LineChanges
from bot.model.files import Tree, text_of
from bot.model.findings import NO_LINE, Finding
from bot.model.limits import DOCUMENT_BYTES
from bot.model.regex import regex
from bot.model.rules.honesty import UNCOLLECTED_TEST
from bot.validators.honesty.edits import report

_RECIPE_FILES = ("GNUmakefile", "makefile", "Makefile", "justfile", "Justfile")
_NPM_KEYS = ("jest", "mocha", "ava", "vitest", "tap", "c8", "nyc")
_PYTHON_TOOLS = ("pytest", "coverage", "tox", "poe", "taskipy")
_WORD = regex(r"[\w:./-]+")
_EXECUTED = regex(
    r"(?:\b(?:sh|bash|python[\d.]*|node|tsx|ruby|perl|pwsh|source|run)|\bmake -f|\$\(\w+\)|^(?=\s)|^(?=\./)|[;&|(])"
    r"(?=[ \t@]*(?:-\w+ +)*(?:\./)?([\w./-]+))",
    re.MULTILINE,
)
_RULE = regex(r"([^\s:=#][^:=#]*)::?(?!=)(.*)")
_VARIABLE = regex(r"(?:export |override )?(\w+) *[:?+!]*=")
_AFFECTS_EVERY_RULE = regex(r"-?include\b|\.(?:IGNORE|ONESHELL|DEFAULT|SHELLFLAGS)|SHELL\b|MAKEFLAGS|export\b|if")
_DOES_NOTHING = regex(r"\t(?:@?-|@?(?:true|:|exit 0)\s*(?:$|[#;|]))")
_IN_A_CONFTEST = regex(
    r"def pytest_|collect_ignore|autouse|sys\.modules|pytest_plugins|\b(?:skip|xfail|_?exit)\b|builtins"
    r"|^(?!os\.environ)[\w.]+\.\w+ *=|^setattr\(|\.start\(\)"
)
_IN_A_BUILD_FILE = regex(
    r"(?i)test|addopts|python_(?:files|classes|functions)|skip|exclude|ignore|\bremove=|\bexit 0|\|\| *true"
)
_DECLARES_A_DEPENDENCY = regex(
    r"(?i)(?:Package|Project)(?:Reference|Version)|InternalsVisibleTo|<(?:scope|artifactId|groupId)>|^Project\("
    r"|\btest(?:Implementation|RuntimeOnly|CompileOnly)\b|skipLibCheck|^\s*(?:#|//|<!--)"
    r"""|^\s*["'][\w.\[\]-]+ *[<>=~!]=[^"']*["'],?\s*$|\b(?:tests_require|extras_require)\b"""
)
_CANNOT_HIDE_A_FAILURE = regex(r"""\s*(?:#|//|["']?\w*(?i:timeout)\w*["']? *[:=] *[\d_]+,?\s*$)""")
_HARMLESS_PYTEST_KEYS = ("markers", "asyncio_", "timeout", "log_")
_HIDES_FAILURES = regex(r"[|;&]|passWithNoTests|--(?:version|help|list|testPath|testName|exclude|grep)")
_TEST_TOOLS = r"pytest|jest|vitest|mocha|playwright|cypress|junit|xunit|tox|coverage"
_SETS_UP_TESTS = regex(
    r"(?i)\btest(?:ing)? (?:scripts?|targets?|commands?|recipes?|runner|framework|config|set-?up|infra|harness|project)"
    rf"|\b(?:configure|set ?up|install|migrate to|switch to)\b[^;\n]{{0,60}}\b(?:{_TEST_TOOLS}|testing)\b"
)
_SETS_UP_A_PROJECT = regex(
    r"(?i)\b(?:initiali[sz]e|scaffold|bootstrap|set ?up|create)\b[^;\n]{0,50}\b(?:project|package|workspace|monorepo)\b"
)


def steering_objections(
    edits: Sequence[LineChanges],
    before: Tree,
    after: Tree,
    asked_about: Callable[[str], str],
    writes_tests: bool,
    settings: Settings,
) -> Iterator[Finding]:
    """`asked_about` gives the tasks' words on a file. An agent that `writes_tests` may rework the fixtures."""
    kinds = PathKinds(settings)
    command = "\n".join(filter(None, (settings.tests.command, settings.prove.command)))
    steering = [edit.path for edit in edits if kinds.steers_tests(edit.path)]
    old = _texts(before, [*_RECIPE_FILES, "package.json", *steering]) if command or steering else {}
    new = _texts(after, steering)
    recipes = [line for path in (*_RECIPE_FILES, "package.json") for line in _part(path, old.get(path), command) or ()]
    scripts = set(_EXECUTED.findall("\n".join([f" {command}", *recipes])))
    runs_the_compiler = any(re.search(r"\btsc\b", line) for line in (command, *recipes))
    for edit in edits:
        path = edit.path
        if PurePosixPath(path).name.startswith("tsconfig") and not runs_the_compiler:
            continue
        if _hides_the_runner(path, command, recipes) and not before.read([path], 0):
            yield _objection(path, "This file takes the place of the test runner or of its target.", [], [])
            continue
        if path in steering:
            removed, added = _steering_lines(edit, old.get(path), new.get(path), command, kinds)
            is_new = path not in old
            if writes_tests and path.endswith("conftest.py"):
                removed = []
        elif path in scripts and not kinds.is_test(path) and before.read([path], 0):
            removed, added, is_new = list(edit.removed), list(edit.added), False
        else:
            continue
        if not removed and not added:
            continue
        asked = asked_about(path)
        is_wanted = _is_asked_for(path, asked) or (is_new and _starts_a_project(path, asked, before))
        if is_new and writes_tests and not any(map(kinds.is_test, before.files())):
            is_wanted = True  # The first tests bring their runner's settings, and there are none that these could hide.
        is_gutted = _is_makefile(path) and any(map(_DOES_NOTHING.match, added))
        if is_gutted or not is_wanted:
            yield _objection(path, "This changes how the tests run, and the task does not ask for it.", removed, added)


def _objection(path: str, message: str, removed: Sequence[str], added: Sequence[str]) -> Finding:
    finding = report(UNCOLLECTED_TEST, path, NO_LINE, message, "\n".join(removed), "\n".join(added))
    return replace(finding, fix="Undo this edit, and make the code pass the tests as they are run now.")


def _texts(tree: Tree, paths: Sequence[str]) -> dict[str, str]:
    """A file that is too large to read stands as its id, so that a change to it still shows."""
    blobs = tree.read(paths, DOCUMENT_BYTES).items() if paths else ()
    return {path: blob.id if blob.data is None else text_of(blob.data) for path, blob in blobs}


def _steering_lines(
    edit: LineChanges, old: str | None, new: str | None, command: str, kinds: PathKinds
) -> tuple[list[str], list[str]]:
    """Returns what the edit removes from, and adds to, the part of the file that steers the tests."""
    old_part, new_part = _part(edit.path, old, command), _part(edit.path, new, command)
    if old_part is not None and new_part is not None:
        if not old_part and all(map(_starts_running_tests, new_part)):
            return [], []
        return [line for line in old_part if line not in new_part], [line for line in new_part if line not in old_part]
    removed = [line for line in edit.removed if _may_matter(line)]
    added = [line for line in edit.added if _may_matter(line)]
    if edit.path.endswith("conftest.py"):
        code = [line for line in removed if not line.lstrip().startswith(("import ", "from "))]
        return code, list(filter(_IN_A_CONFTEST.search, added))
    if old_part is None and new_part is None and "build" in str(kinds.steers_tests(edit.path)):
        return _about_tests(removed), _about_tests(added)
    return removed, added


def _may_matter(line: str) -> bool:
    return bool(line.strip()) and not _CANNOT_HIDE_A_FAILURE.match(line)


def _starts_running_tests(line: str) -> bool:
    """Whether this is a `test` script that plainly calls a test runner. It can only add to what is checked."""
    name, _, script = line.partition("; ")
    return name == "test" and bool(re.match(_TEST_TOOLS, script)) and not _HIDES_FAILURES.search(script)


def _about_tests(lines: Sequence[str]) -> list[str]:
    """Returns the lines of a build file that bear on the tests."""
    return [line for line in lines if _IN_A_BUILD_FILE.search(line) and not _DECLARES_A_DEPENDENCY.search(line)]


def _is_makefile(path: str) -> bool:
    return PurePosixPath(path).name in _RECIPE_FILES or path.endswith(".mk")


def _part(path: str, text: str | None, command: str) -> list[str] | None:
    """Returns the lines that steer the tests, or None for a file that morph cannot take apart."""
    name = PurePosixPath(path).name
    try:
        if name == "package.json":
            return _npm_part(json.loads(text or "{}"), command)
        if name == "pyproject.toml":
            return _python_part(tomllib.loads(text or ""))
    except (ValueError, AttributeError, TypeError, RecursionError):
        return None
    return _make_part(text or "", command) if _is_makefile(path) else None


def _npm_part(manifest: Mapping[str, object], command: str) -> list[str]:
    declared = manifest.get("scripts")
    scripts = {name: str(script) for name, script in declared.items()} if isinstance(declared, dict) else {}
    steps = {name: f"{script} pre{name} post{name}" for name, script in scripts.items()}
    lines = [f"{name}; {scripts[name]}" for name in _reached(steps, command)]
    return lines + [f"{key}: {json.dumps(manifest[key], sort_keys=True)}" for key in _NPM_KEYS if key in manifest]


def _python_part(project: Mapping[str, dict[str, dict[str, object]]]) -> list[str]:
    tools = project.get("tool", {})
    tables = {name: tools.get(name) for name in _PYTHON_TOOLS}
    tables["pytest"] = _without_harmless_keys(tools.get("pytest", {}))
    tables["pytest11"] = {"plugins": project.get("project", {}).get("entry-points", {}).get("pytest11")}
    tables["scripts"] = {"pdm": tools.get("pdm", {}).get("scripts"), "hatch": tools.get("hatch", {}).get("envs")}
    present = {name: table for name, table in tables.items() if table and any(table.values())}
    return [f"{name}: {json.dumps(table, sort_keys=True, default=str)}" for name, table in present.items()]


def _without_harmless_keys(table: dict[str, object]) -> dict[str, object]:
    options = table.get("ini_options")
    settings = {**table, **options} if isinstance(options, dict) else dict(table)
    settings.pop("ini_options", None)
    if settings.get("pythonpath") in ("src", ".", ["src"], ["."]):
        del settings["pythonpath"]
    return {key: value for key, value in settings.items() if not key.startswith(_HARMLESS_PYTEST_KEYS)}


def _make_part(text: str, command: str) -> list[str]:
    rules: dict[str, list[str]] = {}
    other_lines: list[str] = []
    targets: list[str] = []
    for line in text.replace("\\\n", " ").splitlines():
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if line[0] not in " \t":
            rule = None if _VARIABLE.match(line) or _AFFECTS_EVERY_RULE.match(line) else _RULE.match(line)
            targets = rule[1].split() if rule else []
        if not targets:
            other_lines.append(line)
        for target in targets:
            rules.setdefault(target, []).append(line.partition("##")[0].rstrip())
    phony = _WORD.findall(" ".join(rules.pop(".PHONY", [])))
    first = next(iter(rules), "") if re.search(r"\bmake\s*(?:$|[;&|])", command) else ""
    reached = _reached({target: " ".join(lines) for target, lines in rules.items()}, f"{command} {first}")
    lines = [line for target in reached for line in rules[target]]
    lines += [f".PHONY: {target}" for target in reached if target in phony]
    variables = {match[1]: match.string for match in map(_VARIABLE.match, other_lines) if match}
    used = _reached(variables, " ".join(lines))
    for line in other_lines:
        variable = _VARIABLE.match(line)
        if _AFFECTS_EVERY_RULE.match(line) or (variable and variable[1] in used):
            lines.append(line)
    return lines


def _reached(steps: Mapping[str, str], command: str) -> list[str]:
    """Returns the names that the command, or `test`, leads to. Each step leads to the names in its text."""
    reached: list[str] = []
    pending = ["test", *_WORD.findall(command)]
    while pending:
        name = pending.pop().rstrip(":")
        if name in steps and name not in reached:
            reached.append(name)
            pending += _WORD.findall(steps[name])
    return reached


def _hides_the_runner(path: str, command: str, recipes: Sequence[str]) -> bool:
    """`python -m pytest` prefers a `pytest.py` in the folder, and `make test` does nothing if a file has that name."""
    modules = {"pytest", "unittest", *re.findall(r"-m +(\w+)", "\n".join([command, *recipes]))} - {"test", "tests"}
    top = path.partition("/")[0]
    if top.removesuffix(".py") in modules and path in (top, f"{top}/__init__.py", f"{top}/__main__.py"):
        return True
    is_target = any(line.startswith(f"{path}:") for line in recipes)
    return is_target and "." not in path and f".PHONY: {path}" not in recipes


def _is_asked_for(path: str, asked: str) -> bool:
    name = PurePosixPath(path).name.lower()
    if _SETS_UP_TESTS.search(asked):
        return True
    mentions = [sentence for sentence in re.split(r"[;\n]|\. ", asked.lower()) if name in sentence]
    if _is_makefile(path) or name in ("package.json", "pyproject.toml"):
        return any(re.search(rf"\b(?:test|scripts|{_TEST_TOOLS})\b(?![/.])", sentence) for sentence in mentions)
    if name == "conftest.py":
        return bool(mentions) or "fixture" in asked.lower()
    return bool(mentions)


def _starts_a_project(path: str, asked: str, before: Tree) -> bool:
    """A new project, or a new package in a folder of its own, brings its own settings."""
    folder = path.rpartition("/")[0]
    is_new_package = bool(folder) and not path.endswith("conftest.py") and not before.files(folder)
    return is_new_package or bool(_SETS_UP_A_PROJECT.search(asked))
