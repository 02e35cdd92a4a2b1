"""Tells which feature at the merge base became which at the head."""

from collections import Counter
from collections.abc import Collection, Sequence

from bot.model.files import FileChange
from bot.specs.places import FeaturePlace, place_holding

Pair = tuple[FeaturePlace | None, FeaturePlace | None]
"""A feature's folder before a change, and after it."""


def paired(
    before: Collection[FeaturePlace], after: Collection[FeaturePlace], files: Sequence[FileChange]
) -> list[Pair]:
    """Pairs each folder with itself if it stayed, else with a new one of its name, else with where its files went."""
    gone, new = set(before) - set(after), set(after) - set(before)
    pairs: list[Pair] = [(place, place) for place in set(before) & set(after)]
    for old, successor in [*_namesakes(gone, new), *_moves(gone, new, files)]:
        if old in gone and successor in new:
            pairs.append((old, successor))
            gone.remove(old)
            new.remove(successor)
    pairs += [(place, None) for place in gone]
    pairs += [(None, place) for place in new]
    return sorted(pairs, key=_newest_place_first)


def _newest_place_first(pair: Pair) -> list[FeaturePlace]:
    old, new = pair
    return [place for place in (new, old) if place]


def _namesakes(gone: set[FeaturePlace], new: set[FeaturePlace]) -> list[Pair]:
    by_name = {(place.layout, place.name): place for place in sorted(new)}
    return [(old, by_name.get((old.layout, old.name))) for old in sorted(gone)]


def _moves(gone: set[FeaturePlace], new: set[FeaturePlace], files: Sequence[FileChange]) -> list[Pair]:
    """Returns the pairs of folders between which files moved. The pair with the most moved files comes first."""
    sources = {place.path: place for place in gone}
    targets = {place.path: place for place in new}
    renames = [file.paths for file in files if len(file.paths) == 2]
    moves = Counter((place_holding(old, sources), place_holding(path, targets)) for old, path in renames)
    return [move for move, _ in moves.most_common()]
