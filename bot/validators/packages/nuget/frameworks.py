"""Target framework monikers, and which can reference which."""

from dataclasses import dataclass
from enum import Enum, auto

from bot.model.regex import regex

_MONIKER = regex(r"(net|netcoreapp|netstandard)(\d{1,3})\.(\d)(?:-([a-z]+)[\d.]*)?|net([1-4])(\d)\d?")


class Family(Enum):
    CORE = auto()
    STANDARD = auto()
    FRAMEWORK = auto()


@dataclass(frozen=True, slots=True)
class TargetFramework:
    family: Family
    version: tuple[int, ...]
    platform: str = ""

    def is_at_least(self, major: int) -> bool:
        return self.family is Family.CORE and self.version[0] >= major

    def can_use(self, other: "TargetFramework") -> bool:
        if self.family is other.family:
            return self.version >= other.version and other.platform in ("", self.platform)
        if other.family is Family.STANDARD:
            return other.version <= (2, 0) or self.is_at_least(3)
        # The SDK falls back to .NET Framework assets, with a warning.
        return other.family is Family.FRAMEWORK

    def closeness(self, other: "TargetFramework") -> tuple[object, ...]:
        """Of the frameworks that this one can use, NuGet takes the closest."""
        return other.family is self.family, other.family is Family.STANDARD, other.version, other.platform


def framework_of(moniker: str) -> TargetFramework | None:
    if not (match := _MONIKER.fullmatch(moniker.lower())):
        return None
    if match[5]:
        return TargetFramework(Family.FRAMEWORK, tuple(map(int, moniker[3:])))
    version = int(match[2]), int(match[3])
    if match[1] == "net" and version < (5, 0):
        return TargetFramework(Family.FRAMEWORK, version)
    return TargetFramework(Family.STANDARD if match[1] == "netstandard" else Family.CORE, version, match[4] or "")
