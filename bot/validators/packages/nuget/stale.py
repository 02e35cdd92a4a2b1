"""Finds where `packages.lock.json` disagrees with its project, which fails a restore in locked mode (NU1004)."""

import json
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bot.model.evidence.dependencies import LockFile
from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.packages import STALE_LOCK
from bot.validators.packages.nuget.frameworks import TargetFramework, framework_of
from bot.validators.packages.nuget.graph import Package, Target, is_public
from bot.validators.source import SourceFile

_ADDED_BY_THE_SDK = regex(
    r"microsoft\.(?:net|dotnet|aspnetcore\.app|windows\.sdk|maui|testing)|netstandard\.library|fsharp\.core|aspire\."
)
_LONG_NAMES = {".NETCoreApp,Version=v": "netcoreapp", ".NETStandard,Version=v": "netstandard"}
_NET_FRAMEWORK = ".NETFramework,Version=v"


@dataclass(frozen=True)
class _LockEntry:
    name: str
    kind: str
    requested: str
    dependencies: dict[str, str]


Entries = dict[str, _LockEntry]
"""What is locked for one target framework, by lower-case name."""
NugetLock = dict[TargetFramework | None, Entries]


def read_lock(file: SourceFile) -> NugetLock:
    lock: NugetLock = {}
    for moniker, packages in json.loads(file.text)["dependencies"].items():
        if "/" in moniker:  # What one runtime needs in addition.
            continue
        entries = lock.setdefault(_framework(moniker), {})
        for name, entry in packages.items():
            dependencies = {key.lower(): str(wanted) for key, wanted in entry.get("dependencies", {}).items()}
            entries[name.lower()] = _LockEntry(name, entry["type"], str(entry.get("requested", "")), dependencies)
    return lock


def _framework(moniker: str) -> TargetFramework | None:
    if moniker.startswith(_NET_FRAMEWORK):
        return framework_of("net" + moniker.removeprefix(_NET_FRAMEWORK).replace(".", ""))
    for long_name, short_name in _LONG_NAMES.items():
        moniker = moniker.replace(long_name, short_name)
    # .NET 5 has the long name of .NET Core.
    return framework_of(moniker.replace("netcoreapp5", "net5"))


def stale_findings(target: Target, locks: Mapping[str, NugetLock]) -> Iterator[Finding]:
    project = target.build.path
    lock_path = posixpath.join(posixpath.dirname(project), LockFile.NUGET)
    if lock_path not in locks or target.framework is None or target.build.get("NuGetLockFilePath"):
        return
    if target.shares_folder:  # There is no telling whose lock file it is.
        return

    def finding(path: str, line: int, problem: str, content: str) -> Finding:
        fix = "Run `dotnet restore --force-evaluate` and commit every `packages.lock.json` that changes."
        return STALE_LOCK.finding(path, line, f"`{lock_path}` {problem} (NU1004).", fingerprint=content, fix=fix)

    entries = locks[lock_path].get(target.framework)
    if entries is None:
        moniker = target.build.get("TargetFramework")
        if None not in locks[lock_path]:
            yield finding(project, 1, f"has nothing for {moniker}", moniker)
        return
    for package, recorded in _recorded_ranges(target, entries):
        if recorded is None:
            problem = f"lacks `{package.name}`, which `{package.project}` references"
            yield finding(package.reference.path, package.reference.line, problem, package.name.lower())
        elif package.differs_from(recorded):
            problem = f"was made for `{package.name}` {recorded}, but this asks for {package.version}"
            yield finding(package.setter.path, package.setter.line, problem, f"{package.name} {package.version}")
    for name in _no_longer_referenced(target, entries):
        yield finding(project, 1, f"still has `{name}`, which this project no longer references", f"{name} removed")


def _recorded_ranges(target: Target, entries: Entries) -> Iterator[tuple[Package, str | None]]:
    """Yields each package whose range the lock file must record, with the range that it does record."""
    for key, package in target.direct.items():
        if not _ADDED_BY_THE_SDK.match(key) or key in entries:
            is_direct = key in entries and entries[key].kind == "Direct"
            yield package, entries[key].requested if is_direct else None
    for referenced in target.all_referenced():
        entry = entries.get(referenced.build.get("MSBuildProjectName"))
        if entry is None or entry.kind != "Project":
            continue
        for key, package in referenced.direct.items():
            if is_public(package.reference):
                yield package, entry.dependencies.get(key)
    if target.pins_transitive_packages:
        for key, entry in entries.items():
            pins = target.build.items["PackageVersion"].get(key)
            if entry.kind == "CentralTransitive" and pins and (pinned := target.package(pins[0], pins)):
                yield pinned, entry.requested


def _no_longer_referenced(target: Target, entries: Entries) -> Iterator[str]:
    if not target.build.complete:
        return
    for key, entry in entries.items():
        is_referenced = target.names(key) or target.build.items["GlobalPackageReference"].get(key)
        if entry.kind == "Direct" and not is_referenced and not _ADDED_BY_THE_SDK.match(key):
            yield entry.name
