"""Links from the comment to a change's files."""

import hashlib
from dataclasses import dataclass
from urllib.parse import quote

from bot.formats.secrets.masking import masked
from bot.model.findings import NO_LINE, WHOLE_CHANGE
from bot.model.verdict import Verdict
from bot.render.escape import code, shortened

_LONGEST_PATH = 300


@dataclass(frozen=True, slots=True)
class Links:
    head: str
    repository_url: str
    pull_url: str = ""


class FileLinker:
    """Without `links` the text is for a terminal, and nothing is linked."""

    def __init__(self, verdict: Verdict, links: Links | None) -> None:
        self._links = links
        self._changed = {file.path for file in verdict.change.files}
        self._deleted = {file.path for file in verdict.change.files if not file.after}

    def place(self, path: str, line: int = NO_LINE) -> str:
        if path == WHOLE_CHANGE:
            return "This change"
        label = code(shortened(path if line == NO_LINE else f"{path}:{line}", _LONGEST_PATH))
        address = self.address(path, line, line)
        return f"[{label}]({address})" if address else label

    def address(self, path: str, first: int, last: int) -> str | None:
        """Lines link to the file at the head. A whole file, or a deleted one, links to its part of the diff."""
        links = self._links
        if not links or masked(path) != path:
            return None
        if links.pull_url and path in self._changed and (first == NO_LINE or path in self._deleted):
            return f"{links.pull_url}/files#diff-{hashlib.sha256(path.encode(errors='replace')).hexdigest()}"
        if path in self._deleted:
            return None
        address = f"{links.repository_url}/blob/{links.head}/{quote(path, errors='replace')}"
        if first == NO_LINE:
            return address
        # GitHub shows Markdown rendered, with no line numbers, unless it is asked for the plain text.
        if path.lower().endswith((".md", ".markdown", ".mdx", ".rst")):
            address += "?plain=1"
        return f"{address}#L{first}" if first == last else f"{address}#L{first}-L{last}"
