"""Finds where a pull request's branch, title or description claims a feature."""

# ruff: noqa: RUF001 - documents use full-width punctuation and long dashes.

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from bot.model.change import Intent
from bot.model.regex import regex
from bot.specs.markdown import without_comments
from bot.specs.places import FeaturePlace

NUMBERED_NAME = regex(r"(\d{8}-\d{6}|\d+(?:\.\d+)?)[-_](.+)")

_NAME = r"\w(?:[\w./-]{0,200}\w)?"
_WORD = regex(r"[\w./-]++")
_LABELLED = regex(
    rf"(?<![\w/-])(?:features?|specs?|openspec(?: change)?)[*_]{{0,2}}"
    rf"(?: ?[:：][*_]{{0,2}} {{0,5}}[`\"'\[]?(?P<names>{_NAME}(?:`?, `?{_NAME}){{0,9}})(?P<more> [a-z])?"
    rf"|[ -](?P<number>\d{{3,8}})(?![\w-]|\.\d)| [`\"](?P<quoted>{_NAME})[`\"])",
    re.IGNORECASE,
)
_SCOPE = regex(rf"\s*+(?:\w+\(({_NAME})\)!?:|\[({_NAME})\])")
_GSD_PLAN = regex(r"(\d\d(?:\.\d+)?)-\d\d")
_NOT_THE_AUTHORS = regex(
    r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^ {0,3}>[^\n]*|<blockquote>.*?(?:</blockquote>|\Z)", re.MULTILINE | re.DOTALL
)
_DENIAL = regex(r"\b(?:not|unrelated|unlike|no longer|out of scope|similar to)\b|n't\b", re.IGNORECASE)
_SENTENCE = regex(r"\n|[.;] ")
_CLAIM = regex(
    r"\b(?:implement(?:s|ing|ation)?|complet(?:es?|ing)|finish(?:es)?|closes?|delivers?|appl(?:y|ies)|continues?"
    r"|(?:part|rest|half) of|belongs to|work (?:on|for)|the spec(?=[\]:])"
    r"|(?:tasks?|T\d+|US\d|FR-\d+|phase \d+)\)? (?:of|from|in|for))\b|^\W*(?:this )?(?:implemented|completed)\b(?! in)"
    r"|^\W*(?:for|per)\b|实现|実装",
    re.IGNORECASE,
)
_IN_PASSING = regex(
    r"\b(?:from|like|as (?:in|with|for)|patterns?|approach|same|since|after|before|until|based on|builds? on|see|cf"
    r"|follow(?:s|ing|-?up)?|reus\w+|us(?:es|ing)|mirror\w*|inspired|related|depends|blocked|previous|later|e\.g"
    r"|\w{2,20}ed (?:in|by|for|with))\b",
    re.IGNORECASE,
)
_LABEL_AT_END = regex(r"(?i:spec|feature)s?\W{0,2}[:：]\W*$")
_CHARACTERS_BEFORE = 200
_MOST_PATH_PARTS = 12
_MOST_BRANCH_WORDS = 20
_MOST_SUGGESTIONS = 5


@dataclass(frozen=True, slots=True)
class Mention:
    """Words of a pull request that may be a feature's name."""

    name: str
    reason: str
    allows_part: bool = False
    """A feature's name is expected here, so its number or its words alone will do."""
    is_labelled: bool = False
    """The author says that this is a feature's name, so one that fits none is a mistake."""


def mentions_in(intent: Intent) -> list[Mention]:
    mentions = [*_in_branch(intent.branch), *_in_scope(intent.title)]
    for where, text in (("title", intent.title), ("description", intent.body)):
        for sentence in _sentences(text):
            mentions += _labelled(sentence, where)
            mentions += _unlabelled(sentence, where)
    return list(dict.fromkeys(mentions))


class NameIndex:
    """Finds features by their names, in any case."""

    def __init__(self, places: Iterable[FeaturePlace]) -> None:
        self._whole: dict[str, list[FeaturePlace]] = defaultdict(list)
        self._partial: dict[str, list[FeaturePlace]] = defaultdict(list)
        for place in places:
            names = {place.name, place.short_name, place.path.lstrip("."), place.path.removeprefix(place.project)}
            for name in names:
                self._whole[name.lower().lstrip(".")].append(place)
            if numbered := NUMBERED_NAME.fullmatch(place.short_name):
                for part in numbered.groups():
                    self._partial[part.lower()].append(place)

    def fits(self, mention: Mention) -> list[FeaturePlace]:
        """Returns the features that the mention may mean."""
        name = mention.name.lower()
        places = self._whole.get(name, [])
        if not places and mention.allows_part:
            places = self._partial.get(name, [])
        return list(dict.fromkeys(places))

    def suggestions(self, mentions: Iterable[Mention]) -> dict[str, FeaturePlace]:
        """Returns the feature that was probably meant by each labelled name that fits none."""
        known = self._partial | self._whole
        unknown = [mention.name for mention in mentions if mention.is_labelled and not self.fits(mention)]
        mistyped = [name for name in unknown if not name.isdigit()]
        suggested = {}
        for name in mistyped[:_MOST_SUGGESTIONS]:
            close_names = get_close_matches(name.lower(), known, n=1, cutoff=0.8)
            if close_names:
                suggested[name] = known[close_names[0]][0]
        return suggested


def linked_by(mentions: Iterable[Mention], index: NameIndex, changed: Collection[str]) -> dict[FeaturePlace, str]:
    """Returns the features that are named, and why. If a name fits several, the changed files' project decides."""
    links: dict[FeaturePlace, str] = {}
    for mention in mentions:
        places = index.fits(mention)
        if len(places) > 1:
            places = _in_changed_project(places, changed)
        if len(places) == 1:
            links.setdefault(places[0], mention.reason)
    return dict(sorted(links.items()))


def _in_changed_project(places: list[FeaturePlace], changed: Collection[str]) -> list[FeaturePlace]:
    """Returns the places in whose projects files changed. A file belongs to the innermost project that holds it."""
    innermost_first = sorted({place.code_folder for place in places}, key=len, reverse=True)
    changed_projects = set()
    for path in changed:
        for folder in innermost_first:
            if path.startswith(folder):
                changed_projects.add(folder)
                break
    return [place for place in places if place.code_folder in changed_projects]


def _in_branch(branch: str) -> Iterator[Mention]:
    reason = "the branch names it"
    for part in filter(None, branch.split("/")):
        # `123-fix-crash` is how GitHub names the branch for issue 123; only a feature's number is padded.
        if not part.isdigit() or part.startswith("0"):
            yield Mention(part, reason, allows_part=True)
        if padded := re.match(r"(?:[a-z]+-)?(0\d\d+)[-_]", part):
            yield Mention(padded[1], reason, allows_part=True)
        # A name of several words may stand between a ticket's key and a suffix, as in `SHOP-009-paging-m1`.
        words = re.split(r"[-_]", part)[:_MOST_BRANCH_WORDS]
        for start in range(len(words)):
            for end in range(start + 2, len(words) + 1):
                yield Mention("-".join(words[start:end]), reason)


def _in_scope(title: str) -> Iterator[Mention]:
    """Yields the name in a title such as `feat(paging): ...` or `[paging] ...`. A GSD plan stands for its phase."""
    if scope := _SCOPE.match(title):
        name = scope[1] or scope[2]
        plan = _GSD_PLAN.fullmatch(name)
        yield Mention(plan[1] if plan else name, "the title names it", allows_part=True)


def _sentences(text: str) -> list[str]:
    """Returns the author's own sentences, without comments, quotes and code, and each cut off at a word like "not"."""
    visible = _NOT_THE_AUTHORS.sub("", without_comments(text.replace("\r\n", "\n")))
    return [_DENIAL.split(sentence, maxsplit=1)[0] for sentence in _SENTENCE.split(visible)]


def _labelled(sentence: str, where: str) -> Iterator[Mention]:
    """Yields the names in `Feature: paging`, `Spec 080` and ``spec `paging` ``."""
    for match in _LABELLED.finditer(sentence):
        if not _is_claimed(sentence, match, stands_out=where == "title" or bool(match["names"])):
            continue
        names = re.split(r"`?, `?", match["names"] or match["number"] or match["quoted"])
        # In "Feature: search results are paged", `search` only begins a sentence.
        if match["more"] and names[-1].isalpha():
            names.pop()
        for name in names:
            yield Mention(name, f"the {where} names it", allows_part=True, is_labelled=not name.endswith(".md"))


def _unlabelled(sentence: str, where: str) -> Iterator[Mention]:
    """Yields the words that could hardly be meant otherwise: a path, a numbered name, or a compound name."""
    is_title = where == "title"
    in_code_spans = set(re.findall(r"`([\w.-]++)`", sentence))
    for match in _WORD.finditer(sentence):
        word = match[0].strip("./")
        is_compound_name = "-" in word and (is_title or word in in_code_spans)
        if "/" in word:
            parts = word.split("/")[:_MOST_PATH_PARTS]
            names = ["/".join(parts[:end]) for end in range(2, len(parts) + 1)]
        elif is_compound_name or NUMBERED_NAME.fullmatch(word):
            names = [word]
        else:
            continue
        just_before = sentence[max(0, match.start() - 20) : match.start()]
        has_label = _LABEL_AT_END.search(just_before) is not None
        if _is_claimed(sentence, match, stands_out=is_title or has_label):
            for name in names:
                yield Mention(name, f"the {where} names it")


def _is_claimed(sentence: str, name: re.Match[str], *, stands_out: bool) -> bool:
    """Tells "implements Spec 080" from "the pattern from Spec 080". In doubt, a name in running text links nothing."""
    before = sentence[max(0, name.start() - _CHARACTERS_BEFORE) : name.start()]
    claims = list(_CLAIM.finditer(before))
    since_last_claim = before[claims[-1].end() :] if claims else before
    if _IN_PASSING.search(since_last_claim):
        return False
    starts_a_sentence = re.match(r"[`*_\"']{0,3}(?:'s)? [a-z]", sentence[name.end() : name.end() + 8])
    stands_alone = not re.search(r"[^\W_]", before) and not starts_a_sentence
    return bool(claims) or stands_out or stands_alone
