"""Fits what an agent is told into a budget of tokens: the team's own rules first, and an index of what is left out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from bot.agents.context.excerpts import cut, excerpt, size_of
from bot.agents.context.library import STANDARDS, Standard, WorkKind, WorkStage, read_primes, read_standards
from bot.agents.context.ranking import RankedStandard, Topic, ranked, topic_of
from bot.agents.context.team_rules import TeamRule, read_team_rules, served_requirements
from bot.agents.domains import Domain, terms_of
from bot.agents.request import opening_words
from bot.agents.team.roles import Squad, load_team
from bot.model.errors import UsageError
from bot.model.files import Tree
from bot.model.specs.features import Feature, Task
from bot.model.specs.requirements import Requirement

BUDGET = 2_000
FEWEST, MOST = 3, 5
_BYTES_A_TOKEN = 4
_SHARE_FOR_REQUIREMENTS = 0.25
_SHARE_FOR_THE_INDEX = 0.25
_SHARE_FOR_TEAM_RULES = 0.65
"""Of what is left for documents, when standards want room too."""
_SMALLEST_EXCERPT = 100 * _BYTES_A_TOKEN
_GAP = len("\n\n")
_INDEX_HEADING = "## More rules\nRead any of these that bears on the work."
_KIND_WORDS = {
    WorkKind.BUG: "bug bugfix fix fixes hotfix crash regression broken defect",
    WorkKind.REFACTOR: "refactor restructure simplify rename cleanup deduplicate reorganize",
    WorkKind.DESIGN: "redesign mockup wireframe prototype restyle uiux",
}


def tokens_in(text: str) -> int:
    """Returns an estimate, since each model counts differently."""
    return math.ceil(size_of(text) / _BYTES_A_TOKEN)


@dataclass(frozen=True, slots=True)
class GivenDocument:
    path: str
    title: str
    why: str
    text: str
    whole: bool = True

    @property
    def section(self) -> str:
        note = "" if self.whole else " (in part: read the file for the rest)"
        return f"## Standard: {self.path}{note}\n{self.text}"

    @property
    def tokens(self) -> int:
        return tokens_in(self.section)


@dataclass(frozen=True, slots=True)
class Context:
    kind: WorkKind
    domains: tuple[Domain, ...]
    squads: tuple[Squad, ...]
    requirements: tuple[str, ...]
    """The ids of those that the tasks serve."""
    standards: tuple[GivenDocument, ...]
    text: str
    """All of it as Markdown, for the prompt."""
    available: int
    """How many documents there were to choose from."""
    everything: int
    """The tokens in all primes, roles and documents."""

    @property
    def tokens(self) -> int:
        return tokens_in(self.text)

    @property
    def saving(self) -> float:
        return 1 - self.tokens / self.everything


def choose_context(
    tree: Tree, feature: Feature | None, tasks: Sequence[Task], budget: int = BUDGET, written: Tree | None = None
) -> Context:
    """Chooses for these tasks or, before there are any, for the request. `written` is a tree with the feature."""
    written = written or tree
    headline = _headline(written, feature, tasks)
    topic = topic_of(tasks, headline)
    team, primes = load_team(tree), read_primes(tree)
    kind = _kind(feature, headline, tasks, topic)
    squads = {squad.name: squad for squad in map(team.squad_for, tasks or [Task("", " ".join(topic.domains[:1]))])}
    opening = _joined([primes[kind], *map(_introduction, squads.values())])
    room = budget * _BYTES_A_TOKEN - size_of(opening)
    if room < 0:
        raise UsageError(
            f"The {kind} prime and the roles take {tokens_in(opening):,} tokens, and the budget is {budget:,}. "
            "Raise the budget, or shorten them."
        )

    requirements = served_requirements(written, feature, tasks) if feature else []
    agreed = _requirements_section(requirements, int(room * _SHARE_FOR_REQUIREMENTS))
    rules = read_team_rules(tree, feature, topic.files)
    standards = read_standards(tree, with_starters=not rules)
    stage = WorkStage.IMPLEMENT if tasks else WorkStage.DESIGN
    current = [standard for standard in standards if standard.stage in (None, stage)]
    titles = {rule.path: _title_of(rule) for rule in rules}
    titles |= {standard.path: standard.title for standard in current if not standard.is_starter}
    index_room = min(size_of(_index(titles, room)) + _GAP, int(room * _SHARE_FOR_THE_INDEX))
    shortlist = _shortlist(current, tasks, topic)
    given = _documents(rules, shortlist, topic, room - size_of(agreed) - _GAP - index_room)
    for document in given:
        titles.pop(document.path, None)

    text = _joined([opening, agreed, *(document.section for document in given)])
    text = _joined([text, _index(titles, budget * _BYTES_A_TOKEN - size_of(text) - _GAP)])
    whole = [*map(_from_rule, rules), *(_from_standard(standard, "") for standard in standards)]
    sections = [*primes.values(), *map(_introduction, team.squads.values()), *(document.section for document in whole)]
    everything = tokens_in(_joined([agreed, *sections]))
    ids = tuple(requirement.id for requirement in requirements)
    return Context(kind, topic.domains, tuple(squads.values()), ids, tuple(given), text, len(whole), everything)


def _headline(tree: Tree, feature: Feature | None, tasks: Sequence[Task]) -> str:
    """Returns the feature's name and title. Before there are tasks, its first paragraph counts too."""
    if not feature:
        return ""
    return f"{feature.name} {opening_words(tree, feature, title_only=bool(tasks))}"


def _kind(feature: Feature | None, headline: str, tasks: Sequence[Task], topic: Topic) -> WorkKind:
    """Goes by what the feature calls itself, or by what most of these tasks do. One fix in ten tasks makes no bug."""
    if feature and f"{feature.path}/bugfix.md" in feature.blobs:
        return WorkKind.BUG
    for texts in ([headline], [task.description for task in tasks]):
        said = [set(terms_of(text)) for text in texts]
        for kind, words in _KIND_WORDS.items():
            signs = terms_of(words)
            if 2 * sum(not terms.isdisjoint(signs) for terms in said) > len(said):
                return kind
    return WorkKind.INFRA if topic.domains[:1] == (Domain.INFRASTRUCTURE,) else WorkKind.FEATURE


def _introduction(squad: Squad) -> str:
    lines = [f"## The {squad.name} squad", squad.mission]
    for member in squad.roles:
        name = f"{member.name} (leads)" if member is squad.leader else member.name
        lines.append(f"- {name}: {member.focus}" if member.focus else f"- {name}")
    return "\n".join(filter(None, lines))


def _requirements_section(requirements: Sequence[Requirement], limit: int) -> str:
    if not requirements or limit < _SMALLEST_EXCERPT // 2:
        return ""
    lines = [f"- {requirement.id}: {requirement.text}" for requirement in requirements]
    text = "\n".join(["## The requirements that this work serves", *lines])
    if size_of(text) <= limit:
        return text
    rest = f" …\nThe rest is in {requirements[-1].path}."
    return cut(cut(text, limit - size_of(rest)) + rest, limit)


def _shortlist(standards: Sequence[Standard], tasks: Sequence[Task], topic: Topic) -> list[RankedStandard]:
    """Returns five in all, but pinned standards never crowd out the three that fit the work best."""
    ratings = ranked(standards, topic)
    pinned = [rating for rating in ratings if rating.pinned]
    # Each of a few tasks gets its own best standard, even if the others' words would outvote it.
    leaders = []
    if 1 < len(tasks) <= MOST:
        leaders = [rating for task in tasks for rating in ranked(standards, topic_of([task], ""))[:1]]
    others = list({rating.standard: rating for rating in [*leaders, *ratings] if not rating.pinned}.values())
    best = others[:FEWEST] + [rating for rating in others[FEWEST : max(FEWEST, MOST - len(pinned))] if rating.score]
    always = [rating for rating in pinned if rating.standard.always]
    return [*always, *best[:1], *(rating for rating in pinned if rating not in always), *best[1:]]


def _documents(
    rules: Sequence[TeamRule], shortlist: Sequence[RankedStandard], topic: Topic, room: int
) -> list[GivenDocument]:
    """The team's rules share their room evenly. Standards then go in, the best first, while there is any."""
    standards = [_from_standard(rating.standard, rating.why) for rating in shortlist]
    wanted_by_standards = sum(map(_cost, standards))
    share = max(int(room * _SHARE_FOR_TEAM_RULES), room - wanted_by_standards)
    own = [_from_rule(rule) for rule in rules if rule.why]
    fitted: dict[str, GivenDocument | None] = {}
    for place, document in enumerate(sorted(own, key=_cost)):
        limit = min(share, max(share // (len(own) - place), _SMALLEST_EXCERPT))
        fitted[document.path] = part = _fitted(document, topic, limit)
        share -= _cost(part) if part else 0
    given = list(filter(None, (fitted[document.path] for document in own)))
    room -= sum(map(_cost, given))
    for place, document in enumerate(standards):
        later = standards[place + 1 : FEWEST]
        limit = room - sum(min(_cost(other), _SMALLEST_EXCERPT) for other in later)
        if _cost(document) > limit:
            limit = room // (len(later) + 1)
        if part := _fitted(document, topic, min(room, max(limit, _SMALLEST_EXCERPT))):
            given.append(part)
            room -= _cost(part)
    return given


def _fitted(document: GivenDocument, topic: Topic, limit: int) -> GivenDocument | None:
    """Returns the document whole or in part, or None if too little of it would fit."""
    if _cost(document) <= limit:
        return document
    if limit < _SMALLEST_EXCERPT:
        return None
    empty = replace(document, text="", whole=False)
    text = excerpt(document.text, topic.terms - set(terms_of(document.title)), limit - _cost(empty))
    return replace(empty, text=text) if text else None


def _index(titles: dict[str, str], limit: int) -> str:
    """Returns a line for each document. Where that is too long, each folder gets one line of file names."""
    if not titles:
        return ""
    lines = [f"- {path}: {title}" for path, title in titles.items()]
    if size_of("\n".join([_INDEX_HEADING, *lines])) > min(limit, BUDGET * _BYTES_A_TOKEN * _SHARE_FOR_THE_INDEX / 2):
        by_folder: dict[str, list[str]] = {}
        for path in titles:
            folder = STANDARDS if path.startswith(STANDARDS) else str(PurePosixPath(path).parent)
            by_folder.setdefault(folder, []).append(path.removeprefix(f"{folder}/"))
        lines = [f"- In {folder}/: {', '.join(names)}" for folder, names in by_folder.items()]
    text = "\n".join([_INDEX_HEADING, *lines])
    if size_of(text) <= limit:
        return text
    more = ", and more in that folder"
    start = cut(text, limit - size_of(more)).rpartition(", ")[0]
    return start + more if start else ""


def _from_rule(rule: TeamRule) -> GivenDocument:
    return GivenDocument(rule.path, _title_of(rule), rule.why, rule.text)


def _from_standard(standard: Standard, why: str) -> GivenDocument:
    return GivenDocument(standard.path, standard.title, why, standard.body)


def _title_of(rule: TeamRule) -> str:
    return rule.text.partition("\n")[0].lstrip("# ")[:80] or PurePosixPath(rule.path).stem


def _cost(document: GivenDocument) -> int:
    return size_of(document.section) + _GAP


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
