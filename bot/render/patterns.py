"""Learned patterns as Markdown. morph only ever adds lines, so whatever people write or reword stays."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from bot.insights.lessons import LEARNED, Lesson
from bot.insights.patterns import NO_FEATURE, LearnedPattern
from bot.model.regex import regex
from bot.model.wording import counted, listed
from bot.render.escape import code, markdown, prose

_OPENING = """\
# Patterns learned

`morph learn` adds to this file and never rewrites it, so edit it freely. Keep the `<!-- morph ... -->` lines: they
are how it finds its place. To decline a standard, delete its file and leave its lines here.
"""
_MARKER = regex(r"<!-- morph (pattern|proposed) (\S+) -->")
_EVIDENCE_ITEM = regex(r"^- Seen in .*\n?(?:[ \t]+\S.*\n?)*", re.MULTILINE)
_WITHOUT_FEATURE = "pull requests without a feature"
_MOST_EVIDENCE = 20


@dataclass(frozen=True, slots=True)
class Learned:
    memory: str
    standards: dict[str, str]
    """New files, by path."""


def standard_path(lesson: Lesson) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", lesson.name.lower()).strip("-")
    return f"{LEARNED}{name[:100] or 'rule'}.md"


def learned(memory: str, patterns: Sequence[LearnedPattern], existing: Collection[str]) -> Learned:
    """Returns the files that `morph learn` writes.

    `memory` is the file as it stands, and `existing` holds the paths of the standards that there are.
    """
    if not patterns:
        return Learned(memory, {})
    newline = "\r\n" if "\r\n" in memory else "\n"
    sections = re.split(r"(?=<!-- morph pattern )", memory or _OPENING)
    positions = {}
    for index, section in enumerate(sections):
        if marker := _MARKER.match(section):
            positions[marker[2]] = index
    proposed = {name for kind, name in _MARKER.findall(memory) if kind == "proposed"}

    standards: dict[str, str] = {}
    for pattern in patterns:
        name = quote(pattern.lesson.id)
        if name not in positions:
            sections[-1] += newline if sections[-1].endswith("\n") else newline + newline
            positions[name] = len(sections)
            sections.append(_new_section(name, pattern.lesson, newline))
        section = sections[positions[name]]
        added = list(_new_evidence(pattern, section))
        path = standard_path(pattern.lesson)
        if pattern.is_established and name not in proposed and path not in existing and path not in standards:
            standards[path] = _standard(pattern)
            added.append(f"- Proposed as the standard {code(path)} <!-- morph proposed {name} -->")
        sections[positions[name]] = _extended(section, added, newline)
    return Learned("".join(sections), standards)


def how_often(pattern: LearnedPattern) -> str:
    """Says where a pattern was seen, such as `2 features and 5 other pull requests`."""
    parts = []
    if pattern.features:
        parts.append(counted(len(pattern.features), "feature"))
    for occurrence in pattern.evidence:
        if occurrence.feature == NO_FEATURE:
            parts.append(counted(len(occurrence.places), "other pull request" if parts else "pull request"))
    return listed(parts)


def _new_section(name: str, lesson: Lesson, newline: str) -> str:
    heading = f"## {lesson.kind}: {markdown(lesson.title)}"
    return newline.join((f"<!-- morph pattern {name} -->", heading, "", prose(lesson.advice), "", ""))


def _new_evidence(pattern: LearnedPattern, section: str) -> Iterator[str]:
    for occurrence in pattern.evidence[:_MOST_EVIDENCE]:
        where = _WITHOUT_FEATURE if occurrence.feature == NO_FEATURE else code(occurrence.feature)
        if where not in section:
            yield f"- Seen in {where}: {listed(map(_place, occurrence.places), most=8)}"


def _place(place: str) -> str:
    """A pull request's number is left for GitHub to link."""
    return place if re.fullmatch(r"#\d+", place) else markdown(place)


def _extended(section: str, lines: Sequence[str], newline: str) -> str:
    """Adds lines to the section's list of evidence or, if it has none, at its end."""
    if not lines:
        return section
    items = list(_EVIDENCE_ITEM.finditer(section))
    end = items[-1].end() if items else len(section)
    gap = "" if section[:end].endswith("\n") else newline
    return section[:end] + gap + "".join(line + newline for line in lines) + section[end:]


def _standard(pattern: LearnedPattern) -> str:
    lesson = pattern.lesson
    keys = {"stage": lesson.stage, "domains": lesson.domains, "paths": lesson.paths, "keywords": lesson.keywords}
    front_matter = [f"{key}: {json.dumps(value)}" for key, value in keys.items() if value]
    title = f"# {lesson.kind.capitalize()}: {markdown(lesson.title)}"
    evidence = f"Seen in {how_often(pattern)}: {listed(map(_place, pattern.places), most=6)}."
    return "\n".join(("---", *front_matter, "---", title, "", prose(lesson.advice), "", evidence, ""))
