"""Parses manifests and lock files. Whatever is wrong with one becomes a FileError."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar
from xml.parsers import expat

from bot.formats.document import TOO_DEEP
from bot.model.errors import FileError
from bot.model.findings import Finding
from bot.model.limits import NESTING
from bot.model.rules.packages import UNREADABLE
from bot.validators.source import SourceFile

T = TypeVar("T")
Table = dict[str, Any]


def read(reader: Callable[[SourceFile], T], file: SourceFile) -> T:
    """Runs a reader, which assumes a well-formed file, and turns whatever it stumbles over into a FileError."""
    try:
        return reader(file)
    except json.JSONDecodeError as error:
        raise FileError(file.path, error.lineno, "This is not valid JSON.") from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise FileError(file.path, int(line[1]) if line else None, "This is not valid TOML.") from None
    except expat.ExpatError as error:
        raise FileError(file.path, error.lineno, f"This is not valid XML: {expat.ErrorString(error.code)}.") from None
    except RecursionError:
        raise FileError(file.path, None, TOO_DEEP) from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise FileError(file.path, None, "A section does not have the shape that its package manager uses.") from None


def read_all(reader: Callable[[SourceFile], T], files: Iterable[SourceFile]) -> tuple[dict[str, T], list[Finding]]:
    """Returns what could be read, by path, and a finding for each of the rest."""
    results, findings = {}, []
    for file in files:
        try:
            results[file.path] = read(reader, file)
        except FileError as error:
            findings.append(UNREADABLE.finding(file.path, error.line or 1, error.problem, fingerprint=error.problem))
    return results, findings


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    line: int = field(compare=False)
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def child(self, tag: str) -> "Element | None":
        return next((child for child in self.children if child.tag == tag), None)

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


def xml(file: SourceFile) -> Element:
    parser = expat.ParserCreate()
    open_elements: list[tuple[Element, list[str]]] = [(Element("", {}, 0), [])]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > NESTING:
            raise FileError(file.path, parser.CurrentLineNumber, TOO_DEEP)
        element = Element(tag, attributes, parser.CurrentLineNumber)
        open_elements[-1][0].children.append(element)
        open_elements.append((element, []))

    def end(_: str) -> None:
        element, pieces = open_elements.pop()
        element.text = "".join(pieces).strip()

    def refuse_entity(*_: object) -> None:
        raise FileError(file.path, parser.CurrentLineNumber, "This declares an entity, which morph never expands.")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse_entity
    parser.CharacterDataHandler = lambda text: open_elements[-1][1].append(text)
    parser.Parse(file.text, True)
    return open_elements[0][0].children[0]
