"""Reads a file that a user wrote as UTF-8 text of a bounded size, or says why it cannot be read."""

from bot.model.errors import FileError
from bot.model.files import Blob, FileKind, text_of
from bot.model.limits import DOCUMENT_BYTES, MB


def checked_text(path: str, data: bytes, limit: int = DOCUMENT_BYTES) -> str:
    """Returns the text without a byte order mark, and with `\\n` at the end of each line."""
    if len(data) > limit:
        raise too_large(path, limit)
    if b"\0" in data:
        raise FileError(path, 1, "This is not UTF-8 text. Save the file as UTF-8.")
    return text_of(data).replace("\r\n", "\n").replace("\r", "\n")


def text_of_blob(blob: Blob, limit: int = DOCUMENT_BYTES) -> str:
    """Returns the text of a file that was read from a tree with this limit."""
    if blob.kind is not FileKind.FILE:
        raise not_followed(blob)
    if blob.data is None:
        raise too_large(blob.path, limit)
    return checked_text(blob.path, blob.data, limit)


def too_large(path: str, limit: int = DOCUMENT_BYTES) -> FileError:
    return FileError(path, None, f"The file is larger than {limit / MB:g} MB. Shorten it.")


def not_followed(blob: Blob) -> FileError:
    return FileError(blob.path, None, f"This is a {blob.kind}, which morph does not follow. Commit the real thing.")
