"""Reads YAML and JSON as users write them."""

from bot.formats.document import Document
from bot.formats.json_data import read_json
from bot.formats.text import checked_text, text_of_blob
from bot.formats.yaml_data import read_yaml
from bot.model.errors import FileError
from bot.model.files import Blob
from bot.model.limits import DOCUMENT_BYTES


def read_data(path: str, data: bytes, limit: int = DOCUMENT_BYTES) -> Document:
    """Reads JSON if the path ends in `.json`, and YAML otherwise."""
    return _read_text(path, checked_text(path, data, limit))


def read_blob(blob: Blob) -> Document:
    return _read_text(blob.path, text_of_blob(blob))


def _read_text(path: str, text: str) -> Document:
    if text.startswith("```"):
        raise FileError(path, 1, "This is wrapped in a Markdown code fence. Remove the first and last lines.")
    if path.lower().endswith(".json"):
        return read_json(path, text)
    return read_yaml(path, text)
