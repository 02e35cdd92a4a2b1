"""Regular expressions that are compiled when they are first used.

Compiling takes about a millisecond for each large pattern, and one change needs few of them.
"""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        # Python calls this only for a missing attribute, so each method is looked up once.
        attribute = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, attribute)
        return attribute


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Returns an object with the methods of `re.compile(source, flags)`."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))
