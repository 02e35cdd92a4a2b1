"""Each expectation is what the package manager's own frozen install does."""

import json

import pytest

from bot.config.settings import Settings
from bot.validators import packages
from bot.validators.source import SourceFile

NPM = {
    "package.json": '{"workspaces": ["p/*"], "dependencies": {"a": "^1.0.0"}, "overrides": {"b": "2.0.0"}}',
    "p/x/package.json": '{"name": "x", "dependencies": {"y": "^1.0.0"}}',
    "p/y/package.json": '{"name": "y", "version": "1.0.0"}',
    "package-lock.json": json.dumps(
        {
            "packages": {
                "": {"dependencies": {"a": "^1.0.0"}},
                "node_modules/a": {"version": "1.2.0"},
                "node_modules/b": {"version": "2.0.0"},
                "node_modules/y": {"resolved": "p/y", "link": True},
                "p/x": {"dependencies": {"y": "^1.0.0"}},
                "p/y": {"version": "1.0.0"},
            }
        }
    ),
}
PNPM = {
    "package.json": '{"dependencies": {"a": "catalog:"}}',
    "pnpm-workspace.yaml": "packages: [p/**]\ncatalog: {a: ^1.0.0}\noverrides: {b: 2.0.0}\n",
    "pnpm-lock.yaml": """
settings: {autoInstallPeers: true}
catalogs: {default: {a: {specifier: ^1.0.0, version: 1.2.0}}}
overrides: {b: 2.0.0}
importers: {.: {dependencies: {a: {specifier: 'catalog:', version: 1.2.0}}}}
""",
}
YARN = {
    "package.json": '{"workspaces": ["p/*"], "dependencies": {"a": "^1.0.0"}, "resolutions": {"b": "2.0.0"}}',
    "p/x/package.json": '{"name": "x"}',
    "yarn.lock": """
__metadata:
  version: 8
"a@npm:^1.0.0":
  version: 1.2.0
  dependencies:
    b: "npm:^1.0.0"
"b@npm:2.0.0":
  version: 2.0.0
"root@workspace:.":
  resolution: "root@workspace:."
  dependencies:
    a: "npm:^1.0.0"
"x@workspace:p/x":
  resolution: "x@workspace:p/x"
""",
}
UV = {
    "pyproject.toml": """
project = {name = "app", version = "1.0", requires-python = "~=3.11", dependencies = ["a>=1"]}
dependency-groups = {Dev = ["a>=1"]}
tool.uv = {override-dependencies = ["b>=2"], workspace = {members = ["p/*"], exclude = ["p/old"]}}
""",
    "uv.lock": """
revision = 3
requires-python = ">=3.11, <4"
manifest = {overrides = [{name = "b", specifier = ">=2"}]}
[[package]]
name = "app"
version = "1.0.0"
source = {virtual = "."}
metadata.requires-dist = [{name = "a", specifier = ">=1"}]
metadata.requires-dev.dev = [{name = "a", specifier = ">=1"}]
""",
}
POETRY = {
    "pyproject.toml": '[tool.poetry]\nversion = "1.0"\n[tool.poetry.dependencies]\npython = "^3.11"\n',
    "poetry.lock": '[metadata]\ncontent-hash = "81b2fa642d7f2d1219cf80112ace12d689d053d81be7f7addb98144d56fc0fb2"\n',
}
NUGET = {
    "Directory.Packages.props": "<Project><PropertyGroup><TargetFramework>net8.0</TargetFramework>"
    "<ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally></PropertyGroup><ItemGroup>"
    '<PackageVersion Include="A" Version="1.0.0" /><PackageVersion Include="B" Version="2.0.0" />'
    '<PackageVersion Include="C" Version="3.0.0" /></ItemGroup></Project>',
    "App/App.csproj": '<Project><ItemGroup><PackageReference Include="A" />'
    '<ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup></Project>',
    "Lib/Lib.csproj": '<Project><ItemGroup><PackageReference Include="B" /></ItemGroup></Project>',
    "App/packages.lock.json": json.dumps(
        {
            "dependencies": {
                "net8.0": {
                    "A": {"type": "Direct", "requested": "[1.0.0, )"},
                    "Microsoft.NET.ILLink.Tasks": {"type": "Direct", "requested": "[8.0.0, )"},
                    "lib": {"type": "Project", "dependencies": {"B": "[2.0.0, )"}},
                }
            }
        }
    ),
}
PROJECTS = {"npm": NPM, "pnpm": PNPM, "yarn": YARN, "uv": UV, "poetry": POETRY, "nuget": NUGET}


def findings(files):
    return list(packages.check({path: SourceFile(path, text.encode()) for path, text in files.items()}, Settings()))


@pytest.mark.parametrize(
    ("tool", "path", "old", "new", "is_stale"),
    [
        ("npm", "package.json", "2.0.0", "3.0.0", True),
        ("npm", "package.json", '"overrides": {"b"', '"overrides": {"unused"', False),
        ("npm", "package.json", '"overrides"', '"optionalDependencies": {"c": "1"}, "overrides"', True),
        ("npm", "p/y/package.json", "1.0.0", "1.1.0", False),
        ("npm", "p/y/package.json", "1.0.0", "2.0.0", True),
        ("npm", "p/z/package.json", "", "{}", True),
        ("npm", "p/x/example/package.json", "", "{}", False),
        ("pnpm", "pnpm-workspace.yaml", "^1.0.0", "^1.1.0", True),
        ("pnpm", "pnpm-workspace.yaml", "catalog: {a", "catalog: {z", True),
        ("pnpm", "pnpm-workspace.yaml", "catalog: {a", "catalog: {z: 1.0.0, a", False),
        ("pnpm", "pnpm-workspace.yaml", "2.0.0", "2.0.1", True),
        ("pnpm", "pnpm-workspace.yaml", "overrides", "# overrides", True),
        ("pnpm", "package.json", "dependencies", "devDependencies", True),
        ("pnpm", "package.json", '{"dep', '{"peerDependencies": {"c": "1"}, "dep', True),
        ("pnpm", "p/q/z/package.json", "", "{}", False),
        ("pnpm", "p/q/z/package.json", "", '{"dependencies": {"a": "1"}}', True),
        ("yarn", "package.json", "2.0.0", "2.0.1", True),
        ("yarn", "package.json", "resolutions", "other", True),
        ("yarn", "package.json", '"a": "^1.0.0"', "", True),
        ("yarn", "package.json", "dependencies", "devDependencies", False),
        ("yarn", "p/x/package.json", "}", ', "dependencies": {"a": "^1.0.0"}}', True),
        ("yarn", "yarn.lock", '"x@workspace:p/x":', '"z":\n  resolution: "z@workspace:p/z"\n"x":', True),
        ("uv", "pyproject.toml", '"1.0"', '"1.1"', True),
        ("uv", "pyproject.toml", '"app"', '"shop"', True),
        ("uv", "pyproject.toml", "~=3.11", "~=3.10", True),
        ("uv", "pyproject.toml", "b>=2", "b>=3", True),
        ("uv", "pyproject.toml", "Dev", "test", True),
        ("uv", "pyproject.toml", 'dependencies = ["a', 'dependencies = ["a[all]', True),
        ("uv", "pyproject.toml", "{Dev", "{lint = [], Dev", True),
        ("uv", "p/new/pyproject.toml", "", 'project.name = "new"', True),
        ("uv", "p/old/pyproject.toml", "", 'project.name = "old"', False),
        ("poetry", "pyproject.toml", "^3.11", "^3.10", True),
        ("poetry", "pyproject.toml", '"1.0"', '"1.1"', False),
        ("nuget", "Directory.Packages.props", "1.0.0", "1.1.0", True),
        ("nuget", "Directory.Packages.props", "1.0.0", "[1.0,)", False),
        ("nuget", "Directory.Packages.props", "2.0.0", "2.1.0", True),
        ("nuget", "Directory.Packages.props", "3.0.0", "3.1.0", False),
        ("nuget", "Directory.Packages.props", "net8.0", "net9.0", True),
        ("nuget", "App/App.csproj", '<PackageReference Include="A" />', "", True),
        ("nuget", "App/App.csproj", '"A"', '"A;C"', True),
    ],
)
def test_an_edit_makes_the_lock_file_stale_or_does_not(tool, path, old, new, is_stale):
    files = PROJECTS[tool]
    assert findings(files) == []
    assert old in files.get(path, "")
    edited = findings(files | {path: files.get(path, "").replace(old, new)})
    expected = {("packages/stale-lock", "error")} if is_stale else set()
    assert {(finding.rule, finding.severity) for finding in edited} == expected


def test_an_old_uv_lock_file_does_not_record_empty_groups():
    manifest = UV["pyproject.toml"].replace("{Dev", "{lint = [], Dev")
    assert findings({"pyproject.toml": manifest, "uv.lock": UV["uv.lock"].replace("revision = 3", "")}) == []


def test_a_resolution_that_yarn_1_has_not_locked_is_a_warning():
    manifest = '{"dependencies": {"a": "^1.0.0"}, "resolutions": {"a": "1.1.0"}}'
    [finding] = findings({"package.json": manifest, "yarn.lock": 'a@^1.0.0:\n  version "1.2.0"\n'})
    assert (finding.rule, finding.severity) == ("packages/stale-lock", "warning")


def npm_project(folder, name, wanted):
    manifest = json.dumps({"name": name, "dependencies": dict.fromkeys(wanted, "^1.0.0")})
    lock = json.dumps({"lockfileVersion": 3, "packages": {"": {}}})
    return {f"{folder}/package.json": manifest, f"{folder}/package-lock.json": lock}


def test_a_neighbour_that_lerna_links_is_in_no_lock_file():
    [finding] = findings(npm_project("packages/app", "app", ["core", "a"]) | npm_project("packages/core", "core", []))
    assert finding.message == "`packages/app/package-lock.json` lacks `a`."


def test_many_differences_make_one_finding_that_changes_with_each():
    [four], [five] = findings(npm_project("web", "web", "abcd")), findings(npm_project("web", "web", "abcde"))
    assert four.message == "`web/package-lock.json` lacks `a`. It differs in 3 more ways."
    assert four.fingerprint != five.fingerprint


def test_uv_records_an_override_from_a_url_without_its_constraint():
    lock = UV["uv.lock"].replace('specifier = ">=2"', 'url = "https://files.example/b.tar.gz"')
    assert findings(UV | {"uv.lock": lock}) == []


def test_yarn_keeps_a_space_after_a_constraint():
    needs_c = '"d@npm:1.0.0":\n  version: 1.0.0\n  dependencies:\n    c: "npm:^1.0.0 "\n'
    assert findings(YARN | {"yarn.lock": YARN["yarn.lock"] + '"c@npm:^1.0.0 ":\n  version: 1.0.0\n' + needs_c}) == []
