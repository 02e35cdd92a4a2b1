import pytest

from bot.config.settings import Merge, Settings
from bot.model.change import Change
from bot.model.files import FileChange, FileKind, Version
from bot.model.gates import APPROVABLE, Gate
from bot.model.rules.security import SUPPRESSION
from bot.policy.trust.guardrails import guardrails


def added(path, lines=1, kind=FileKind.FILE, binary=False):
    return FileChange(None, Version(path, "blob", kind), added=lines, binary=binary)


def barred(*files, findings=(), **merge):
    needs = guardrails(Change(files), findings, Settings(merge=Merge(**merge)))
    return tuple(gate for gate in APPROVABLE if any(gate in need.gates for need in needs))


@pytest.mark.parametrize(
    "path", [".github/workflows/ci.yml", ".morph/config.yml", "docs/CODEOWNERS", "web/CLAUDE.md", "infra/main.tf"]
)
def test_no_gate_approves_itself_on_a_protected_path(path):
    assert barred(added(path), protected=("infra/",)) == APPROVABLE


def test_nor_with_a_new_suppression():
    assert barred(added("a.py"), findings=[SUPPRESSION.finding("a.py", 1, "", fingerprint="")]) == APPROVABLE


@pytest.mark.parametrize(
    "files",
    [
        [added(f"tests/test_{number}.py") for number in range(21)],
        [added("docs/a.md", 401)],
        [added("src/auth/views.py")],
        [added("db/migrations/0002.sql")],
        [added("package.json")],
        [added("poetry.lock")],
        [added("link", kind=FileKind.SYMLINK)],
        [added("lib", kind=FileKind.SUBMODULE)],
        [added("app.js", 0, binary=True)],
    ],
)
def test_the_merge_gate_stays_with_people(files):
    assert barred(*files) == (Gate.MERGE,)


def test_up_to_the_limits_nothing_is_barred():
    assert (
        barred(*(added(f"src/authors{number}.py", 21) for number in range(19)), added("logo.png", 1, binary=True)) == ()
    )
    assert barred(added("src/auth/views.py"), sensitive=("billing/",)) == ()
