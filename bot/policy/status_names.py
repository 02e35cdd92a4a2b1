"""The names of morph's commit statuses."""

import re

from bot.model.findings import digest_of

PREFIX = "morph/"
SUMMARY = "gate"


def context(name: str, base_branch: str, default_branch: str) -> str:
    """Returns the name of one of morph's statuses.

    A status belongs to a commit, so one earned against another branch must not count for the default one.
    """
    if base_branch == default_branch:
        return f"{PREFIX}{name}"
    # GitHub ignores case in these names, and refuses long ones and emoji. A digest tells such branches apart.
    spelled = re.sub(r"[^ -~]", "_", base_branch)[:80]
    if spelled.lower() != base_branch:
        spelled += f" {digest_of(base_branch)[:8]}"
    return f"{PREFIX}{name} ({spelled})"
