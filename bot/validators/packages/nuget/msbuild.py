"""Evaluates a project's properties and items. What only a real build could know stays unknown and is never judged."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from bot.model.limits import NESTING
from bot.model.regex import regex
from bot.validators.packages.documents import Element
from bot.validators.packages.folders import folders_of

UNKNOWN = "\0"
"""Stands in any text for a part that could not be worked out."""

ItemGroup = tuple[str, Element, bool | None]
"""Its file, itself, and whether what surrounds it applies. In this module None means "cannot tell"."""

_ITEMS = ("PackageReference", "PackageVersion", "GlobalPackageReference", "ProjectReference")
_LONGEST_VALUE = 4_000
_PROPERTY = regex(r"\$\(([\w.-]+)\)")
_COMPARISON = regex(r"('[^']*'|[\w$().]+) ?([=!])= ?('[^']*'|\w+)")
_FILE_ABOVE = regex(
    r"GetPathOfFileAbove\(\s*['`]?([\w.$()]+?)['`]?\s*[,)]+(?:\s|$|['`$])|GetDirectoryNameOfFileAbove\(.*[/\\]([\w.]+)$"
)
_EXISTS = regex(r"\s*+Exists\s*+\([^=]*\)\s*+", re.IGNORECASE)
_OWN_SDK = regex(r"Microsoft\.NET\.Sdk(?:\.\w+)?|Aspire\.AppHost\.Sdk(?:/.*)?|")


@dataclass(frozen=True, slots=True)
class Item:
    name: str
    metadata: Mapping[str, str]
    """By lower-case name."""
    path: str
    line: int
    certain: bool
    """False under a condition that could not be decided."""
    conditional: bool

    def get(self, key: str) -> str:
        return self.metadata.get(key.lower(), "")


@dataclass
class Evaluation:
    """One project, for one target framework or for none."""

    path: str
    documents: Mapping[str, Element]
    moniker: str = ""
    properties: dict[str, str] = field(default_factory=dict)
    items: dict[str, dict[str, list[Item]]] = field(default_factory=lambda: {kind: {} for kind in _ITEMS})
    """By kind, then by lower-case name."""
    complete: bool = True
    """False if an import or an SDK that could not be read may have added to it."""
    imported: set[str] = field(default_factory=set)

    def get(self, name: str) -> str:
        return self.properties.get(name.lower(), "").lower()

    def run(self) -> "Evaluation":
        self.properties["msbuildprojectname"] = posixpath.splitext(posixpath.basename(self.path))[0]
        self.properties["msbuildprojectdirectory"] = f"/{posixpath.dirname(self.path)}"
        if self.moniker:
            self.properties["targetframework"] = self.moniker
        implicit = (self._above(self.path, f"Directory.{name}") for name in ("Build.props", "Packages.props"))
        paths = [*implicit, self.path, self._above(self.path, "Directory.Build.targets")]
        # MSBuild settles every property before it looks at any item.
        groups = [group for path in paths if path for group in self._file(path, True, 0)]
        for path, group, applies in groups:
            if (holds := _both(applies, self._holds(group, path))) is not False:
                for element in group.children:
                    if element.tag in _ITEMS:
                        self._item(element, path, holds, "Condition" in group.attributes)
        return self

    def _file(self, path: str, applies: bool | None, depth: int) -> Iterator[ItemGroup]:
        """Sets the file's properties, and yields its item groups for later."""
        if path not in self.documents or depth > NESTING:
            self.complete = False
        elif path not in self.imported:
            self.imported.add(path)
            root = self.documents[path]
            self.complete &= bool(_OWN_SDK.fullmatch(root.attributes.get("Sdk", "")))
            yield from self._children(root, path, applies, depth)

    def _children(self, parent: Element, path: str, applies: bool | None, depth: int) -> Iterator[ItemGroup]:
        for element in parent.children:
            holds = _both(applies, self._holds(element, path))
            if element.tag == "ItemGroup":
                yield path, element, applies
            elif holds is False:
                continue
            elif element.tag == "PropertyGroup":
                for child in element.children:
                    self._set(child, path, _both(holds, self._holds(child, path)))
            elif element.tag == "Import":
                yield from self._import(element, path, applies, depth + 1)
            elif element.tag in ("ImportGroup", "Choose", "When", "Otherwise"):
                yield from self._children(element, path, holds if element.tag == "ImportGroup" else None, depth + 1)
            elif element.tag == "Sdk":
                self.complete &= bool(_OWN_SDK.fullmatch(element.attributes.get("Name", "")))

    def _import(self, element: Element, path: str, applies: bool | None, depth: int) -> Iterator[ItemGroup]:
        wanted = element.attributes.get("Project", "")[:_LONGEST_VALUE]
        target: str | None = resolved(self._expand(wanted, path), path)
        if above := _FILE_ABOVE.search(wanted):
            own_name, name = posixpath.basename(path), above[1] or above[2]
            name = own_name if "$" in name else name
            target = self._above(posixpath.dirname(path) if name == own_name else path, name)
        # The usual condition asks whether the import exists, and one that can be read does.
        holds = bool(_EXISTS.fullmatch(element.attributes.get("Condition", ""))) or self._holds(element, path)
        yield from self._file(target or UNKNOWN, _both(applies, holds), depth)

    def _set(self, element: Element, path: str, holds: bool | None) -> None:
        name = element.tag.lower()
        if holds is not False and not (self.moniker and name == "targetframework"):
            value = self._expand(element.text, path)
            self.properties[name] = value if holds or value == self.properties.get(name) else UNKNOWN

    def _item(self, element: Element, path: str, applies: bool | None, conditional: bool) -> None:
        if (holds := _both(applies, self._holds(element, path))) is False:
            return
        metadata = {key.lower(): self._expand(text, path) for key, text in element.attributes.items()}
        for child in element.children:
            if (child_holds := self._holds(child, path)) is not False:
                metadata[child.tag.lower()] = self._expand(child.text, path) if child_holds else UNKNOWN
        items = self.items[element.tag]
        include, update, remove = (_names(metadata.pop(key, "")) for key in ("include", "update", "remove"))
        self.complete &= element.tag == "ProjectReference" or not any(
            re.search("[\0*]", name) for name in include + update + remove
        )
        for name in include:
            item = Item(name, metadata, path, element.line, bool(holds), conditional or "condition" in metadata)
            items.setdefault(name.lower(), []).append(item)
        for name in map(str.lower, update + remove):
            kept = [] if remove and holds else items.get(name, [])
            items[name] = [_updated(item, metadata, path, element.line, bool(holds)) for item in kept]

    def _holds(self, element: Element, path: str) -> bool | None:
        """Decides comparisons joined by `and` and `or`."""
        if not (condition := " ".join(element.attributes.get("Condition", "").lower().split())):
            return True
        results = []
        for alternative in condition.split(" or "):
            result: bool | None = True
            for term in alternative.split(" and "):
                if not (match := _COMPARISON.fullmatch(term)) or term.count("(") != term.count("$("):
                    return None
                result = _both(result, self._compare(match[1].strip("'"), match[2] == "=", match[3].strip("'"), path))
            results.append(result)
        if True in results:
            return True
        return None if None in results else False

    def _compare(self, left: str, equal: bool, right: str, path: str) -> bool | None:
        # A test for emptiness is how a project gives a default to a property that nobody has set.
        unset = UNKNOWN if right or not self.complete else ""
        left, right = (self._expand(side, path, unset).lower() for side in (left, right))
        return None if UNKNOWN in left + right else (left == right) is equal

    def _expand(self, text: str, path: str, unset: str = UNKNOWN) -> str:
        def value(match: re.Match[str]) -> str:
            name = match[1].lower()
            if name == "msbuildthisfiledirectory":
                return f"/{posixpath.dirname(path)}/"
            return self.properties.get(name, "" if name in ("nowarn", "warningsnotaserrors") else unset)

        expanded = _PROPERTY.sub(value, text[:_LONGEST_VALUE]).strip() if "$" in text else text.strip()
        return UNKNOWN if len(expanded) >= _LONGEST_VALUE or re.search(r"[$@%]\(", expanded) else expanded

    def _above(self, path: str, name: str) -> str | None:
        paths = (posixpath.join(folder, name) for folder in folders_of(path))
        return next((path for path in paths if path in self.documents), None)


def resolved(reference: str, beside: str) -> str:
    """Returns a path in a project file as a path in the repository, whose root stands as `/`."""
    return posixpath.normpath(posixpath.join(f"/{posixpath.dirname(beside)}", reference.replace("\\", "/"))).lstrip("/")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(";") if name.strip()]


def _updated(item: Item, metadata: Mapping[str, str], path: str, line: int, certain: bool) -> Item:
    if "version" in metadata:
        item = replace(item, path=path, line=line)
    return replace(item, metadata={**item.metadata, **metadata}, certain=item.certain and certain)


def _both(first: bool | None, second: bool | None) -> bool | None:
    if first is False or second is False:
        return False
    return first and second
