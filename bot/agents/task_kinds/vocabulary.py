"""Reads the tables in `languages/`, and finds their phrases in a text. `languages/README.md` explains the tables."""

import re
import tomllib
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from bot.model.regex import regex

_TABLES = Path(__file__).with_name("languages")
_LANGUAGES = ("korean", "chinese", "japanese", "russian", "portuguese", "spanish", "english")
"""A task often mixes English with another language. Of the languages that fit it, the earlier one is asked first."""
_SETTINGS = ("needs_letters", "not_with_letters", "verb_comes_last", "spellings")

_LETTER = r"[0-9a-z\u00e0-\u00f6\u00f8-\u024f\u0430-\u0451_-]"
_EDGE = rf"(?!(?<={_LETTER}){_LETTER})"
"""A place that is not inside a word. Chinese, Japanese and Korean phrases may start and end anywhere."""
_SIGNS = {
    " ": "[ -]?",
    "(": "(?:",
    "|": "|",
    ")": ")",
    "*": f"{_LETTER}{{0,30}}",
    " ... ": f"{_EDGE}[^;]{{0,60}}?{_EDGE}",
    "$": r"(?=\W*$)",
}
_PART_OF_A_PHRASE = regex(r" \.\.\. |.")
_SHARED_NAMES = regex(r"\{(\w+)\}")


class VerbKind(StrEnum):
    """What a clause asks for. Of two phrases of the same length, the earlier member wins."""

    WRITES = "writes"
    SHIPS = "ships"
    MAY_SHIP = "may_ship"
    NEEDS_A_PERSON = "needs_a_person"
    RUNS = "runs"
    CHECKS = "checks"
    OPERATES = "operates"


class Words(StrEnum):
    """The other lists of a table. The English table says what each is for."""

    PADDING = "padding"
    PUTS_THE_VERB_LATER = "puts_the_verb_later"
    JOINERS = "joiners"
    HARMLESS = "harmless"
    AUTOMATION = "automation"
    IN_A_FILE = "in_a_file"
    QUESTIONS = "questions"
    RESULTS = "results"
    BY_HAND = "by_hand"
    LIVE_PLACES = "live_places"
    LIVE_JOBS = "live_jobs"
    CONSOLES = "consoles"
    PEOPLE = "people"
    MARKS = "marks"
    TESTS = "tests"
    PASS = "pass"
    ABOUT_TESTS = "about_tests"


class Vocabulary:
    """One language's table. Its lists are compiled when they are first used."""

    def __init__(self, table: dict[str, Any]) -> None:
        if unknown := set(table) - {*_SETTINGS, *VerbKind, *Words}:
            raise ValueError(f"A language's table has no list named {min(unknown)}.")
        self.verb_comes_last: bool = table.get("verb_comes_last", False)
        self._needs_letters: str = table.get("needs_letters", "")
        self._not_with_letters: str = table.get("not_with_letters", "")
        spellings = {letters[0]: f"[{letters}]" for letters in table.get("spellings", "").split()}
        sources = {name: _source_of(table.get(name, ()), spellings) for name in (*VerbKind, *Words)}
        self._patterns = {name: regex(source) for name, source in sources.items()}
        self._padding = regex(rf"(?:\W*?{sources[Words.PADDING]}){{0,6}}[^\w<]*")
        self._verbs_at_the_end = {verb: regex(rf"{sources[verb]}{self._padding.pattern}$") for verb in VerbKind}

    def fits(self, text: str) -> bool:
        if self._not_with_letters and re.search(f"[{self._not_with_letters}]", text):
            return False
        return not self._needs_letters or bool(re.search(f"[{self._needs_letters}]", text))

    def pattern(self, words: Words | VerbKind) -> re.Pattern[str]:
        return self._patterns[words]

    def verb_of(self, clause: str) -> VerbKind | None:
        """Returns the kind of the phrase that starts the clause, or ends it if that is where the verb stands."""
        matches = {verb: match for verb in VerbKind if (match := self._find(verb, clause))}
        if not matches:
            return None
        return min(matches, key=lambda verb: (matches[verb].start(), -matches[verb].end()))

    def _find(self, verb: VerbKind, clause: str) -> re.Match[str] | None:
        if self.verb_comes_last:
            return self._verbs_at_the_end[verb].search(clause)
        padding = self._padding.match(clause)
        start = padding.end() if padding else 0
        if self._patterns[Words.PUTS_THE_VERB_LATER].match(clause, start):
            return self._patterns[verb].search(clause, start)
        # Padding may also be the start of a phrase, as "final" is of "final review".
        return self._patterns[verb].match(clause) or self._patterns[verb].match(clause, start)


def vocabularies_for(text: str) -> list[Vocabulary]:
    return [vocabulary for vocabulary in _vocabularies() if vocabulary.fits(text)]


@cache
def tool_pattern(name: str) -> re.Pattern[str]:
    """Returns the pattern for a list of `tools.toml`, which holds the names that are the same in every language."""
    return re.compile(_source_of(_table("tools")[name], spellings={}))


@cache
def _vocabularies() -> list[Vocabulary]:
    return [Vocabulary(_table(language)) for language in _LANGUAGES]


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((_TABLES / f"{name}.toml").read_text(encoding="utf-8"))


def _source_of(phrases: Iterable[str], spellings: dict[str, str]) -> str:
    """Returns a regular expression for any of the phrases. It tries the longest first."""
    choices = [_phrase_source(phrase, spellings) for phrase in sorted(phrases, key=len, reverse=True)]
    if not choices:
        return "(?!)"
    return f"{_EDGE}(?:{'|'.join(choices)}){_EDGE}"


def _phrase_source(phrase: str, spellings: dict[str, str]) -> str:
    phrase = _SHARED_NAMES.sub(lambda name: f"({'|'.join(_table('tools')[name[1]])})", phrase)
    parts = _PART_OF_A_PHRASE.findall(phrase)
    return "".join(_SIGNS.get(part) or spellings.get(part) or re.escape(part) for part in parts)
