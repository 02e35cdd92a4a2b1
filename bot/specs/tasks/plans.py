"""Reads and ticks the plans of a GSD phase.

Agents write them, and neither the XML nor the YAML in them is reliably well-formed, so no strict parser is used.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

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


def read_plans(contents: Mapping[str, bytes], paths: Collection[str]) -> tuple[Task, ...]:
    """Returns the tasks of these plans. `paths` are all the phase's files: a plan with a summary is done."""
    plans = [_read_plan(path, _text(data), _summary_path(path) in paths) for path, data in contents.items()]
    plans = sorted(plans, key=lambda plan: (plan.wave, plan.id))
    tasks: list[Task] = []
    last_tasks: dict[str, str] = {}
    previous_wave: list[str] = []
    for _, members in groupby(plans, key=lambda plan: plan.wave):
        wave = list(members)
        for plan in wave:
            # A plan that is not among the earlier ones belongs to another phase.
            declared = [last_tasks[name] for name in plan.depends_on if name in last_tasks]
            tasks.append(replace(plan.tasks[0], depends_on=tuple(dict.fromkeys([*declared, *previous_wave]))))
            tasks += [replace(task, depends_on=(earlier.id,)) for earlier, task in pairwise(plan.tasks)]
            last_tasks[plan.id] = last_tasks[plan.id.rpartition("-")[2]] = plan.tasks[-1].id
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
        files[path] = _with_ticks(data, [] if all(done) else done)
    if unknown:
        raise UsageError(f"No plan of this phase has a task {min(unknown)}.")
    return files


def _read_plan(path: str, text: str, is_done: bool) -> _PlanFile:
    front_matter = _FRONT_MATTER.match(text)
    header = front_matter[1] if front_matter else ""
    plan_id = _plan_id(path)
    openings = list(_TASK.finditer(text))
    refuse_too_many(path, len(openings))
    ends = [*(opening.start() for opening in openings[1:]), len(text)]
    bodies = [text[opening.end() : end].partition("</task>")[0] for opening, end in zip(openings, ends, strict=False)]
    requirements = _REQUIREMENT.findall(_value(header, "requirements"))
    mentions = [set(_REQUIREMENT.findall(body)) for body in bodies]
    shared = set(requirements).difference(*mentions)
    tasks = []
    line, position = 1, 0
    for number, (opening, body, mentioned) in enumerate(zip(openings, bodies, mentions, strict=True), 1):
        line += text.count("\n", position, opening.start())
        position = opening.start()
        attributes = opening["attributes"] or ""
        # A task that names some of the plan's requirements serves those, and the ones that no task names.
        served = [id for id in requirements if id in mentioned or id in shared]
        task = Task(
            id=f"{plan_id}.{number}",
            label=f"{plan_id}.{number}",
            description=_description(attributes, body),
            status=TaskStatus.DONE if is_done or attributes.startswith(_TICK) else TaskStatus.PENDING,
            line=line,
            files=_files(_element(body, "files")),
            details=body.strip(),
            requirements=tuple(dict.fromkeys(served or requirements)),
            path=path,
        )
        tasks.append(task)
    if not tasks:
        tasks.append(_whole_plan(path, text, header, is_done))
    wave = re.search(r"\d{1,6}", _value(header, "wave"))
    return _PlanFile(plan_id, int(wave[0]) if wave else 1, _PLAN_NUMBER.findall(_value(header, "depends_on")), tasks)


def _whole_plan(path: str, text: str, front_matter: str, is_done: bool) -> Task:
    """A plan without `<task>` elements, such as a test-first one, is one task."""
    id = f"{_plan_id(path)}.1"
    objective = _OBJECTIVE.search(text, len(front_matter))
    return Task(
        id=id,
        label=id,
        description=objective[1].strip() if objective else f"Carry out plan {_plan_id(path)}",
        status=TaskStatus.DONE if is_done else TaskStatus.PENDING,
        line=1,
        files=_files(re.sub(r"""^\[|\]$|["']""", "", _value(front_matter, "files_modified").strip())),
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
    """A checkpoint often has no name, so its first words stand in."""
    named = _ATTRIBUTE_NAME.search(attributes)
    name = _element(body, "name") or (named[1] if named else _TAG.sub("", body).strip().partition("\n")[0])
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
