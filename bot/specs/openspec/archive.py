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
    """Applies renames, then removals, modifications and additions. What has been applied already is no fault."""
    sections = read_sections(_skeleton(deltas, capability, change) if living is None else living)
    if not any(map(_holds_requirements, sections)):
        sections.append(SpecSection("Requirements", [SpecLine(0, "## Requirements")]))
    position = next(index for index, section in enumerate(sections) if _holds_requirements(section))
    stated = {requirement.name: requirement for requirement in sections[position].requirements}
    original = _sources(stated.values())

    faults: list[DeltaFault] = []
    for apply_to in (_rename, _remove, _modify, _add):
        faults += apply_to(deltas, stated)  # Each of these changes `stated`.
    if _sources(stated.values()) == original:
        return Applied(living, faults)
    text = _rewritten(sections, position, stated.values())
    if living and _is_mostly_crlf(living):
        text = text.replace("\n", "\r\n")
    return Applied(text, faults)


def _rewritten(sections: list[SpecSection], position: int, requirements: Iterable[StatedRequirement]) -> str:
    """Returns the spec with these requirements in the section at `position`, spaced as OpenSpec spaces it."""
    heading, *introduction = sections[position].opening
    parts = [
        _text_of(sections[:position]).rstrip(),
        heading.text,
        joined(introduction).rstrip(),
        *_sources(requirements),
        _text_of(sections[position + 1 :]).strip(),
    ]
    return _without_blank_runs("\n\n".join(filter(None, parts))).rstrip() + "\n"


def _is_mostly_crlf(text: str) -> bool:
    return "\r\n" in text and 2 * text.count("\r\n") >= text.count("\n")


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
    for requirement in _requirements_in(sections):
        if not any(has_steps for _, has_steps in requirement.scenarios):
            yield f"Requirement {quoted(requirement.name)} has no scenario. Add a `#### Scenario: <name>`."
    for section in filter(_holds_requirements, sections):
        headings = [line.text for line in section.lines if line.match(_LEVEL_THREE_OR_FOUR)]
        for heading, following in pairwise([*headings, ""]):
            if _STRAY_HEADING.match(heading) and not following.startswith("####"):
                yield f"OpenSpec takes {quoted(heading)} for a requirement without a scenario. Remove the heading."


def stated_in(living: str | None) -> dict[str, list[str]]:
    """Returns the lines of each requirement by its name, without the spacing in which tools differ."""
    requirements = _requirements_in(read_sections(living or ""))
    return {requirement.name: _filled_lines(requirement.lines) for requirement in requirements}


def prose_in(living: str | None) -> list[str]:
    """Returns the lines outside the requirements, without spacing and without the name in OpenSpec's placeholder."""
    sections = read_sections(_ANY_PLACEHOLDER.sub("TBD", living or ""))
    return _filled_lines([line for section in sections for line in section.opening])


def is_bare(living: str | None) -> bool:
    """Returns whether a living spec holds nothing but its title and purpose, so that deleting it loses nothing."""
    sections = [section for section in read_sections(living or "") if section.title.lower() != "purpose"]
    lines = _filled_lines([line for section in sections for line in section.lines])
    return len([line for line in lines if folded(line) != "## requirements"]) <= 1


def _rename(deltas: Deltas, stated: dict[str, StatedRequirement]) -> Iterator[DeltaFault]:
    for rename in deltas.renames:
        is_applied_already = rename.old not in stated and rename.new in stated
        if not rename.old or not rename.new or is_applied_already:
            continue
        others = [name for name in stated if name != rename.old]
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
        if removed.name in stated:
            del stated[removed.name]
        elif folded(removed.name) in map(folded, stated):
            # A name that is nearly there is a mistake. One that is not there at all was removed already.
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
    """Returns a new living spec. It takes the delta's Purpose, unless that would make it unreadable to OpenSpec."""
    purposes = [section.lines[1:] for section in deltas.sections if section.title.lower() == "purpose"]
    lines = purposes[0] if purposes else []
    prose = [line.text for line in lines if line.text.strip() and not line.is_fenced]
    purpose = joined(lines).strip()
    if not prose or "<!--" in purpose or any(re.match(r"#\s|###\s+Requirement:", line) for line in prose):
        purpose = _PLACEHOLDER.format(change)
    return f"# {capability} Specification\n\n## Purpose\n{purpose}\n\n## Requirements\n"


def _holds_requirements(section: SpecSection) -> bool:
    return section.title.lower() == "requirements"


def _requirements_in(sections: list[SpecSection]) -> list[StatedRequirement]:
    return [requirement for section in sections for requirement in section.requirements]


def _sources(requirements: Iterable[StatedRequirement]) -> list[str]:
    return [requirement.source for requirement in requirements]


def _text_of(sections: list[SpecSection]) -> str:
    return joined([line for section in sections for line in section.lines])


def _filled_lines(lines: list[SpecLine]) -> list[str]:
    return [line.text.rstrip() for line in lines if line.text.strip()]


def _without_blank_runs(text: str) -> str:
    kept: list[SpecLine] = []
    for line in spec_lines(text):
        repeats_a_blank = not line.text and kept and not kept[-1].text
        if line.is_fenced or not repeats_a_blank:
            kept.append(line)
    return joined(kept)
