"""Takes a task's text apart into sentences and clauses, and finds the verb of each clause."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from bot.agents.task_kinds.vocabulary import VerbKind, Vocabulary, Words, tool_pattern, vocabularies_for
from bot.model.regex import regex
from bot.validators.languages import language_of

_OTHER_CODE = (".tf", ".yml", ".yaml", ".rs", ".rb", ".php", ".kt", ".swift", ".dart", ".vue", ".svelte", ".c", ".cpp")
_MOST_CLAUSES = 24
_CODE_SPAN = regex(r"`([^`]*)`")
_QUOTATION = regex(r'"[^"]{1,80}"|「[^」]{1,80}」|“[^”]{1,80}”')
_PATH = regex(r"(?<![\w./@\[\]-])[\w./@\[\]-]*[\w\]]\.[a-z]{1,6}\b", re.ASCII)
_CAMEL_CASE = regex(r"\b[a-z]+(?:[A-Z][a-z]+)+\b")
_TAGS_AND_IDS = regex(r"^(?:\W*?(?:\[[^\]]{0,30}\]|【[^】]{0,30}】|t\d\w{1,4}\b))+")
_ASIDE = regex(r" ?\([^()]*\)")
_SENTENCE_END = regex(r"\. |。")
_CLAUSE_END = regex(r"[,;:、・→—–]| [-+&] |&&")  # noqa: RUF001 - people type long dashes.
_SQUARE_TAG = regex(r"[\[【]([^\]】]{1,30})[\]】]")
_OPENING_LABEL = regex(r"[^\w<]*([^:—()]{1,30}?)(?:[:—()]| - )")
_REMARK = regex(r"(?:[(—]| - )([^:—()]{1,60}?)(?=[:—()]| - |\.?$)")


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    verb: VerbKind | None


@dataclass(frozen=True, slots=True)
class Wording:
    """A task's text, or one of its steps."""

    written: str
    """In lower case, and otherwise as it was written."""
    text: str
    """The same, with a placeholder such as `<file>` for each piece of code, and without the harmless phrases."""
    clauses: tuple[Clause, ...]
    main_verb: VerbKind | None
    vocabularies: Sequence[Vocabulary]

    @property
    def verbs(self) -> list[VerbKind]:
        return [clause.verb for clause in self.clauses if clause.verb]

    def has(self, words: Words | VerbKind, text: str | None = None) -> bool:
        """Whether one of these words stands anywhere in the wording, or in this part of it."""
        searched = self.text if text is None else text
        return any(vocabulary.pattern(words).search(searched) for vocabulary in self.vocabularies)

    def is_one_of(self, words: Words, text: str) -> bool:
        return any(vocabulary.pattern(words).fullmatch(text.strip()) for vocabulary in self.vocabularies)

    def without(self, *lists: Words) -> str:
        text = _TAGS_AND_IDS.sub("", self.text)
        for words in lists:
            text = _replace(text, words, " ", self.vocabularies)
        return text

    def labels(self) -> list[str]:
        """Returns what may say who does the task: its tags in square brackets, and a label such as "Ops:"."""
        opening = _OPENING_LABEL.match(_TAGS_AND_IDS.sub("", self.text))
        return _SQUARE_TAG.findall(self.text) + ([opening[1]] if opening else [])

    def remarks(self) -> list[str]:
        """Returns what stands in round brackets or after a dash."""
        return _REMARK.findall(self.text)


def wording_of(text: str) -> Wording:
    written = " ".join(unicodedata.normalize("NFKC", text).replace("**", "").split())
    masked = _with_placeholders(written)
    vocabularies = vocabularies_for(masked)
    masked = _replace(masked, Words.HARMLESS, "<harmless>", vocabularies)
    sentences = _SENTENCE_END.split(_ASIDE.sub("", _TAGS_AND_IDS.sub("", masked)))
    first, *others = [_clauses_of(sentence, vocabularies) for sentence in sentences[:_MOST_CLAUSES]]
    clauses = first + [clause for sentence in others for clause in sentence]
    return Wording(written.lower(), masked, tuple(clauses), _main_verb(first, vocabularies), vocabularies)


def _with_placeholders(text: str) -> str:
    """Words in code and in quotations are names, and ask for nothing."""
    text = _CODE_SPAN.sub(lambda span: _placeholder_for(span[1]), text)
    text = _QUOTATION.sub("<name>", text)
    text = _PATH.sub(lambda path: _placeholder_for_a_path(path[0]), text)
    return _CAMEL_CASE.sub("<function>", text).lower()


def _placeholder_for(code: str) -> str:
    lowered = code.lower()
    if tool_pattern("environments").fullmatch(lowered) or tool_pattern("branches").fullmatch(lowered):
        return lowered
    if tool_pattern("test_commands").fullmatch(lowered):
        return "<tests>"
    if tool_pattern("programs").match(lowered) and (" " in code or not _PATH.fullmatch(code)):
        return "<command>"
    if _PATH.fullmatch(code.partition(":")[0]):
        return _placeholder_for_a_path(code.partition(":")[0])
    return "<function>" if _CAMEL_CASE.fullmatch(code) else "<name>"


def _placeholder_for_a_path(path: str) -> str:
    if path.endswith((".com", ".io", ".org")):
        return "<site>"
    return "<source>" if language_of(path) or path.endswith(_OTHER_CODE) else "<file>"


def _replace(text: str, words: Words, replacement: str, vocabularies: Sequence[Vocabulary]) -> str:
    for vocabulary in vocabularies:
        text = vocabulary.pattern(words).sub(replacement, text)
    return text


def _clauses_of(sentence: str, vocabularies: Sequence[Vocabulary]) -> list[Clause]:
    """Leaves out a clause that is only padding, such as the label in "Checkpoint: run the linter"."""
    clauses = []
    with_breaks = _replace(sentence, Words.JOINERS, r";\g<0>", vocabularies)
    for text in _CLAUSE_END.split(with_breaks)[:_MOST_CLAUSES]:
        if re.search(r"[^\W\d]", _replace(text, Words.PADDING, "", vocabularies)):
            clauses.append(Clause(text.strip(), _verb_of(text.strip(), vocabularies)))
    return clauses


def _verb_of(clause: str, vocabularies: Sequence[Vocabulary]) -> VerbKind | None:
    for vocabulary in vocabularies:
        if verb := vocabulary.verb_of(clause):
            return verb
    return None


def _main_verb(sentence: Sequence[Clause], vocabularies: Sequence[Vocabulary]) -> VerbKind | None:
    """Returns the first clause's verb. Where verbs come last, it is the last clause's, unless an earlier one writes."""
    verbs = [clause.verb for clause in sentence]
    if not verbs:
        return None
    if not vocabularies[0].verb_comes_last:
        return verbs[0]
    return VerbKind.WRITES if VerbKind.WRITES in verbs else verbs[-1]
