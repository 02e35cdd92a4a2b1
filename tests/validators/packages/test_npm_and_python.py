import json

import pytest

from bot.config.settings import Settings
from bot.validators import packages
from bot.validators.packages.ranges import npm_range, rules_out
from bot.validators.source import SourceFile


def findings(files):
    texts = {path: text if isinstance(text, str) else json.dumps(text, indent=1) for path, text in files.items()}
    return list(packages.check({path: SourceFile(path, text.encode()) for path, text in texts.items()}, Settings()))


def errors(files):
    return [found.rule.removeprefix("packages/") for found in findings(files) if found.is_error]


def pyproject(*requirements, more=""):
    return f'[project]\nname = "app"\ndependencies = {json.dumps(requirements, indent=1)}\n{more}'


NPM_LOCKS = {
    "package-lock.json": {"packages": {"": {"dependencies": {"a": "^1.0.0"}}, "node_modules/a": {"version": "1.2.0"}}},
    "npm-shrinkwrap.json": {"lockfileVersion": 1, "dependencies": {"a": {"version": "1.2.0"}}},
    "pnpm-lock.yaml": "importers:\n  .:\n    dependencies:\n      a: {specifier: ^1.0.0, version: 1.2.0}\n",
    "yarn.lock": '# yarn lockfile v1\n\n"a@^0.9 || ^1", a@^1.0.0:\n  version "1.2.0"\n',
    "bun.lock": '{"workspaces": {"": {"dependencies": {"a": "^1.0.0",},},},'
    ' "packages": {"a": ["a@1.2.0", "", {}, "x"],},}',
}
PYTHON_LOCKS = {
    "poetry.lock": '[[package]]\nname = "a-b"\nversion = "1.2"\n',
    "pdm.lock": '[[package]]\nname = "A.B"\nversion = "1.2"\n',
    "uv.lock": '[[package]]\nname = "a-b"\nversion = "1.2"\nsource = {registry = "r"}\n'
    '[[package]]\nname = "app"\nsource = {editable = "."}\n'
    'metadata = {requires-dist = [{name = "a-b", specifier = ">=1,<2"}]}\n',
}


@pytest.mark.parametrize(
    ("constraint", "inside", "outside"),
    [
        ("^1.2.3", "1.2.3 1.9.0", "1.2.2 2.0.0"),
        ("^0.2.3", "0.2.9", "0.3.0"),
        ("^0.0.3", "0.0.3", "0.0.4"),
        ("~1.2", "1.2.9", "1.3.0"),
        ("1.x", "1.9.0", "2.0.0"),
        ("> 1 <=3", "2.0.0 3.9.0", "1.9.0 4.0.0"),
        ("1.0.0 - 2.1 || 4", "2.1.9 4.1.0", "2.2.0"),
        ("*", "9.0.0", ""),
        ("latest", "9.0.0", ""),
    ],
)
def test_npm_ranges(constraint, inside, outside):
    versions = f"{inside} {outside}".split()
    assert [version for version in versions if rules_out(npm_range(constraint), version)] == outside.split()


@pytest.mark.parametrize("name", NPM_LOCKS)
def test_a_stale_npm_lock(name):
    def with_dependencies(**dependencies):
        return {"package.json": {"dependencies": dependencies}, name: NPM_LOCKS[name]}

    assert findings(with_dependencies(a="^1.0.0")) == []
    assert errors(with_dependencies(a="^2.0.0")) == ["stale-lock"]
    [found] = findings(with_dependencies(a="^1.0.0", b="1.0.0"))
    assert (found.is_error, found.line) == (True, 4)
    # Only pnpm and Yarn insist on the very constraint that they recorded.
    assert bool(errors(with_dependencies(a="^1.1.0"))) == (name in ("pnpm-lock.yaml", "yarn.lock"))


@pytest.mark.parametrize("name", PYTHON_LOCKS)
def test_a_stale_python_lock(name):
    def with_requirements(*requirements):
        return {"pyproject.toml": pyproject(*requirements), name: PYTHON_LOCKS[name]}

    assert findings(with_requirements("A_b <2, >=1")) == []
    assert errors(with_requirements("a-b>=2")) == ["stale-lock"]
    [found] = findings(with_requirements("a-b>=1,<2", "c"))
    assert (found.is_error, found.line) == (True, 5)
    assert bool(errors(with_requirements())) == (name == "uv.lock")


CONTRADICTION = "contradictory-constraints"
WORKSPACE = {"package.json": {"workspaces": ["apps/*"]}, "yarn.lock": NPM_LOCKS["yarn.lock"]}


@pytest.mark.parametrize(
    ("rule", "fault", "repair"),
    [
        (
            CONTRADICTION,
            {"package.json": {"dependencies": {"a": "^1"}, "devDependencies": {"a": "^2"}}},
            {"package.json": {"dependencies": {"a": "^1 || ^2"}, "devDependencies": {"a": "^2"}}},
        ),
        (
            CONTRADICTION,
            {"package.json": {"dependencies": {"a": ">=2 <1"}}},
            {"package.json": {"dependencies": {"a": ">=1 <2"}}},
        ),
        (
            CONTRADICTION,
            {
                "package.json": {"dependencies": {"a": "^1.0.0"}, "overrides": {"a": "1.2.0"}},
                "package-lock.json": NPM_LOCKS["package-lock.json"],
            },
            {"package.json": {"dependencies": {"a": "^1.0.0"}, "overrides": {"a": "$a"}}},
        ),
        (
            CONTRADICTION,
            {"requirements.txt": "a==1 \\\n  --hash=sha256:00\r\nA==2  # why\n"},
            {"requirements.txt": "a==1; python_version<'3.9'\na==2; python_version>='3.9'\n"},
        ),
        (
            CONTRADICTION,
            {
                "requirements/dev.txt": "-r base.txt\na>=2",
                "requirements/base.txt": "-r dev.txt\nb\n-c ../constraints.txt",
                "constraints.txt": "a<2",
            },
            {"constraints.txt": "a<3"},
        ),
        (
            CONTRADICTION,
            {"pyproject.toml": pyproject("a<2", more='[dependency-groups]\ndev = ["a>=2"]')},
            {"pyproject.toml": pyproject(more='[dependency-groups]\nold = ["a<2"]\nnew = ["a>=2"]')},
        ),
        (
            CONTRADICTION,
            {"pyproject.toml": '[tool.poetry.dependencies]\na = "^1.2"\n[tool.poetry.group.x.dependencies]\na = "2.0"'},
            {
                "pyproject.toml": "[tool.poetry.dependencies]\n"
                'a = [{version = "^1", python = "<3"}, {version = "^2", python = ">=3"}]'
            },
        ),
        ("stale-lock", {"requirements.in": "a>=2\npip", "requirements.txt": "a==1.0"}, {"requirements.txt": "a==2.1"}),
        (
            "stale-lock",
            {"Pipfile": '[packages]\na = "==2"', "Pipfile.lock": {"default": {"a": {"version": "==1"}}}},
            {"Pipfile": '[packages]\na = "*"'},
        ),
        (
            "stale-lock",
            WORKSPACE | {"apps/x/package.json": {"dependencies": {"a": "^2.0.0"}}},
            {"apps/x/package.json": {"dependencies": {"a": "^1.0.0"}}, "apps/x/yarn.lock": ""},
        ),
        (
            "stale-lock",
            WORKSPACE | {"apps/x/package.json": {"dependencies": {"a": "^2.0.0"}}},
            {"package.json": {"workspaces": ["apps/*"], "resolutions": {"**/a": "^1.0.0"}}},
        ),
        ("unreadable", {"package.json": '{"a": 1,}'}, {"package.json": '\ufeff{"a": 1}'}),
        ("unreadable", {"package.json": {"dependencies": ["a"]}}, {"package.json": {"dependencies": None}}),
        ("unreadable", {"yarn.lock": "<<<<<<< HEAD\n"}, {"yarn.lock": ""}),
        ("unreadable", {"pyproject.toml": "a = " + "[" * 5_000}, {"pyproject.toml": ""}),
    ],
)
def test_faults_and_their_safe_twins(rule, fault, repair):
    assert errors(fault) == [rule]
    assert errors(fault | repair) == []


def test_npm_accepts_a_new_dependency_that_was_already_installed_for_another():
    lock = {"packages": {"": {}, "node_modules/a": {"version": "1.2.0"}}}
    assert findings({"package.json": {"dependencies": {"a": "^1"}}, "package-lock.json": lock}) == []


def test_a_workspace_s_lock_file_outranks_a_member_s_leftover():
    workspace = PYTHON_LOCKS["uv.lock"].replace('"."', '"core"')
    leftover = PYTHON_LOCKS["uv.lock"].replace("a-b", "old")
    assert (
        findings({"core/pyproject.toml": pyproject("a-b>=1,<2"), "uv.lock": workspace, "core/uv.lock": leftover}) == []
    )


def test_fixtures_and_leftover_lock_files_only_warn():
    leftover = {"package.json": {"dependencies": {"a": "^1.0.0"}}, "yarn.lock": "", "bun.lock": NPM_LOCKS["bun.lock"]}
    for files in (leftover, {"tests/broken/package.json": "{"}):
        assert [found.severity for found in findings(files)] == ["warning"]


def test_only_the_ecosystems_and_lock_files_that_a_change_can_affect_are_read():
    assert packages.needs(["app.py"], Settings()) is None
    wanted = packages.needs(["web/package.json"], Settings())
    paths = ["yarn.lock", "api/package.json", "api/yarn.lock", "uv.lock", "node_modules/a/package.json"]
    assert list(filter(wanted, paths)) == paths[:2]


def test_digits_of_other_scripts_make_no_range():
    assert npm_range(">=\N{ARABIC-INDIC DIGIT THREE}") is None


def test_a_template_need_not_parse():
    assert findings({"{{cookiecutter.name}}/pyproject.toml": "name = {{ name }}"}) == []


def test_a_leftover_lock_file_gets_one_warning():
    manifest = {"dependencies": {"a": "^1.0.0", "b": "^1.0.0"}}
    files = {"package.json": manifest, "yarn.lock": "a@^1.0.0:\n  version 1.0.0\nb@^1.0.0:\n  version 1.0.0\n"}
    [finding] = findings(files | {"package-lock.json": {"lockfileVersion": 3, "packages": {"": {}}}})
    assert finding.severity == "warning"


def test_a_requirements_file_that_includes_its_source_is_no_lock_file():
    assert findings({"requirements.in": "flask>=3\n", "requirements.txt": "-r requirements.in\n"}) == []


def test_a_caret_on_a_pre_release_rules_out_nothing():
    manifest = '[tool.poetry.dependencies]\na = "^0.0.1-alpha.2"\n'
    lock = '[[package]]\nname = "a"\nversion = "0.0.1a5"\n'
    assert findings({"pyproject.toml": manifest, "poetry.lock": lock}) == []
