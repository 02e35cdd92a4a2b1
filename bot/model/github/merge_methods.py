"""How a pull request lands, in the order that morph prefers."""

from enum import StrEnum


class MergeMethod(StrEnum):
    SQUASH = "squash"
    MERGE = "merge"
    REBASE = "rebase"
