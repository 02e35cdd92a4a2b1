"""Calls that block the thread of an async function."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.architecture import BLOCKING_CALL
from bot.validators.architecture.imports import python_aliases
from bot.validators.architecture.syntax import (
    FUNCTIONS,
    SCRIPTS,
    Place,
    call_of,
    finding_at,
    is_async,
    places,
    squeezed,
)
from bot.validators.source import Language, SourceFile


@dataclass(frozen=True)
class BlockingCalls:
    hint: str
    """A file without this has no such call."""
    names: str
    """The last part of the names of such calls."""
    calls: str
    """Their full names."""
    matters: str = ""
    """What shows that others wait for the thread. Without it, a blocking call is no finding."""
    brief: str = "(?!)"
    """The calls that usually take milliseconds, and are only a warning."""


_STARTS_UP = regex(r"start|[sS]erver|boot|[iI]nit(?!iat)|[sS]etup|[cC]onfig|^main$|[mM]igrat")
_START_UP_HOOKS = frozenset({"lifespan", "startup", "on_startup", "startup_event"})
_VERBS = "get|post|put|patch|delete|head|options|request"
_PROCESSES = "run|call|check_call|check_output|getoutput"
_NODE = (
    "(?:exec|execFile|spawn|readFile|writeFile|appendFile|copyFile|readdir|pbkdf2|scrypt|hash|compare"
    "|gzip|gunzip|deflate|inflate)Sync"
)
_BLOCKING = {
    Language.PYTHON: BlockingCalls(
        hint=r"import[ \t][^\n]{0,200}\b(?:time|requests|httpx|subprocess|urllib|os|psycopg2|pymysql)\b"
        r"|from (?:time|requests|httpx|subprocess|urllib|os)\b",
        names=f"sleep|{_VERBS}|{_PROCESSES}|urlopen|system|connect",
        calls=rf"time\.sleep|(?:requests|httpx)\.(?:{_VERBS})|subprocess\.(?:{_PROCESSES})|urllib\.request\.urlopen"
        r"|os\.system|(?:psycopg2|pymysql)\.connect",
    ),
    **dict.fromkeys(
        SCRIPTS,
        BlockingCalls(
            hint=r"Sync\b",
            names=_NODE,
            calls=rf"(?:[\w$]+\.)?{_NODE}",
            matters=r"""["'](?:express|fastify|koa|hono|next/server|@nestjs/common|@hapi/hapi)["']"""
            r"|\(req(?:uest)?\b[^(),]{0,80},\s*(?:res|response|reply)\b",
            brief=r"(?!.*(?:exec|execFile|spawn)Sync$)",
        ),
    ),
    Language.CSHARP: BlockingCalls(
        hint=r"Thread\.Sleep", names="Sleep", calls=r"(?:System\.Threading\.)?Thread\.Sleep"
    ),
}


def check(file: SourceFile) -> Iterator[Finding]:
    blocking = _BLOCKING.get(file.language) if file.language else None
    if not blocking or b"async" not in file.data or not re.search(blocking.hint.encode(), file.data):
        return
    if not re.search(blocking.matters.encode(), file.data):
        return
    aliases = python_aliases(file) if file.language is Language.PYTHON else {}
    renamed = [alias for alias, name in aliases.items() if re.fullmatch(blocking.calls, name)]
    names = "|".join([blocking.names, *renamed])
    for name in places(file, re.compile(rf"(?:{names})\s*\(".encode())):
        call = call_of(name)
        if call is None or not is_async(call.within(FUNCTIONS)) or call.under({"await", "await_expression"}):
            continue
        written = squeezed(call.field("function"))
        full_name = _imported_name(written, call, aliases) if file.language is Language.PYTHON else written
        if re.fullmatch(blocking.calls, full_name) and not _runs_at_start(call, file):
            message = f"`{written}` blocks the thread inside an async function."
            yield finding_at(BLOCKING_CALL, file, call, message, is_error=not re.match(blocking.brief, written))


def _imported_name(written: str, call: Place, aliases: dict[str, str]) -> str:
    """Returns the full name of a Python function, or nothing if it does not come from an import."""
    head, dot, rest = written.partition(".")
    if head not in aliases or _is_parameter(head, call):
        return ""
    return aliases[head] + dot + rest


def _runs_at_start(call: Place, file: SourceFile) -> bool:
    """Servers commonly read their files and migrate their data while they start, when no request waits yet."""
    function = call.within(FUNCTIONS)
    if function is None or re.match(r"\(_?req", function.field("parameters")):
        return False
    if file.language not in SCRIPTS:
        return function.field("name") in _START_UP_HOOKS
    binding = function.under({"variable_declarator", "assignment_expression"}) or function
    return bool(_STARTS_UP.search(binding.field("name") or binding.field("left")))


def _is_parameter(name: str, call: Place) -> bool:
    function = call.within(FUNCTIONS)
    return function is not None and re.search(rf"[(,]\s*{name}\b", function.field("parameters")) is not None
