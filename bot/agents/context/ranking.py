"""Orders standards by how much a piece of work needs them. An index lists the rest, so it can be rough."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bot.agents.context.library import Standard
from bot.agents.context.topics import related_to
from bot.agents.domains import LANGUAGES, Domain, domains_of_work, path_terms, terms_of
from bot.config.globs import matcher
from bot.model.specs.features import Task

_IN_SUBJECT, _IN_OUTLINE, _IN_DOMAIN, _IN_PATHS = 2, 1, 1, 100
_SERVER_SIDE = frozenset((Domain.BACKEND, Domain.DATA))


@dataclass(frozen=True, slots=True)
class Topic:
    """What a piece of work is about."""

    terms: frozenset[str]
    files: tuple[str, ...]
    domains: tuple[Domain, ...]
    """The most prominent comes first."""


@dataclass(frozen=True, slots=True)
class RankedStandard:
    standard: Standard
    score: float
    why: str
    pinned: bool = False
    """It is given whatever its score."""


def topic_of(tasks: Sequence[Task], headline: str) -> Topic:
    """The feature's `headline` stands in where there are no tasks, or they show no domain."""
    files = tuple(dict.fromkeys(path for task in tasks for path in task.files))
    words = "\n".join(task.description for task in tasks) or headline
    terms = {*terms_of(words), *(term for path in files for term in path_terms(path))}
    votes = domains_of_work(words, files) or domains_of_work(headline, ())
    domains = tuple(domain for domain, count in votes.most_common() if count >= max(votes.values()) / 6)
    return Topic(frozenset({*terms, *related_to(terms)}), files, domains)


def ranked(standards: Sequence[Standard], topic: Topic) -> list[RankedStandard]:
    """Returns the standards that apply to the work, the best first. A word that few of them use counts for more."""
    uses = Counter(term for standard in standards for term in topic.terms & (standard.subject | standard.outline))
    worth = {term: math.log(1 + len(standards) / count) for term, count in sorted(uses.items())}
    rated = (_rated(standard, topic, worth) for standard in standards)
    return sorted(filter(None, rated), key=lambda rating: -rating.score)


def _rated(standard: Standard, topic: Topic, worth: dict[str, float]) -> RankedStandard | None:
    in_subject = sum(value for term, value in worth.items() if term in standard.subject)
    in_outline = sum(value for term, value in worth.items() if term in standard.outline)
    score = _IN_SUBJECT * in_subject + _IN_OUTLINE * in_outline
    if standard.always:
        return RankedStandard(standard, score, "always applies", pinned=True)
    if covered := next(filter(matcher(standard.paths), topic.files), None):
        return RankedStandard(standard, score + _IN_PATHS, f"covers {covered}", pinned=standard.learned)
    if (standard.paths and topic.files) or _is_for_another_language(standard, topic):
        return None

    shared = [domain for domain in topic.domains if domain in standard.domains]
    is_elsewhere = bool(standard.domains and topic.domains) and not shared
    if standard.learned and not is_elsewhere:
        return RankedStandard(standard, score, "learned from this team's finished features", pinned=True)
    if shared:
        score += _IN_DOMAIN
    if in_subject:
        return RankedStandard(standard, score, "is about this work's subject")
    if shared:
        return RankedStandard(standard, score, f"holds for {shared[0]} work")
    is_near = bool(_SERVER_SIDE & standard.domains and _SERVER_SIDE.intersection(topic.domains))
    if is_elsewhere and not is_near:
        return None
    return RankedStandard(standard, score, "shares words with the work" if score else "may hold everywhere")


def _is_for_another_language(standard: Standard, topic: Topic) -> bool:
    languages = topic.terms & LANGUAGES
    return bool(standard.languages and languages) and standard.languages.isdisjoint(languages)
