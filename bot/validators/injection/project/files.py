"""One side of a change, read as far as the analysis needs. Each read may be a fetch, so files are read by levels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from bot.model.files import FileKind, Tree, read_available
from bot.model.limits import SOURCE_BYTES
from bot.model.regex import regex
from bot.validators.injection.catalogs.conventions import plain
from bot.validators.injection.catalogs.variable_names import words_of
from bot.validators.injection.exposures import SinkSite
from bot.validators.injection.project.focus import Focus, Region
from bot.validators.injection.project.imports import PathIndex
from bot.validators.injection.project.outline import CALLED_NAME, FunctionSpan, Outline, any_between
from bot.validators.injection.support import SUPPORT
from bot.validators.injection.templates import outputs
from bot.validators.minified import is_minified
from bot.validators.source import Language, SourceFile, source_of

_MOST_CALLS_DEEP = 4
_LEVELS_READ_AHEAD = 3
_MOST_IMPORTED_FILES = 300
_REEXPORTERS = ("__init__.py", "index.js", "index.ts")
_RENDERED_TEMPLATE = regex(rb"""(?:render\w*+|TemplateResponse)\(\s*+(?:[\w.]++,\s*+)?["']([\w/.-]++)["']""")


class SourceTree:
    def __init__(self, tree: Tree | None, is_own_code: Callable[[str], bool] = lambda _: True) -> None:
        """Data is followed only into the files that pass `is_own_code`. Without a tree there are no other files."""
        self._tree = tree
        self._is_own_code = is_own_code
        self._files: dict[str, SourceFile | None] = {}
        self._outlines: dict[str, Outline | None] = {}
        self._imports: dict[Outline, list[str]] = {}
        self._visible: dict[Outline, dict[bytes, list[FunctionSpan]]] = {}
        self._leads: dict[tuple[FunctionSpan, int], bool] = {}
        self._raw_outputs: dict[str, list[tuple[SinkSite, list[str]]]] = {}
        self.bytes_read = 0

    @cached_property
    def index(self) -> PathIndex:
        return PathIndex(self._tree.files() if self._tree else ())

    def own_code(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if self._is_own_code(path)]

    def read(self, paths: Iterable[str]) -> None:
        unread = [path for path in dict.fromkeys(paths) if path not in self._files]
        self._files |= dict.fromkeys(unread)
        if not unread or self._tree is None:
            return
        for path, blob in read_available(self._tree, unread, SOURCE_BYTES).items():
            if blob.data is not None and blob.kind is FileKind.FILE:
                file = source_of(path, blob.data)
                self._files[path] = None if is_minified(file) else file
                self.bytes_read += blob.size

    def file(self, path: str) -> SourceFile | None:
        self.read([path])
        return self._files[path]

    def outline(self, path: str) -> Outline | None:
        if path not in self._outlines:
            file = self.file(path)
            self._outlines[path] = Outline(file) if file and file.language in SUPPORT else None
        return self._outlines[path]

    def read_ahead(self, focuses: Iterable[Focus]) -> None:
        """Reads the files that these parts call into, and those that they call in turn, a level at a time."""
        level = [(focus.outline, region) for focus in focuses if focus.outline.inputs for region in focus.regions]
        templates = [path for outline, region in level for _, path in self._rendered(outline, region)]
        seen: set[FunctionSpan] = set()
        for _ in range(_LEVELS_READ_AHEAD):
            imported = [path for outline, _ in level for path in self._direct_imports(outline)]
            self.read([*imported, *templates])
            self.read(path for outline, _ in level for path in self.imports_of(outline))
            called = {span for outline, region in level for span in self._callees(outline, *region)} - seen
            seen |= called
            level = [(span.outline, (span.start, span.end)) for span in called]

    def imports_of(self, outline: Outline) -> list[str]:
        """Returns the files that it imports, with those that an imported package's index passes on."""
        paths = list(self._direct_imports(outline))
        for path in self._direct_imports(outline):
            if path.endswith(_REEXPORTERS) and (index := self.outline(path)):
                paths += self._direct_imports(index)
        return list(dict.fromkeys(paths))[:_MOST_IMPORTED_FILES]

    def _direct_imports(self, outline: Outline) -> list[str]:
        if outline not in self._imports:
            paths = dict.fromkeys(outline.support.imported_files(outline.file, self.index))
            paths.pop(outline.path, None)
            self._imports[outline] = self.own_code(paths)[:_MOST_IMPORTED_FILES]
        return self._imports[outline]

    def _visible_from(self, outline: Outline) -> dict[bytes, list[FunctionSpan]]:
        """Returns the functions of the files that it imports, by name."""
        if outline not in self._visible:
            paths = self.imports_of(outline)
            self.read(paths)
            visible: dict[bytes, list[FunctionSpan]] = defaultdict(list)
            for imported in filter(None, map(self.outline, paths)):
                for name, spans in imported.functions_by_name.items():
                    visible[name] += spans
            self._visible[outline] = dict(visible)
        return self._visible[outline]

    def resolve(self, caller: Outline, call_path: str) -> FunctionSpan | None:
        """Returns the function of another file that a dotted path calls, if there is little doubt which it is."""
        *owners, name = call_path.split(".")
        candidates = self._visible_from(caller).get(name.encode(), [])
        owner_names = {_bare_name(owner) for owner in owners} - {""}
        named = [span for span in candidates if owner_names & _names_of_module(span.outline.path)]
        if not named and (not owners or len(words_of(name)) > 1):
            named = candidates  # Nothing names the file, but the function's own name is particular enough.
        return named[0] if len({span.outline for span in named}) == 1 else None

    def _callees(self, outline: Outline, start: int, end: int) -> list[FunctionSpan]:
        return [span for name in outline.called_names(start, end) for span in self._functions_named(outline, name)]

    def _functions_named(self, outline: Outline, name: bytes) -> list[FunctionSpan]:
        elsewhere = self._visible_from(outline).get(name, [])
        if outline.language is Language.GO and len({span.outline for span in elsewhere}) > 1:
            elsewhere = []  # Whole packages are in sight, in which names such as `String` and `Close` abound.
        return [*outline.functions_by_name.get(name, ()), *elsewhere]

    def leads_to_sink(self, span: FunctionSpan, depth: int = _MOST_CALLS_DEEP) -> bool:
        """Says whether the function holds a sink, or names one that does, within a few calls."""
        if (span, depth) not in self._leads:
            outline = span.outline
            leads = any(
                any_between(sinks, span.start, span.end) for sinks in (outline.plain_sinks, outline.input_sinks)
            )
            if not leads and depth > 1:
                callees = self._callees(outline, span.start, span.end)
                leads = any(self.leads_to_sink(callee, depth - 1) for callee in callees if callee is not span)
            self._leads[span, depth] = leads
        return self._leads[span, depth]

    def is_way_to_sink(self, caller: Outline, name: bytes) -> bool:
        return any(map(self.leads_to_sink, self._functions_named(caller, name)))

    def calls_towards_sinks(self, focus: Focus) -> list[int]:
        """Returns the offsets of the calls in focus that may lead to a sink, or that render a template with one."""
        outline = focus.outline
        offsets = []
        leads: dict[bytes, bool] = {}
        for region in focus.regions:
            for call in CALLED_NAME.finditer(outline.file.data, *region):
                if call[1] not in leads:
                    leads[call[1]] = self.is_way_to_sink(outline, call[1])
                if leads[call[1]]:
                    offsets.append(call.start())
            offsets += [offset for offset, path in self._rendered(outline, region) if self._raw_outputs_in(path)]
        return offsets

    def raw_outputs(self, caller: Outline, template: str) -> Sequence[tuple[SinkSite, list[str]]]:
        """Returns the places where a template writes a variable unescaped, each with the variable's dotted path."""
        path = self._template_path(caller, template)
        return self._raw_outputs_in(path) if path else ()

    def _raw_outputs_in(self, path: str) -> Sequence[tuple[SinkSite, list[str]]]:
        if path not in self._raw_outputs:
            file = self.file(path)
            self._raw_outputs[path] = list(outputs.raw_variables(file)) if file else []
        return self._raw_outputs[path]

    def _rendered(self, outline: Outline, region: Region) -> list[tuple[int, str]]:
        calls = _RENDERED_TEMPLATE.finditer(outline.file.data, *region)
        places = [(call.start(), self._template_path(outline, call[1].decode())) for call in calls]
        return [(offset, path) for offset, path in places if path]

    def _template_path(self, caller: Outline, template: str) -> str | None:
        endings = [template.lstrip("/") + suffix for suffix in ("", ".ejs", ".hbs", ".pug")]
        paths = [path for ending in endings for path in self.index.ending_with(ending, caller.path)]
        return next(iter(self.own_code(paths)), None)


def _bare_name(name: str) -> str:
    """`IOrderService`, `order_service` and `OrderServiceImpl` all name the same thing."""
    return plain(re.sub(r"^I(?=[A-Z][a-z])|Impl$|[-.]", "", name))


def _names_of_module(path: str) -> set[str]:
    folder, _, name = path.rpartition("/")
    names = {_bare_name(name.rpartition(".")[0])}
    if name.endswith(".go") or name in _REEXPORTERS:
        names.add(_bare_name(folder.rpartition("/")[2]))
    return names
