"""The vocabulary of the catalogs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NamedTuple

from bot.validators.injection.risks import ALL, CODE, HOST, HTML, MARKUP, PATH, REDIRECT, SHELL, SQL, URL

REQUEST, RESPONSE, WRITER, REGEX = "<request>", "<response>", "<writer>", "<regex>"

DATABASE_NAMES = (
    r"(?i:sql|jdbc|database|conn|cursor|statement|stmt|session|entitymanager|engine|pool|knex|sequelize|prisma|dao"
    r"|datasource|queryrunner|transaction|querybuilder|clickhouse)"
    r"|(?:\b|_)(?i:db|tx|trx|cur|curs|con|cnx|em|pg|st)(?:\b|_)|D[Bb]\b|\bdb[A-Z]"
)
RECEIVER = "<receiver>"
"""Among a sink's arguments, this stands for the object that the method is called on."""
REGISTERED = "<registered>"
"""The mark of a function that is handed to the framework by a call, rather than by a decorator."""


class Is(NamedTuple):
    """The value plays a role, under which its members are listed."""

    role: str


class Source(NamedTuple):
    structured: bool = False
    risks: int = ALL
    is_percent_encoded: bool = False
    """A browser encodes it, so it is only worth a warning until the program decodes it."""


class Sink(NamedTuple):
    risk: int
    at: tuple[int | str, ...] = (0,)
    """The arguments that matter, by position or name. Empty for all."""
    certain: bool = True
    """False for a name so common that it counts only on a database object, or with text that reads as SQL."""
    after_context: bool = False
    """A first argument that is a context does not count."""
    is_body: bool = False
    """It writes the response, so the content type decides whether this is HTML."""
    is_html_by_default: bool = True
    is_sniffed: bool = False
    """Without a content type, the server takes one from how the body starts."""
    text_only: bool = False
    """Collections and objects are sent as JSON."""
    formats: bool = False
    """The arguments are a format and its values."""
    warns: bool = True
    """False where it is usual to pass a variable, so that only request data is worth a word."""
    gives: str = ""
    takes_fragment: bool = False
    """It takes a piece of a statement, such as the column to sort by, so there are no SQL words to know it by."""
    shown_as: str = ""
    """What messages call it, if not by its name."""


class Cleans(NamedTuple):
    risks: int
    codec: str = ""


class Decodes(NamedTuple):
    codec: str


class As(NamedTuple):
    """A function that does what this method of its first argument would."""

    method: str
    of_second: bool = False
    """The method is one of its second argument instead."""


class Makes(NamedTuple):
    kind: Literal["LIST", "MAP", "BUILDER"]
    of_arguments: bool = False
    """The arguments are the content, not something to copy."""


class Does(NamedTuple):
    """One of the behaviours that `library` and `intrinsics` spell out."""

    what: Literal[
        "wrap", "parse", "look_up", "serialize", "export", "set_type", "fill", "compile", "abort", "pass_on", "count",
        "choose", "print", "share",
    ]  # fmt: skip


Effect = Is | Source | Sink | Cleans | Decodes | As | Makes | Does

TEXT, STRUCTURE = Source(), Source(structured=True)
OWN_ADDRESS = Source(risks=ALL & ~URL & ~PATH)
"""The address that was asked for, which the framework has already matched against its routes."""
HOST_HEADER = Source(risks=SQL | SHELL | CODE)
"""Nobody can make another person's browser send a host's name that holds markup."""
BROWSER_TEXT = Source(risks=MARKUP | SQL | CODE)
ESCAPES_HTML = Cleans(MARKUP, "html")
OPENS_FILE, FETCHES, RUNS_CODE, REDIRECTS = Sink(PATH), Sink(HOST), Sink(CODE), Sink(REDIRECT)
RUNS_COMMAND = Sink(SHELL, at=())
WRAPS, PARSES, LOOKS_UP, SERIALIZES = Does("wrap"), Does("parse"), Does("look_up"), Does("serialize")
SETS_TYPE, FILLS, COMPILES, ABORTS = Does("set_type"), Does("fill"), Does("compile"), Does("abort")
PASSES_ON, COUNTS, CHOOSES = Does("pass_on"), Does("count"), Does("choose")
EXPORTS, PRINTS, SHARED_OBJECT = Does("export"), Does("print"), Does("share")
RAW_HTML = Sink(HTML)
WRITES = Sink(HTML, is_body=True, gives=WRITER)
WRITES_FORMAT = Sink(HTML, is_body=True, formats=True, gives=WRITER)


class Route(NamedTuple):
    """How to tell a request handler from the marks on it and its class. All patterns are regular expressions."""

    marks: str
    file: str = ""
    """What the file must mention."""
    binds: str = ""
    """The declared types of parameters that are filled from the request."""
    returns_html: str | None = None
    """The marks under which a returned string is a page."""
    whole_path: str = ""
    """If its parameters are parts of the path, the mention that lets the parameter `NAME` hold slashes."""


@dataclass(frozen=True)
class Routing:
    """How a language's frameworks hand requests to functions. All patterns are regular expressions."""

    routes: tuple[Route, ...] = ()
    registration: str = ""
    """A call that registers handlers. The words in its first group are their names."""
    verbs: tuple[str, ...] | None = None
    """The methods that a class's bases can make into handlers. None for all."""
    class_prefix: str = ""
    """A mark on a class that only sets a prefix for its routes, and makes no handler of its other methods."""
    fixed_path: str = ""
    """The mark of a route whose path has no variable part."""
    other_type: str = ""
    """A mark that declares a content type other than HTML."""
    injected: str = ""
    """A mark on a parameter which shows that the framework supplies it from elsewhere."""
    constrained: str = ""
    """A mark on a parameter which shows that the framework checks it first."""
    converted: str = ""
    """A route's mention of the parameter `NAME` that admits only some values."""
    segment: str = ""
    """A route's mention of the parameter `NAME` as one segment of the path, which cannot hold a slash."""
    untyped: str = ""
    """What the route must say of a parameter `NAME` that has no declared type, for it to be request data."""


def expand(rules: Mapping[str, Effect]) -> dict[str, Effect]:
    """A key lists dotted paths with spaces between; `a.b|c` stands for `a.b` and `a.c`."""
    return {
        ".".join(segments): effect
        for paths, effect in rules.items()
        for path in paths.split()
        for segments in product(*(segment.split("|") for segment in path.split(".")))
    }


@dataclass(frozen=True)
class Catalog:
    paths: Mapping[str, Effect]
    """`name` matches only itself, `owner.name` the end of any path, and `.name` that member of anything."""
    inputs: str
    """A regular expression that every file with request data matches."""
    outputs: str
    """One that matches wherever a page may be written to the response."""
    parameters: Mapping[str, Effect] = field(default_factory=dict)
    """What a function that nothing in the file calls is given: by a parameter's `@mark`, type or name."""
    assigned: Mapping[str, Effect] = field(default_factory=dict)
    """What assigning to a path does."""
    routing: Routing = Routing()
    writes: str = ""
    """A regular expression for a call that may write to a response that a field holds."""
    view_data: str = ""
    """One for the names of methods that leave data for a page that does not escape it."""
    has_default_imports: bool = False
    """Whether a module goes by a name of the importer's choice, which then follows the module's own in a path."""
    is_typed: bool = False
    capitalises_methods: bool = False
    implicit_this: bool = False
    divides_whole: bool = False
    """Whether `/` on whole numbers drops the fraction."""
    replaces_once: bool = False
    """Whether `replace` with a string stops after the first match."""

    def find(self, path: str, table: Mapping[str, Effect] | None = None) -> Effect | None:
        table = self.paths if table is None else table
        if "." not in path:
            return table.get(path)
        *outer, owner, member = path.split(".")
        effect = table.get(path) or table.get(f"{owner}.{member}")
        if not effect and outer and self.has_default_imports and not outer[-1].startswith("<"):
            effect = table.get(f"{outer[-1]}.{member}")
        return effect or table.get(f".{member}")
