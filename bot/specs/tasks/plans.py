"""Reads and ticks the plans of a GSD phase.

Agents write them, and neither the XML nor the YAML in them is reliably well-formed, so no strict parser is used.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, zip_longest

from bot.model.errors import UsageError
from bot.model.files import text_of
from bot.model.regex import regex
from bot.model.specs.features import Task, TaskStatus
from bot.specs.references import named_files
from bot.specs.tasks.ids import refuse_too_many

_TICK = ' ticked="true"'
"""GSD records only that a whole plan is done. Until then, morph notes its progress with this attribute."""
_TASK = regex(r"(?:^|(?<=\r)|(?<=<tasks>)|(?<=</task>))[ \t]*+<task(?P<attributes>\s[^<>]{0,500})?>", re.MULTILINE)
_FRONT_MATTER = regex(r"\s*+---[ \t]*\n(.*?)\n---", re.DOTALL)
_ATTRIBUTE_NAME = regex(r"""\b(?:name|title)=["']([^"']*)""")
_TAG = regex(r"</?[a-z_-]+(?: [^<>\n]{0,200})?>")
_NUMBERING = regex(r"^Task [\w.-]{1,12} ?[:—–-] ?", re.IGNORECASE)  # noqa: RUF001 - a long dash is meant.
_REQUIREMENT = regex(r"\b[A-Z][A-Z0-9]{0,11}(?:-[A-Z]{1,8})?-\d{1,4}[a-z]?\b")
_PATH = regex(r"[\w.@\[(][\w./@\[\]()*$+-]{0,300}")
_OBJECTIVE = regex(r"^(?:<objective>\s*+|# ++)([^<\n]+)", re.MULTILINE)
_PLAN_NUMBER = regex(r"\d[\d.]*[A-Za-z]?(?:-\d+[a-z]?)?")


@dataclass(frozen=True, slots=True)
class _PlanFile:
    id: str
    wave: int
    depends_on: list[str]
    tasks: list[Task]


@dataclass(frozen=True, slots=True)
class _TaskElement:
    line: int
    attributes: str
    body: str
    mentioned: set[str]
    """The ids of the requirements that its body names."""


def read_plans(contents: Mapping[str, bytes], paths: Collection[str]) -> tuple[Task, ...]:
    """Returns the tasks of these plans. `paths` are all the phase's files: a plan with a summary is done."""
    plans = [_read_plan(path, _text(data), _summary_path(path) in paths) for path, data in contents.items()]
    plans = sorted(plans, key=lambda plan: (plan.wave, plan.id))
    tasks: list[Task] = []
    last_task_of_plan: dict[str, str] = {}
    previous_wave: list[str] = []
    for _, members in groupby(plans, key=lambda plan: plan.wave):
        wave = list(members)
        for plan in wave:
            # A plan that is not among the earlier ones belongs to another phase.
            declared = [last_task_of_plan[name] for name in plan.depends_on if name in last_task_of_plan]
            tasks.append(replace(plan.tasks[0], depends_on=tuple(dict.fromkeys([*declared, *previous_wave]))))
            tasks += [replace(task, depends_on=(earlier.id,)) for earlier, task in pairwise(plan.tasks)]
            # Plan `03-02` is also called `02`.
            for name in (plan.id, plan.id.rpartition("-")[2]):
                last_task_of_plan[name] = plan.tasks[-1].id
            refuse_too_many(plan.tasks[0].path, len(tasks))
        previous_wave = [plan.tasks[-1].id for plan in wave]
    return tuple(tasks)


def definition_of(data: bytes) -> str:
    """Returns a plan's text without morph's ticks, blank lines and trailing spaces."""
    text = data.decode("utf-8-sig", errors="surrogateescape").replace(f"<task{_TICK}", "<task")
    return "\n".join(line.rstrip() for line in text.splitlines() if line.strip())


def design_of(data: bytes) -> str:
    """Returns what a plan says around its tasks: its objective, its requirements, and what must hold afterwards."""
    text = definition_of(data)
    first = _TASK.search(text)
    if not first:
        return text
    return text[: first.start()] + text[first.end() :].rpartition("</task>")[2]


def ticked_plans(contents: Mapping[str, bytes], ids: Collection[str]) -> dict[str, bytes]:
    """Returns the files to write: a summary for each plan that is now done, and ticks in a plan that is partly done."""
    files = {}
    unknown = set(ids)
    for path, data in contents.items():
        tasks = _read_plan(path, _text(data), is_done=False).tasks
        if unknown.isdisjoint(task.id for task in tasks):
            continue
        unknown -= {task.id for task in tasks}
        done = [task.done or task.id in ids for task in tasks]
        if all(done):
            files[_summary_path(path)] = _summary(_plan_id(path), tasks)
            files[path] = _with_ticks(data, done=[])  # The summary takes the place of the ticks.
        else:
            files[path] = _with_ticks(data, done)
    if unknown:
        raise UsageError(f"No plan of this phase has a task {min(unknown)}.")
    return files


def _read_plan(path: str, text: str, is_done: bool) -> _PlanFile:
    match = _FRONT_MATTER.match(text)
    front_matter = match[1] if match else ""
    tasks = _tasks_in(path, text, front_matter, is_done) or [_whole_plan(path, text, front_matter, is_done)]
    wave = re.search(r"\d{1,6}", _value(front_matter, "wave"))
    return _PlanFile(
        id=_plan_id(path),
        wave=int(wave[0]) if wave else 1,
        depends_on=_PLAN_NUMBER.findall(_value(front_matter, "depends_on")),
        tasks=tasks,
    )


def _task_elements(path: str, text: str) -> Iterator[_TaskElement]:
    """Yields each `<task>`. One that is never closed ends where the next begins."""
    openings = list(_TASK.finditer(text))
    refuse_too_many(path, len(openings))
    line = 1
    counted_up_to = 0
    for opening, following in zip_longest(openings, openings[1:]):
        line += text.count("\n", counted_up_to, opening.start())
        counted_up_to = opening.start()
        end = following.start() if following else len(text)
        body = text[opening.end() : end].partition("</task>")[0]
        yield _TaskElement(line, opening["attributes"] or "", body, set(_REQUIREMENT.findall(body)))


def _tasks_in(path: str, text: str, front_matter: str, is_done: bool) -> list[Task]:
    elements = list(_task_elements(path, text))
    requirements = _REQUIREMENT.findall(_value(front_matter, "requirements"))
    named_by_no_task = set(requirements).difference(*(element.mentioned for element in elements))
    tasks = []
    for number, element in enumerate(elements, 1):
        id = f"{_plan_id(path)}.{number}"
        # A task that names some of the plan's requirements serves those, and the ones that no task names.
        served = [listed for listed in requirements if listed in element.mentioned or listed in named_by_no_task]
        is_ticked = element.attributes.startswith(_TICK)
        task = Task(
            id=id,
            label=id,
            description=_description(element.attributes, element.body),
            status=TaskStatus.DONE if is_done or is_ticked else TaskStatus.PENDING,
            line=element.line,
            files=_files(_element(element.body, "files")),
            details=element.body.strip(),
            requirements=tuple(dict.fromkeys(served or requirements)),
            path=path,
        )
        tasks.append(task)
    return tasks


def _whole_plan(path: str, text: str, front_matter: str, is_done: bool) -> Task:
    """A plan without `<task>` elements, such as a test-first one, is one task."""
    id = f"{_plan_id(path)}.1"
    objective = _OBJECTIVE.search(text, len(front_matter))
    file_list = _value(front_matter, "files_modified").strip()
    without_brackets_and_quotes = re.sub(r"""^\[|\]$|["']""", "", file_list)
    return Task(
        id=id,
        label=id,
        description=objective[1].strip() if objective else f"Carry out plan {_plan_id(path)}",
        status=TaskStatus.DONE if is_done else TaskStatus.PENDING,
        line=1,
        files=_files(without_brackets_and_quotes),
        details=text.strip(),
        requirements=tuple(dict.fromkeys(_REQUIREMENT.findall(_value(front_matter, "requirements")))),
        path=path,
    )


def _value(front_matter: str, key: str) -> str:
    """Returns the text of a top-level key, with the indented lines and list items below it, and without comments."""
    match = re.search(rf"^{key}:(.*(?:\n[ \t-].*)*+)", front_matter, re.MULTILINE)
    return re.sub(r"#.*", "", match[1]) if match else ""


def _element(body: str, name: str) -> str:
    return body.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


def _description(attributes: str, body: str) -> str:
    """Returns a task's name. A checkpoint often has none, so its first line stands in."""
    name = _element(body, "name")
    if not name:
        attribute = _ATTRIBUTE_NAME.search(attributes)
        first_line = _TAG.sub("", body).strip().partition("\n")[0]
        name = attribute[1] if attribute else first_line
    return _NUMBERING.sub("", " ".join(name.split()))


def _files(text: str) -> tuple[str, ...]:
    """Takes paths that stand alone in the list, and those with a known extension from among other words."""
    files: list[str] = []
    for item in re.split(r"[,\n]", _TAG.sub("\n", text)):
        word = item.strip(" \t-`")
        if _PATH.fullmatch(word) and re.search(r"[./]\w", word) and word.upper() != "N/A":
            files.append(word)
        else:
            files += named_files(item)
    return tuple(dict.fromkeys(files))


def _with_ticks(data: bytes, done: Iterable[bool]) -> bytes:
    """Returns the plan with exactly these tasks ticked. Tasks past the end of `done` lose their ticks."""
    ticks = iter(done)

    def retick(opening: re.Match[str]) -> str:
        bare = opening[0].replace(f"<task{_TICK}", "<task")
        return bare.replace("<task", f"<task{_TICK}", 1) if next(ticks, False) else bare

    return _TASK.sub(retick, data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _summary(plan_id: str, tasks: Iterable[Task]) -> bytes:
    lines = [f"# Summary of plan {plan_id}", "", "These tasks are done:", ""]
    lines += [f"- {task.description}" for task in tasks]
    return "\n".join([*lines, ""]).encode()


def _text(data: bytes) -> str:
    return text_of(data).replace("\r\n", "\n").replace("\r", "\n")


def _plan_id(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md").removesuffix("-PLAN")


def _summary_path(path: str) -> str:
    return path.removesuffix("PLAN.md") + "SUMMARY.md"
