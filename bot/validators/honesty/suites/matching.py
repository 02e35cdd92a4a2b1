"""Works out which test became which, though tests are renamed and move between files."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.suites.reading.outline import Piece, PieceKind

Item = TypeVar("Item")

_MOST_COMPARISONS = 100_000
_MOST_CANDIDATES_OF_A_SURE_GUESS = 5
_COMMON_WORDS = syntax.kinds("test should it can a an the with when if is in of to")


@dataclass
class Matches:
    pairs: list[tuple[Piece, Piece]] = field(default_factory=list)
    gone: list[Piece] = field(default_factory=list)
    new: list[Piece] = field(default_factory=list)
    doubtful: set[Piece] = field(default_factory=set)
    """The new pieces whose partner was picked by likeness, among so many candidates that it may be the wrong one."""


def paired(
    old: Sequence[Item], new: Sequence[Item], *keys: Callable[[Item], Hashable]
) -> tuple[list[tuple[Item, Item]], list[Item], list[Item]]:
    """Pairs items one to one, by each key in turn. Returns the pairs, and what is left of each side."""
    pairs = []
    for key in keys:
        if not old or not new:
            break
        waiting = defaultdict(list)
        for item in reversed(new):
            waiting[key(item)].append(item)
        unpaired, taken = [], set()
        for item in old:
            if partners := waiting.get(key(item)):
                pairs.append((item, partners.pop()))
                taken.add(id(pairs[-1][1]))
            else:
                unpaired.append(item)
        old, new = unpaired, [item for item in new if id(item) not in taken]
    return pairs, list(old), list(new)


def match_pieces(old: Sequence[Piece], new: Sequence[Piece], renames: dict[str, str]) -> Matches:
    def path(piece: Piece) -> str:
        return renames.get(piece.file.path, piece.file.path)

    # When a test takes the name of another, the name no longer says which is which.
    tests = {(piece.file.path, piece.suite, piece.name) for piece in new if piece.is_test}
    shadowed = {
        piece.name for piece in new if not piece.is_test and (piece.file.path, piece.suite, piece.name) in tests
    }
    pairs, gone, added = paired(
        old,
        new,
        lambda piece: (piece.kind, path(piece), piece.suite, piece.name, piece.content),
        lambda piece: (piece.kind, piece.name, piece.content),
        lambda piece: (piece.kind, path(piece), piece.suite, piece.name) if piece.name not in shadowed else id(piece),
        lambda piece: (piece.kind, piece.kind is PieceKind.VARIABLE and piece.name, syntax.normal(piece.body)),
        lambda piece: (piece.kind, path(piece), piece.name),
    )
    old_tests = [piece for piece in gone if piece.is_test]
    new_tests = [piece for piece in added if piece.is_test]
    namesakes, unnamed_old, unnamed_new = paired(old_tests, new_tests, _plain_name)
    guesses = namesakes + _similar_tests(unnamed_old, unnamed_new)
    taken = {piece for pair in guesses for piece in pair}
    has_many_candidates = len(new_tests) > _MOST_CANDIDATES_OF_A_SURE_GUESS
    return Matches(
        pairs + guesses,
        [piece for piece in gone if piece not in taken],
        [piece for piece in added if piece not in taken],
        doubtful={new for _, new in guesses if has_many_candidates},
    )


def _plain_name(test: Piece) -> tuple[str, ...]:
    """Returns the words of a test's name, less a `test` or `should` and the endings of plurals and verbs."""
    return tuple(word.removesuffix("s") for word in lexing.words(test.name) if word not in ("test", "should"))


def _similar_tests(old: list[Piece], new: list[Piece]) -> list[tuple[Piece, Piece]]:
    """Pairs tests that were both renamed and edited, the most alike first."""
    if not 0 < len(old) * len(new) <= _MOST_COMPARISONS:
        return []
    traits = {piece: _traits(piece) for piece in (*old, *new)}
    candidates = []
    for was in old:
        for now in new:
            if likeness := _likeness(traits[was], traits[now]):
                candidates.append((likeness, was, now))
    pairs: list[tuple[Piece, Piece]] = []
    taken: set[Piece] = set()
    for _, was, now in sorted(candidates, key=lambda candidate: -candidate[0]):
        if was not in taken and now not in taken:
            pairs.append((was, now))
            taken |= {was, now}
    return pairs


@dataclass(frozen=True, slots=True)
class _TestTraits:
    code: set[str]
    topic: set[str]
    literals: set[str]


def _traits(test: Piece) -> _TestTraits:
    tokens = lexing.tokens(syntax.text(test.body))
    code = {token for token in tokens if len(token) > 1 or token.isalnum()}
    return _TestTraits(code, topic_of(test), set(lexing.literals(tokens)))


def _likeness(old: _TestTraits, new: _TestTraits) -> float:
    """Returns how alike two tests are, or 0 if they are too unlike to be the same test."""
    code = _overlap(old.code, new.code)
    topic = _overlap(old.topic, new.topic)
    literals = _overlap(old.literals, new.literals)
    shorter, longer = sorted((old.topic, new.topic), key=len)
    has_same_name = topic >= 0.75 or (len(shorter) > 1 and shorter <= longer)
    is_same_test = (code >= 0.5 and max(topic, literals) >= 0.5) or (code >= 0.2 and has_same_name)
    return code + topic + literals if is_same_test else 0


def topic_of(test: Piece) -> set[str]:
    """Returns the words of a test's name that say what it is about."""
    return set(lexing.words(test.name)) - _COMMON_WORDS


def _overlap(first: set[str], second: set[str]) -> float:
    if not first and not second:
        return 1.0
    return len(first & second) / len(first | second)
