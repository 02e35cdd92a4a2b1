import json
import sys

import pytest

from bot.agents.process.processes import Processes
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.model.evidence.proof import ALREADY_FAILING, DOES_NOT_BUILD, FLAKY, NO_SOURCE, NOT_LOADED, OUT_OF_TIME
from bot.prove import experiment, runner
from bot.prove.plan import prove

PYTHON = f"{sys.executable} -S"
RUN = f"{PYTHON} tests/test_shop.py"
OLD = "def fee(total):\n    return 5\n\n\ndef name():\n    return 'shop'\n"
FEE = "def fee(total):\n    return 0 if total > 100 else 5\n\n\ndef name():\n    # Unchanged.\n    return 'shop'\n"
NEW = FEE + "\n\ndef label(total):\n    return f'{total} EUR'\n"
TEST = "import shop\nassert shop.fee(200) == 0\nshop.label(3)\n"


@pytest.fixture(autouse=True)
def one_closing_control_and_cached_bytecode(monkeypatch):
    monkeypatch.setattr(experiment, "_MOST_CLOSING_CONTROLS", 1)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def change(project, command=RUN, path="shop.py", new=NEW, test=TEST, quick=None, seconds=60, reports=()):
    """Commits the old shop, and leaves the change uncommitted."""
    settings = {"tests": {"command": command, "reports": reports}, "prove": {"command": quick, "seconds": seconds}}
    project.commit({".morph/config.yml": json.dumps(settings), ".gitignore": "build/\nnode_modules/\n", path: OLD})
    project.write({path: new, "tests/test_shop.py": test})


def proof_of(project, jobs=1):
    repo = Repo.open(project.path)
    return prove(repo, "HEAD", load_settings(repo.tree("HEAD")), Processes("test", project.path / "stop"), jobs)


def answers(proof):
    functions = {function.name: function.reason or function.tested for function in proof.functions}
    return {"old": proof.reason or proof.fails_without_change, **functions}


def test_a_tested_and_an_untested_function(project):
    change(project)
    before = project.git("status", "--porcelain", "--ignored")
    assert project.json("prove") == {
        "fails_without_change": True,
        "functions": [
            {"path": "shop.py", "name": "fee", "line": 1, "tested": True},
            {"path": "shop.py", "name": "label", "line": 10, "tested": False},
        ],
        "commits": [project.git("rev-parse", "HEAD")],
    }
    assert project.git("status", "--porcelain", "--ignored") == before
    assert (project.path / "shop.py").read_text() == NEW


def test_a_test_that_passes_on_the_old_source_too(project):
    change(project, new=FEE, test="import shop\nassert shop.fee(1) == 5\n")
    assert project.morph("prove").stdout.splitlines() == [
        "tested       shop.py:1  fee",
        "",
        "1 of 1 changed function is tested.",
        "The tests pass without this change too.",
    ]


def test_a_test_that_expects_the_trivial_value_still_counts(project):
    change(project, new=FEE.replace("fee(total)", "fee(total) -> int"), test="import shop\nassert shop.fee(200) == 0")
    assert answers(proof_of(project)) == {"old": True, "fee": True}


def test_tests_that_never_load_the_code(project):
    change(project, test="assert True\n")
    assert answers(proof_of(project)) == {"old": False, "fee": False, "label": False}


def test_an_editable_install_does_not_lead_back_to_the_checkout(project):
    installed = f"import sys\nsys.path.append({str(project.path / 'src')!r})\n"
    change(project, path="src/shop/__init__.py", test=installed + TEST)
    assert answers(proof_of(project)) == {"old": True, "fee": True, "label": False}


def test_nor_does_it_supply_a_new_module_to_the_old_source(project):
    test = f"import sys\nsys.path.append({str(project.path / 'src')!r})\nfrom tax import fee\nassert fee(1) == 5\n"
    change(project, path="src/shop.py", new=OLD, test=test)
    project.write({"src/tax.py": "def fee(total):\n    return 5\n"})
    assert answers(proof_of(project)) == {"old": True, "fee": True}


def test_tests_that_load_an_old_build_prove_nothing(project):
    change(project, test="import sys\nsys.path.insert(0, 'build')\n" + TEST)
    project.write({"build/shop.py": NEW})
    assert set(answers(proof_of(project)).values()) == {NOT_LOADED}


def test_a_workspace_package_is_loaded_from_the_copy(project):
    change(
        project,
        path="packages/shop/__init__.py",
        test="import sys\nsys.path.insert(0, 'node_modules')\nimport left\n" + TEST,
    )
    project.write({"node_modules/left/__init__.py": ""})
    (project.path / "node_modules/shop").symlink_to("../packages/shop")
    assert answers(proof_of(project)) == {"old": True, "fee": True, "label": False}


def test_installed_packages_that_git_does_not_ignore_are_no_part_of_the_change(project):
    test = "import sys\nsys.path += ['env/lib', 'node_modules']\nimport left, right, shop\nassert shop.fee(1) == 5\n"
    change(project, new=FEE, test=test)
    packages = {"env/pyvenv.cfg": "", "env/lib/left.py": OLD, "node_modules/right/__init__.py": OLD}
    project.write({".gitignore": "*.log\n", "env/lib/install.log": "", **packages})
    assert answers(proof_of(project)) == {"old": False, "fee": True}


def test_a_failure_in_the_report_counts_when_the_command_hides_it(project):
    case = f"<testsuite><testcase>$({RUN} 2>/dev/null || echo '<failure/>')</testcase></testsuite>"
    change(project, f'echo "{case}" > junit.xml', reports=["junit.xml"])
    assert answers(proof_of(project)) == {"old": True, "fee": True, "label": False}


def test_tests_that_already_fail(project):
    change(project, test=TEST + "assert False, 'no database'\n")
    assert set(answers(proof_of(project, jobs=2)).values()) == {ALREADY_FAILING}
    assert "no database" in project.morph("prove").stderr


@pytest.mark.parametrize("fails", ["$runs % 2 == 0", "$runs > 1"])
def test_flaky_tests(project, tmp_path, fails):
    change(project, f"echo >> {tmp_path}/runs; runs=$(wc -l < {tmp_path}/runs); exit $(({fails}))")
    assert set(answers(proof_of(project)).values()) == {FLAKY}


def test_tests_that_cannot_run_side_by_side_take_turns(project, tmp_path):
    lock = f"mkdir {tmp_path}/port || exit 1; trap 'rmdir {tmp_path}/port' EXIT; sleep 0.03"
    change(project, f"{lock}; {RUN}")
    assert answers(proof_of(project, jobs=3)) == {"old": True, "fee": True, "label": False}


def test_a_mutant_that_does_not_build_proves_nothing(project):
    change(project, f"! grep -A1 'def label' shop.py | grep -q 'if ' && {RUN}")
    assert answers(proof_of(project)) == {"old": True, "fee": True, "label": DOES_NOT_BUILD}


def test_a_coverage_threshold_is_no_test(project):
    fell = "echo 'FAIL Required test coverage of 100% not reached'; exit 1"
    change(project, f"{RUN} || exit 1; if grep -q 'if 1' shop.py; then {fell}; fi")
    assert answers(proof_of(project)) == {"old": True, "fee": True, "label": False}


def test_a_hang_is_noticed(project, monkeypatch):
    monkeypatch.setattr(runner, "_HANG_MARGIN_SECONDS", 0.3)
    change(project, new=FEE, test="import shop, time\nwhile shop.fee(1) != 5:\n    time.sleep(1)\n")
    assert answers(proof_of(project))["fee"] is True


def test_the_time_budget(project):
    change(project, "sleep 30", seconds=1)
    assert set(answers(proof_of(project, jobs=2)).values()) == {OUT_OF_TIME}


def test_what_the_quick_command_misses_goes_to_the_full_one(project, tmp_path):
    project.commit({"tests/test_older.py": "import shop\nassert shop.label(3) == '3 EUR'\n"})
    change(project, f"{PYTHON} tests/test_older.py", quick=f"{PYTHON} {{tests}}")
    assert answers(proof_of(project)) == {"old": True, "fee": True, "label": True}


def test_nothing_to_prove(project):
    change(project, new=OLD)
    assert answers(proof_of(project)) == {"old": NO_SOURCE}


def test_a_command_is_needed(project):
    project.commit({"shop.py": OLD})
    result = project.morph("prove")
    assert result.exit_code == 2 and "tests.command" in result.stderr
