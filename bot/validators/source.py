"""A file as validators see it. Its syntax tree is built only if someone asks for it."""

import codecs
import re
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from bot.model.files import text_of
from bot.model.regex import regex
from bot.validators.languages import Language, language_of, parse, suffix_of

__all__ = [
    "TEMPLATE_SUFFIXES",
    "EmbeddedCode",
    "Language",
    "SourceFile",
    "code_of",
    "is_code",
    "language_of",
    "scripts_in",
    "source_of",
    "suffix_of",
]

TEMPLATE_SUFFIXES = frozenset(
    {".html", ".htm", ".jinja", ".jinja2", ".j2", ".njk", ".twig", ".djhtml", ".cshtml", ".razor", ".vue", ".svelte"}
    | {".ejs", ".hbs", ".handlebars", ".mustache", ".jsp", ".jspf", ".tag", ".aspx", ".ascx", ".master"}
    | {".pug", ".jade", ".tmpl", ".gohtml", ".tpl", ".mako", ".ftl", ".ftlh"}
)

# A file that starts as UTF-16 may go on as UTF-8, after two shells appended to it. Decoding would hide that part.
_PLAIN_TEXT = regex(rb"[ -~]{24}")
_RAZOR_CODE = regex(rb"^[ \t]*@(?:code|functions)\b", re.MULTILINE)
# A component's own script starts a line or follows another block. An attribute may hold `>`, as in `generic="A<B>"`.
_SCRIPT_START = regex(
    rb"""(?:^|</template>|</script>|</style>)[ \t]*<script\b(?:"[^"]{0,500}"|'[^']{0,500}'|[^<>"']){0,500}+>""",
    re.MULTILINE,
)


@dataclass(frozen=True)
class SourceFile:
    path: str
    data: bytes

    @property
    def language(self) -> Language | None:
        return language_of(self.path)

    @cached_property
    def text(self) -> str:
        return text_of(self.data)

    @cached_property
    def root(self) -> Node:
        assert self.language, "only files in a known language have a syntax tree"
        return parse(self.language, self.data)


@dataclass(frozen=True)
class EmbeddedCode(SourceFile):
    """The program inside a component or a page, on the lines where that file has it."""

    written_in: Language

    @property
    def language(self) -> Language:
        return self.written_in


def source_of(path: str, data: bytes) -> SourceFile:
    """Returns the file as UTF-8 with plain line ends.

    NUL bytes are dropped too, because one is enough to make git, and so a reviewer's diff, treat a file as binary.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not _PLAIN_TEXT.search(data):
        data = data.decode("utf-16", errors="replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").replace(b"\r\n", b"\n")
    if language_of(path):
        # Compilers end a comment at a lone carriage return, and so must the parsers here.
        data = data.replace(b"\r", b"\n")
    return SourceFile(path, data)


def is_code(path: str) -> bool:
    return language_of(path) is not None or suffix_of(path) in TEMPLATE_SUFFIXES


def code_of(file: SourceFile) -> SourceFile | None:
    """Returns what can be parsed in a file: all of it, the script of a component, or the C# of a Razor page."""
    if file.language:
        return file
    suffix = suffix_of(file.path)
    if suffix in (".razor", ".cshtml"):
        return EmbeddedCode(file.path, _razor_code(file.data), Language.CSHARP)
    if suffix in (".vue", ".svelte"):
        return EmbeddedCode(file.path, scripts_in(file.data), Language.TYPESCRIPT)
    return None


def _razor_code(page: bytes) -> bytes:
    markup, *blocks = _RAZOR_CODE.split(page)
    usings = [line[1:] + b";" if line.startswith(b"@using ") else b"" for line in markup.split(b"\n")]
    return b"class Component".join([b"\n".join(usings), *blocks])


def scripts_in(component: bytes) -> bytes:
    """Returns the code of the `script` elements, on the lines where it stands."""
    scripts = []
    position = 0
    while opening := _SCRIPT_START.search(component, position):
        end = component.find(b"</script>", opening.end())
        if end < 0:
            end = len(component)
        skipped_lines = component.count(b"\n", position, opening.end())
        scripts.append(b"\n" * skipped_lines + component[opening.end() : end])
        position = end
    return b";".join(scripts)
