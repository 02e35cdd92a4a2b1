"""Tells from a file's path and header how much is worth saying about it."""

from bot.model.regex import regex

_LARGEST_OWN_SCRIPT = 300_000
_JAVA_PACKAGE = regex(r"(?:^|/)(?:java|com|org)/.*\.java$")
_NO_REQUESTS = regex(
    r"(?i)(?:^|/)(?:migrations?|migrate|vendors|third.?party|alembic|versions|\w+test|upgrades?|seeds?|benchmarks?)/"
    r"|^(?:scripts?|tools)/|(?:^|/)bin/|management/commands/|migrat(?:e|ions?|or)\.\w+$"
)
_EXAMPLE = regex(
    r"(?i)(?:^|/)(?:docs?|examples?(?:[_-]\w+)?|samples?|\w*demos?)/|(?:^|/)(?:test|mock|dev)[-_]?server\."
)
_LIBRARY_FOLDER = regex(
    r"(?i)(?:^|/)(?:static|public|assets|resources|wwwroot)/(?:[^/]+/){0,2}(?:plugins|libs?)/[^/]+/"
)
_LIBRARY_BANNER = regex(rb"(?s)\A\s*+/[*/].{0,600}?(?:\bv?\d+\.\d+\.\d+|MIT [lL]icen[sc]e|[lL]icensed under the MIT)")


def is_example(path: str) -> bool:
    """Says whether the file is there to show or try something. A package such as `com.example` does not count."""
    return bool(_EXAMPLE.search(_JAVA_PACKAGE.sub("/", path)))


def gets_warnings(path: str, data: bytes) -> bool:
    """Code that no request reaches gets no warnings, and nor does a copy of a library."""
    if path.endswith(".js") and _is_library(path, data):
        return False
    return not _NO_REQUESTS.search(path) and not is_example(path)


def _is_library(path: str, data: bytes) -> bool:
    return len(data) > _LARGEST_OWN_SCRIPT or bool(_LIBRARY_BANNER.match(data) or _LIBRARY_FOLDER.search(path))
