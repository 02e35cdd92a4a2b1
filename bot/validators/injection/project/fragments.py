"""Finds the parameters that a JSP gets from the pages that include it, and not from a visitor."""

from bot.model.regex import regex
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.templates.dialects import JSP
from bot.validators.source import SourceFile

_MOST_PAGES_SEARCHED = 500
_JSP_SUFFIXES = tuple(JSP.suffixes.split())
_INCLUSION = regex(
    r"""(?s)<(?P<tag>c:import|jsp:include)\s[^<>]{0,200}?(?P<name>[\w.-]{1,100}+)["'][^<>]{0,200}+(?<!/)>"""
    r"""(?P<body>.{0,5000}?)</(?P=tag)>"""
)
_PARAMETER = regex(r"""<(?:c|jsp):param\s++name=["'](\w++)""")


def passed_parameters(file: SourceFile, project: SourceTree) -> set[str]:
    """Returns the names of the parameters that other pages pass when they include this one.

    A page outside `WEB-INF` has none, because a visitor can ask for it directly and choose every parameter.
    """
    application, is_private, _ = file.path.partition("WEB-INF/")
    if not is_private or not file.path.endswith(_JSP_SUFFIXES) or b"param." not in file.data:
        return set()
    paths = [path for path in project.index.paths if path.startswith(application) and path.endswith(_JSP_SUFFIXES)]
    paths = project.own_code(paths)[:_MOST_PAGES_SEARCHED]
    project.read(paths)
    name = file.path.rpartition("/")[2]
    pages = [page for path in paths if (page := project.file(path)) and name in page.text]
    inclusions = [found for page in pages for found in _INCLUSION.finditer(page.text) if found["name"] == name]
    return {parameter for inclusion in inclusions for parameter in _PARAMETER.findall(inclusion["body"])}
