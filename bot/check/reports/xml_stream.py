"""Streams one XML report through expat. No tree is built and no entity is expanded."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO
from xml.parsers import expat

from bot.check.reports.dialects import DIALECTS, Attributes, Dialect
from bot.model.errors import FileError
from bot.model.evidence.reports import CaseCounts
from bot.model.limits import MB, NESTING
from bot.model.regex import regex
from bot.specs.cases import CaseMatcher

_CHUNK = MB // 4
_LONGEST_TAG = 10 * MB
# XML forbids these, but runners copy them from tests' coloured output.
_CONTROL = regex(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_REFERENCE = regex(r"&#(?!(?:x0?[9ad]|9|1[03]);)(?:x0?[01]?[0-9a-f]|[12]?[0-9]|3[01]);", re.IGNORECASE)
_UNFINISHED_REFERENCE = regex(r"&#?\w{0,6}\Z")


class OtherXml(Exception):
    """The file is XML of another kind than the one that is looked for."""


def count_report(name: str, file: IO[bytes], matcher: CaseMatcher, *, expected: bool) -> CaseCounts | None:
    """Returns None for a file that is no test report. One that is `expected` to be XML must at least be that."""
    reader = _TestReportReader(name, matcher)
    if reader.read(_text_of(file), expected=expected) and reader.dialect:
        return reader.dialect.counts(name)
    return None


class XmlReader:
    """Feeds a parser, within limits. A subclass sets the parser's handlers."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_recognized = False
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._doctype

    def read(self, chunks: Iterable[str] | Iterable[bytes], *, expected: bool) -> bool:
        """Returns whether the file is of the reader's kind."""
        fed = 0
        try:
            for chunk in chunks:
                content = chunk if fed else chunk.lstrip()
                fed += len(content)
                if content:
                    self.parser.Parse(content)
                if fed - self.parser.CurrentByteIndex > _LONGEST_TAG:
                    raise self.refusal(f"has a tag or comment of more than {_LONGEST_TAG // MB} MB. Shorten it.")
            if expected and not fed:
                raise FileError(self.name, None, "The report is empty: the file has no content. Run the job again.")
            self.parser.Parse("", True)
        except OtherXml:
            return False
        except expat.ExpatError as error:
            if not (expected or self.is_recognized):
                return False
            problem = f"The report is cut off or garbled here: {expat.ErrorString(error.code)}. Run the job again."
            raise FileError(self.name, error.lineno, problem) from None
        except (LookupError, ValueError):
            if self.is_recognized:  # The declaration comes first, so this is about something else.
                raise
            raise self.refusal("declares an encoding that morph cannot read. Have the tool write UTF-8.") from None
        return True

    def refusal(self, problem: str) -> FileError:
        return FileError(self.name, self.parser.CurrentLineNumber, f"The report {problem}")

    def _doctype(self, _root: str, _system: str | None, _public: str | None, has_declarations: bool) -> None:
        if has_declarations:
            raise self.refusal("declares entities of its own, which morph never expands. Remove its DOCTYPE.")


class _TestReportReader(XmlReader):
    def __init__(self, name: str, matcher: CaseMatcher) -> None:
        super().__init__(name)
        self._matcher = matcher
        self.dialect: Dialect | None = None
        self._depth = 0
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end

    def _start(self, tag: str, attributes: Attributes) -> None:
        tag = tag.rpartition(":")[2]
        if self.dialect is None:
            if tag not in DIALECTS:
                raise OtherXml
            self.dialect = DIALECTS[tag](self._matcher)
            self.is_recognized = True
            self.parser.CharacterDataHandler = self.dialect.text
        self._depth += 1
        if self._depth > NESTING:
            raise self.refusal(f"is nested more than {NESTING} levels deep. Flatten its suites.")
        self.dialect.start(tag, attributes)

    def _end(self, tag: str) -> None:
        assert self.dialect, "an element has started"
        self._depth -= 1
        self.dialect.end(tag.rpartition(":")[2])


def _text_of(file: IO[bytes]) -> Iterator[str]:
    data, held = file.read(_CHUNK), ""
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))(errors="replace")
    while data:
        text = held + decoder.decode(data)
        unfinished = _UNFINISHED_REFERENCE.search(text, max(0, len(text) - 8))
        text, held = (text[: unfinished.start()], unfinished[0]) if unfinished else (text, "")
        yield _CONTROL_REFERENCE.sub(" ", _CONTROL.sub(" ", text))
        data = file.read(_CHUNK)
    yield held
