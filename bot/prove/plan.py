"""Works out what to try for a change, and turns what the tests did into a proof."""

import os
import posixpath
import shlex
import tempfile
import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.check.functions import ChangedFunction, changed_functions, source_files
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.errors import UsageError
from bot.model.evidence.proof import ALREADY_FAILING, MOST_FUNCTIONS, NO_SOURCE, NO_TESTS, FunctionProof, Proof
from bot.model.files import FileChange, FileKind, Version
from bot.model.limits import PROJECT_BYTES
from bot.model.regex import regex
from bot.prove.experiment import Breakage, Experiment, Observation, OldSource
from bot.prove.project_copy import Checkout, ProjectCopy
from bot.prove.reach import SourceAreas
from bot.prove.runner import Launcher, SuiteRunner
from bot.validators.languages import language_of

_USUAL_MOST_JOBS = 4
_PLACEHOLDER = regex(r"\{tests\}|\{folders\}")
_TEST_SUPPORT = ("conftest.py", "__init__.py")
_TEST_DATA_FOLDERS = frozenset({"testdata", "fixtures", "__fixtures__", "__mocks__"})


@dataclass(frozen=True)
class ProofProgress:
    """The callbacks by which a caller follows the work. By default they do nothing."""

    started: Callable[[str, int], None] = lambda _command, _steps: None
    advanced: Callable[[], None] = lambda: None
    failed: Callable[[str], None] = lambda _output: None
    """It is given the output of tests that fail before anything is broken."""


def prove(
    repo: Repo,
    base: str,
    settings: Settings,
    launcher: Launcher,
    jobs: int | None = None,
    progress: ProofProgress | None = None,
) -> Proof:
    """Tries the working tree, uncommitted work included, against the commit `base`. The folder is left as it is."""
    if not (settings.prove.command or settings.tests.command):
        raise UsageError("morph prove needs a command that runs the tests. Set `tests.command` in .morph/config.yml.")
    deadline = time.monotonic() + settings.prove.seconds
    kinds = PathKinds(settings)
    checkout = Checkout.read(repo)
    present = set(checkout.files)
    with repo.with_working_tree() as (view, head):
        files = [file for file in view.diff(base, head) if not file.after or file.path in present]
        functions = changed_functions(view, source_files(files, kinds))
        old_source = _old_source(view, files, kinds)
    if not old_source:
        return Proof(reason=NO_SOURCE)
    tried = functions[:MOST_FUNCTIONS]
    breakages: list[Breakage] = [old_source, *tried]
    with tempfile.TemporaryDirectory(prefix="morph-prove-", ignore_cleanup_errors=True) as scratch:
        workers = min(jobs or _usual_jobs(), len(breakages))
        copies = [ProjectCopy(checkout, Path(scratch, str(number)).resolve()) for number in range(workers)]
        changed = [path for file in files for path in file.paths]
        commands = _commands(settings, files, kinds)
        runners = [
            SuiteRunner(launcher, command, copies, changed, deadline, settings.tests.reports) for command in commands
        ]
        old, *observations = _observe(runners, breakages, SourceAreas(checkout, kinds), progress or ProofProgress())
    return Proof(
        fails_without_change=old.noticed,
        reason=old.reason,
        functions=tuple(map(_function_proof, tried, observations)),
        left_out=len(functions) - len(tried),
    )


def _usual_jobs() -> int:
    return min(os.cpu_count() or 1, _USUAL_MOST_JOBS)


def _observe(
    runners: Sequence[SuiteRunner], breakages: Sequence[Breakage], areas: SourceAreas, progress: ProofProgress
) -> list[Observation]:
    """Tries each breakage with the quick command. What that does not notice goes on to the full one."""
    observations = [Observation(None, NO_TESTS) for _ in breakages]
    for runner in runners:
        open_questions = [index for index, observation in enumerate(observations) if not observation.noticed]
        if not open_questions:
            break
        runner.copies = runner.copies[: len(open_questions)]
        progress.started(runner.command, len(open_questions))
        answers = Experiment(runner, [breakages[index] for index in open_questions], areas, progress.advanced).run()
        if answers[0].reason == ALREADY_FAILING:
            progress.failed(runner.last_failure)
        for index, answer in zip(open_questions, answers, strict=True):
            observations[index] = answer
    return observations


def _function_proof(function: ChangedFunction, observation: Observation) -> FunctionProof:
    return FunctionProof(function.path, function.name, function.line, observation.noticed, observation.reason)


def _commands(settings: Settings, files: Sequence[FileChange], kinds: PathKinds) -> list[str]:
    """Returns the quick command, filled in with the changed tests, and then the full one."""
    quick = settings.prove.command
    if quick and _PLACEHOLDER.search(quick):
        tests = [file.path for file in files if file.after and _is_runnable_test(file.path, kinds)]
        quick = _filled_in(quick, tests) if tests else None
    return [command for command in dict.fromkeys((quick, settings.tests.command)) if command]


def _filled_in(command: str, tests: Sequence[str]) -> str:
    folders = sorted({posixpath.dirname(path) for path in tests})
    # `./` keeps a name from being taken for an option, and makes a folder a package to Go.
    arguments = {
        "{tests}": shlex.join(f"./{path}" for path in tests),
        "{folders}": shlex.join(f"./{folder}" for folder in folders),
    }
    return _PLACEHOLDER.sub(lambda placeholder: arguments[placeholder[0]], command)


def _is_runnable_test(path: str, kinds: PathKinds) -> bool:
    *folders, name = path.split("/")
    is_support = name in _TEST_SUPPORT or not _TEST_DATA_FOLDERS.isdisjoint(folders)
    return kinds.is_test(path) and bool(language_of(path)) and not is_support and not kinds.steers_tests(path)


def _old_source(repo: Repo, files: Sequence[FileChange], kinds: PathKinds) -> OldSource | None:
    """Returns the files that undo the change to the source, or None if no source changes."""
    old_versions = [file.before for file in files if file.before and _is_undone(file.before, kinds)]
    new_versions = [file.after for file in files if file.after and _is_undone(file.after, kinds)]
    if not old_versions and not new_versions:
        return None
    restored = {blob.path: blob.data for blob in repo.blobs(old_versions, PROJECT_BYTES)}
    removed = {version.path: _in_place_of_new_file(version.path, restored) for version in new_versions}
    return OldSource(removed | restored)


def _is_undone(version: Version, kinds: PathKinds) -> bool:
    """The tests stay new, and so does whatever they need in order to run: dependencies, and the runner's settings."""
    path = version.path
    if version.kind is not FileKind.FILE or kinds.is_test(path) or kinds.is_doc(path):
        return False
    is_dependency = kinds.is_manifest(path) or kinds.is_lock(path) or kinds.is_vendored(path)
    is_setting = kinds.is_protected(path) or bool(kinds.steers_tests(path))
    return not is_dependency and not is_setting


def _in_place_of_new_file(path: str, restored: Container[str]) -> bytes | None:
    """A new Python module is emptied. If it were removed, an editable install would supply the checkout's instead."""
    folder = posixpath.dirname(path)
    hides_old_module = path.endswith("/__init__.py") and f"{folder}.py" in restored
    is_migration = posixpath.basename(folder) in ("migrations", "versions")
    if not path.endswith(".py") or hides_old_module or is_migration:
        return None
    return b""
