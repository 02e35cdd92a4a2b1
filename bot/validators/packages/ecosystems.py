"""Which files belong to which family of package managers."""

import posixpath
import re
from dataclasses import dataclass

from bot.model.evidence.dependencies import REQUIREMENTS_FILE, LockFile
from bot.model.regex import regex


@dataclass(frozen=True)
class Ecosystem:
    manifests: re.Pattern[str]
    locks: tuple[LockFile, ...]

    def is_lock(self, path: str) -> bool:
        return posixpath.basename(path) in self.locks

    def owns(self, path: str) -> bool:
        return self.is_lock(path) or bool(self.manifests.search(path))


NODE = Ecosystem(
    regex(r"(?:^|/)(?:package\.json|pnpm-workspace\.yaml)$"),
    (LockFile.NPM, LockFile.NPM_SHRINKWRAP, LockFile.PNPM, LockFile.YARN, LockFile.BUN),
)
PYTHON = Ecosystem(
    regex(rf"(?:^|/)(?:pyproject\.toml|Pipfile|{REQUIREMENTS_FILE})$"),
    (LockFile.UV, LockFile.POETRY, LockFile.PDM, LockFile.PIPENV),
)
DOTNET = Ecosystem(regex(r"\.(?:(?:cs|fs|vb)proj|props|targets)$"), (LockFile.NUGET,))
ECOSYSTEMS = (NODE, PYTHON, DOTNET)
