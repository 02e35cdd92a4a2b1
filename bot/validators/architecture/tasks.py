"""C#'s tasks: blocking on them, and `async void`."""

import re
from collections.abc import Iterator

from bot.model.findings import Finding, Severity, digest_of
from bot.model.regex import regex
from bot.model.rules.architecture import ASYNC_VOID, SYNC_OVER_ASYNC
from bot.validators.architecture.syntax import (
    CALLS,
    CLASSES,
    DESKTOP_INTERFACE,
    FUNCTIONS,
    Place,
    call_of,
    finding_at,
    is_async,
    line_of,
    places,
    squeezed,
    text,
)
from bot.validators.source import SourceFile

_BLOCKS = regex(rb"(?<=\.)(?:Result\b|Wait(?:All|Any)?\(|GetAwaiter\(\)\s*\.GetResult\()")
_ASYNC_VOID = regex(rb"async\s+(?:(?:static|override|partial|virtual|unsafe|public|private)\s+)*void\b")
_DECLARED_TASK = regex(r"Task(?:<[^()\n=;]{1,200}>)?\??[ \t]+(\w+)")
_ASSIGNED = regex(r"\b(\w++)\s*=\s*([\w.]++)(?:<[^()\n]{1,100}>)?\(")
_MAKES_TASK = regex(r"(?:.*Async|Task\.(?:Run|Delay|WhenAll|WhenAny|Factory\.StartNew))$")
_EVENT = regex(
    r"\w*(?:EventArgs|Event|Callback|SignalContext)\b|\bobject\??\s+sender\b|\bsender\s*,|^\(object\?? parameter\)$"
)
_HANDLER_NAME = regex("(?:Click|Clicked|Tapped|Changed)$|^OnNavigat")
_CATCHES_ALL = regex(r"\bcatch\s*+(?:\{|\(\s*+(?:System\.)?Exception\b)")
_XUNIT_TEST = regex(r"\s*\[(?:Fact|Theory)\b")
"""xUnit waits for a test that is `async void`. The other frameworks do not."""
_HANDED_OVER = regex(rb"""(?:(?:\+=|[(,:])\s*(?:this\.)?|\w="@?)(\w+)\s*[;",)]""")
_SERVES_REQUESTS = regex(r"\b(?:(?:Api|Base\w*)?Controller(?:Base)?|PageModel|Hub|\w*ComponentBase|IMiddleware)\b")
_STARTS_OR_STOPS = regex(r"Main|Configure\w*|Dispose(?:Object)?")
_READS_REPLY = regex(r"\.Content\s*\.Read\w+Async(?:<[^()]*>)?\(\)$")
"""`HttpClient` has usually buffered a reply's content already, so this task is complete."""
_REACH = 5_000
"""How far back, in bytes, to look for the wait that has already completed a task."""


def blocking_waits(code: SourceFile) -> Iterator[Finding]:
    if not any(hint in code.data for hint in (b"Async", b"Task", b".GetAwaiter", b").Wait()")):
        return
    waits = list(places(code, _BLOCKS))
    task_names = _task_names(code) if waits else set()
    for wait in waits:
        member = wait.under({"member_access_expression"})
        subject = member and member.node.child_by_field_name("expression")
        if not member or not subject or member.is_field("left"):
            continue
        task = _unconfigured(Place(subject, member))
        if not _blocks(wait, task, task_names, code):
            continue
        if severity := _severity(wait, task, task_names):
            how = "GetAwaiter().GetResult()" if wait.text == "GetAwaiter" else wait.text
            message = f"`.{how}` blocks the thread until the task is done, and can deadlock."
            yield finding_at(SYNC_OVER_ASYNC, code, call_of(wait) or member, message, severity is Severity.ERROR)


def _blocks(wait: Place, task: Place, task_names: set[str], code: SourceFile) -> bool:
    """Says whether `task` is a task at all, and may still be running."""
    if task.kind in CALLS:
        return _has_no_arguments(wait) or _makes_task(task, task_names)
    if wait.text == "Result" and task.text.startswith(("_", "this.")):
        return False  # A task in a field is usually started once, and is long complete.
    is_task = wait.text == "GetAwaiter" or task.text.removeprefix("this.") in task_names
    return is_task and _is_pending(task, code)


def _has_no_arguments(wait: Place) -> bool:
    call = call_of(wait)
    return call is not None and call.field("arguments") == "()"


def _task_names(code: SourceFile) -> set[str]:
    """Returns the methods that return a task and the variables that hold one."""
    declared = set(_DECLARED_TASK.findall(code.text))
    assigned = {
        name for name, callee in _ASSIGNED.findall(code.text) if callee in declared or _MAKES_TASK.match(callee)
    }
    return {"Task", *declared, *assigned}


def _unconfigured(task: Place) -> Place:
    """Returns the task without any `.ConfigureAwait(...)` or `.AsTask()` at its end."""
    callee = task.node.child_by_field_name("function")
    if callee and Place(callee, task).field("name") in ("ConfigureAwait", "AsTask"):
        return Place(callee.child_by_field_name("expression") or task.node, task.parent)
    return task


def _makes_task(call: Place, tasks: set[str]) -> bool:
    callee = re.sub(r"<[^()]*>$", "", squeezed(call.field("function"))[-200:])
    return _MAKES_TASK.match(callee) is not None or callee.removeprefix("this.") in tasks


def _is_pending(task: Place, code: SourceFile) -> bool:
    """Says whether the code before has neither waited for the task nor found it complete."""
    function = task.within(FUNCTIONS)
    given_to = function.within(CALLS) if function else None
    if given_to and "ContinueWith" in given_to.field("function")[-30:]:
        return False
    name = re.escape(task.text.removeprefix("this.")[:200])
    if name == "Task":  # This is `Task.WaitAll` or `Task.WaitAny`.
        return True
    method = task.within({"method_declaration", "constructor_declaration", "accessor_declaration"})
    method_start = method.node.start_byte if method else 0
    end = task.node.start_byte
    before = code.data[max(end - _REACH, method_start) : end].decode(errors="replace")
    completions = (
        rf"await\s[^;]{{0,500}}\b{name}\b[^;]*;",
        rf"\b{name}\.(?:IsCompleted|IsFaulted|Status|Result\b|Wait\()",
        r"Task\.(?:When|Wait)(?:All|Any)\b",
    )
    return not any(re.search(completion, before) for completion in completions)


def _severity(wait: Place, task: Place, task_names: set[str]) -> Severity | None:
    function = wait.within(FUNCTIONS)
    if not function or _STARTS_OR_STOPS.fullmatch(function.field("name")):
        return None
    if _READS_REPLY.search(task.text[-200:]):
        return Severity.WARNING if is_async(function) else None
    if is_async(function):
        return Severity.WARNING if wait.within({"lock_statement"}) else Severity.ERROR  # C# cannot await in a lock.
    if task.text.startswith(("Task.Run(", "Task.Delay(")) or _is_on_the_thread_pool(function):  # No deadlock here.
        return None
    is_method = function.kind == "method_declaration"
    if is_method and _serves_requests(wait.within(CLASSES)):
        return Severity.ERROR
    if _has_modifier(function, b"override") or function.kind == "lambda_expression":
        return None  # A base class or a delegate fixes the signature, so it cannot become async.
    # A kept task, a timeout and `GetAwaiter` all show that someone weighed the choice.
    is_plain_wait = wait.text == "Result" or (wait.text == "Wait" and _has_no_arguments(wait))
    is_in_place_of_await = is_plain_wait and task.kind in CALLS and _makes_task(task, task_names)
    return Severity.WARNING if is_in_place_of_await else None


def _is_on_the_thread_pool(function: Place) -> bool:
    given_to = function.within(CALLS)
    return given_to is not None and given_to.field("function") == "Task.Run"


def _serves_requests(owner: Place | None) -> bool:
    if owner is None:
        return False
    heading = "".join(text(node) for node in owner.node.children if node.type in ("attribute_list", "base_list"))
    return bool(_SERVES_REQUESTS.search(heading)) or owner.field("name") == "Component"


def async_void_methods(code: SourceFile, file: SourceFile) -> Iterator[Finding]:
    """`file` is the whole file, whose markup may name an event's handler."""
    keywords = list(places(code, _ASYNC_VOID))
    handlers = set(_HANDED_OVER.findall(file.data)) if keywords else set()
    for keyword in keywords:
        method = keyword.within(FUNCTIONS)
        if not method or _EVENT.search(method.field("parameters")) or _has_modifier(method, b"override"):
            continue
        name = method.field("name")
        if name.encode() in handlers or _HANDLER_NAME.search(name) or _XUNIT_TEST.match(method.text):
            continue
        if _CATCHES_ALL.search(method.text):
            continue  # This is how a class starts work that it will not wait for.
        # The markup that names these files' handlers is in another file.
        may_be_handler = DESKTOP_INTERFACE.search(file.path) or file.path.endswith(".razor.cs")
        severity = Severity.WARNING if may_be_handler else Severity.ERROR
        message = f"`{name}` is `async void`, so its callers cannot await it or catch its exceptions."
        line = line_of(method.node.child_by_field_name("name") or method.node)
        yield ASYNC_VOID.finding(code.path, line, message, fingerprint=digest_of(name), severity=severity)


def _has_modifier(method: Place, modifier: bytes) -> bool:
    return any(child.type == "modifier" and child.text == modifier for child in method.node.children)
