"""A file split into the versions that it names and everything else, which is how two sides are compared."""

from dataclasses import dataclass, field

from bot.validators.packages.documents import Table
from bot.validators.packages.versions import blanked


@dataclass(frozen=True, slots=True)
class Pin:
    name: str
    version: str
    """Or a constraint. Empty for a record that is checked but not listed as a dependency."""
    origin: str = ""
    """In a lock file: the registry. For anything else, a text that no other package shares."""
    integrity: str = ""


@dataclass
class Listing:
    declared: list[Pin] = field(default_factory=list)
    """What people asked for, in the file's order. A package may not come or go."""
    locked: list[Pin] = field(default_factory=list)
    """What a resolver chose. Packages may come and go, but only from where they came before."""
    rest: object = None
    """The file with those versions blanked."""

    def declare(self, name: str, constraint: str, integrity: str = "") -> str:
        """Notes a dependency, and returns what stands for its constraint in `rest`."""
        self.declared.append(Pin(name, constraint, integrity=integrity))
        return blanked(constraint)

    def locked_versions(self) -> dict[str, list[str]]:
        versions: dict[str, list[str]] = {}
        for pin in self.locked:
            versions.setdefault(pin.name, []).append(pin.version)
        return versions

    def declare_all(self, constraints: Table) -> Table:
        return {
            name: self.declare(name, constraint) if isinstance(constraint, str) else constraint
            for name, constraint in constraints.items()
        }
