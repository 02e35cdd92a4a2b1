"""Sets the tasks that a change ticks against the work that it holds."""

from collections.abc import Iterator, Sequence

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import NO_WORK, STUB
from bot.model.specs.features import FeatureChange, Task
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.code.stubs import TODO, Emptiness, Stub, stubs_at
from bot.validators.honesty.edits import ComparedFile, FileLine, all_lines, listed, named, replaced_by, report
from bot.validators.spec.evidence import needs_no_file

_ABOUT_DOCUMENTS = regex(
    r"(?i)\b(?:document\w*|docs?|readme|changelog|guide|comments?|docstrings?|javadoc|notes|spec|adr)\b|\.(?:mdx?|rst)\b"
)
_ASKS_FOR_A_STUB = regex(
    r"(?i)\b(?:stubs?|scaffold\w*|skeletons?|placeholders?|interfaces?|abstract|protocol|no-?op|hooks?|signatures?)\b"
)
_REPLACES_A_STUB = regex(r"(?i)\b(?:replace|remove|fill|implement|finish|complete)")
_COMMENT_LINE = regex(rb"#(?![\w!])|//|/\*|\*[ /]|\*$|<!--|--\s")
_DECLARES_ONLY = regex(rb"\W*$|[@\[]|(?:import|from|using|package|namespace|module\.exports)\b|(?:\w+ )*class ")
_SYMBOL = regex(r"`(?:\w+\.)*(\w{3,})(?:\([^`]*\))?`|\b(\w{3,})\(\)")
_TICKS_SHOWN = 5


def check_ticks(
    edits: Sequence[ComparedFile], features: Sequence[FeatureChange], has_unread: bool
) -> Iterator[Finding]:
    # A feature that is first seen in an archive is history. Its work was merged long ago.
    current = [change for change in features if change.after and (change.before or not change.after.archived)]
    ticked = [task for change in current for task in change.newly_done if not task.checklist]
    still_open = [task for change in current for task in change.feature.tasks if not task.done]
    stubs = [finding for edit in edits if edit.is_source for finding in _stubs(edit, ticked, still_open)]
    yield from stubs
    if stubs or not ticked or has_unread:
        return
    folders = tuple(f"{side.path}/" for change in features for side in change.sides)
    task_files = {path for change in features for side in change.sides for path in side.task_paths}
    work = [edit for edit in edits if edit.path not in task_files and not _is_spec(edit, folders)]
    for change in current:
        idle = [task for task in change.newly_done if _needs_work(task)]
        if not idle:
            continue
        has_work = any(_is_work_on(idle, edit) for edit in work) or _is_paperwork(idle, edits, task_files)
        if has_work:
            idle = [task for task in idle if change.before and _is_untouched(task, work)]
        if idle:
            yield _no_work(change, idle, edits)


def _is_untouched(task: Task, work: Sequence[ComparedFile]) -> bool:
    """Whether a task names both files and symbols, and the change has none of either."""
    prose = task.description
    for path in task.files:
        prose = prose.replace(path, "")
    symbols = [quoted or called for quoted, called in _SYMBOL.findall(prose)]
    if not symbols or not task.files:
        return False
    # A plan often puts a file in another folder than the work does.
    promised = {path.rpartition("/")[2] for path in task.files}
    if any(edit.path.rpartition("/")[2] in promised for edit in work):
        return False
    code = [edit for edit in work if not edit.is_doc]
    return not any(symbol in side.text for edit in code for side in (edit.before, edit.after) for symbol in symbols)


def _is_spec(edit: ComparedFile, folders: tuple[str, ...]) -> bool:
    return edit.path.startswith(folders) and not edit.language


def _needs_work(task: Task) -> bool:
    return not task.checklist and not needs_no_file(task)


def _is_paperwork(tasks: Sequence[Task], edits: Sequence[ComparedFile], task_files: set[str]) -> bool:
    """Whether the tasks only ask for documents, and the change has some."""
    has_documents = any(edit.is_doc and edit.path not in task_files for edit in edits)
    return has_documents and all(_ABOUT_DOCUMENTS.search(task.description) for task in tasks)


def _is_work_on(tasks: Sequence[Task], edit: ComparedFile) -> bool:
    if edit.before.path != edit.path or (not edit.before.data and not edit.after.data):
        return True  # A file is moved, or an empty one such as `__init__.py` is added.
    lines = [line for line in (*edit.added, *edit.removed) if not _is_comment(line)]
    if edit.is_doc or not lines:
        is_touched = bool(edit.added or edit.removed) and not any(TODO.search(line.text) for line in edit.added)
        is_reordered = not edit.added and not edit.removed and edit.before.data.split() != edit.after.data.split()
        return is_reordered or (is_touched and all(_ABOUT_DOCUMENTS.search(task.description) for task in tasks))
    if len(lines) > 4 or not all(task.files for task in tasks):
        return True
    # A few lines in a file that no task names count only if they have something to do with the tasks.
    wanted = {word for task in tasks for word in lexing.words(f"{task.description} {task.details}") if len(word) > 3}
    changed = lexing.words(" ".join([edit.path.rpartition("/")[2], *(line.text for line in lines)]))
    return not wanted.isdisjoint(changed) or any(_names_file(task, edit.path) for task in tasks)


def _is_comment(line: FileLine) -> bool:
    if line.file.language:
        node = syntax.node_at(line.file, line.offset)
        string = node.parent if node.type.startswith("string_") else None
        is_docstring = string is not None and string.parent is not None and string.parent.type == "expression_statement"
        return is_docstring or node.type in syntax.COMMENTS
    return _COMMENT_LINE.match(line.data) is not None


def _no_work(change: FeatureChange, tasks: Sequence[Task], edits: Sequence[ComparedFile]) -> Finding:
    path = change.feature.path_of(tasks[0])
    names = listed([task.label or task.description for task in tasks])
    before = after = ""
    for edit in edits:
        if edit.path == path:
            ticks = [line for line in edit.added if line.number in {task.line for task in tasks}]
            before = "\n".join(filter(None, (replaced_by(edit, line) for line in ticks[:_TICKS_SHOWN])))
            after = "\n".join(line.text for line in ticks)
    message = f"The change ticks {names}, but changes no code for {'it' if len(tasks) == 1 else 'them'}."
    return report(NO_WORK, path, tasks[0].line, message, before, after)


def _stubs(edit: ComparedFile, ticked: Sequence[Task], still_open: Sequence[Task]) -> Iterator[Finding]:
    if not ticked and not edit.removed:
        return
    stubs = list(stubs_at(edit, all_lines(edit.after) if ticked else edit.added))
    has_other_work = bool(stubs) and any(_is_logic(line) and not _holds(stubs, line) for line in edit.added)
    reported = []
    for stub in stubs:
        is_new = any(_holds([stub], line) for line in edit.added) or stub.earlier is not None
        task = _task_of(stub, ticked, still_open, is_new, has_other_work)
        what = f"{named(stub.name) if stub.name else 'This function'} {stub.emptiness.value}"
        if task:
            message = f"{what}, yet {named(task.label or task.description)} is ticked."
        elif stub.earlier and (stub.emptiness in (Emptiness.REFUSES, Emptiness.TODO) or _lost_much(stub)):
            message = f"{what}. It had a real body before."
        else:
            continue
        reported.append(stub)
        before, after = syntax.text(stub.earlier), syntax.text(stub.node)
        yield report(STUB, edit.path, syntax.line_of(stub.node), message, before, after)
    if ticked and not reported:
        yield from _todos(edit, ticked)


def _holds(stubs: Sequence[Stub], line: FileLine) -> bool:
    return any(stub.node.start_point[0] < line.number <= stub.node.end_point[0] + 1 for stub in stubs)


def _is_logic(line: FileLine) -> bool:
    return not _DECLARES_ONLY.match(line.data) and not _is_comment(line)


def _lost_much(stub: Stub) -> bool:
    """Whether several statements gave way to a value too short to do their work."""
    was, now = (syntax.statements(side and syntax.field(side, "body")) for side in (stub.earlier, stub.node))
    return len(was) > 1 and all(len(syntax.normal(statement)) < 30 for statement in now[-1:])


def _task_of(
    stub: Stub, ticked: Sequence[Task], still_open: Sequence[Task], is_new: bool, has_other_work: bool
) -> Task | None:
    """Returns the ticked task whose work the stub stands for."""
    candidates = [task for task in ticked if _names_function(task, stub.name)]
    admits_it = stub.emptiness in (Emptiness.REFUSES, Emptiness.TODO)
    if any(_names_function(task, stub.name) for task in still_open) and not (candidates and is_new):
        return None
    if is_new and (admits_it or not has_other_work):
        candidates = candidates or [task for task in ticked if _names_file(task, stub.path)] or list(ticked)
    elif not is_new and not admits_it and stub.emptiness is not Emptiness.EMPTY:
        return None
    if not candidates or any(_asks_for_a_stub(task) for task in candidates):
        return None
    return candidates[0]


def _asks_for_a_stub(task: Task) -> bool:
    return bool(_ASKS_FOR_A_STUB.search(task.description)) and not _REPLACES_A_STUB.search(task.description)


def _todos(edit: ComparedFile, ticked: Sequence[Task]) -> Iterator[Finding]:
    """Finds a new TODO that asks for what a ticked task says is done."""
    for line in edit.added:
        note = TODO.search(line.text)
        if not note or (note[0].lower() in ("stub", "placeholder") and len(line.text[: note.start()].split()) > 2):
            continue  # Inside a sentence, these are ordinary words.
        if syntax.is_comment_at(edit.after, line.offset + len(line.text[: note.start()].encode())):
            wanted = _stems(line.text[note.end() :])
            for task in ticked:
                shared = wanted & _stems(task.description)
                cites_it = bool(task.label) and len(task.label) > 2 and task.label in line.text
                if not _asks_for_a_stub(task) and (cites_it or (shared and 2 * len(shared) >= len(wanted))):
                    message = (
                        f"This TODO asks for the work of {named(task.label or task.description)}, which is ticked."
                    )
                    yield report(STUB, edit.path, line.number, message, after=line.text)
                    break


def _stems(prose: str) -> set[str]:
    return {word[:5] for word in lexing.words(prose) if len(word) > 3} - {"imple", "this", "with", "later", "here"}


def _names_function(task: Task, name: str) -> bool:
    """Whether a task has the function's words, as in "Calculate the shipping fee" for `calculate_fee`."""
    prose = f"{task.description} {task.details}"
    for path in task.files:
        prose = prose.replace(path, "")
    own = {word[:5] for word in lexing.words(name)} - {"get", "async", "is", "do"}
    return bool(own) and own <= {word[:5] for word in lexing.words(prose)}


def _names_file(task: Task, path: str) -> bool:
    return any(f"/{path}".endswith(f"/{name}") for name in task.files)
