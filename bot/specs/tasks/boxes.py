"""Checkboxes, as people type them."""

import re

from bot.model.regex import regex
from bot.model.specs.features import TaskStatus

_STATUSES = dict.fromkeys("xX✓✔✅☑", TaskStatus.DONE) | dict.fromkeys("-/", TaskStatus.IN_PROGRESS)

BOX = r"\[[ \xa0\u3000]?(?P<mark>[xX✓✔✅☑/~>!?-]?)\ufe0f?[ \xa0]?\]"
"""No other letter makes a box: `[P]` is a tag, and opens a line of Spec Kit's legend."""
LEADING_BOX = regex(rf"{BOX}(?!\((?!P\))\S*\))")
"""Matches a box at the start of an item or heading, unless it is the text of a link."""
CELL_BOX = regex(rf"(?:^|(?<!\\)[|\t])[ \xa0]{{0,200}}+(?:-\s)?(?P<box>{BOX})[ \xa0]*+(?=[|\t]|\s*+$)")
"""Matches a box that is alone in a table's cell."""


def status_of(box: re.Match[str]) -> TaskStatus:
    return _STATUSES.get(box["mark"], TaskStatus.PENDING)
