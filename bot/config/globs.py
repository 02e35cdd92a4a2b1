"""Patterns for paths, as in `.gitignore`."""

from collections.abc import Callable
from functools import cache


@cache
def matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    """Returns a test of whether a `.gitignore` with these lines would match a path."""
    if not globs:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # Most runs have no pattern, and are spared the library.

    return GitIgnoreSpec.from_lines(globs).match_file
