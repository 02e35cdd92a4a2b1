"""Reads the rules that a team has already written for its spec tool, and the requirements that tasks serve."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.agents.context.library import split_front_matter
from bot.agents.domains import terms_of
from bot.check.specs.features import FeatureFinder, folders_in
from bot.check.specs.trace import specified_features
from bot.config.globs import matcher
from bot.formats.data import read_blob
from bot.formats.text import text_of_blob
from bot.model.errors import FileError
from bot.model.files import Blob, Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.regex import regex
from bot.model.specs.features import Feature, Task
from bot.model.specs.requirements import Requirement
from bot.specs.places import folders_of
from bot.specs.requirements.tracing import served_by_task

_STEERING = ".kiro/steering"
_DOCUMENTS = {
    ".specify/memory/constitution.md": "the team's constitution",
    "memory/constitution.md": "the team's constitution",
    "openspec/config.yaml": "the team's project context",
    "openspec/config.yml": "the team's project context",
    "openspec/project.md": "the team's project context",
    ".planning/PROJECT.md": "the team's project file",
}
_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PLACEHOLDER = regex(r"\[[A-Z][^\]\n]{3,200}\](?![(\[])")
_PATTERNS = regex(r"^fileMatchPattern:(.*(?:\n[ \t]*-.*)*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class TeamRule:
    path: str
    text: str
    why: str
    """Why it is given. Empty for steering that is meant for other work, which is only listed."""


def read_team_rules(tree: Tree, feature: Feature | None, files: Sequence[str]) -> list[TeamRule]:
    """Returns those of the feature's own project first, then those of the folders above it."""
    projects = [f"{folder}/" for folder in folders_of(feature.path)] if feature else []
    projects.append("")
    reasons = {project + name: why for project in projects for name, why in _DOCUMENTS.items()}
    steering = [path for path in tree.files(*(project + _STEERING for project in projects)) if path.endswith(".md")]
    rules = []
    for path, blob in tree.read([*reasons, *steering], DOCUMENT_BYTES).items():
        try:
            head, body = split_front_matter(_text(blob))
        except FileError:  # It is another tool's file, perhaps a link. The agent can still open it.
            rules.append(TeamRule(path, "", ""))
            continue
        body = re.sub(r"\n{3,}", "\n\n", _COMMENT.sub("", body)).strip()
        if _is_filled_in(body):
            rules.append(TeamRule(path, body, reasons.get(path) or _why_steering(head, files)))
    return rules


def served_requirements(tree: Tree, feature: Feature, tasks: Sequence[Task]) -> list[Requirement]:
    """Returns the requirements that these tasks cite, each followed by its acceptance criteria."""
    if not tasks:
        return []
    folders = folders_in(tree, FeatureFinder(tree).locator.listing(feature.blobs))
    own = [(folder, feature) for folder in folders if folder.place.path == feature.path]
    requirements = []
    for specified in specified_features(tree, own):
        served = served_by_task(specified)
        cited = [requirement for task in tasks for requirement in served.get(task.id, ())]
        for requirement in cited or _named_in(tasks, specified.requirements):
            requirements.append(requirement)
            requirements += [other for other in specified.requirements if other.parent == requirement.id]
    return list(dict.fromkeys(requirements))


def _named_in(tasks: Sequence[Task], requirements: Sequence[Requirement]) -> Iterator[Requirement]:
    """OpenSpec's tasks seldom cite. There, a requirement counts if the task has half of the words in its name."""
    said = set(terms_of(" ".join(f"{task.description} {task.details}" for task in tasks)))
    for requirement in requirements:
        name = set(terms_of(requirement.id)) if " " in requirement.id else set()
        if name and 2 * len(name & said) >= len(name):
            yield requirement


def _text(blob: Blob) -> str:
    if blob.path.endswith(".md"):
        return "\n".join(line.rstrip() for line in text_of_blob(blob).splitlines()).strip()
    settings = read_blob(blob).value
    if not isinstance(settings, dict):
        return ""
    lines = [str(settings.get("context") or "")]
    with suppress(AttributeError, TypeError):
        for document, rules in settings.get("rules", {}).items():
            lines += [f"- For the {document}: {rule}" for rule in ([rules] if isinstance(rules, str) else rules)]
    return "\n".join(lines)


def _is_filled_in(text: str) -> bool:
    """The tools start each of these files as a template, with headings and `[PLACEHOLDERS]`."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    return 2 * sum(bool(_PLACEHOLDER.search(line)) for line in lines) < len(lines)


def _why_steering(front_matter: str, files: Sequence[str]) -> str:
    inclusion = re.search(r"^inclusion:\W*(\w+)", front_matter, re.MULTILINE)
    if not inclusion or inclusion[1] == "always":
        return "the team's steering"
    patterns = _PATTERNS.search(front_matter)
    if inclusion[1] != "fileMatch" or not patterns:
        return ""
    globs = re.findall(r"(?:[^\s\"',\[\]{]|\{[^}]*\})+", re.sub(r"\n\s*-", " ", patterns[1]))
    covered = next(filter(matcher(tuple(_without_braces(globs))), files), None)
    return f"the team's steering for {covered}" if covered else ""


def _without_braces(globs: Sequence[str]) -> Iterator[str]:
    """Spells out the first `{a,b}` of each, and leaves out what git's patterns cannot say."""
    for glob in globs:
        before, _, rest = glob.partition("{")
        choices, _, after = rest.partition("}")
        if not glob.startswith("!") and "\\" not in glob:
            yield from (before + choice.strip() + after for choice in choices.split(","))
