"""Applies a change's deltas to the living specs, with the same result as `openspec archive`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from bot.model.errors import FileError
from bot.model.files import Blob, text_of
from bot.model.regex import regex
from bot.model.specs.features import Layout
from bot.specs.folder import Folder, content_of
from bot.specs.markdown import quoted
from bot.specs.openspec.deltas import (
    DELTA_FILE,
    Deltas,
    SpecLine,
    SpecSection,
    StatedRequirement,
    folded,
    joined,
    read_deltas,
    read_sections,
    spec_lines,
)

_MOST_REQUIREMENTS = 1_000
_MOST_CANDIDATES = 100
_LEVEL_THREE_OR_FOUR = regex(r"#{3,4}\s.*")
_STRAY_HEADING = regex(r"###\s++(?!Requirement:)", re.IGNORECASE)
_PLACEHOLDER = "TBD - created by archiving change {}. Update Purpose after archive."
_ANY_PLACEHOLDER = regex(r"TBD - created by archiving change \S+\. Update Purpose after archive\.")


@dataclass(frozen=True, slots=True)
class DeltaFault:
    line: int
    message: str
    fix: str
    is_invalid: bool = True
    """`openspec validate` rejects it. Otherwise only archiving fails, and another change may yet mend that."""


@dataclass(frozen=True, slots=True)
class DeltaFile:
    blob: Blob
    capability: str
    living_path: str

    def read(self) -> Deltas:
        return read_deltas(spec_text(self.blob))


@dataclass(frozen=True, slots=True)
class Applied:
    text: str | None
    """The living spec afterwards. None if there is none."""
    faults: list[DeltaFault]
    """With any of these, OpenSpec refuses to archive the change."""


def spec_text(blob: Blob) -> str:
    """Returns the text of a delta or a living spec."""
    text = text_of(content_of(blob))
    if text.lower().count("requirement:") > _MOST_REQUIREMENTS:
        raise FileError(blob.path, 1, f"There are more than {_MOST_REQUIREMENTS:,} requirements here. Split the spec.")
    return text


def delta_files(folder: Folder) -> list[DeltaFile]:
    if folder.place.layout is not Layout.OPENSPEC:
        return []
    return [
        DeltaFile(blob, name.removeprefix("specs/").removesuffix("/spec.md"), f"{folder.place.project}openspec/{name}")
        for name, blob in sorted(folder.files.items())
        if DELTA_FILE.fullmatch(name)
    ]


def applied(deltas: Deltas, living: str | None, capability: str, change: str) -> Applied:
    """Renames come first, then removals, modifications and additions. What has been applied already is no fault."""
    sections = read_sections(_skeleton(deltas, capability, change) if living is None else living)
    position = next((index for index, section in enumerate(sections) if _holds_requirements(section)), None)
    if position is None:
        position = len(sections)
        sections.append(SpecSection("Requirements", [SpecLine(0, "## Requirements")]))
    section = sections[position]
    stated = {requirement.name: requirement for requirement in section.requirements}
    original = _sources(stated.values())
    faults = [*_rename(deltas, stated), *_remove(deltas, stated), *_modify(deltas, stated), *_add(deltas, stated)]
    if _sources(stated.values()) == original:
        return Applied(living, faults)
    parts = [
        _text_of(sections[:position]).rstrip(),
        section.opening[0].text,
        joined(section.opening[1:]).rstrip(),
        *_sources(stated.values()),
        _text_of(sections[position + 1 :]).strip(),
    ]
    text = _without_blank_runs("\n\n".join(filter(None, parts))).rstrip() + "\n"
    if living and "\r\n" in living and 2 * living.count("\r\n") >= living.count("\n"):
        text = text.replace("\n", "\r\n")
    return Applied(text, faults)


def structure_faults(living: str) -> Iterator[DeltaFault]:
    """Yields what hides a living spec's requirements from OpenSpec, or makes one ambiguous."""
    sections = read_sections(living)
    main = next(filter(_holds_requirements, sections), None)
    names: set[str] = set()
    for section in sections:
        if section.operation:
            message = f"A living spec has the delta heading {quoted(section.title)}."
            yield DeltaFault(section.opening[0].number, message, "Remove it: it belongs in a change's delta.")
            continue
        for requirement in section.requirements:
            name = quoted(requirement.name)
            if section is not main:
                message = f"OpenSpec does not see requirement {name} here."
                yield DeltaFault(requirement.line, message, "Move it under `## Requirements`.")
            elif requirement.name in names:
                yield DeltaFault(requirement.line, f"Requirement {name} is stated twice.", "Keep one of the two.")
            names.add(requirement.name)


def content_faults(living: str) -> Iterator[str]:
    """Yields what makes OpenSpec refuse to write a living spec with this text."""
    sections = read_sections(living)
    if not any(section.title.lower() == "purpose" and joined(section.lines[1:]).strip() for section in sections):
        yield "It has no purpose. Write one under `## Purpose`."
    for requirement in (requirement for section in sections for requirement in section.requirements):
        if not any(has_steps for _, has_steps in requirement.scenarios):
            yield f"Requirement {quoted(requirement.name)} has no scenario. Add a `#### Scenario: <name>`."
    for section in filter(_holds_requirements, sections):
        headings = [line.text for line in section.lines if line.match(_LEVEL_THREE_OR_FOUR)]
        for heading, following in pairwise([*headings, ""]):
            if _STRAY_HEADING.match(heading) and not following.startswith("####"):
                yield f"OpenSpec takes {quoted(heading)} for a requirement without a scenario. Remove the heading."


def stated_in(living: str | None) -> dict[str, list[str]]:
    """Returns the lines of each requirement by its name, without the spacing in which tools differ."""
    requirements = [requirement for section in read_sections(living or "") for requirement in section.requirements]
    return {requirement.name: _words_by_line(requirement.lines) for requirement in requirements}


def prose_in(living: str | None) -> list[str]:
    """Returns the lines outside the requirements, without spacing and without the name in OpenSpec's placeholder."""
    sections = read_sections(_ANY_PLACEHOLDER.sub("TBD", living or ""))
    return _words_by_line([line for section in sections for line in section.opening])


def is_bare(living: str | None) -> bool:
    """Whether a living spec holds nothing but its title and purpose, so that deleting it loses nothing."""
    sections = [section for section in read_sections(living or "") if section.title.lower() != "purpose"]
    lines = _words_by_line([line for section in sections for line in section.lines])
    return len([line for line in lines if folded(line) != "## requirements"]) <= 1


def _rename(deltas: Deltas, stated: dict[str, StatedRequirement]) -> Iterator[DeltaFault]:
    for rename in deltas.renames:
        others = [name for name in stated if name != rename.old]
        if not rename.old or not rename.new or (rename.old not in stated and rename.new in stated):
            continue
        if rename.old not in stated:
            yield _missing("RENAMED", rename.old, rename.line, stated)
        elif folded(rename.new) in map(folded, others):
            message = f"The living spec already has a requirement {quoted(rename.new)}."
            yield DeltaFault(rename.line, message, "Choose another name.", is_invalid=False)
        else:
            heading = SpecLine(rename.line, f"### Requirement: {rename.new}")
            renamed = StatedRequirement(rename.new, [heading, *stated[rename.old].lines[1:]])
            in_order = [renamed if name == rename.old else requirement for name, requirement in stated.items()]
            stated.clear()
            stated.update((requirement.name, requirement) for requirement in in_order)


def _remove(deltas: Deltas, stated: dict[str, StatedRequirement]) -> Iterator[DeltaFault]:
    for removed in deltas.under("REMOVED"):
        if stated.pop(removed.name, None) is None and folded(removed.name) in map(folded, stated):
            yield _missing("REMOVED", removed.name, removed.line, stated)


def _modify(deltas: Deltas, stated: dict[str, StatedRequirement]) -> Iterator[DeltaFault]:
    for modified in deltas.under("MODIFIED"):
        if modified.name not in stated:
            yield _missing("MODIFIED", modified.name, modified.line, stated)
            continue
        lost = Counter(name for name, _ in stated[modified.name].scenarios)
        lost -= Counter(name for name, _ in modified.scenarios)
        if lost:
            message = f"Requirement {quoted(modified.name)} drops {quoted(', '.join(lost))}, which the main spec has."
            fix = "Copy those scenarios in: a MODIFIED requirement replaces the whole of the old one."
            yield DeltaFault(modified.line, message, fix)
        stated[modified.name] = modified


def _add(deltas: Deltas, stated: dict[str, StatedRequirement]) -> Iterator[DeltaFault]:
    existing = {folded(name): requirement for name, requirement in stated.items()}
    for added in deltas.under("ADDED"):
        namesake = existing.get(folded(added.name))
        if namesake is None:
            stated[added.name] = added
        elif namesake.source != added.source:
            message = f"Requirement {quoted(added.name)} is ADDED, but the living spec has it already."
            yield DeltaFault(added.line, message, "Move it under `## MODIFIED Requirements`.", is_invalid=False)


def _missing(operation: str, name: str, line: int, names: Iterable[str]) -> DeltaFault:
    message = f"Requirement {quoted(name)} is {operation}, but the living spec has none of that name."
    close = get_close_matches(name, list(names)[:_MOST_CANDIDATES], n=1)
    fix = f"Did you mean {quoted(close[0])}?" if close else "Use the living spec's name, or put a new one under ADDED."
    return DeltaFault(line, message, fix, is_invalid=False)


def _skeleton(deltas: Deltas, capability: str, change: str) -> str:
    """A new living spec takes the delta's Purpose, unless that would make it unreadable to OpenSpec."""
    purposes = [section.lines[1:] for section in deltas.sections if section.title.lower() == "purpose"]
    lines = purposes[0] if purposes else []
    prose = [line.text for line in lines if line.text.strip() and not line.is_fenced]
    purpose = joined(lines).strip()
    if not prose or "<!--" in purpose or any(re.match(r"#\s|###\s+Requirement:", line) for line in prose):
        purpose = _PLACEHOLDER.format(change)
    return f"# {capability} Specification\n\n## Purpose\n{purpose}\n\n## Requirements\n"


def _holds_requirements(section: SpecSection) -> bool:
    return section.title.lower() == "requirements"


def _sources(requirements: Iterable[StatedRequirement]) -> list[str]:
    return [requirement.source for requirement in requirements]


def _text_of(sections: list[SpecSection]) -> str:
    return joined([line for section in sections for line in section.lines])


def _words_by_line(lines: list[SpecLine]) -> list[str]:
    return [line.text.rstrip() for line in lines if line.text.strip()]


def _without_blank_runs(text: str) -> str:
    kept: list[SpecLine] = []
    for line in spec_lines(text):
        if line.text or line.is_fenced or not kept or kept[-1].text:
            kept.append(line)
    return joined(kept)
