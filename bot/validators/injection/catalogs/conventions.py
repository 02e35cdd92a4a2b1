"""What the name of a function from elsewhere says about it, in any language.

Patterns see `owner.name` in lower case without underscores. The first that matches counts.
"""

import re
from functools import lru_cache

from bot.model.regex import regex
from bot.validators.injection.catalogs.effects import (
    DATABASE_NAMES,
    EXPORTS,
    LOOKS_UP,
    SERIALIZES,
    Cleans,
    Decodes,
    Effect,
)
from bot.validators.injection.risks import ALL, MARKUP, PATH, SHELL, SQL, URL

RENDERS = Cleans(MARKUP, "template")

_BASE64 = r"b(?:ase)?(?:64|32|85)|(?:std|url)encoding\."
_TOOLBOX = r"(?:utils?|helpers?|strings|texts|tools)"
_NAMES: tuple[tuple[str, Effect], ...] = (
    (rf"(?:{_BASE64}).*decode|decode.*base64|(?:from|parse)base64|\batob$|getdecoder\.|a2b", Decodes("base64")),
    (rf"(?:{_BASE64}).*encode|encode.*base64|(?:to|print)base64|\bbtoa$|getencoder\.|b2a", Cleans(ALL, "base64")),
    (r"unhexlify|fromhex|parsehex|hex.*decode|decodehex", Decodes("hex")),
    (r"hexlify|tohex|hex.*encode|encodehex", Cleans(ALL, "hex")),
    (r"(?<!sec)ur[il].*(?:decode|unescape)|decode\w*ur[il]|unquote|unescapedata|querystring\.unescape", Decodes("url")),
    (r"encodeuri", Cleans(MARKUP, "url")),
    (r"(?<!sec)ur[il].*(?:encode|escape)|encode\w*ur[il]|parse\.quote|\bquoteplus|escapedata", Cleans(ALL, "url")),
    (r"unescape|(?:html|\bhe\.|entities).*decode|decode\w*html", Decodes("html")),
    (r"(?:escape|encode|saniti[sz]e|quote)\w*(?:sql|literal|ident|id$|name$)|sql.*(?:escape|saniti[sz]e)", Cleans(SQL)),
    (r"(?:conn|connection|pool|db|client|sequelize|converters)\.(?:escape|quote)\w*$|\.enquote", Cleans(SQL)),
    (r"readfile\w*$|\bfiles?\.read\w+$|^open$|\b(?:fs|os)\.(?:open|createreadstream)$", LOOKS_UP),
    (r"(?:date|time|format)\w*\.parse$|parse_?(?:date|time)\w*$", Cleans(ALL)),
    (r"placeholder\w*$", Cleans(SQL)),
    (r"(?:shlex|shell)\w*\.?(?:escape|quote)|escapeshell", Cleans(SHELL)),
    (r"\b(?:re|regexp?|glob)\.(?:escape|quote)", Cleans(0)),
    (r"(?:saniti[sz]e|safe|secure|clean)\w*(?:path|file|dir|join)|basename$", Cleans(PATH)),
    (r"(?:saniti[sz]e|safe|local)\w*(?:url|redirect)", Cleans(URL | MARKUP)),
    (r"(?<!html)(?<!html\.)(?<!js)escapestring$|mysql\w*\.escape", Cleans(SQL)),
    (
        r"(?:escape|encode|clean|strip|filter|safe)\w*(?:html|xml|xss|tags)|\bencode\.for|encodefor",
        Cleans(MARKUP, "html"),
    ),
    (
        r"(?:html|xml|xss|\bhe\.).*(?:escape|encode|clean)|\b(?:esc|escape|xss)$|purify|(?:replace|add|html)entities"
        r"|removehtml|removexss|escapejs",
        Cleans(MARKUP, "html"),
    ),
    (r"saniti[sz]e", Cleans(MARKUP | PATH | SHELL | URL, "html")),
    (r"\b(?:md5|sha\d+)\w*$|digest\w*$|hash(?:code)?$|\b(?:slugify|securefilename|count|exists)$", Cleans(ALL)),
    (r"\b(?:urlfor|gettemplate|processtemplate|transformindex)\w*$", Cleans(MARKUP | URL)),
    # A template escapes what it is given. A Markdown renderer passes raw HTML on.
    (
        rf"^(?!\w*{_TOOLBOX}\.render$|.*(?:markdown|marked|markup|\bmd\b|md$|wiki|bbcode|richtext)).*\brender\w*$",
        RENDERS,
    ),
    (r"\.to(?:rss|atom|xml|csv|m3u8?|ical)$|\.xmlcontent$", EXPORTS),
    (r"^(?!.*(?:string|text|char|json|type\b))\w+\.valueof$", Cleans(ALL)),
    (r"(?:json|jsonstring|response|redirect\w*|todict|asdict|dump|serialize|sendfile|error)$", SERIALIZES),
    (r"\b(?:find|fetch|query|lookup|get|load|read|list|search)\w*by(?!te)\w*$|or404$|objects\.\w+$", LOOKS_UP),
    (rf"^(?!\w*{_TOOLBOX}\.).*\b(?:find|fetch|query|lookup)(?!\w*(?:param|string|value|header|cookie))\w*$", LOOKS_UP),
)
_COMPILED = [(regex(pattern), effect) for pattern, effect in _NAMES]

DATABASE = regex(DATABASE_NAMES)
TAKES_ONLY_SQL = regex(r"Statement\.|Jdbc|^(?:typeorm\.)?Repository\.query$")
RUNS_PREPARED = regex(r"(?i:stmt|statement|prepared)\w*(?:\.\w+)?\.(?:Exec|Query(?:Row)?)(?:Context)?\(")
"""In Go, a prepared statement has the same methods as a database. Their arguments are then only parameters."""
BUILDS_QUERY = regex(r"\b(?:Select|From|Model|Table|Where)\(")
"""A chain of calls with one of these in it builds a query."""
EVERYDAY_METHODS = frozenset({"get", "all", "any", "one", "each", "run", "select", "update", "fetch"})
"""Even on a database object, these run SQL only if their text reads as SQL."""
SHELLS = regex(r"(?:^|[/\\])(?:(?:ba|z|da)?sh|cmd|powershell|pwsh)(?:\.exe)?$")
VALIDATOR = regex(r"(?<!in)valid|(?<!un)safe|(?<!dis)(?<!not)allowed|whitelisted|isuuid|ismongoid")
ASSERTION = regex(r"^(?:validate|check|verify|ensure|assert|require)")
"""A function of such a name throws if it does not like its argument."""
GUARD = regex(
    r"valid|safe|allow|whitelist|^(?:check|verify|ensure|assert|require|is|has|can)|(?:starts|ends)with|contains"
    r"|includes"
    r"|indexof|match|^test$|^search$|relative|^rel$|commonp|^urlparse$|^urlsplit$"
)
"""A function of such a name looks at its argument in order to refuse some values."""
TRANSLATION = regex(r"(?:^|\.)(?:_+l?|\$?tc?|[tT]r|[un]?gettext\w*|translate|instant|getMessage|getLocalized\w*)$")
LOGGING = regex(r"(?i)(?:^|\.)_?(?:log|logger|logging|console)\.\w+$|(?:^|\.)log$")
NOT_A_SINK = regex(
    r"(?i)(?<![a-z])log(?!in)|(?-i:Log)(?!in)|debug|\b(?:info|warn\w*|trace|print\w*|fatal\w*|console|errorf|expect"
    r"|format|sprintf|join|concat|replace|val)\b"
    r"|exception|assert|json|dedent|strip|parse|quote"
)
"""SQL or markup that is handed to such a function is only being reported or reworked."""
TAKES_SQL_AS_KEY = regex(r"(?i)cache|hash|(?:^|\.)(?:try\w+|remove|contains\w*)$")
"""SQL that is handed to such a function serves as a key, and is not run."""
NOT_INPUT = regex(r"user|session|auth|csrf|token|locale|lang|context|ctx|principal|account|claim|config|nonce|^next$")
"""What is got from the request under such a name is the server's own knowledge."""
_ACTION = regex(r"(?i)(?:get|create|update|delete|save|send|serve|dispatch|resolve)\w|\w*(?:download|commit)")
_RECORD = regex(r"(?i)(?:result|response|resp?|data|json|validation|rows|items|list|status|info|obj|ret)s?$")
_SERVICE_CALL = regex(
    r"(?i)(?:validate|check|add|remove|set|log[io]n|register|search|list|load|sync|import|toggle|post$)"
)
_TEXT = regex(r"(?i)html|sql|clause|message|greeting|label")
STORE = regex(r"(?:(?:\b|_)(?:db|dao|repo|repository|cache|redis|store)|D[Bb]|Dao|DAO|Repo|Repository|Cache|Store)$")
_KEEPS_INPUT = regex(
    r"(?i:param|query|header|cookie|form|body|arg|input|value|field|wrap|parse"
    r"|split|string|text|decode|ur[il]|path|extract|next|^get$|^of$|^read|^request$|list|join|byte|char"
    r"|trim|strip|lower|upper|replace|concat|format|normali[sz]e|combine|^resolve$|^abs$|^clean$|^from$|^sorted$|revers"
    r"|markdown|marked|unwrap|^to[A-Z_]|copy|clone|truncate|pad"
    r"|^(?:first|last|filter|map|zip|collect|encode|plus|append)$"
    r"|^orelse|compress|escapejava$)"
)
_REWORKS_TEXT = regex(
    r"(?i:split|string|_text|decode|encode|unquote|ur[il]|join|trim|strip|lower|upper|replace|concat|format"
    r"|^(?:get|to|from|as)?_?(?:byte|char)(?:s|array|acter)?$|normali[sz]ed?$|combine|revers|^(?:deep_?)?copy|clone|truncate|pad|compress|escapejava|markdown|marked|unwrap"
    r"|^(?:parse(?:_?qsl?)?|resolve|abs\w*|realpath|clean|from|of|sorted|read\w*|plus|append|orelse\w*|valueof)$"
    r"|^(?:first|last|filter|map|zip|collect|next\w*|to_?(?:list|array|path|file))$)"
    r"|(?:File|Path|Reader|Stream|Buffer|Scanner|Decoder|Wrapper|Cookie|Reference|Form|Error|Exception)$"
)
_NO_TEXT = regex(
    r"^(?:[iI]s|[hH]as|[cC]an)[A-Z_]|(?:_|[a-z](?=[A-Z]))"
    r"(?i:int|integer|long|float|bool|boolean|number|timestamp|datetime)$"
)
READS_REQUEST = regex(
    r"(?i)param|query|header|cookie|form|body|arg|input|value|field|wrap|parse|^(?:get|read|of|from)|request"
)
"""A function of such a name, if it is given the request, returns some of its text."""
_SCHEMA = regex(r"(?i)schema|validator|serializer")
_TEXT_MODULES = frozenset(
    {"strings", "bytes", "string", "String", "StringUtils", "Strings", "textwrap", "itertools", "functools", "Arrays"}
    | {"Collections", "Objects", "Optional", "Stream", "Buffer", "_", "lodash", "fmt", "path", "filepath", "Path", "re"}
)
_VERB = regex(r"(?:Get|Create|Update|Build|Generate|Make|Load|Save|Do|Run|Send|Handle|Process|Resolve)(?![a-z])")
NUMBER = regex(
    r"(?:\w+\.)*(?:u?int\d*|Int\d+|Integer|u?[lL]ong|[sS]hort|[fF]loat\d*|[dD]ouble|[dD]ecimal|Big(?:Decimal|Integer)"
    r"|[nN]umber|bool|[bB]oolean|UUID\d?|Guid|ID|ObjectId|DateTime|LocalDate(?:Time)?|date|datetime)"
)


def plain(name: str) -> str:
    return name.lower().replace("_", "")


@lru_cache(maxsize=4096)
def keeps_input(name: str) -> bool:
    """Whether a function of this name, or a constructor, is likely to give back the data that it was given."""
    return bool(_KEEPS_INPUT.search(name)) or (name[:1].isupper() and "_" not in name and not _VERB.match(name))


def passes_on(path: str, *, capitalises_methods: bool) -> bool:
    """Says whether a function that cannot be read is likely to return its argument's text."""
    owner, _, name = path.rpartition(".")
    if _SCHEMA.search(owner):
        return False
    is_standard = owner.rpartition(".")[2] in _TEXT_MODULES
    if capitalises_methods and name.startswith("New"):
        return is_standard or name.endswith(("Decoder", "Reader", "Scanner"))
    if capitalises_methods and owner:
        name = name[:1].lower() + name[1:]  # The capital does not make it a constructor.
    return is_standard or keeps_input(name) or bool(TRANSLATION.search(path))


def surely_passes_on(path: str) -> bool:
    """Says whether the function is named for work on text, as `trim` is, and so returns its argument's text."""
    owner, _, name = path.rpartition(".")
    if owner.rpartition(".")[2] in _TEXT_MODULES or TRANSLATION.search(path):
        return True
    is_own_renderer = "markdown" in name.lower() and is_in_toolbox(path)
    return bool(_REWORKS_TEXT.search(name)) and not is_own_renderer


def gives_no_text(name: str) -> bool:
    """Says whether a function is named for a truth value, a number or a time."""
    return bool(_NO_TEXT.search(name))


def is_in_toolbox(path: str) -> bool:
    """Whether its owner is named like a collection of functions on text, rather than like a store or service."""
    return bool(re.search(rf"(?i){_TOOLBOX}\.\w+$", path))


def gives_record(path: str, variable: str) -> bool:
    """Says whether the result of this call, held in this variable, is more likely sent as JSON than as a page."""
    return fetches(path) or bool(_SERVICE_CALL.match(path.rpartition(".")[2]) or _RECORD.search(variable))


def fetches(path: str) -> bool:
    """Whether this call more likely gives a record or a response than the text that it was given."""
    name = path.rpartition(".")[2]
    return bool(_ACTION.match(name)) and not keeps_input(name) and not _TEXT.search(name)


@lru_cache(maxsize=4096)
def effect_by_name(path: str) -> Effect | None:
    names_kept = 3 if "64" in path else 2
    return _effect_of(plain(".".join(path.split(".")[-names_kept:]))[-100:])


@lru_cache(maxsize=4096)
def _effect_of(name: str) -> Effect | None:
    return next((effect for pattern, effect in _COMPILED if pattern.search(name)), None)
