"""Patterns for long text, which RE2 matches in time that grows only with the text's length."""

from functools import cache
from typing import Any

import re2


@cache
def linear(pattern: str) -> Any:
    """Returns the pattern, compiled for bytes."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    return re2.compile(pattern.encode(), options)
