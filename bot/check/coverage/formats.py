"""Streams lcov, Cobertura, JaCoCo and Go's profiles. Only the lines that a change adds are kept."""

import codecs
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from bot.check.reports.xml_stream import OtherXml, XmlReader
from bot.model.errors import FileError
from bot.model.limits import MB
from bot.model.regex import regex

SUFFIXES = (".xml", ".info", ".lcov", ".out", ".txt", ".cov", ".dat", "profile", "cover", "coverage")
MOST_FILES = 200_000
LONGEST_PATH = 1_000
LONGEST_RECORD = 20 * MB

WantedLines = Mapping[str, Sequence[int]]
"""The added lines in order, by a file's last name: a report's folders are matched only once all of it is read."""

_CHUNK = MB
_MOST_ROOTS = 100
_MOST_OPEN_TAGS = 100_000
_CUT_OFF = "The coverage report is cut off or garbled. Run the job again."
_LCOV_START = regex(rb"(?:#.*+\s++)*+(?:TN|SF):")
_LCOV_FILE = regex(rb"SF:([^\r\n]*)")
_LCOV_LINE = regex(rb"\nDA:(\d{1,9}),(-?\d{1,30})")
_GO_START = regex(rb"mode: (?:set|count|atomic)[ \t]*\r?\n")
_GO_BLOCK = regex(rb"(\d{1,9})\.\d+,(\d{1,9})\.\d+ (\d{1,9}) (\d{1,20})\s*")


@dataclass
class CoverageReport:
    name: str
    wanted: WantedLines
    files: dict[str, dict[int, bool]] = field(default_factory=dict)
    """Every file that the report names, with whether each of its wanted, executable lines ran."""
    roots: list[str] = field(default_factory=list)
    """The folders that the names start from, where the report gives them."""
    has_blocks: bool = False
    """The report gives stretches of lines, which take in comments and blank lines too."""

    def open_file(self, name: str) -> tuple[dict[int, bool], Sequence[int]]:
        """Notes a file. Returns its results so far, and the lines that are wanted of it."""
        if len(self.files) >= MOST_FILES or len(name) > LONGEST_PATH:
            limits = f"more than {MOST_FILES:,} files, or a path of more than {LONGEST_PATH:,} characters"
            raise FileError(self.name, None, f"The coverage report has {limits}. Measure only the project's own code.")
        path = name.strip().replace("\\", "/")
        return self.files.setdefault(path, {}), self.wanted.get(path.rpartition("/")[2], ())


def read_report(name: str, file: IO[bytes], wanted: WantedLines) -> CoverageReport | None:
    """Returns None for a file that is no coverage report. The format is told by the content."""
    report = CoverageReport(name, wanted)
    start = file.read(_CHUNK).removeprefix(codecs.BOM_UTF8).lstrip()
    chunks = _chunks(start, file)
    if _LCOV_START.match(start[:10_000]):
        _read_lcov(report, chunks)
    elif _GO_START.match(start):
        _read_go(report, chunks)
    else:
        reader = _XmlCoverageReader(report)
        if not reader.read(reader.within_depth(chunks), expected=name.lower().endswith(".xml")):
            return None
    return report


def _chunks(start: bytes, file: IO[bytes]) -> Iterator[bytes]:
    yield start
    yield from iter(partial(file.read, _CHUNK), b"")


def _split(name: str, chunks: Iterator[bytes], separator: bytes) -> Iterator[tuple[list[bytes], bool]]:
    """Yields the records in batches, and whether they are whole. Only what follows the last separator is not."""
    rest = b""
    for chunk in chunks:
        *records, rest = (rest + chunk).split(separator)
        if len(rest) > LONGEST_RECORD:
            raise FileError(name, None, f"One file's coverage is over {LONGEST_RECORD // MB} MB. Leave that file out.")
        yield records, True
    yield [rest], False


def _read_lcov(report: CoverageReport, chunks: Iterator[bytes]) -> None:
    for records, is_whole in _split(report.name, chunks, b"\nend_of_record"):
        for record in records:
            source = _LCOV_FILE.search(record)
            if not source:
                continue
            # A second name means that a report which was cut off has been joined to another.
            if not is_whole or record.find(b"\nSF:", source.end()) >= 0:
                raise FileError(report.name, None, _CUT_OFF)
            results, wanted = report.open_file(source[1].decode(errors="surrogateescape"))
            if not wanted:
                continue
            wanted_lines = set(wanted)
            for number, count in _LCOV_LINE.findall(record):
                line = int(number)
                if line in wanted_lines:
                    results[line] = int(count) > 0 or results.get(line, False)


def _read_go(report: CoverageReport, chunks: Iterator[bytes]) -> None:
    report.has_blocks = True
    current = None
    results: dict[int, bool] = {}
    wanted: Sequence[int] = ()
    for rows, is_whole in _split(report.name, chunks, b"\n"):
        for row in rows:
            path, _, position = row.rpartition(b":")
            if path == current and is_whole and not wanted:
                continue
            # Profiles that were joined with `cat` repeat their first line.
            if path == b"mode" or not row.strip():
                continue
            block = _GO_BLOCK.fullmatch(position)
            if not block:
                raise FileError(report.name, None, _CUT_OFF)
            if path != current:
                current = path
                results, wanted = report.open_file(path.decode(errors="surrogateescape"))
            first, last, statements, count = map(int, block.groups())
            if statements:
                for line in wanted[bisect_left(wanted, first) : bisect_right(wanted, last)]:
                    results[line] = count > 0 or results.get(line, False)


class _XmlCoverageReader(XmlReader):
    """Cobertura and JaCoCo both list `<line>` elements inside an element that names their file."""

    def __init__(self, report: CoverageReport) -> None:
        super().__init__(report.name)
        self._report = report
        self._ended_tags = 0
        self._package = ""
        self._results: dict[int, bool] = {}
        self._wanted: frozenset[int] = frozenset()
        self.parser.StartElementHandler = self._start_root
        self.parser.EndElementHandler = self._end

    def within_depth(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Counts opening tags in the raw bytes, because the handlers do not see those of unwanted files."""
        opened_tags = 0
        for chunk in chunks:
            yield chunk
            opened_tags += chunk.count(b"<") - chunk.count(b"</")
            if opened_tags - self._ended_tags > _MOST_OPEN_TAGS:
                raise self.refusal(f"is nested more than {_MOST_OPEN_TAGS:,} levels deep. Check the tool's format.")

    def _start_root(self, tag: str, attributes: dict[str, str]) -> None:
        # Jest writes Clover's format beside its lcov, under the same root element as Cobertura's.
        if tag not in ("coverage", "report") or "clover" in attributes or "generated" in attributes:
            raise OtherXml
        self.is_recognized = True
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "line":
            self._line(attributes)
        elif tag == "class" and "filename" in attributes:
            self._open_file(attributes["filename"])
        elif tag == "sourcefile":
            self._open_file(f"{self._package}/{attributes.get('name', '')}".lstrip("/"))
        elif tag == "package":
            self._package = attributes.get("name", "")
        elif tag == "source" and len(self._report.roots) < _MOST_ROOTS:
            self._report.roots.append("")
            self.parser.CharacterDataHandler = self._root_text

    def _end(self, tag: str) -> None:
        self._ended_tags += 1
        if tag in ("class", "sourcefile", "source"):
            self.parser.StartElementHandler = self._start
            self.parser.CharacterDataHandler = None

    def _root_text(self, text: str) -> None:
        self._report.roots[-1] = (self._report.roots[-1] + text)[:LONGEST_PATH]

    def _open_file(self, name: str) -> None:
        self._results, wanted = self._report.open_file(name)
        self._wanted = frozenset(wanted)
        if not wanted:
            # Most of a large report is other files' lines. Passing over them halves the time.
            self.parser.StartElementHandler = None

    def _line(self, attributes: dict[str, str]) -> None:
        try:
            line = int(attributes.get("number") or attributes["nr"])
            if line in self._wanted:
                ran = float(attributes.get("hits") or attributes["ci"]) > 0
                self._results[line] = ran or self._results.get(line, False)
        except (KeyError, ValueError):
            raise self.refusal(
                "has a line without a number or a count. Ask the tool for Cobertura or JaCoCo."
            ) from None
