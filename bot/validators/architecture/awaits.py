"""Forgotten awaits: a call that gives a task, coroutine or promise, which is then dropped or taken for its result."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from bot.model.findings import Finding, Severity
from bot.model.regex import regex
from bot.model.rules.architecture import MISSING_AWAIT
from bot.validators.architecture.functions import Functions, is_awaitable
from bot.validators.architecture.syntax import (
    CALLS,
    DESKTOP_INTERFACE,
    FUNCTIONS,
    MEMBERS,
    SCRIPTS,
    Place,
    call_of,
    finding_at,
    is_async,
    place_at,
    places,
    squeezed,
)
from bot.validators.source import Language, SourceFile


@dataclass(frozen=True)
class AsyncDialect:
    noun: str
    hints: tuple[bytes, ...]
    """A file without any of these has nothing to await."""
    declared: bytes
    """Captures the names of the file's own functions that may be asynchronous."""
    library: str
    """The names of others' asynchronous functions, in full."""
    members: str
    """What can be asked of the awaitable itself."""
    consumers: str
    """Functions that take anything, but are of no use on an awaitable."""
    is_lazy: bool = False
    """Whether a dropped call never even starts."""


_DIALECTS = {
    Language.PYTHON: AsyncDialect(
        noun="coroutine",
        hints=(b"async",),
        declared=rb"async[ \t]+def[ \t]+(\w+)",
        library=r"asyncio\.(?:sleep|wait_for|wait|to_thread|gather)|(?:anyio|trio)\.sleep",
        members=r"send|throw|close|cancel|add_done_callback|done|cr_\w+|__\w+__",
        consumers=r"len|jsonify|JSONResponse|json\.dumps",
        is_lazy=True,
    ),
    **dict.fromkeys(
        SCRIPTS,
        AsyncDialect(
            noun="promise",
            hints=(b"async",),
            declared=rb"async[ \t]+(?:function[ \t]+)?([\w$]+)|(?:const|let|private|public|readonly)[ \t]+([\w$]+)"
            rb"[ \t]*=[ \t]*async\b|function[ \t]+([\w$]+)\([^()]*\):[ \t]*Promise<",
            library=r"fetch|Promise\.all(?:Settled)?|fs\.promises\.\w+|axios\.(?:get|post|put|patch|delete)",
            members=r"then|catch|finally|cancel|abort",
            consumers=r"JSON\.(?:stringify|parse)|res(?:ponse)?\.(?:json|send)|(?:Next)?Response\.json",
        ),
    ),
    Language.CSHARP: AsyncDialect(
        noun="task",
        hints=(b"Async", b"Task"),
        declared=rb"Task(?:<[^()\n]{1,200}>)?[ \t]+(\w+)[ \t]*[(<]",
        library=r"Task\.(?:Delay|WhenAll|WhenAny)|(?!.*(?:Received\(|Stream\w*Async|Enumera\w*Async))"
        r".*(?<!\bRunWorker)(?<!\bCancel)(?<!\bInvoke)(?<!Returns)(?<!Throws)(?<!DoesNotThrow)(?<!Assert\.Catch)(?<!ForDispose)Async",
        members=r"\w+",  # The compiler refuses the others.
        consumers=r"(?:(?:Typed)?Results\.)?(?:Ok|Json|View)|JsonSerializer\.Serialize",
    ),
}
_CALLED = regex(rb"(?<![\w$])([\w$]++)(?:<[\w\s,.<>?\[\]]{1,100}>)?\(")
_IS_SEEN_TO = regex(rb"\b(?:await|def|function|async|void)[ \t]+[\w$.]*$|\bTask(?:<.*>)?[ \t]+$")
_LIBRARY_NAME = regex(
    rb"sleep|wait|wait_for|to_thread|gather|fetch|all|allSettled|Delay|WhenA\w+|\w+Async|(?:write|append)File|unlink"
    rb"|mkdir|get|post|put|patch|delete"
)
_FOR_EACH = regex(rb"forEach\(\s*async\b")
_INTERFACE_PATH = regex(
    r"(?:^|[/-])(?:frontend|ui)/|(?:^|/)(?:components|composables|hooks|public|static|wwwroot)/"
    r"|\.(?:vue|svelte|[jt]sx)$",
    re.IGNORECASE,
)
_INTERFACE_CODE = regex(
    rb"""from ["'](?:react|vue|svelte|mobx|pinia|lit|vscode|obsidian|@angular/core)["'/]"""
    rb"|\bdocument\.(?:getElementById|querySelector|createElement|addEventListener)"
)
_BACKGROUND_WORK = regex(
    r"^_?(?:refresh|revalidate|poll|warm|pre(?:fetch|load)|schedule|start|watch|listen|track|log(?![io])|emit|notify|trigger"
    r"|fire|report|clean_?up|prune|process(?:Next|Queue)|allSettled)|background|loop",
    re.IGNORECASE,
)
_MUST_FINISH = regex(
    r"_?(?:save|set|put|post|patch|send|write|append|add|insert|update|upsert|delete|remove|create|store|persist|commit"
    r"|rollback|execute|copy|flush|migrate|charge|pay|refund|transfer|sign_?(?:in|out)|fetch|mkdir"
    r"|validate|verify|assert|ensure|authori[sz]e|(?:not)?throw|delay|sleep|wait|when|all$)",
    re.IGNORECASE,
)
"""The names of work that changes something, checks something or passes time. It is a bug not to wait for that."""
_ANNOUNCES = regex(r"^_?notify|(?:[sS]end|trigger|[pP]ush)\w{0,20}Notification")
_CATCHES = regex(r"\bcatch\b(?![^}]{0,500}\bthrow\b)")
_SAYS_IT_IS_MEANT = regex(
    rb"(?://|\*).*(?:fire.{1,5}forget|background|(?:n't|not|no need to|without) (?:a?wait|block)|non-?blocking"
    rb"|no-floating-promises|intentional|on purpose|deliberate|asynchronously)",
    re.IGNORECASE,
)
_NULL_TEST = regex(r"\w+\s*(?:[=!]==?|is(?: not)?)\s*(?:null|None|undefined)")
_REACH = 10_000
"""How far, in bytes, a variable is followed."""

_READERS = frozenset({"subscript", "subscript_expression", "for_statement", "for_in_statement", "for_in_clause"})
_CONDITIONS = frozenset({"if_statement", "elif_clause", "while_statement", "ternary_expression"})
_OPERATIONS = frozenset({"boolean_operator", "comparison_operator", "binary_expression", "is_pattern_expression"})
_BINDINGS = frozenset({"assignment", "variable_declarator"})


class Misuse(Enum):
    DROPPED = "is never awaited"
    TESTED = "is tested in place of its result"
    READ = "is used as if it were its result"


def check(file: SourceFile) -> Iterator[Finding]:
    dialect = _DIALECTS.get(file.language) if file.language else None
    if dialect and any(hint in file.data for hint in dialect.hints):
        yield from _Awaits(file, dialect).findings()
    if file.language in SCRIPTS and b"forEach" in file.data and not _is_interface(file):
        for name in places(file, _FOR_EACH):
            message = "`forEach` does not wait for an async callback."
            fix = "Await each in a `for ... of` loop, or all with `Promise.all` and `map`."
            yield replace(finding_at(MISSING_AWAIT, file, name.parent or name, message, is_error=False), fix=fix)


def _is_interface(file: SourceFile) -> bool:
    """Says whether this is user-interface code, which leaves work to run all the time."""
    return bool(_INTERFACE_PATH.search(file.path) or _INTERFACE_CODE.search(file.data))


def _must_finish(name: str) -> bool:
    return bool(_MUST_FINISH.match(name)) and not _BACKGROUND_WORK.search(name)


def _finishes_at_once(function: Place) -> bool:
    """Says whether an async function has statements, but neither waits for anything nor returns what a call gives."""
    body = function.field("body")
    return body.startswith("{") and ";" in body and not re.search(r"\b(?:await|throw)\b|\breturn\b[^;]*\(", body)


def _is_said_to_be_meant(call: Place, file: SourceFile) -> bool:
    """Says whether a comment on a call's line, or just above it, says that its work is left to run."""
    start = call.node.start_byte
    lines_before = file.data[max(0, start - 400) : start].split(b"\n")[-3:]
    rest_of_line = file.data[start : start + 400].partition(b"\n")[0]
    return any(_SAYS_IT_IS_MEANT.search(line) for line in [*lines_before, rest_of_line])


@dataclass(frozen=True)
class _Awaits:
    file: SourceFile
    dialect: AsyncDialect

    def findings(self) -> Iterator[Finding]:
        functions = Functions(self.file)
        for name in self._suspects():
            call = call_of(name)
            if call is None or (misuse := self._misuse(call)) is None:
                continue
            callee = re.sub(r"<[^()]*>$", "", squeezed(call.field("function"))[-200:])
            own = functions.reached(callee, call)
            gives_awaitable = is_awaitable(own) if own else self._is_library(callee)
            if gives_awaitable and (severity := self._severity(misuse, call, name.text, own)):
                message = f"The {self.dialect.noun} from `{name.text}` {misuse.value}."
                yield finding_at(MISSING_AWAIT, self.file, call, message, severity is Severity.ERROR)

    def _suspects(self) -> Iterator[Place]:
        """Yields the names in calls that the text alone does not clear."""
        data = self.file.data
        own_names = {match[match.lastindex or 0] for match in re.finditer(self.dialect.declared, data)}
        for called in _CALLED.finditer(data):
            is_own = called[1] in own_names
            if not is_own and not _LIBRARY_NAME.fullmatch(called[1]):
                continue
            before = data[max(0, called.start() - 100) : called.start()].rpartition(b"\n")[2]
            full_name = (re.split(rb"[^\w$.]", before)[-1] + called[1]).decode()
            if _IS_SEEN_TO.search(before) or not (is_own or self._is_library(full_name)):
                continue
            if name := place_at(self.file, called.start()):
                yield name

    def _is_library(self, callee: str) -> bool:
        is_hidden = callee == "fetch" and self._has_own_fetch
        return not is_hidden and re.fullmatch(self.dialect.library, callee[-200:]) is not None

    @cached_property
    def _has_own_fetch(self) -> bool:
        return re.search(rb"(?:const|let|var|function)\s+fetch\b|\bfetch\??:", self.file.data) is not None

    def _severity(self, misuse: Misuse, call: Place, name: str, own: Place | None) -> Severity | None:
        if self.file.language is Language.CSHARP:
            return self._severity_for_task(misuse, call, name, own)
        if self.dialect.is_lazy or misuse is not Misuse.DROPPED:
            return Severity.ERROR
        return self._severity_for_dropped_promise(call, name, own)

    def _severity_for_task(self, misuse: Misuse, call: Place, name: str, own: Place | None) -> Severity | None:
        is_guess = own is None  # Only the method's name suggests a task. Many that end in `Async` return none.
        can_wait = is_async(call.within(FUNCTIONS))
        if is_guess and not can_wait and not self._knows_tasks:
            return None
        if misuse is not Misuse.DROPPED and not is_guess:
            return Severity.ERROR
        if misuse is Misuse.READ:
            return Severity.WARNING if can_wait else None
        if misuse is Misuse.TESTED:
            return Severity.ERROR if can_wait else Severity.WARNING
        if _is_said_to_be_meant(call, self.file) or (own and _CATCHES.search(own.text)):
            return None
        if not can_wait or DESKTOP_INTERFACE.search(self.file.path):
            # Code that cannot wait commonly sends a message and moves on.
            return Severity.WARNING if _must_finish(name) and not name.startswith("Send") else None
        return Severity.ERROR if _must_finish(name) else Severity.WARNING

    @cached_property
    def _knows_tasks(self) -> bool:
        return b"Task" in self.file.data or b"await" in self.file.data

    def _severity_for_dropped_promise(self, call: Place, name: str, own: Place | None) -> Severity | None:
        if not is_async(call.within(FUNCTIONS)) or self._is_in_interface or _is_said_to_be_meant(call, self.file):
            return None
        if _ANNOUNCES.search(name) or (own and _CATCHES.search(own.text)):
            return None  # Nobody needs its result, and its failure is dealt with or does not matter.
        seems_meant = bool(_BACKGROUND_WORK.search(name) or _CATCHES.search(call.text))
        loses_work = _must_finish(name) and not seems_meant and not (own and _finishes_at_once(own))
        if self.file.language is Language.JAVASCRIPT:  # It has no habit of marking a dropped promise with `void`.
            return Severity.WARNING if loses_work else None
        return Severity.ERROR if loses_work else Severity.WARNING

    @cached_property
    def _is_in_interface(self) -> bool:
        return _is_interface(self.file)

    def _misuse(self, call: Place) -> Misuse | None:
        if (member := call.under(MEMBERS)) and member.field("name") == "ConfigureAwait":
            call = member.parent or call
        if (call.under({"conditional_access_expression"}) or call).under({"expression_statement"}):
            return Misuse.DROPPED
        if (binding := call.under(_BINDINGS)) and not call.is_field("left", "name"):
            return self._misuse_of_variable(binding)
        return self._misuse_as_value(call)

    def _misuse_of_variable(self, binding: Place) -> Misuse | None:
        """Finds a misuse only when nothing that is done with the variable could await it."""
        name, function = binding.field("left") or binding.field("name"), binding.within(FUNCTIONS)
        if name.startswith(("{", "[")):
            return Misuse.READ
        if not name.isidentifier() or function is None:
            return None
        start, end = binding.node.end_byte, min(function.node.end_byte, binding.node.end_byte + _REACH)
        misuses = []
        for use in places(self.file, re.compile(rb"(?<![\w$.])%s\b" % name.encode()), start, end):
            if use.under({"await", "await_expression"}):
                return None
            misuses.append(self._misuse_as_value(use))
        if misuses and misuses[0] is Misuse.READ:
            return Misuse.READ
        if end < function.node.end_byte or not all(misuses):
            return None
        if misuses:
            return misuses[0]
        is_kept = binding.within({"for_statement", "while_statement"}) or re.search("global|nonlocal", function.text)
        return Misuse.DROPPED if self.dialect.is_lazy and not is_kept else None

    def _misuse_as_value(self, value: Place) -> Misuse | None:
        while outer := value.under({"parenthesized_expression"}):
            value = outer
        if self._is_read(value):
            return Misuse.READ
        return Misuse.TESTED if _is_tested(value) else None

    def _is_read(self, value: Place) -> bool:
        if (member := value.under(MEMBERS)) and value.is_field("object"):
            return not re.fullmatch(self.dialect.members, member.field("attribute") or member.field("property"))
        if value.under({"return_statement"}):  # An async function hands a coroutine on as it is, unlike a promise.
            function = value.within(FUNCTIONS)
            is_declared = function and re.search("Awaitable|Coroutine|Future", function.field("return_type"))
            return self.dialect.is_lazy and is_async(function) and not is_declared
        arguments = (value.under({"argument"}) or value).under({"arguments", "argument_list"})
        if consumer := arguments and arguments.under(CALLS):
            return re.fullmatch(self.dialect.consumers, consumer.field("function")) is not None
        is_subject = value.under(_READERS) and value.is_field("value", "object", "right")
        return bool(is_subject or value.under({"interpolation", "template_substitution"}))


def _is_tested(value: Place) -> bool:
    if negation := value.under({"not_operator", "unary_expression"}):
        return negation.text.startswith(("not", "!"))
    if outer := value.under({"parenthesized_expression"}):
        return _is_tested(outer)
    if operation := value.under(_OPERATIONS):
        if operation.field("operator") in ("and", "or", "&&", "||"):
            return _is_tested(operation)
        return _NULL_TEST.fullmatch(operation.text) is not None
    return bool(value.under(_CONDITIONS) and value.is_field("condition"))
