"""What would fail a .NET restore, by NuGet's own rules."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping

from bot.model.evidence.dependencies import LockFile
from bot.model.findings import Finding, Rule, Severity
from bot.model.rules.packages import CENTRAL_VERSIONS, DOWNGRADE, TARGET_FRAMEWORK, VERSION_CONFLICT
from bot.validators.packages.documents import Element, read_all, xml
from bot.validators.packages.nuget.families import family_findings
from bot.validators.packages.nuget.graph import Package, Target, is_public, targets_of
from bot.validators.packages.nuget.msbuild import UNKNOWN, Item
from bot.validators.packages.nuget.stale import read_lock, stale_findings
from bot.validators.source import SourceFile

_TEST_FRAMEWORKS = ("microsoft.net.test.sdk", "xunit", "xunit.v3", "nunit", "mstest")
_IMPLICIT = ("microsoft.aspnetcore.app", "microsoft.aspnetcore.all", "microsoft.netcore.app", "netstandard.library")


def check(files: Mapping[str, SourceFile]) -> Iterator[Finding]:
    lock_files = {path: file for path, file in files.items() if path.endswith(LockFile.NUGET)}
    build_files = {path: file for path, file in files.items() if path not in lock_files}
    locks, broken_locks = read_all(read_lock, lock_files.values())
    documents, broken_documents = read_all(xml, build_files.values())
    yield from broken_locks
    for finding in broken_documents:
        # Other tools use these suffixes too, for files that are not XML.
        if finding.path.endswith("proj") or files[finding.path].text.lstrip().startswith("<"):
            yield finding

    opaque = Element("Project", {"Sdk": UNKNOWN}, 1)
    targets = targets_of(dict.fromkeys(build_files, opaque) | documents)
    findings: list[Finding] = []
    for target in targets:
        for rule in (_central_versions, _repeats, _downgrades, _conflicts, _frameworks, family_findings):
            findings += rule(target)
        findings += stale_findings(target, locks)
    reported = {(finding.path, finding.line) for finding in findings}
    findings += (finding for finding in _drift(targets) if (finding.path, finding.line) not in reported)

    # A shared file is evaluated for each project and framework, but its fault is one.
    distinct: dict[object, Finding] = {}
    for finding in findings:
        distinct.setdefault((finding.rule, finding.path, finding.line, finding.fingerprint), finding)
    yield from distinct.values()


def _at(
    item: Item, rule: Rule, code: str, problem: str, fix: str | None = None, severity: Severity | None = None
) -> Finding:
    content = f"{item.name.lower()} {code}"
    return rule.finding(item.path, item.line, f"{problem} ({code}).", fingerprint=content, fix=fix, severity=severity)


def _certain(target: Target, kind: str) -> Iterator[Item]:
    return (item for items in target.build.items[kind].values() for item in items if item.certain)


def _central_versions(target: Target) -> Iterator[Finding]:
    build = target.build
    if not build.complete:
        return
    for item in _certain(target, "PackageReference"):
        if item.get("IsImplicitlyDefined") or item.name.lower() in _IMPLICIT:
            continue
        if target.is_central:
            yield from _central_reference(target, item)
        elif not (item.get("Version") or item.get("VersionOverride")) and _is_not_central(target):
            # Before the .NET 10 SDK this restores, with the lowest version that there is.
            severity = None if target.framework and target.framework.is_at_least(10) else Severity.WARNING
            yield _at(item, CENTRAL_VERSIONS, "NU1015", f"`{item.name}` has no version", "Add `Version`.", severity)
    if target.is_central and not build.get("CentralPackageFloatingVersionsEnabled"):
        for item in _certain(target, "PackageVersion"):
            if "*" in item.get("Version"):
                problem = f"The central version of `{item.name}` floats"
                yield _at(item, CENTRAL_VERSIONS, "NU1011", problem, "Name one version.")


def _is_not_central(target: Target) -> bool:
    """Some SDKs take the mere presence of Directory.Packages.props as a yes."""
    has_file = any(posixpath.basename(path) == "Directory.Packages.props" for path in target.build.imported)
    return target.build.get("ManagePackageVersionsCentrally") in (("false",) if has_file else ("false", ""))


def _central_reference(target: Target, item: Item) -> Iterator[Finding]:
    if item.get("Version").strip(UNKNOWN):
        problem = f"`{item.name}` sets its own `Version` although versions are managed centrally"
        fix = "Move the version to Directory.Packages.props, or use `VersionOverride`."
        yield _at(item, CENTRAL_VERSIONS, "NU1008", problem, fix)
    elif item.get("VersionOverride"):
        if target.build.get("CentralPackageVersionOverrideEnabled") == "false":
            problem = f"`{item.name}` uses `VersionOverride`, which is switched off"
            yield _at(item, CENTRAL_VERSIONS, "NU1013", problem, "Change the central version instead.")
    elif not any(
        target.build.items[kind].get(item.name.lower()) for kind in ("PackageVersion", "GlobalPackageReference")
    ):
        fix = "Add a `PackageVersion` for it to Directory.Packages.props."
        yield _at(item, CENTRAL_VERSIONS, "NU1010", f"`{item.name}` has no central version", fix)


def _repeats(target: Target) -> Iterator[Finding]:
    for kind, code in (("PackageReference", "NU1504"), ("PackageVersion", "NU1506")):
        for items in target.build.items[kind].values():
            certain = [item for item in items if item.certain]
            if len(certain) < 2 or target.silences(code, certain[-1]):
                continue
            versions = {item.get("Version") for item in certain}
            problem, severity = f"`{certain[-1].name}` is listed twice", Severity.WARNING
            if len(versions) > 1 and UNKNOWN not in "".join(versions):
                problem, severity = f"{problem}, with different versions", Severity.ERROR
            yield _at(certain[-1], VERSION_CONFLICT, code, problem, "Keep one of the two.", severity)


def _downgrades(target: Target) -> Iterator[Finding]:
    for key, wanted in target.inherited.items():
        own, code = target.direct.get(key), "NU1605"
        pins = target.build.items["PackageVersion"].get(key)
        if pins and target.pins_transitive_packages and not target.names(key):
            own, code = target.package(pins[0], pins), "NU1109"
        if own is None or target.silences(code, own.reference):
            continue
        if higher := next(filter(own.is_below, wanted), None):
            project = target.build.path
            problem = f"`{project}` takes `{own.name}` {own.version}, below {_of(higher)}, which it references"
            yield _at(own.setter, DOWNGRADE, code, problem, f"Raise it to {higher.version}, or remove this reference.")


def _conflicts(target: Target) -> Iterator[Finding]:
    for key, wanted in target.inherited.items():
        highest = target.everything.get(key)
        if highest is None or target.names(key):
            continue
        if capped := next((package for package in wanted if package.excludes(highest)), None):
            problem = f"`{target.build.path}` inherits `{capped.name}` as both {_of(capped)} and {_of(highest)}"
            yield _at(capped.setter, VERSION_CONFLICT, "NU1107", problem)


def _frameworks(target: Target) -> Iterator[Finding]:
    """A project that was left behind cannot use any of its references, and one finding says so."""
    for item, others in target.unusable[:1]:
        theirs = ", ".join(other.build.get("TargetFramework") for other in others)
        own = target.build.get("TargetFramework")
        problem = f"A project for {own} cannot reference `{others[0].build.path}`, which is for {theirs}"
        yield _at(item, TARGET_FRAMEWORK, "NU1201", problem)


def _drift(targets: list[Target]) -> Iterator[Finding]:
    """Warns of a project that is a major version behind another for the same target framework."""
    by_name = defaultdict(list)
    for target in targets:
        if any(map(target.names, _TEST_FRAMEWORKS)):
            continue
        for key, package in target.direct.items():
            # A condition, an override or a central file of its own is a difference that someone chose.
            is_plain = package.reference.get("Version") and not package.reference.conditional
            if package.lowest and is_plain and is_public(package.reference):
                by_name[key, target.build.get("TargetFramework")].append(package)
    for (key, _), packages in by_name.items():
        highest = max(packages, key=lambda package: package.lowest or ())
        # One warning for each version that lags, however many projects have it.
        for package in {package.version: package for package in reversed(packages)}.values():
            if package.major < highest.major and package.setter.path != highest.setter.path:
                message = f"`{package.name}` is {package.version} here, but {_of(highest)}."
                yield VERSION_CONFLICT.finding(
                    package.setter.path, package.setter.line, message, fingerprint=key, severity=Severity.WARNING
                )


def _of(package: Package) -> str:
    return f"{package.version} in `{package.project}`"
