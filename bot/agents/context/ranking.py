"""Orders standards by how much a piece of work needs them."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.agents.context.library import Standard
from bot.agents.context.topics import related_to
from bot.agents.domains import LANGUAGES, Domain, domains_of_work, path_terms, terms_of
from bot.config.paths import matcher
from bot.model.features import Task

_BACKGROUND_TERMS = 25
_DETAILS = 5
"""A word under a task counts as this many in the feature's documents."""
_BACKGROUND, _KIND_OF_FILE, _RELATED_TERM, _ALREADY_COVERED = 0.3, 0.4, 0.7, 0.4
_IN_SUBJECT, _IN_OUTLINE, _IN_PATHS, _IN_DOMAIN, _ELSEWHERE = 3.5, 1.5, 12.0, 1.5, 0.3
_NEIGHBOURS = frozenset((Domain.BACKEND, Domain.DATA))
"""Server code reads and writes data, whether or not its task says so."""


@dataclass(frozen=True, slots=True)
class Topic:
    weights: Mapping[str, float]
    files: tuple[str, ...]
    domains: tuple[Domain, ...]
    """The most prominent first."""
    languages: frozenset[str]


@dataclass(frozen=True, slots=True)
class Match:
    standard: Standard
    score: float
    why: str
    pinned: bool = False
    """It is given whatever its score."""


def work_of(tasks: Sequence[Task], request: str, background: str) -> Topic:
    """`background` is the feature's documents, which say less about this step than its tasks do."""
    files = tuple(dict.fromkeys(path for task in tasks for path in task.files))
    words = "\n".join((request, *(task.description for task in tasks)))
    background = "\n".join((background, *(task.details for task in tasks for _ in range(_DETAILS))))
    in_paths = {term for path in files for term in path_terms(path)}
    in_names = {term for path in files for term in terms_of(path.rpartition(".")[0] or path)}
    counts = Counter(terms_of(words)) + Counter(in_names)
    weights = {term: _BACKGROUND for term, _ in Counter(terms_of(background)).most_common(_BACKGROUND_TERMS)}
    weights |= dict.fromkeys(in_paths, _KIND_OF_FILE)
    weights |= dict.fromkeys(related_to(counts.keys() | in_paths), _RELATED_TERM)
    weights |= {term: 1 + math.log(count) / 2 for term, count in counts.items()}
    votes = domains_of_work(words, files) or domains_of_work(background, ())
    domains = tuple(domain for domain, count in votes.most_common() if count >= max(votes.values()) / 6)
    return Topic(weights, files, domains, LANGUAGES & (counts.keys() | in_paths))


def ranked(standards: Sequence[Standard], work: Topic) -> Iterator[Match]:
    """The pinned, then the best. A word counts for less once a standard covers it, so that each task gets its own."""
    mentions = Counter(term for each in standards for term in work.weights.keys() & {*each.terms, *each.subject})
    worth = {term: work.weights[term] * math.log(1 + len(standards) / count) for term, count in mentions.items()}
    usual_length = sum(sum(each.terms.values()) for each in standards) / (len(standards) or 1) or 1
    fits = {each: _fit(each, worth, usual_length) for each in standards}
    held = {each: next(filter(matcher(each.paths), work.files), None) for each in standards}

    def match(standard: Standard) -> Match:
        gains = {term: worth[term] * share for term, share in fits[standard].items()}
        return _match(standard, work, held[standard], gains)

    pinned = sorted((each for each in map(match, standards) if each.pinned), key=lambda each: -each.score)
    for each in pinned:
        del fits[each.standard]
        yield each
    while fits and (best := max(map(match, fits), key=lambda each: each.score)).score:
        yield best
        for term in best.standard.subject & fits.pop(best.standard).keys():
            worth[term] *= _ALREADY_COVERED


def _fit(standard: Standard, terms: Mapping[str, float], usual_length: float) -> dict[str, float]:
    """BM25's share for each term in the body, more for one in the outline, and most for one in the subject."""
    damping = 1.2 * (0.25 + 0.75 * sum(standard.terms.values()) / usual_length)
    counts = {term: 0 if term in LANGUAGES else standard.terms.get(term, 0) for term in sorted(terms)}
    # For Rust in general, `rust.md` beats `rust-on-microcontrollers.md`.
    named = _IN_SUBJECT / (1 + len(standard.name - terms.keys())) ** 0.5
    fit = {term: count / (count + damping) + named * (term in standard.subject) for term, count in counts.items()}
    outlined = _IN_OUTLINE / max(1, len(standard.outline) / 20) ** 0.5
    return {term: share + outlined * (term in standard.outline) for term, share in fit.items() if share}


def _match(standard: Standard, work: Topic, held: str | None, gains: Mapping[str, float]) -> Match:
    score = sum(gains.values())
    shared = [domain for domain in work.domains if domain in standard.domains]
    if standard.always:
        return Match(standard, score, "always applies", pinned=True)
    if held:
        return Match(standard, 2 * score + _IN_PATHS, f"covers {held}", pinned=standard.learned)
    if (standard.paths and work.files) or _differ(standard.languages, work.languages):
        return Match(standard, 0, "")
    if _differ(standard.domains, work.domains):
        is_near = _NEIGHBOURS & standard.domains and _NEIGHBOURS.intersection(work.domains)
        return Match(standard, score if is_near else score * _ELSEWHERE, "shares words with the work")
    if standard.learned:
        return Match(standard, score, "learned from this team's finished features", pinned=True)
    if not standard.subject.isdisjoint(gains):
        why = "is about this work's subject"
    elif shared:
        why = f"holds for {shared[0]} work"
    else:
        why = "shares words with the work" if score else "holds everywhere"
    return Match(standard, score + (_IN_DOMAIN if shared else 0 if standard.domains else _IN_DOMAIN / 3), why)


def _differ(one: frozenset[str], other: Collection[str]) -> bool:
    """Saying nothing agrees with everything."""
    return bool(one and other and one.isdisjoint(other))
