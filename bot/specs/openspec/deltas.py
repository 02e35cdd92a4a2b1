"""Reads OpenSpec's specs and deltas. OpenSpec goes line by line, not by Markdown's rules, and so does this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bot.model.regex import regex

DELTA_FILE = regex(r"specs/(?:[^./][^/]*/)+spec\.md")

_FENCE = regex(r"\s*+(`{3,}+|~{3,}+)(.*)")
_SECTION = regex(r"##\s++(.*)")
_OPERATION = regex(r"(ADDED|MODIFIED|REMOVED|RENAMED) Requirements", re.IGNORECASE)
_REQUIREMENT = regex(r"###\s*+Requirement:\s*+(.+)", re.IGNORECASE)
_HEADING = regex(r"(#{1,6})\s++(.*)")
_SCENARIO_LEVEL = 4
_SCENARIO_LABEL = regex(r"^Scenario:\s*", re.IGNORECASE)
_REMOVAL = regex(r"\s*+[-*+]\s*+`?###\s*+Requirement:\s*+(.+)")
_RENAMING = regex(r"\s*+[-*+]?\s*+(FROM|TO):\s*+`?###\s*+Requirement:\s*+(.+)")


@dataclass(frozen=True, slots=True)
class SpecLine:
    number: int
    text: str
    is_fenced: bool = False

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return None if self.is_fenced else pattern.fullmatch(self.text)


@dataclass(slots=True)
class StatedRequirement:
    """A `### Requirement:` heading, and the lines up to the next one or the section's end."""

    name: str
    lines: list[SpecLine]

    @property
    def line(self) -> int:
        return self.lines[0].number

    @property
    def source(self) -> str:
        return joined(self.lines).rstrip()

    @property
    def statement(self) -> str:
        """The text between its heading and the next."""
        lines = []
        for line in self.lines[1:]:
            if line.match(_HEADING):
                break
            if not line.is_fenced:
                lines.append(line)
        return joined(lines).strip()

    @property
    def scenarios(self) -> list[tuple[str, bool]]:
        """The name of each scenario, and whether anything is written below it."""
        scenarios: list[tuple[str, bool]] = []
        in_scenario = False
        for line in self.lines[1:]:
            heading = line.match(_HEADING)
            if heading and len(heading[1]) <= _SCENARIO_LEVEL:
                in_scenario = len(heading[1]) == _SCENARIO_LEVEL
                if in_scenario:
                    name = _SCENARIO_LABEL.sub("", _name(heading[2]))
                    scenarios.append((name, False))
            elif in_scenario and line.text.strip():
                name, _ = scenarios[-1]
                scenarios[-1] = (name, True)
        return scenarios


@dataclass(slots=True)
class SpecSection:
    """A `##` heading and its lines. What stands above the first one is a section with no title."""

    title: str
    opening: list[SpecLine] = field(default_factory=list)
    """Its heading, and the lines before its first requirement."""
    requirements: list[StatedRequirement] = field(default_factory=list)

    @property
    def lines(self) -> list[SpecLine]:
        return [*self.opening, *(line for requirement in self.requirements for line in requirement.lines)]

    @property
    def operation(self) -> str:
        """`ADDED`, `MODIFIED`, `REMOVED` or `RENAMED`, or empty if this is no delta section."""
        match = _OPERATION.fullmatch(self.title)
        return match[1].upper() if match else ""


@dataclass(frozen=True, slots=True)
class Rename:
    """One of the names is empty where a `FROM:` or `TO:` line lacks its partner."""

    old: str
    new: str
    line: int


@dataclass(frozen=True, slots=True)
class Deltas:
    sections: list[SpecSection]

    def under(self, operation: str) -> list[StatedRequirement]:
        """Returns the requirements under `ADDED`, `REMOVED` and so on or, for "", those outside all such sections."""
        sections = [section for section in self.sections if section.operation == operation]
        stated = [requirement for section in sections for requirement in section.requirements]
        if operation == "REMOVED":
            # A removal may also be written as a list item.
            for line in self._lines_under(operation):
                if item := line.match(_REMOVAL):
                    stated.append(StatedRequirement(_quoted_name(item[1]), [line]))
        return stated

    @property
    def renames(self) -> list[Rename]:
        renames: list[Rename] = []
        for line in self._lines_under("RENAMED"):
            renaming = line.match(_RENAMING)
            if not renaming:
                continue
            name = _quoted_name(renaming[2])
            if renaming[1] == "FROM":
                renames.append(Rename(name, "", line.number))
            elif renames and not renames[-1].new:
                renames[-1] = Rename(renames[-1].old, name, line.number)
            else:
                renames.append(Rename("", name, line.number))
        return renames

    def _lines_under(self, operation: str) -> list[SpecLine]:
        return [line for section in self.sections if section.operation == operation for line in section.lines]


def read_deltas(text: str) -> Deltas:
    return Deltas(read_sections(text))


def read_sections(text: str) -> list[SpecSection]:
    sections = [SpecSection("")]
    for line in spec_lines(text):
        section = sections[-1]
        if heading := line.match(_SECTION):
            sections.append(SpecSection(heading[1].strip(), [line]))
        elif named := line.match(_REQUIREMENT):
            section.requirements.append(StatedRequirement(_name(named[1]), [line]))
        elif section.requirements:
            section.requirements[-1].lines.append(line)
        else:
            section.opening.append(line)
    return sections


def spec_lines(text: str) -> Iterator[SpecLine]:
    open_fence = ""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        fence = _FENCE.fullmatch(line)
        yield SpecLine(number, line, is_fenced=bool(open_fence or fence))
        if fence and not open_fence:
            open_fence = fence[1]
        elif fence and fence[1].startswith(open_fence) and not fence[2].strip():
            open_fence = ""


def joined(lines: list[SpecLine]) -> str:
    return "\n".join(line.text for line in lines)


def folded(name: str) -> str:
    """Returns a name in lower case and with single spaces, to find names that differ only by mistake."""
    return " ".join(name.lower().split())


def _name(heading: str) -> str:
    """Drops the `#` signs with which a heading may close."""
    bare = heading.rstrip().rstrip("#")
    return bare.strip() if bare.endswith((" ", "\t")) else heading.strip()


def _quoted_name(text: str) -> str:
    return _name(text.rstrip().removesuffix("`"))
