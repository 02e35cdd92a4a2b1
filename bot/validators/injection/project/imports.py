"""Finds the files that a file imports, from its text and the list of the project's paths."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from bot.model.regex import regex
from bot.validators.source import SourceFile

_PYTHON_IMPORT = regex(
    r"^[ \t]*+(?:from (?P<module>[\w.]++) import (?P<names>\([^()]{0,5000}+|.*+)|import (?P<modules>.*+))", re.MULTILINE
)
_SCRIPT_IMPORT = regex(r"""(?:\bfrom |\brequire\(|\bimport\()["']([^"'\n]{1,300}+)["']""")
_SCRIPT_ENDINGS = (".ts", ".js", ".tsx", ".jsx", ".mjs", ".cjs", "/index.ts", "/index.js")
_GO_IMPORT = regex(r'^(?:import |\t)(?:[\w.]++ )?"([\w.-]++/[\w./-]++)"$', re.MULTILINE)
_TYPE_IN_USE = regex(r"\b([A-Z]\w++)(?:\.\w++\(|\(| \w++ ?[;,)={])")


class PathIndex:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        self._by_name = defaultdict(list)
        self._by_folder_and_name = defaultdict(list)
        self._by_folder = defaultdict(list)
        for path in sorted(self.paths):
            folder, _, name = path.rpartition("/")
            self._by_name[name].append(path)
            self._by_folder_and_name[folder.rpartition("/")[2], name].append(path)
            self._by_folder[folder].append(path)

    def in_folder(self, folder: str) -> list[str]:
        return self._by_folder.get(folder, [])

    def ending_with(self, ending: str, near: str) -> list[str]:
        """Returns the paths whose last parts are these, the closest to `near` first."""
        folder, _, name = ending.rpartition("/")
        named = (
            self._by_folder_and_name.get((folder.rpartition("/")[2], name), ())
            if folder
            else self._by_name.get(name, ())
        )
        paths = [path for path in named if path == ending or path.endswith(f"/{ending}")]
        if len(paths) < 2:
            return paths
        return sorted(paths, key=lambda path: -len(posixpath.commonprefix([path, near])))


ImportFinder = Callable[[SourceFile, PathIndex], Iterable[str]]


def of_nothing(file: SourceFile, index: PathIndex) -> Iterable[str]:
    return ()


def of_python(file: SourceFile, index: PathIndex) -> Iterator[str]:
    for statement in _PYTHON_IMPORT.finditer(file.text):
        if module := statement["module"]:
            joint = "" if module.endswith(".") else "."
            modules = [module, *(module + joint + name for name in re.findall(r"\w+", statement["names"]))]
        else:
            modules = re.findall(r"[\w.]+", statement["modules"])
        for name in modules:
            yield from _python_module(name, file.path, index)


def _python_module(name: str, importer: str, index: PathIndex) -> Iterator[str]:
    relative = name.lstrip(".").replace(".", "/")
    dots = len(name) - len(name.lstrip("."))
    endings = (f"{relative}.py", posixpath.join(relative, "__init__.py"))
    if dots:
        package = "/".join(importer.split("/")[:-dots])
        yield from index.paths.intersection(posixpath.join(package, ending) for ending in endings)
        return
    for ending in endings:
        for path in index.ending_with(ending, importer):
            # `import json` does not mean `shop/json.py` if `shop` is a package.
            if f"{path.removesuffix(ending)}__init__.py" not in index.paths or path == ending:
                yield path
                return


def of_script(file: SourceFile, index: PathIndex) -> Iterator[str]:
    for specifier in _SCRIPT_IMPORT.findall(file.text):
        module = re.sub(r"\.[cm]?[jt]sx?$", "", specifier)
        if module.startswith("."):
            base = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), module))
            candidates = [path for ending in _SCRIPT_ENDINGS if (path := base + ending) in index.paths]
        else:
            # An alias such as `@/lib/db` or `src/db`. A bare name is a package.
            base = re.sub(r"^(?:[@~$]/|[@~$#])", "", module)
            is_package = base == module and "/" not in module
            endings = () if is_package else _SCRIPT_ENDINGS
            candidates = [path for ending in endings for path in index.ending_with(base + ending, file.path)]
        yield from candidates[:1]


def of_java(file: SourceFile, index: PathIndex) -> Iterator[str]:
    return _files_of_types(file, index, ".java")


def of_csharp(file: SourceFile, index: PathIndex) -> Iterator[str]:
    return _files_of_types(file, index, ".cs")


def _files_of_types(file: SourceFile, index: PathIndex, suffix: str) -> Iterator[str]:
    """A class is in the file of its name. An interface stands for the class that convention names after it."""
    for name in dict.fromkeys(_TYPE_IN_USE.findall(file.text)):
        bare = re.sub(r"^I(?=[A-Z][a-z])", "", name)
        for stem in dict.fromkeys((f"{bare}Impl", bare, name)):
            yield from index.ending_with(stem + suffix, file.path)[:1]


def of_go(file: SourceFile, index: PathIndex) -> Iterator[str]:
    folders = [posixpath.dirname(file.path)]
    for package in _GO_IMPORT.findall(file.text):
        parts = package.split("/")
        endings = ["/".join(parts[start:]) for start in range(1, len(parts))]
        # The module's root is the repository's, or a folder above this file.
        roots = ["", *(file.path[: slash.end()] for slash in re.finditer("/", file.path))]
        candidates = (root + ending for ending in endings for root in roots)
        if "." in parts[0] or not _is_standard(parts[0]):
            folders += [folder for folder in candidates if index.in_folder(folder)][:1]
    for folder in folders:
        yield from (path for path in index.in_folder(folder) if path.endswith(".go"))


def _is_standard(root: str) -> bool:
    return root in ("net", "os", "io", "path", "encoding", "crypto", "database", "html", "text", "log", "mime")
