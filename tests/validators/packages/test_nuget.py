import pytest

from bot.config.settings import Settings
from bot.validators import packages
from bot.validators.source import SourceFile

EF = "Microsoft.EntityFrameworkCore"
CENTRAL = "<ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>"
PINNED = f"{CENTRAL}<CentralPackageTransitivePinningEnabled>true</CentralPackageTransitivePinningEnabled>"
LIB = '<ProjectReference Include="..\\Lib\\Lib.csproj" />'


def ref(name, version=None, more="", tag="PackageReference"):
    attribute = f'Version="{version}"' if version else ""
    return f'<{tag} Include="{name}" {attribute} {more} />'


def pin(name, version, more=""):
    return ref(name, version, more, "PackageVersion")


def props(properties, *items, start=""):
    lines = "\n".join(items)
    return f"<Project>{start}<PropertyGroup>{properties}</PropertyGroup><ItemGroup>\n{lines}\n</ItemGroup></Project>"


def proj(*items, target="net8.0", properties="", start=""):
    tag = "TargetFrameworks" if ";" in target else "TargetFramework"
    return props(f"<{tag}>{target}</{tag}>{properties}", *items, start=start)


def findings(central=None, build=None, **projects):
    files = {f"src/{name}/{name}.csproj": text for name, text in projects.items()}
    files |= {"Directory.Packages.props": central, "Directory.Build.props": build}
    return list(
        packages.check({path: SourceFile(path, text.encode()) for path, text in files.items() if text}, Settings())
    )


def errors(**files):
    return [found.rule.removeprefix("packages/") for found in findings(**files) if found.is_error]


FAULTS_AND_TWINS = {
    "downgrade": [
        (
            {"App": proj(LIB, ref("A", "1.0"), target="$(Unknown)"), "Lib": proj(ref("A", "2.0"))},
            {"Lib": proj(ref("A", "2.0", "Condition=\"$(Unknown.StartsWith('net'))\""))},
        ),
        ({"App": proj(LIB, ref("A", "1.0")), "Lib": proj(ref("a", "2.0"))}, {"App": proj(LIB, ref("A", "2.0.0"))}),
        (
            {"App": proj(LIB, ref("A", "2.0-rc.9")), "Lib": proj(ref("A", "2.0-rc.10"))},
            {"Lib": proj(ref("A", "2.0-rc.10", 'PrivateAssets="All"'))},
        ),
        (
            {"App": proj(LIB, ref("A", "1.0")), "Lib": proj(LIB.replace("Lib", "Core")), "Core": proj(ref("A", "2.0"))},
            {"App": proj(LIB, ref("A", "1.0"), properties="<NoWarn>$(NoWarn);NU1605</NoWarn>")},
        ),
        (
            {"App": proj(LIB, ref("A", "$(V)")), "Lib": proj(ref("A", "2.0")), "build": props("<V>1.0</V>")},
            {"build": props("<V Condition=\"'$(CI)' == 'true'\">1.0</V>")},
        ),
        (
            {
                "App": proj(LIB),
                "Lib": proj(ref("A", more='VersionOverride="2.0"')),
                "central": props(PINNED, pin("A", "1.0")),
            },
            {"central": props(CENTRAL, pin("A", "1.0"))},
        ),
    ],
    "version-conflict": [
        (
            {
                "App": proj(LIB, LIB.replace("Lib", "Core")),
                "Lib": proj(ref("A", "[1.0]")),
                "Core": proj(ref("A", "2.0")),
            },
            {"Lib": proj(ref("A", "[1.0, 2.0]"))},
        ),
        (
            {"App": proj(ref("A", "1.0"), ref("A", "2.0"))},
            {
                "App": proj(
                    *(ref("A", f"{n}.0", f"Condition=\"'$(TargetFramework)' == 'net{n}.0'\"") for n in (8, 9)),
                    target="net8.0;net9.0",
                )
            },
        ),
    ],
    "central-versions": [
        ({"App": proj(ref("A", "1.0")), "central": props(CENTRAL, pin("A", "1.0"))}, {"App": proj(ref("A"))}),
        (
            {"App": proj(ref("A", "1.0")), "central": props(CENTRAL)},
            {"App": proj(ref("A", "1.0"), properties=CENTRAL.replace("true", "false"))},
        ),
        (
            {"App": proj(ref("B")), "central": props(CENTRAL)},
            {"App": proj(ref("B"), start='<Import Project="$(X)" />')},
        ),
        ({"App": proj(), "central": props(CENTRAL, pin("A", "1.*"))}, {"central": props(CENTRAL, pin("A", "1.0"))}),
        (
            {"App": proj(ref("A"), target="net10.0")},
            {
                "App": proj(
                    ref("A"), '<PackageReference Update="A"><Version>1.0</Version></PackageReference>', target="net10.0"
                )
            },
        ),
    ],
    "target-framework": [
        *(
            ({"App": proj(LIB, target=own), "Lib": proj(target=bad)}, {"Lib": proj(target=good)})
            for own, bad, good in [
                ("net8.0", "net10.0", "net10.0;netstandard2.1"),
                ("net8.0", "net8.0-windows", "net6.0"),
                ("netstandard2.0", "net8.0", "netstandard1.6"),
                ("net48", "netstandard2.1", "net472"),
            ]
        ),
        (
            {"App": proj(LIB), "Lib": proj(target="net9.0")},
            {"App": proj(LIB.replace("/>", 'ReferenceOutputAssembly="false" />'))},
        ),
        ({"App": proj(ref(EF, "10.0.0"))}, {"App": proj(ref(EF, "9.0.0"))}),
    ],
    "mixed-majors": [
        (
            {"App": proj(ref(EF, "9.0.0"), ref(f"{EF}.Sqlite", "8.0.1"))},
            {"App": proj(ref(EF, "8.0.4"), ref(f"{EF}.Sqlite", "8.0.1"))},
        ),
        (
            {
                "App": proj(LIB, ref(f"{EF}.Design", "9.0.0")),
                "Lib": proj(ref("Pomelo.EntityFrameworkCore.MySql", "8.0.2")),
            },
            {"Lib": proj(ref(EF, "8.0.2"))},
        ),
    ],
    "dotnet-10": [
        (
            {
                "App": proj(
                    ref("Swashbuckle.AspNetCore", "6.6.2"),
                    ref("Microsoft.AspNetCore.OpenApi", "10.0.0"),
                    target="net10.0",
                )
            },
            {"App": proj(ref("Swashbuckle.AspNetCore", "6.6.2"), target="net10.0")},
        ),
    ],
    "unreadable": [({"App": proj("<<<<<<< HEAD")}, {"App": "\ufeff" + proj("<!-- <<<<<<< -->").replace("\n", "\r\n")})],
}


@pytest.mark.parametrize(
    ("rule", "fault", "repair"), [(rule, *pair) for rule, pairs in FAULTS_AND_TWINS.items() for pair in pairs]
)
def test_faults_and_their_safe_twins(rule, fault, repair):
    assert errors(**fault) == [rule]
    assert errors(**fault | repair) == []


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"App": proj(ref("A", "1.0")), "Other": proj(ref("A", "2.0"))}, "version-conflict"),
        ({"App": proj(ref("System.Linq.Async", "6.0.1"), target="net10.0")}, "dotnet-10"),
        ({"App": proj(ref(f"{EF}.Tools", "8.0.0"), ref(EF, "9.0.0"))}, "mixed-majors"),
        ({"App": proj(ref("A"))}, "central-versions"),
    ],
)
def test_what_still_builds_is_a_warning(files, rule):
    [found] = findings(**files)
    assert (found.rule, found.severity, found.path, found.line) == (
        f"packages/{rule}",
        "warning",
        "src/App/App.csproj",
        2,
    )


def test_a_nested_central_file_can_import_the_one_above():
    above = (
        '<Import Project="$([MSBuild]::GetPathOfFileAbove(Directory.Packages.props, $(MSBuildThisFileDirectory)..))" />'
    )
    files = {
        "Directory.Packages.props": props(CENTRAL, pin("A", "1.0")),
        "src/Directory.Packages.props": props("", pin("B", "1.0"), start=above),
        "src/App/App.csproj": proj(ref("A"), ref("B"), ref("C")),
    }
    [found] = packages.check({path: SourceFile(path, text.encode()) for path, text in files.items()}, Settings())
    assert (found.line, found.message) == (4, "`C` has no central version (NU1010).")


def test_a_long_ring_of_projects_ends():
    ring = {f"P{n}": proj(LIB.replace("Lib", f"P{(n + 1) % 1_500}"), ref("A", "1.0")) for n in range(1_500)}
    assert findings(**ring) == []


def test_through_the_command_line_only_what_a_change_brings_is_reported(project):
    project.commit(
        {"App/App.csproj": proj(LIB, ref("A", "1.0"), ref("B", "1.0")), "Lib/Lib.csproj": proj(ref("A", "2.0"))}
    )
    project.branch()
    project.commit({"Lib/Lib.csproj": proj(ref("A", "2.0"), ref("B", "2.0"))})
    [found] = project.json("check")["findings"]
    assert (found["rule"], found["path"], found["line"]) == ("packages/downgrade", "App/App.csproj", 4)


def test_versions_that_merely_differ_matter_only_between_major_versions():
    older, newer = ref("A", "1.0"), ref("A", "1.1")
    assert findings(Lib=proj(older), App=proj(newer)) == []
    assert findings(Tests=proj(older, ref("xunit", "2.9")), App=proj(ref("A", "2.0"))) == []
    assert findings(Lib=proj(older), App=proj(newer, LIB)) == []
    assert findings(Old=proj(older, target="net6.0"), App=proj(ref("A", "2.0"))) == []
    [lagging] = findings(Lib=proj(older), App=proj(ref("A", "2.0"), LIB))
    assert (lagging.path, lagging.severity) == ("src/Lib/Lib.csproj", "warning")


def test_a_project_that_was_left_on_an_old_framework_gets_one_error():
    app = proj(LIB, LIB.replace("Lib", "Data"), target="net6.0")
    assert [finding.rule for finding in findings(Lib=proj(), Data=proj(), App=app)] == ["packages/target-framework"]
