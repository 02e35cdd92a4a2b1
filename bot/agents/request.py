"""What a feature asks for, in its own first words."""

import re

from bot.model.features import Feature
from bot.model.files import Tree, text_of
from bot.model.limits import DOCUMENT_BYTES
from bot.specs.layouts import convention_of

_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
_HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)


def opening_words(tree: Tree, feature: Feature) -> str:
    """The title and first paragraph of its first document. Further down, "other approaches" is no request for them."""
    paths = [f"{feature.path}/{name}" for name in convention_of(feature).documents if name.endswith(".md")]
    first = next(iter(tree.read(paths, DOCUMENT_BYTES).values()), None)
    title, _, rest = text_of((first and first.data) or b"").replace("\r", "").strip().partition("\n")
    return f"{title} {_PARAGRAPH_END.split(_HEADING.sub('', rest).strip(), 1)[0]}".strip()
