"""The programs inside a template: a page's scripts, and the Java of a JSP."""

import re

from bot.model.regex import regex
from bot.validators.source import EmbeddedCode, Language, SourceFile, code_of, scripts_in, suffix_of

_PAGES = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".njk", ".twig", ".cshtml", ".jsp", ".jspf", ".ejs", ".tmpl")
_TAG_OF_A_LIBRARY = regex(r"""<(?!fmt:param\b)\w+:\w+(?:"[^"]*+"|'[^']*+'|[^<>"'])*+(?:"[^"]*+|'[^']*+)$""")
_JSP_START = "class Page { void service(HttpServletRequest request, HttpServletResponse response, JspWriter out) { "


def programs_in(file: SourceFile) -> list[SourceFile]:
    """Returns the code that the engine can run: the whole of a source file, or the parts of a template."""
    suffix = suffix_of(file.path)
    if file.language or suffix in (".vue", ".svelte"):
        return list(filter(None, [code_of(file)]))
    programs: list[SourceFile] = []
    if suffix in (".jsp", ".jspf") and b"<%" in file.data:
        programs.append(EmbeddedCode(file.path, _java_of(file.text).encode(), Language.JAVA))
    if suffix in _PAGES and b"<script" in file.data:
        script = scripts_in(file.data).decode(errors="replace")
        for start, end, stand_in in (("{%", "%}", ""), ("{#", "#}", ""), ("{{", "}}", "0"), ("<%", "%>", "0")):
            script = without(script, start, end, stand_in)
        programs.append(EmbeddedCode(file.path, script.encode(), Language.JAVASCRIPT))
    return programs


def without(text: str, start: str, end: str, stand_in: str = "") -> str:
    """Returns the text without what stands between these marks. Lines keep their numbers."""
    *closed, tail = text.split(end)
    kept = []
    for part in closed:
        before, opening, inside = part.partition(start)
        kept.append(before + (stand_in + "\n" * inside.count("\n") if opening else end))
    return "".join(kept) + tail


def is_in_tag_attribute(page: str, offset: int) -> bool:
    """Says whether the offset is in an attribute of a JSP tag such as `<c:out>`, which does not go out as it is."""
    return bool(_TAG_OF_A_LIBRARY.search(page[max(0, offset - 400) : offset]))


def _java_of(page: str) -> str:
    """Returns the page as the method that a server would compile it to, on the same lines."""
    page = without(page, "<%--", "--%>")
    java = [_JSP_START]
    position = 0
    while (start := page.find("<%", position)) >= 0 and (end := page.find("%>", start)) >= 0:
        java.append("\n" * page.count("\n", position, start))
        code = re.sub(r"//[^\n\"]{0,300}+\Z", "", page[start + 2 : end])
        if code.startswith(("@", "!")) or (code.startswith("=") and is_in_tag_attribute(page, start)):
            java.append("\n" * code.count("\n"))
        elif code.startswith("="):
            java.append(f" writeToPage({code[1:]}); ")
        else:
            java.append(code)
        position = end + 2
    return "".join(java) + "\n} }"
