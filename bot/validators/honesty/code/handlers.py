"""Errors that a change starts to swallow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from tree_sitter import Node

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import SWALLOWED_EXCEPTION
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import ComparedFile, FileLine, matching, report
from bot.validators.honesty.syntax import field, normal, text
from bot.validators.minified import is_minified
from bot.validators.pairing import unpaired
from bot.validators.source import Language, SourceFile

_HANDLER = regex(rb"\b(?:except|catch|suppress)\b")
_GO_HANDLER = regex(rb"\berr != nil\b|\brecover\(\)")
_BEARS_ON_ERRORS = regex(rb"\b(?:except|catch|suppress|raise|throw|err|recover|next|reject)\b")
_BROAD = regex(r"^$|\b(?:Exception|BaseException|Throwable|RuntimeException)\b")
_ROUTINE = regex(
    r"Key|Index|Import|ModuleNotFound|NotFound|NoSuch|Exists|StopIteration|Attribute|Cancel|Interrupt|Timeout|Empty"
    r"|Disposed|DoesNotExist|Lookup|NumberFormat"
)
_CLEAN_UP = regex(r"(?i)\b(?:close|dispose|unlink|rmtree|rm|kill|terminate|cancel|shutdown|rollback)(?:a?sync)? \(")
_LOGS = regex(r"(?i)(?:\w+ \. )*_?(?:log\w*|console|print\w*|System|Debug|Trace|slog|fmt|warnings|traceback)\b")
_DEFAULT = rf"(?:{syntax.EMPTY_VALUE}|[tT]rue)"
_RETURNS_DEFAULT = regex(rf"return(?: {_DEFAULT}(?: , {_DEFAULT})*)?|continue|break|{_DEFAULT}")
_CALL = regex(r"\w+ \( (?:[^()]* )?\)")
_ASSIGNS_TO_BLANK = regex(rb"(?:[\w.]+, )*_ :?= ([\w.]+\(.*)")
_CALL_ALONE = regex(rb"(?:\w+\.)*(\w+)\(.*\)")
_KEEPS_ERROR = regex(rb"\berr :?= ")
_KEEPS_OR_RETURNS_ERROR = regex(rb"\berr :?= |^return ")


class _Outcome(Enum):
    NOTHING = auto()
    FALLBACK = auto()
    LOGGED = auto()
    HANDLED = auto()


@dataclass(frozen=True, slots=True)
class _Handler:
    path: str
    node: Node
    attempt: str
    """The code whose errors it catches."""
    caught: str
    outcome: _Outcome
    passes_on: bool
    function: str

    @property
    def _start(self) -> Node:
        """Where the handler itself starts. In a chain of promises, that is the word `catch`."""
        callee = field(self.node, "function") if self.node.type in syntax.CALLS else None
        return (callee and field(callee, "property")) or self.node

    @property
    def line(self) -> int:
        return syntax.line_of(self._start)

    @property
    def text(self) -> str:
        return (self.node.text or b"")[self._start.start_byte - self.node.start_byte :].decode(errors="replace")


def swallowed_exceptions(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    sources = [edit for edit in edits if edit.is_source]
    suspects = [edit for edit in sources if any(matching(edit.added + edit.removed, _BEARS_ON_ERRORS))]
    suspects = [edit for edit in suspects if not is_minified(edit.after)]
    new = [handler for edit in suspects for handler in _handlers(edit.after, edit.path)]
    quiet = [handler for handler in new if handler.outcome is not _Outcome.HANDLED]
    old = [handler for edit in suspects for handler in _handlers(edit.before, edit.path)] if quiet else []
    brought, _ = unpaired(
        quiet,
        [handler for handler in old if handler.outcome is not _Outcome.HANDLED],
        lambda handler: (handler.attempt, handler.caught),
        lambda handler: (handler.path, handler.function, handler.caught),
        lambda handler: (handler.path, handler.attempt, bool(_BROAD.search(handler.caught))),
        lambda handler: normal(handler.node),
        lambda handler: (handler.path, handler.text) if handler.node.type in syntax.CALLS else id(handler),
    )
    by_path = {edit.path: edit for edit in suspects}
    for handler in brought:
        if finding := _judge(handler, old, by_path[handler.path]):
            yield finding
    for edit in suspects:
        if edit.language is Language.GO:
            yield from _discarded_errors(edit, sources)


def _judge(handler: _Handler, old: Sequence[_Handler], edit: ComparedFile) -> Finding | None:
    place = (handler.path, handler.function)
    earlier = [was for was in old if (was.path, was.function) == place and was.attempt == handler.attempt]
    for was in earlier:
        is_same_catch = was.caught == handler.caught or _BROAD.search(handler.caught)
        is_gone = text(was.node) not in edit.after.text or edit.language is Language.GO
        if was.passes_on and is_same_catch and is_gone and not _ROUTINE.search(handler.caught):
            message = "This error used to be passed on, and is now dropped."
            return report(SWALLOWED_EXCEPTION, handler.path, handler.line, message, was.text, handler.text)
    is_broad = _BROAD.search(handler.caught) is not None
    if (_ROUTINE.search(handler.caught) and not is_broad) or _CLEAN_UP.search(handler.attempt[:80]):
        return None
    is_unchanged = any(normal(was.node) == normal(handler.node) for was in earlier)
    if is_unchanged or any(_was_already_quiet(was, handler) for was in old):
        return None
    wraps_old_code = bool(handler.attempt) and _was_unguarded(handler, edit)
    if handler.outcome is _Outcome.NOTHING:
        is_swallowed = wraps_old_code or (is_broad and not _has_reason(handler.node))
    else:
        is_swallowed = wraps_old_code and is_broad
    if not is_swallowed:
        return None
    before = earlier[0].text if earlier else ""
    message = "Errors are now caught and dropped here."
    if handler.outcome is _Outcome.LOGGED:
        message = "Errors are now only logged here, and the caller no longer learns of them."
    return report(SWALLOWED_EXCEPTION, handler.path, handler.line, message, before, handler.text)


def _was_already_quiet(old: _Handler, new: _Handler) -> bool:
    """Whether several handlers that only logged were merged into this one, which only logs."""
    is_same_place = (old.path, old.function) == (new.path, new.function)
    return is_same_place and old.outcome is new.outcome is _Outcome.LOGGED and old.attempt != new.attempt


def _was_unguarded(handler: _Handler, edit: ComparedFile) -> bool:
    """Whether the function already made the calls that the handler now covers."""
    calls = set(_CALL.findall(handler.attempt))
    if edit.language is Language.GO or handler.function not in edit.before.text:
        return False
    for match in re.finditer(rf"\b{re.escape(handler.function)}\b".encode(), edit.before.data) if calls else ():
        node = syntax.node_at(edit.before, match.start()).parent
        if node and (node.type in syntax.FUNCTIONS or node.type == "variable_declarator"):
            return 2 * len(calls.intersection(_CALL.findall(normal(node)))) > len(calls)
    return False


def _has_reason(handler: Node) -> bool:
    """New code may ignore an error on purpose, and say why. "Ignore errors" is no reason."""
    remarks = " ".join(text(node) for node in syntax.descendants(handler) if node.type in syntax.COMMENTS)
    return len(lexing.words(remarks)) > 5


def _handlers(file: SourceFile, path: str) -> Iterator[_Handler]:
    if not file.language:
        return
    for match in (_GO_HANDLER if file.language is Language.GO else _HANDLER).finditer(file.data):
        token = syntax.node_at(file, match.start())
        is_token = token.start_byte == match.start() and syntax.is_code_at(file, match.start())
        parts = _parts_of_handler(token) if is_token else None
        if parts:
            node, attempt, caught, block = parts
            passes_on = re.search(r"\b(?:raise|throw|panic|reject|next)\b|\breturn\b.*[eE]rr", normal(block))
            yield _Handler(path, node, attempt, caught, _outcome(block), bool(passes_on), _function_around(node))


def _parts_of_handler(token: Node) -> tuple[Node, str, str, Node | None] | None:
    """Returns the handler that starts at a token, what it covers, what it catches and its block."""
    parent = token.parent
    if parent is None:
        return None
    if parent.type in syntax.HANDLERS and parent.parent:
        is_filtered = any(child.type == "catch_filter_clause" for child in parent.children)
        caught = "filtered" if is_filtered else syntax.caught_types(parent)
        return parent, normal(field(parent.parent, "body")), caught, parent.named_children[-1]
    if text(token) == "err":
        branch = parent.parent
        if branch and branch.type == "if_statement" and not field(branch, "alternative"):
            function = syntax.enclosing(branch, syntax.FUNCTIONS)
            if function and "err error" in text(field(function, "result")) and "return }" in normal(branch):
                return None  # A bare `return` passes on the named result.
            attempt = field(branch, "initializer") or branch.prev_named_sibling
            return branch, normal(attempt), "", field(branch, "consequence")
        return None
    call = syntax.enclosing(token, syntax.CALLS)
    links = syntax.chain(call) if call else []
    return _parts_of_call(links) if links and links[-1].name == text(token) else None


def _parts_of_call(links: Sequence[syntax.ChainLink]) -> tuple[Node, str, str, Node | None] | None:
    last = links[-1]
    statement = last.node.parent
    if last.name == "suppress" and (block := syntax.enclosing(last.node, ("with_statement",))):
        return block, normal(field(block, "body")), " ".join(map(text, last.arguments or ())), None
    if last.name == "recover" and statement:
        is_dropped = statement.type == "expression_statement" or text(statement.parent) == "_ = recover()"
        return (statement, "", "", None) if is_dropped else None
    if last.name == "catch" and len(links) > 1 and last.arguments and last.arguments[0].type in syntax.LAMBDAS:
        return last.node, normal(links[-2].node), "", field(last.arguments[0], "body")
    return None


def _outcome(block: Node | None) -> _Outcome:
    steps = ["return" if _returns_success(step) else normal(step) for step in syntax.statements(block)]
    steps = [step for step in steps if step not in ("pass", ". . .", "")]
    if not steps:
        return _Outcome.NOTHING
    unlogged = [step for step in steps if not _LOGS.match(step) and "printStackTrace" not in step]
    if not all(_RETURNS_DEFAULT.fullmatch(step) for step in unlogged) or re.search("Fatal|Panic|[eE]xit", steps[-1]):
        return _Outcome.HANDLED
    return _Outcome.FALLBACK if unlogged == steps else _Outcome.LOGGED


def _returns_success(statement: Node) -> bool:
    is_constant = statement.type == "return_statement" and syntax.is_constant(statement)
    return is_constant and not re.search(r"(?i)err|fail|false|invalid|[45]\d\d|return -?[1-9]", text(statement))


def _function_around(node: Node) -> str:
    function = syntax.enclosing(node, syntax.FUNCTIONS)
    while function and not syntax.function_name(function):
        function = syntax.enclosing(function, syntax.FUNCTIONS)
    return syntax.function_name(function) if function else ""


def _discarded_errors(edit: ComparedFile, sources: Sequence[ComparedFile]) -> Iterator[Finding]:
    """Go's way to swallow an error is to assign it to `_`, or to nothing."""
    for line in edit.added:
        if blank := _ASSIGNS_TO_BLANK.match(line.data):
            call, was_checked = blank[1], _KEEPS_OR_RETURNS_ERROR
        elif _is_bare_call(line, sources):
            call, was_checked = line.data, _KEEPS_ERROR
        else:
            continue
        if _CLEAN_UP.search(" ".join(lexing.tokens(line.text))):
            continue
        for old in edit.removed:
            if call in old.data and was_checked.search(old.data.partition(call)[0]):
                message = "The error of this call used to be checked, and is now dropped."
                yield report(SWALLOWED_EXCEPTION, edit.path, line.number, message, old.text, line.text)
                break


def _is_bare_call(line: FileLine, sources: Sequence[ComparedFile]) -> bool:
    """Whether a line is a whole call. A function that the change redeclares may no longer return an error."""
    call = _CALL_ALONE.fullmatch(line.data)
    if call is None:
        return False
    statement = syntax.enclosing(syntax.node_at(line.file, line.offset), ("expression_statement",))
    declaration = re.compile(rb"^func .*\b" + call[1] + rb"\(")
    is_redeclared = any(any(matching(edit.added, declaration)) for edit in sources)
    return statement is not None and statement.start_byte == line.offset and not is_redeclared
