"""The `uses:` pins in a GitHub Actions workflow."""

import re

from bot.model.regex import regex
from bot.validators.packages.listing import Listing
from bot.validators.source import SourceFile

_USES = regex(
    r"""^(?P<start>[ ]*+(?:-[ ]++)?uses:[ ]++["']?)(?P<action>[\w.-]++/[\w./-]++)@(?P<ref>[\w./+-]++)(?P<quote>["']?)
    (?:[ \t]++\#[ ]*+(?:tag=|pin@)?(?P<comment>v?\d[\w.+-]*+))?(?=\s|$)""",
    re.MULTILINE | re.VERBOSE,
)
_COMMIT = regex(r"[0-9a-f]{40}")


def workflow(file: SourceFile) -> Listing:
    listing = Listing()

    def blank(pin: re.Match[str]) -> str:
        action, ref, comment = pin["action"], pin["ref"], pin["comment"]
        if _COMMIT.fullmatch(ref) and comment:
            stand_in = f"commit of {listing.declare(action, comment, integrity=ref)}"
        else:
            stand_in = listing.declare(action, ref)
            # A commit that starts with a digit only looks like a version.
            if re.fullmatch(r"[0-9a-f]{6,}", ref):
                return pin[0]
        return f"{pin['start']}{action}@\0{stand_in}{pin['quote']}"

    listing.rest = _USES.sub(blank, file.text)
    return listing
