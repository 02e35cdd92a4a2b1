"""Regular expressions that are compiled when they are first used. A run needs few of them, and compiling is slow."""

import re
from typing import Any, AnyStr, cast


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Stands in for `re.compile` at the top of a module. Call the result's methods: `re`'s functions refuse it."""
    return cast("re.Pattern[AnyStr]", DeferredPattern(pattern, flags))


class DeferredPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Runs once for each method, which is then kept on the instance and costs nothing extra."""
        if name.startswith("_"):
            raise AttributeError(name)  # `pickle` and `copy` ask before there is a pattern.
        attribute = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, attribute)
        return attribute
