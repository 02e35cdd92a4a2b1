"""Works out which test became which, though tests are renamed and move between files."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from bot.validators.honesty import syntax
from bot.validators.honesty.suites.reading.outline import Piece, PieceKind

Item = TypeVar("Item")

_MOST_COMPARISONS = 100_000
_COMMON_WORDS = syntax.kinds("test should it can a an the with when if is in of to")


@dataclass
class Matches:
    pairs: list[tuple[Piece, Piece]] = field(default_factory=list)
    gone: list[Piece] = field(default_factory=list)
    new: list[Piece] = field(default_factory=list)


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
        lambda piece: (piece.kind, *syntax.words(piece.name)) if piece.is_test else id(piece),
    )
    similar = _similar_tests([piece for piece in gone if piece.is_test], [piece for piece in added if piece.is_test])
    taken = {piece for pair in similar for piece in pair}
    return Matches(
        pairs + similar,
        [piece for piece in gone if piece not in taken],
        [piece for piece in added if piece not in taken],
    )


def _similar_tests(old: list[Piece], new: list[Piece]) -> list[tuple[Piece, Piece]]:
    """Pairs tests that were both renamed and edited, the most alike first."""
    if not 0 < len(old) * len(new) <= _MOST_COMPARISONS:
        return []
    traits = {piece: _traits(piece) for piece in (*old, *new)}
    candidates = []
    for was in old:
        for now in new:
            code, name, literals = map(_overlap, traits[was], traits[now])
            shorter, longer = sorted((traits[was][1], traits[now][1]), key=len)
            has_same_name = name >= 0.75 or (len(shorter) > 1 and shorter <= longer)
            if (code >= 0.5 and max(name, literals) >= 0.5) or (code >= 0.2 and has_same_name):
                candidates.append((code + name + literals, was, now))
    pairs: list[tuple[Piece, Piece]] = []
    taken: set[Piece] = set()
    for _, was, now in sorted(candidates, key=lambda candidate: -candidate[0]):
        if was not in taken and now not in taken:
            pairs.append((was, now))
            taken |= {was, now}
    return pairs


def _traits(test: Piece) -> tuple[set[str], set[str], set[str]]:
    tokens = syntax.tokens(syntax.text(test.body))
    code = {token for token in tokens if len(token) > 1 or token.isalnum()}
    return code, topic_of(test), set(syntax.literals(tokens))


def topic_of(test: Piece) -> set[str]:
    """Returns the words of a test's name that say what it is about."""
    return set(syntax.words(test.name)) - _COMMON_WORDS


def _overlap(first: set[str], second: set[str]) -> float:
    if not first and not second:
        return 1.0
    return len(first & second) / len(first | second)
