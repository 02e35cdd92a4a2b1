import json

import pytest

from bot.validators.packages import dependency_changes
from bot.validators.packages.versions import bump_between
from bot.validators.source import SourceFile

WORKFLOW = ".github/workflows/ci.yml"
HOST = "https://registry.example"

# In each, 1.2.3 is the version that moves and HASH is what moves with it.
FILES = {
    "package.json": json.dumps({"scripts": {"test": "jest"}, "dependencies": {"left": "^1.2.3"}}),
    "package-lock.json": json.dumps(
        {
            "packages": {
                "": {"dependencies": {"left": "^1.2.3"}},
                "node_modules/left": {
                    "version": "1.2.3",
                    "resolved": f"{HOST}/left/-/left-1.2.3.tgz",
                    "integrity": "HASH",
                },
            }
        }
    ),
    "yarn.lock": f'left@^1.2.3:\n  version "1.2.3"\n  resolved "{HOST}/left/-/left-1.2.3.tgz#0"\n  integrity HASH\n',
    "berry/yarn.lock": '"left@npm:^1.2.3":\n  version: 1.2.3\n  resolution: "left@npm:1.2.3"\n  checksum: HASH\n',
    "pnpm-lock.yaml": "importers:\n  .:\n    dependencies:\n      left: {specifier: ^1.2.3, version: 1.2.3}\n"
    "packages:\n  left@1.2.3:\n    resolution: {integrity: HASH}\nsnapshots:\n  left@1.2.3: {}\n",
    "pnpm-workspace.yaml": "catalog:\n  left: ^1.2.3\n",
    "bun.lock": '{"packages": {"left": ["left@1.2.3", "", {}, "HASH"],},}',
    "requirements.txt": "left[fast]==1.2.3 \\\n  --hash=sha256:HASH\n",
    "pyproject.toml": '[project]\nversion = "7"\ndependencies = ["left>=1.2.3,<2"]\n',
    "poetry/pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"\nleft = {version = "^1.2.3"}\n',
    "poetry.lock": '[[package]]\nname = "left"\nversion = "1.2.3"\nfiles = [{hash = "HASH"}]\n'
    '[metadata]\ncontent-hash = "HASH"\n',
    "uv.lock": f'[[package]]\nname = "left"\nversion = "1.2.3"\nsource = {{registry = "{HOST}/simple"}}\n'
    f'sdist = {{url = "{HOST}/p/left-1.2.3.tar.gz", hash = "HASH"}}\n',
    "Pipfile.lock": '{"default": {"left": {"version": "==1.2.3", "hashes": ["HASH"], "index": "main"}}}',
    "App.csproj": '<Project><ItemGroup><PackageReference Include="left" Version="1.2.3" /></ItemGroup></Project>',
    "Directory.Packages.props": "<Project><PropertyGroup><Left>1.2.3</Left></PropertyGroup>"
    '<ItemGroup><PackageVersion Include="left" Version="$(Left)" /></ItemGroup></Project>',
    "packages.lock.json": '{"dependencies": {"net8.0": '
    '{"left": {"type": "Direct", "resolved": "1.2.3", "contentHash": "HASH"}}}}',
    "dotnet-tools.json": '{"tools": {"left": {"version": "1.2.3"}}}',
    "pom.xml": "<project><version>7</version><dependency><groupId>g</groupId><artifactId>left</artifactId>"
    "<version>1.2.3-jre</version></dependency></project>",
    "go.mod": "module m\ngo 1.22\nrequire (\n\tleft v1.2.3 // indirect\n)\n",
    WORKFLOW: "steps:\n  - uses: org/left@HASH # v1.2.3\n  - run: make\n",
    ".github/workflows/tag.yml": "steps:\r\n  - uses: 'org/left@v1.2.3'\r\n",
}


def changes(path, before, after):
    return dependency_changes(*({path: SourceFile(path, text.encode())} if text else {} for text in (before, after)))


def old(path):
    return FILES[path].replace("HASH", "1" * 40)


def new(path):
    return FILES[path].replace("HASH", "b" * 40).replace("1.2.3", "1.3.0")


@pytest.mark.parametrize("path", FILES)
def test_a_plain_update_is_version_only(path):
    found = changes(path, old(path), new(path))
    [change] = found.changes
    assert change.name.endswith("left") and "1.2.3" in change.before and "1.3.0" in change.after
    assert (change.bump, found.version_only) == ("minor", {path})


@pytest.mark.parametrize("path", FILES)
def test_a_new_or_deleted_file_is_listed_but_never_version_only(path):
    for found in (changes(path, None, new(path)), changes(path, old(path), None)):
        assert ([change.bump for change in found.changes], found.version_only) == (["other"], frozenset())


@pytest.mark.parametrize("path", [path for path in FILES if "HASH" in FILES[path]])
def test_other_content_under_the_same_version_is_not_version_only(path):
    assert not changes(path, old(path), FILES[path].replace("HASH", "c" * 40)).version_only


@pytest.mark.parametrize(
    ("path", "was", "becomes"),
    [
        ("package.json", "jest", "make"),
        ("package.json", '"left"', '"right": "1.0.0", "left"'),
        ("package.json", "^1.3.0", ">=1.3.0"),
        ("package.json", "^1.3.0", "npm:right@1.3.0"),
        ("package.json", "^1.3.0", "org/left#v1.3.0"),
        ("package.json", "1.3.0", "1.3.0.tgz"),
        ("package.json", "}}", "}"),
        ("package-lock.json", HOST, f"{HOST}.other.example"),
        ("package-lock.json", "/left/-/left-", "/right/-/right-"),
        ("package-lock.json", '"version"', '"hasInstallScript": true, "version"'),
        ("package-lock.json", '"integrity"', '"note"'),
        ("package-lock.json", '"version"', '"dependencies": {"x": "github:org/x"}, "version"'),
        ("yarn.lock", HOST, "https://other.example"),
        ("berry/yarn.lock", 'resolution: "left', 'resolution: "right'),
        ("pnpm-lock.yaml", "{integrity", "{tarball: 'https://other.example/left/-/left-1.3.0.tgz', integrity"),
        ("pnpm-lock.yaml", "version: 1.3.0", "version: right@1.3.0"),
        ("pnpm-lock.yaml", "1.3.0: {}", "1.3.0: {dependencies: {x: right@1.0.0}}"),
        ("bun.lock", '"", {}', '"https://other.example/left/-/left-1.3.0.tgz", {}'),
        ("bun.lock", '"left@', '"right@'),
        ("requirements.txt", "left", "--extra-index-url https://other.example\nleft"),
        ("requirements.txt", "[fast]", "[fast,more]"),
        ("requirements.txt", "--hash", "#"),
        ("pyproject.toml", '"7"', '"8"'),
        ("pyproject.toml", ">=1.3.0,<2", " @ https://other.example/left-1.3.0.zip"),
        ("poetry/pyproject.toml", "3.11", "3.12"),
        ("poetry/pyproject.toml", '"}', '", source = "other"}'),
        ("poetry.lock", "files", 'source = {type = "git", url = "u"}\nfiles'),
        ("uv.lock", f"{HOST}/p", "https://other.example/p"),
        ("uv.lock", "p/left", "p/right"),
        ("Pipfile.lock", '"main"', '"other"'),
        ("App.csproj", "</Project>", "<Target><Exec Command='make' /></Target></Project>"),
        ("App.csproj", '"left"', '"right"'),
        ("pom.xml", ">7<", ">8<"),
        ("pom.xml", ">g<", ">h<"),
        ("go.mod", "go 1.22", "go 1.23"),
        ("go.mod", ")\n", ")\nreplace left => other v1.3.0\n"),
        (WORKFLOW, "org/left", "other/left"),
        (WORKFLOW, "make", "make deploy"),
        (WORKFLOW, "b" * 40, "main"),
        (".github/workflows/tag.yml", "v1.3.0", "1234567"),
    ],
)
def test_any_other_edit_beside_an_update_is_not_version_only(path, was, becomes):
    assert was in new(path)
    assert not changes(path, old(path), new(path).replace(was, becomes)).version_only


def test_a_property_that_does_more_than_set_a_version_is_not_version_only():
    path = "Directory.Packages.props"
    before, after = (
        text.replace("</Project>", "<Import Project='$(Left)' /></Project>") for text in (old(path), new(path))
    )
    assert not changes(path, before, after).version_only


def test_a_lock_file_may_gain_a_package_from_its_registry_and_lists_it():
    found = changes("yarn.lock", old("yarn.lock"), new("yarn.lock") + new("yarn.lock").replace("left", "right"))
    assert found.version_only
    assert [(change.name, change.bump) for change in found.changes] == [("left", "minor"), ("right", "other")]


def test_go_sums_may_come_and_go_but_not_change():
    assert changes("go.sum", "a v1.0.0 h1:x\n", "a v1.0.1 h1:y\n").version_only
    assert not changes("go.sum", "a v1.0.0 h1:x\n", "a v1.0.0 h1:y\n").version_only


def test_a_password_in_a_source_is_not_listed():
    source = "git+https://me:" + "hunter2" + "@git.example/left"
    [change] = changes("package.json", old("package.json"), old("package.json").replace("^1.2.3", source)).changes
    assert change.after == "git+https://git.example/left"


@pytest.mark.parametrize(
    ("before", "after", "bump"),
    [
        ("1.2.3", "1.2.10", "patch"),
        ("v4", "v4.1.0", "minor"),
        ("v4", "v5", "major"),
        ("0.2.3", "0.2.4", "patch"),
        ("^0.2.3", "^0.3.0", "major"),
        ("0.0.3", "0.0.4", "major"),
        (">=1.2,<2", ">=1.2.1,<3", "major"),
        ("<2", "<2.1", "major"),
        ("[1.0,2.0)", "[1.0,2.0.1)", "major"),
        ("~1.0.0", "~1.1", "minor"),
        ("1.2.3", "1.2.2", "other"),
        ("1.2.3", "1.2.4-rc.1", "other"),
        ("1.2.3-SNAPSHOT", "1.2.4-SNAPSHOT", "other"),
        ("!=1.2.3", "!=1.2.4", "other"),
        ("v0.0.0-20250101-abc", "v0.0.0-20260101-def", "other"),
        ("1.2.3", "latest", "other"),
    ],
)
def test_bumps(before, after, bump):
    assert bump_between(before, after) == bump


def test_a_manifest_that_only_moves_changes_no_dependency():
    def at(path):
        return {path: SourceFile(path, b'{"dependencies": {"a": "1.0.0"}}')}

    dependencies = dependency_changes(at("web/package.json"), at("site/package.json"))
    assert (dependencies.changes, dependencies.version_only) == ((), frozenset())
