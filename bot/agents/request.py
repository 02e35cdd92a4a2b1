"""What a feature asks for, in its own first words."""

import re

from bot.model.files import Tree, text_of
from bot.model.limits import DOCUMENT_BYTES
from bot.model.regex import regex
from bot.model.specs.features import Feature
from bot.specs.layouts import convention_of

_PARAGRAPH_END = regex(r"\n[ \t]*\n")
_HEADING = regex(r"^#{1,6} .*", re.MULTILINE)


def opening_words(tree: Tree, feature: Feature, title_only: bool = False) -> str:
    """Returns the title and first paragraph of its first document. "Other approaches" further down is no request."""
    paths = [f"{feature.path}/{name}" for name in convention_of(feature).documents if name.endswith(".md")]
    first = next(iter(tree.read(paths, DOCUMENT_BYTES).values()), None)
    data = first.data if first else None
    title, _, rest = text_of(data or b"").replace("\r", "").strip().partition("\n")
    if title_only:
        return title
    return f"{title} {_PARAGRAPH_END.split(_HEADING.sub('', rest).strip(), 1)[0]}".strip()
