"""Fits the prime, the roles and the best standards into a budget of tokens."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from bot.agents.context.library import STANDARDS, Standard, WorkKind, WorkStage, read_primes, read_standards
from bot.agents.context.ranking import Match, Topic, ranked, work_of
from bot.agents.domains import Domain, terms_of
from bot.agents.request import opening_words
from bot.agents.team.roles import Squad, load_team
from bot.model.errors import UsageError
from bot.model.features import Feature, Task
from bot.model.files import Tree, text_of
from bot.model.limits import DOCUMENT_BYTES

BUDGET = 2_000
FEWEST, MOST = 3, 5
_BYTES_A_TOKEN = 4
_WORTH_A_PLACE = 0.2
"""Past the first three, a standard needs this share of the best one's score."""
_SMALLEST_EXCERPT = 120 * _BYTES_A_TOKEN
_GAP = len("\n\n")
_POINTER = f"`{STANDARDS}/` has more standards than those below. Read any other whose name bears on the work."
_BACKGROUND = ("proposal.md", "spec.md", "requirements.md", "bugfix.md")
_KIND_WORDS = {
    WorkKind.BUG: "bug bugfix fix fixes hotfix crash regression broken defect",
    WorkKind.REFACTOR: "refactor restructure simplify rename cleanup deduplicate reorganize",
    WorkKind.DESIGN: "redesign mockup wireframe prototype restyle uiux",
}
_BLOCK = re.compile(r"(?:```(?s:.*?)(?:```|\Z)|[^\n]|\n(?!\n|[-*] |\d+\. ))++\n*")


def tokens_in(text: str) -> int:
    """An estimate: each model counts differently."""
    return -(-_size(text) // _BYTES_A_TOKEN)


@dataclass(frozen=True, slots=True)
class Chosen:
    path: str
    title: str
    why: str
    text: str
    whole: bool

    @property
    def tokens(self) -> int:
        return tokens_in(self.text)


@dataclass(frozen=True, slots=True)
class Context:
    kind: WorkKind
    domains: tuple[Domain, ...]
    squads: tuple[Squad, ...]
    standards: tuple[Chosen, ...]
    text: str
    """All of it as Markdown, for the prompt."""
    available: int
    """How many standards there were to choose from."""
    everything: int
    """The tokens in all primes, roles and standards."""

    @property
    def tokens(self) -> int:
        return tokens_in(self.text)

    @property
    def saving(self) -> float:
        return 1 - self.tokens / self.everything


def choose_context(
    tree: Tree, feature: Feature | None, tasks: Sequence[Task], budget: int = BUDGET, written: Tree | None = None
) -> Context:
    """For these tasks or, before there are any, for the request. `written` has the feature, if `tree` may not."""
    team, primes, standards = load_team(tree), read_primes(tree), read_standards(tree)
    documents = _documents(written or tree, feature)
    request = opening_words(written or tree, feature) if feature and not tasks else ""
    titles = [text.lstrip().partition("\n")[0][:200] for text in documents.values()]
    headline = " ".join((feature.name if feature else "", request, *titles))
    work = work_of(tasks, "" if tasks else headline, " ".join((headline, *documents.values())))
    kind = WorkKind.BUG if "bugfix.md" in documents else _kind(headline, tasks, work)
    squads = {squad.name: squad for squad in map(team.squad_for, tasks or [Task("", " ".join(work.domains[:1]))])}
    opening = [primes[kind], *map(_introduction, squads.values())]
    # Words can miss a standard that the agent would know by its name.
    opening += [_POINTER] * (sum(each.path.startswith(STANDARDS) for each in standards) > MOST)
    if (room := budget * _BYTES_A_TOKEN - _size(_joined(opening))) < 0:
        raise UsageError(
            f"The {kind} prime and the roles take {tokens_in(_joined(opening)):,} tokens, and the budget is "
            f"{budget:,}. Raise the budget, or shorten them."
        )
    stage = WorkStage.IMPLEMENT if tasks else WorkStage.DESIGN
    # Each of a few tasks gets its own best standard, even if the others' words would outvote it.
    parts = [work_of([task], "", "") for task in tasks] if 1 < len(tasks) <= MOST else []
    shortlist = _shortlist([each for each in standards if each.stage in (None, stage)], work, parts)
    chosen = tuple(_fitted(shortlist, work, room))
    text = _joined([*opening, *(each.text for each in chosen)])
    everything = _joined([*primes.values(), *map(_introduction, team.squads.values()), *map(_whole, standards)])
    return Context(kind, work.domains, tuple(squads.values()), chosen, text, len(standards), tokens_in(everything))


def _documents(tree: Tree, feature: Feature | None) -> dict[str, str]:
    blobs = tree.read([f"{feature.path}/{name}" for name in _BACKGROUND], DOCUMENT_BYTES) if feature else {}
    return {PurePosixPath(path).name: text_of(blob.data or b"") for path, blob in blobs.items()}


def _kind(headline: str, tasks: Sequence[Task], work: Topic) -> WorkKind:
    """What the feature calls itself, or what most of these tasks do. One fix among ten tasks makes no bug."""
    for texts in ([headline], [task.description for task in tasks]):
        said = [set(terms_of(text)) for text in texts]
        for kind, words in _KIND_WORDS.items():
            signs = terms_of(words)
            if 2 * sum(not terms.isdisjoint(signs) for terms in said) > len(said):
                return kind
    return WorkKind.INFRA if work.domains[:1] == (Domain.INFRASTRUCTURE,) else WorkKind.FEATURE


def _introduction(squad: Squad) -> str:
    roles = (f"- {role.name}{' (leads)' * (role is squad.leader)}: {role.focus}".rstrip(": ") for role in squad.roles)
    return "\n".join(filter(None, (f"## The {squad.name} squad", squad.mission, *roles)))


def _shortlist(standards: Sequence[Standard], work: Topic, parts: Sequence[Topic]) -> list[Match]:
    """Five in all, but pinned standards never crowd out the three that fit the work best."""
    first = list(islice(ranked(standards, work), sum(each.always or each.learned for each in standards) + MOST))
    pinned, others = [each for each in first if each.pinned], [each for each in first if not each.pinned]
    worthy = [each for each in others if each.score >= others[0].score * _WORTH_A_PLACE]
    leaders = (next((each for each in ranked(standards, part) if not each.pinned), None) for part in parts)
    best = _distinct([*filter(None, leaders), *worthy])[: max(FEWEST, MOST - len(pinned))]
    always = [each for each in pinned if each.standard.always]
    chosen = _distinct([*always, *best[:1], *pinned, *best])
    return _distinct([*chosen, *others])[: max(FEWEST, len(chosen))]


def _distinct(matches: Sequence[Match]) -> list[Match]:
    return list({match.standard: match for match in matches}.values())


def _fitted(matches: Sequence[Match], work: Topic, room: int) -> Iterator[Chosen]:
    """The better a standard, the sooner it goes in whole. Some room is kept for each of the first three."""
    sizes = [_size(_whole(match.standard)) + _GAP for match in matches]
    for place, match in enumerate(matches):
        standard, owed = match.standard, sizes[place + 1 : FEWEST]
        text = _whole(standard)
        if sizes[place] > room - sum(min(size, _SMALLEST_EXCERPT) for size in owed):
            share = room - sum(min(size, room // (len(owed) + 2)) for size in owed)
            if (share := max(share, min(room, _SMALLEST_EXCERPT))) < min(sizes[place], _SMALLEST_EXCERPT):
                continue
            text = text if sizes[place] <= share else _excerpt(standard, work.weights, share - _GAP)
        room -= _size(text) + _GAP
        yield Chosen(standard.path, standard.title, match.why, text, whole=text == _whole(standard))


def _whole(standard: Standard) -> str:
    return f"## Standard: {standard.path}\n{standard.body}"


def _excerpt(standard: Standard, weights: Mapping[str, float], limit: int) -> str:
    """The paragraphs and list items that bear most on the work, in their own order and under their headings."""
    label = f"## Standard: {standard.path} (in part: read the file for the rest)\n"
    blocks = _BLOCK.findall(standard.body)
    room = limit - _size(label)
    heading_of, heading = {}, 0
    for index, block in enumerate(blocks):
        heading = heading_of[index] = index if block.startswith("#") else heading

    def bearing(index: int) -> float:
        terms = set(terms_of(blocks[heading_of[index]][:200] + blocks[index])) - standard.subject
        return sum(weights.get(term, 0) for term in sorted(terms))

    kept: set[int] = set()
    for index in sorted(range(len(blocks)), key=bearing, reverse=True):
        more = {index, heading_of[index]} - kept
        is_bare_heading = index == heading_of[index] and "\n" not in blocks[index].strip()
        if not is_bare_heading and (cost := sum(_size(blocks[each]) for each in more)) <= room:
            kept, room = kept | more, room - cost
    text = label + ("".join(blocks[index] for index in sorted(kept)) or standard.body)
    return text.encode(errors="replace")[:limit].decode(errors="ignore").rstrip()


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(parts)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
