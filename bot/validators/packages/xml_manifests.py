"""The versions in Maven's and MSBuild's project files, written in place or through a property of the same file."""

from collections import Counter

from bot.model.regex import regex
from bot.validators.packages.documents import Element, xml
from bot.validators.packages.listing import Listing
from bot.validators.source import SourceFile

_MAVEN_HOLDERS = ("dependency", "plugin", "parent", "extension", "path", "annotationProcessorPath")
_NUGET_HOLDERS = ("PackageReference", "PackageVersion", "GlobalPackageReference", "package")
_NUGET_VERSIONS = ("Version", "VersionOverride", "version")
_PROPERTY = regex(r"\$[({]([\w.-]+)[)}]")
_NOT_ONLY_A_VERSION = regex(r"TargetFramework|^(?:Lang)?Version$|^revision$|^java\.version$|^maven\.compiler\.")


def maven(file: SourceFile) -> Listing:
    versions = _Versions(xml(file), "properties")
    for holder in versions.root.walk():
        if holder.tag in _MAVEN_HOLDERS and (artifact := holder.child("artifactId")):
            group = holder.child("groupId")
            name = f"{group.text if group else 'org.apache.maven.plugins'}:{artifact.text}"
            version = holder.child("version") or Element("version", {}, holder.line)
            version.text = versions.declare(name, version.text)
    return versions.listing()


def msbuild(file: SourceFile) -> Listing:
    versions = _Versions(xml(file), "PropertyGroup")
    for holder in versions.root.walk():
        attributes = holder.attributes
        name = attributes.get("Include") or attributes.get("Update") or attributes.get("id")
        if holder.tag in _NUGET_HOLDERS and name:
            keys = [key for key in _NUGET_VERSIONS if key in attributes]
            children = [child for child in holder.children if child.tag in _NUGET_VERSIONS]
            attributes.update({key: versions.declare(name, attributes[key]) for key in keys})
            for child in children:
                child.text = versions.declare(name, child.text)
            if not keys and not children:
                versions.declare(name, "")
    return versions.listing()


class _Versions:
    def __init__(self, root: Element, section: str) -> None:
        self.root, self._listing = root, Listing(rest=root)
        self._properties: dict[str, list[Element]] = {}
        for group in root.walk():
            for element in group.children if group.tag == section else ():
                self._properties.setdefault(element.tag, []).append(element)
        texts = (text for element in root.walk() for text in (element.text, *element.attributes.values()))
        self._other_uses = Counter(name for text in texts for name in _PROPERTY.findall(text))
        self._blanks: list[tuple[Element, str]] = []

    def declare(self, name: str, version: str) -> str:
        reference = _PROPERTY.fullmatch(version)
        if not reference or reference[1] not in self._properties:
            return self._listing.declare(name, version)
        self._other_uses[reference[1]] -= 1
        self._blanks += ((use, self._listing.declare(name, use.text)) for use in self._properties[reference[1]][:10])
        return version

    def listing(self) -> Listing:
        """A property is blanked only if it sets nothing but dependencies' versions."""
        for element, blank in self._blanks:
            if not self._other_uses[element.tag] and not _NOT_ONLY_A_VERSION.search(element.tag):
                element.text = blank
        return self._listing
