"""Makes copies of a checkout in which the tests can run, with its uncommitted work and installed dependencies."""

import glob
import os
import posixpath
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bot.git.process import GitProcess
from bot.git.repo import Repo
from bot.model.limits import MB

Overrides = Mapping[str, bytes | None]
"""The content to put in place of some files, by path. None removes a file."""

LARGEST_COPIED_BYTES = 200 * MB
"""A larger ignored file or folder is linked to instead."""
_LEAST_BYTES_A_FILE = 20_000
"""Even a tiny file takes a block, and time to copy."""

# These remember the checkout's own code, or its place on the disk.
_CACHES = frozenset({".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".gradle"})
_IGNORED_BUILDS = frozenset({"target", "obj", ".next", ".turbo", ".nx"})
_NODE_CACHES = frozenset({".cache", ".vite", ".vite-temp", ".vitest", ".tmp"})
_PYTHON_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


@dataclass(frozen=True)
class Checkout:
    """What lies in the user's folder."""

    repo: Repo
    files: tuple[str, ...]
    """Those that git tracks or would add."""
    ignored: tuple[str, ...]
    """An ignored folder is one entry."""

    @staticmethod
    def read(repo: Repo) -> "Checkout":
        def listing(*options: str) -> tuple[str, ...]:
            paths = repo.run("ls-files", "-z", "--others", "--exclude-standard", *options).split("\0")
            return tuple(dict.fromkeys(path.rstrip("/") for path in paths if path))

        untracked = listing()
        # Installed packages and caches are nobody's work, even in a project that has no `.gitignore` yet.
        venvs = [posixpath.dirname(path) for path in untracked if path.endswith("/pyvenv.cfg")]
        litter: dict[str, str] = {}
        for path in untracked:
            if folder := _litter_folder(path, venvs):
                litter[path] = folder
        files = tuple(path for path in listing("--cached") if path not in litter)
        ignored = (*dict.fromkeys(litter.values()), *listing("--ignored", "--directory"))
        return Checkout(repo, files, ignored)


def _litter_folder(path: str, venvs: Sequence[str]) -> str | None:
    """Returns the outermost cache, `node_modules` or virtual environment that holds this path."""
    for place in reversed((PurePosixPath(path), *PurePosixPath(path).parents)):
        if place.name in _CACHES or place.name == "node_modules" or str(place) in venvs:
            return str(place)
    return None


@dataclass(frozen=True, slots=True)
class _OriginalFile:
    """A file as it was before it was first overridden."""

    content: bytes | None = None
    mode: int = 0o644

    @staticmethod
    def read(file: Path) -> "_OriginalFile":
        if not file.is_file():
            return _OriginalFile()
        return _OriginalFile(file.read_bytes(), file.stat().st_mode)


class ProjectCopy:
    def __init__(self, checkout: Checkout, parent: Path) -> None:
        self._root = checkout.repo.root
        self.folder = parent / self._root.name
        self._has_linked_venv = False
        self._originals: dict[str, _OriginalFile] = {}
        self._overrides: Overrides = {}
        self._clone(checkout.repo)
        for path in checkout.files:
            if "__pycache__" not in path:
                self._bring(self._root / path)
        for path in checkout.ignored:
            self._bring_ignored(self._root / path)

    def _clone(self, repo: Repo) -> None:
        """Builds and tests may ask git for the root or a version. The copy's repository borrows the user's objects."""
        self.folder.mkdir(parents=True)
        git_dir = self.folder / ".git"
        # Inside a git hook, these variables would otherwise point at the user's repository.
        git = GitProcess(self.folder, {"GIT_DIR": str(git_dir), "GIT_INDEX_FILE": str(git_dir / "index")})
        git.run("clone", "--quiet", "--bare", "--shared", "--template=", str(repo.common_dir), str(git_dir), ok=None)
        git.run("config", "core.bare", "false", ok=None)
        git.run("update-ref", "--no-deref", "HEAD", repo.resolve("HEAD"), ok=None)
        git.run("read-tree", "HEAD", ok=None)

    def _place_of(self, source: Path) -> Path:
        return self.folder / source.relative_to(self._root)

    def _bring_ignored(self, source: Path) -> None:
        parts = source.relative_to(self._root).parts
        is_in_a_link = not self._place_of(source).parent.resolve().is_relative_to(self.folder)
        if source.name in _IGNORED_BUILDS or not _CACHES.isdisjoint(parts) or is_in_a_link:
            return
        if source.name != "node_modules" and not _is_venv(source) and _is_large(source):
            self._link(source, source)
        else:
            self._bring(source)

    def _bring(self, source: Path) -> None:
        """Copies a file or folder. Installed packages and virtual environments are linked to instead."""
        target = self._place_of(source)
        is_taken = target.is_symlink() or (target.exists() and not target.is_dir())
        if source.name in _CACHES or is_taken:
            return
        if source.name == "node_modules" and source.is_dir() and not target.exists():
            self._link_packages(source)
        elif source.is_symlink():
            self._link(source, self._redirected(source))
        elif source.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target)
        elif _is_venv(source):
            self._has_linked_venv = True
            self._link(source, source)
        elif source.is_dir() and os.access(source, os.R_OK | os.X_OK):
            target.mkdir(parents=True, exist_ok=True)
            for child in source.iterdir():
                self._bring(child)

    def _link_packages(self, folder: Path) -> None:
        """Links each package by itself, because those of a workspace must lead to the copy's code."""
        for package in folder.iterdir():
            if package.name.startswith("@") and package.is_dir():
                self._link_packages(package)
            elif package.name not in _NODE_CACHES:
                self._link(package, self._redirected(package))

    def _redirected(self, source: Path) -> Path:
        """Returns where a link in the copy must lead: to the copy's own code, or else to the real file."""
        real = Path(os.path.realpath(source))
        if real.is_relative_to(self._root) and "node_modules" not in real.relative_to(self._root).parts:
            return self._place_of(real)
        return real

    def _link(self, source: Path, destination: Path) -> None:
        target = self._place_of(source)
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.symlink_to(destination)

    def apply(self, overrides: Overrides) -> None:
        """Makes the copy differ from the checkout in these files and no others."""
        for path in sorted(self._overrides.keys() - overrides.keys(), reverse=True):
            self._write(path, self._originals[path].content)
        for path, content in overrides.items():
            if path not in self._overrides or self._overrides[path] != content:
                self._write(path, content)
        self._overrides = dict(overrides)

    def _write(self, path: str, content: bytes | None) -> None:
        file = self.folder / path
        if path not in self._originals:
            self._originals[path] = _OriginalFile.read(file)
        if file.is_dir() or not file.parent.resolve().is_relative_to(self.folder):
            return
        file.unlink(missing_ok=True)
        # Python would take bytecode as current for a file of the same size that was written in the same second.
        for bytecode in file.parent.glob(f"__pycache__/{glob.escape(file.stem)}.*.pyc"):
            bytecode.unlink()
        if content is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            file.chmod(self._originals[path].mode)

    def relocated(self, text: str) -> str:
        """Returns a command or a variable with the copy's path wherever it has the checkout's."""
        return re.sub(rf"{re.escape(str(self._root))}(?![\w.-])", lambda _: str(self.folder), text)

    def variables(self, changed: Iterable[str]) -> dict[str, str]:
        """Returns the environment that makes the tests load the copy's code, run afresh and stop at a failure."""
        roots = {self._import_root(path) for path in changed if path.endswith(".py")}
        python_path = [*sorted(str(root) for root in roots if root), self.relocated(os.environ.get("PYTHONPATH", ""))]
        variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, python_path)),
            "PYTHONPYCACHEPREFIX": "",
            "PYTEST_ADDOPTS": f"{os.environ.get('PYTEST_ADDOPTS', '')} --exitfirst",
            "GOFLAGS": f"{os.environ.get('GOFLAGS', '')} -count=1 -failfast".strip(),
        }
        if self._has_linked_venv:
            # `uv run` or `pip install -e .` would install the copy into the user's own environment.
            variables["PIP_DRY_RUN"] = "1"
            variables["UV_NO_SYNC"] = "1"
        return variables

    def _import_root(self, path: str) -> Path | None:
        """Returns the folder from which a module is imported. On PYTHONPATH, it comes before an installed version."""
        for parent in PurePosixPath(path).parents:
            folder = self.folder / parent
            is_project = any((folder / name).exists() for name in _PYTHON_PROJECT_FILES)
            is_root = is_project or parent.name in ("", "src", "lib")
            if is_root and folder.is_dir() and not (folder / "__init__.py").exists():
                return None if any(map(_hides_standard_module, folder.iterdir())) else folder
        return None


def _hides_standard_module(path: Path) -> bool:
    is_module = path.suffix == ".py" or (path / "__init__.py").exists()
    return is_module and path.stem in sys.stdlib_module_names and path.stem != "test"


def _is_venv(path: Path) -> bool:
    return os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110 - `Path.exists` raises in a folder that is not ours


def _is_large(path: Path) -> bool:
    if path.is_symlink():
        return False
    size = path.lstat().st_size
    for folder, _, names in os.walk(path):
        size += sum(max(Path(folder, name).lstat().st_size, _LEAST_BYTES_A_FILE) for name in names)
        if size > LARGEST_COPIED_BYTES:
            break
    return size > LARGEST_COPIED_BYTES
