"""The primes and standards to choose from: the team's own, and the starters beside this file."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path, PurePosixPath

from bot.agents.domains import LANGUAGES, Domain, domains_in, terms_of
from bot.config.fields import Choice, ListOf, Section
from bot.config.settings import Globs
from bot.config.validation import validate
from bot.formats.data import read_data
from bot.formats.text import text_of_blob
from bot.insights.lessons import LEARNED
from bot.model.files import Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.regex import regex

STANDARDS, PRIMES = ".morph/standards", ".morph/primes"
_STARTERS = Path(__file__).parent

_FRONT_MATTER = regex(r"\A---\n(?=[\w#])(.*?\n)(?:---|\.\.\.)(?:\n|\Z)", re.DOTALL)
_KEY = regex(r"\w[\w-]*(?= *:)")
_HEADING = regex(r"^#{1,6} +(.+)$|^(.+)\n(?:===+|---+)$", re.MULTILINE)
_FENCE = regex(r"^ {0,3}(?:```|~~~).*$", re.MULTILINE)
_KEYS = {"domain": "domains", "tags": "keywords"} | {
    key: key for key in ("domains", "paths", "keywords", "always", "stage")
}


class WorkKind(StrEnum):
    FEATURE = "feature"
    BUG = "bug"
    REFACTOR = "refactor"
    DESIGN = "design"
    INFRA = "infra"


class WorkStage(StrEnum):
    DESIGN = "design"
    """There are no tasks yet."""
    IMPLEMENT = "implement"


class FrontMatter(Section):
    domains: ListOf[str] = ()
    paths: Globs = ()
    keywords: ListOf[str] = ()
    always: bool = False
    stage: Choice[WorkStage] | None = None


_STARTER_MATTER = {
    "starter:api": FrontMatter(domains=("backend",)),
    "starter:database": FrontMatter(domains=("data", "backend"), keywords=("sql", "migration")),
    "starter:delivery": FrontMatter(domains=("infrastructure",), keywords=("ci", "container", "deployment")),
    "starter:interface": FrontMatter(domains=("frontend",), keywords=("component", "accessibility", "css")),
    "starter:security": FrontMatter(domains=("all",), keywords=("secret", "authentication", "authorization")),
}


@dataclass(frozen=True, eq=False)
class Standard:
    path: str
    """A starter's begins with `starter:`."""
    title: str
    body: str
    subject: frozenset[str]
    """The terms of its path, title and keywords."""
    outline: frozenset[str]
    """The terms of its description, headings and first paragraph, which say what it covers."""
    domains: frozenset[Domain]
    """Empty for one that holds everywhere."""
    paths: Globs
    always: bool
    stage: WorkStage | None

    @property
    def learned(self) -> bool:
        return self.path.startswith(LEARNED)

    @property
    def is_starter(self) -> bool:
        return self.path.startswith("starter:")

    @property
    def languages(self) -> frozenset[str]:
        return self.subject & LANGUAGES


def read_standards(tree: Tree, with_starters: bool = True) -> list[Standard]:
    """The starters stand in until the team has written a standard of its own."""
    own = [_standard(path, text) for path, text in _documents(tree, STANDARDS).items()]
    if with_starters and all(standard.learned for standard in own):
        own += [_standard(f"starter:{name}", text) for name, text in _starters("standards").items()]
    return own


def read_primes(tree: Tree) -> dict[WorkKind, str]:
    own = {PurePosixPath(path).stem.lower(): text for path, text in _documents(tree, PRIMES).items()}
    primes = _starters("primes") | own
    return {kind: primes[kind] for kind in WorkKind}


def _starters(folder: str) -> dict[str, str]:
    return {path.stem: path.read_text("utf-8").strip() for path in sorted((_STARTERS / folder).glob("*.md"))}


def _documents(tree: Tree, folder: str) -> dict[str, str]:
    paths = [path for path in tree.files(folder) if re.search(r"(?i)(?<!/readme)\.(?:md|markdown)$", path)]
    documents = {}
    for path, blob in tree.read(paths, DOCUMENT_BYTES).items():
        if text := "\n".join(line.rstrip() for line in text_of_blob(blob).splitlines()).strip():
            documents[path] = text
    return documents


def split_front_matter(text: str) -> tuple[str, str]:
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :].strip()) if match else ("", text)


@lru_cache(maxsize=2_000)
def _standard(path: str, text: str) -> Standard:
    head, body = split_front_matter(text)
    declared = _STARTER_MATTER.get(path) or _front_matter(path, head)
    prose = "\n".join(_FENCE.split(body)[::2])
    headings = [hashed or underlined for hashed, underlined in _HEADING.findall(prose)]
    name = path.removeprefix(LEARNED).removeprefix(f"{STANDARDS}/").removeprefix("starter:")
    title = headings[0] if headings else PurePosixPath(name).stem
    subject = _named(" ".join((name, title, *declared.keywords, *declared.domains)))
    opening = _HEADING.sub("", prose).strip().partition("\n\n")[0]
    outline = frozenset(terms_of(" ".join((head, opening, *headings))))
    domains = domains_in(terms_of(" ".join(declared.domains) or name.rpartition("/")[0]))
    if not domains and not declared.domains:
        domains = domains_in(subject)
    return Standard(
        path, title, body, subject, outline, frozenset(domains), declared.paths, declared.always, declared.stage
    )


def _named(text: str) -> frozenset[str]:
    """In a name, though not in a sentence, "go" is the language."""
    return frozenset(terms_of(re.sub(r"\b[Gg]o\b(?![- ](?:to|live)\b)", "golang", text)))


def _front_matter(path: str, head: str) -> FrontMatter:
    """Other tools' keys are blanked, so that their looser YAML is no error and line numbers stay true."""
    lines, is_own = [""], False
    for line in head.splitlines():
        if key := _KEY.match(line):
            is_own = key[0].lower() in _KEYS
            line = _KEYS.get(key[0].lower(), "") + line[key.end() :]
        lines.append(line if is_own else "")
    return validate(FrontMatter, read_data(path, "\n".join(lines).encode()))
