"""Projects by target framework, and the packages that reach each through the projects that it references."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from bot.model.regex import regex
from bot.validators.packages.documents import Element
from bot.validators.packages.nuget.frameworks import TargetFramework, framework_of
from bot.validators.packages.nuget.msbuild import UNKNOWN, Evaluation, Item, resolved
from bot.validators.packages.versions import Release, release_of

_VERSION = r"\d+(?:\.\d+){0,3}(?:-[\w.-]+)?"
_RANGE = regex(
    rf"(?P<least>{_VERSION})|\[(?P<exact>{_VERSION})\]|\[(?P<low>{_VERSION}),(?P<high>{_VERSION})?(?P<end>[\])])"
)
_MOST_FRAMEWORKS = 20

Rank = tuple[Release, bool, tuple[tuple[int, int, str], ...]]


def rank_of(version: str) -> Rank:
    """Sorts as NuGet does: a pre-release comes before its release."""
    numbers, _, label = version.lower().partition("-")
    parts = tuple((0, int(part[:18]), "") if part.isdecimal() else (1, 0, part) for part in label.split("."))
    return release_of(numbers), not label, parts


def _bounds(version_range: str) -> tuple[Rank, Rank | None, bool] | None:
    """Returns the lowest version, the highest, and whether the highest is included."""
    parts = _RANGE.fullmatch(version_range.replace(" ", ""))
    if not parts:
        return None
    lowest = rank_of(parts["least"] or parts["exact"] or parts["low"])
    if highest := parts["exact"] or parts["high"]:
        return lowest, rank_of(highest), parts["end"] != ")"
    return lowest, None, False


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    reference: Item
    setter: Item
    """The item that gives the version."""
    project: str

    @cached_property
    def lowest(self) -> Rank | None:
        """The version that NuGet picks. None for a floating version."""
        bounds = _bounds(self.version)
        return bounds[0] if bounds else None

    @property
    def major(self) -> int:
        return int(next(iter(release_of(self.version)), 0))

    def is_below(self, other: "Package") -> bool:
        return bool(self.lowest and other.lowest and self.lowest < other.lowest)

    def differs_from(self, recorded: str) -> bool:
        """Says whether a range in a lock file is surely another than this one, however the two are spelled."""
        own, other = _bounds(self.version), _bounds(recorded)
        return own is not None and other is not None and own != other

    def excludes(self, other: "Package") -> bool:
        _, highest, is_included = _bounds(self.version) or (None, None, False)
        if highest is None or other.lowest is None:
            return False
        return other.lowest > highest if is_included else other.lowest >= highest


@dataclass(eq=False)
class Target:
    build: Evaluation
    framework: TargetFramework | None
    references: list[tuple[Item, "Target"]] = field(default_factory=list)
    unusable: list[tuple[Item, list["Target"]]] = field(default_factory=list)
    inherited: dict[str, list[Package]] = field(default_factory=dict)
    """By lower-case name, one for each version that referenced projects ask for."""
    shares_folder: bool = False
    """Whether another project file lies beside this one."""

    @property
    def is_central(self) -> bool:
        return self.build.get("ManagePackageVersionsCentrally") == "true"

    @cached_property
    def direct(self) -> dict[str, Package]:
        """The references whose presence and version are certain."""
        packages = {}
        for key, items in self.build.items["PackageReference"].items():
            if items and (package := self.package(items[0], items)):
                packages[key] = package
        return packages

    @cached_property
    def everything(self) -> dict[str, Package]:
        """What the restore settles on: a direct reference, or else the highest inherited."""
        highest = {}
        for key, wanted in self.inherited.items():
            if not self.names(key):
                highest[key] = max(wanted, key=lambda package: package.lowest or rank_of("0"))
        return highest | self.direct

    @property
    def pins_transitive_packages(self) -> bool:
        return self.is_central and self.build.get("CentralPackageTransitivePinningEnabled") == "true"

    def all_referenced(self) -> list["Target"]:
        """Returns the projects that this one references, directly or through others."""
        return [target for target in _referenced_first([self]) if target is not self]

    def names(self, key: str) -> bool:
        return bool(self.build.items["PackageReference"].get(key))

    def package(self, reference: Item, rivals: list[Item]) -> Package | None:
        setters = [reference]
        if not (reference.get("VersionOverride") or reference.get("Version")):
            setters = self.build.items["PackageVersion"].get(reference.name.lower(), [])
        if len(setters) != 1 or len(rivals) != 1 or not (reference.certain and setters[0].certain):
            return None
        version = reference.get("VersionOverride") or setters[0].get("Version")
        known = version and UNKNOWN not in version
        return Package(reference.name, version, reference, setters[0], self.build.path) if known else None

    def silences(self, code: str, item: Item) -> bool:
        lists = (self.build.get("NoWarn"), self.build.get("WarningsNotAsErrors"), item.get("NoWarn").lower())
        return any(code.lower() in codes or UNKNOWN in codes for codes in lists)


def targets_of(documents: Mapping[str, Element]) -> list[Target]:
    projects = {path: list(_targets(path, documents)) for path in documents if path.endswith("proj")}
    targets = [target for of_project in projects.values() for target in of_project]
    projects_in = Counter(map(posixpath.dirname, projects))
    for target in targets:
        target.shares_folder = projects_in[posixpath.dirname(target.build.path)] > 1
        _link(target, projects)
    passed_on: dict[Target, list[Package]] = {}
    for target in _referenced_first(targets):
        flowing = [(item, package) for item, other in target.references for package in passed_on.get(other, ())]
        for package in _distinct([package for _, package in flowing]):
            target.inherited.setdefault(package.name.lower(), []).append(package)
        own = [package for package in target.direct.values() if is_public(package.reference)]
        inherited = [package for item, package in flowing if is_public(item) and not target.names(package.name.lower())]
        passed_on[target] = _distinct(own + inherited)
    return targets


def _targets(path: str, documents: Mapping[str, Element]) -> Iterator[Target]:
    outer = Evaluation(path, documents).run()
    listed = outer.get("TargetFramework") or outer.get("TargetFrameworks")
    if (outer.get("TargetFramework") and outer.get("TargetFrameworks")) or UNKNOWN in listed or not listed:
        yield Target(outer, None)
        return
    for moniker in listed.replace(";", " ").split()[:_MOST_FRAMEWORKS]:
        build = outer if outer.get("TargetFramework") else Evaluation(path, documents, moniker).run()
        yield Target(build, framework_of(moniker))


def _link(target: Target, projects: Mapping[str, list[Target]]) -> None:
    own = target.framework
    for item in (item for items in target.build.items["ProjectReference"].values() for item in items):
        others = projects.get(resolved(item.name, target.build.path))
        if not (others and _compiles_against(target, item)):
            continue
        if own is None or not all(other.framework for other in others):
            if len(others) == 1:
                target.references.append((item, others[0]))
        elif usable := {other.framework: other for other in others if other.framework and own.can_use(other.framework)}:
            target.references.append((item, usable[max(usable, key=own.closeness)]))
        elif not target.build.get("AssetTargetFallback"):
            target.unusable.append((item, others))


def _compiles_against(target: Target, item: Item) -> bool:
    """False for a reference that only orders the build or runs the other project."""
    root = target.build.documents[target.build.path]
    sdks = [root.attributes.get("Sdk", ""), *(child.attributes.get("Name", "") for child in root.children)]
    is_host = target.build.get("IsAspireHost") or any(sdk.startswith("Aspire.AppHost") for sdk in sdks)
    return (
        item.certain
        and item.get("ReferenceOutputAssembly").lower() in ("", "true")
        and not (item.get("SetTargetFramework") or item.get("SkipGetTargetFrameworkProperties"))
        and not (is_host and item.get("IsAspireProjectResource").lower() != "false")
    )


def is_public(item: Item) -> bool:
    return not re.search("all|\0", item.get("PrivateAssets").lower())


def _distinct(packages: list[Package]) -> list[Package]:
    return list({(package.name.lower(), package.version): package for package in packages}.values())


def _referenced_first(targets: list[Target]) -> Iterator[Target]:
    """Depth first without recursion. A cycle is cut where it closes."""
    seen = set()
    stack = [(target, False) for target in targets]
    while stack:
        target, finished = stack.pop()
        if finished:
            yield target
        elif target not in seen:
            seen.add(target)
            stack += [(target, True), *((other, False) for _, other in target.references)]
