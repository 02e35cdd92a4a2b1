"""Reads many files in little memory."""

from collections.abc import Collection, Iterable, Iterator

from bot.model.files import Blob, Tree, read_available
from bot.model.limits import MB

BATCH_BYTES = 24 * MB


def batches(tree: Tree, paths: Collection[str], limit: int) -> Iterator[list[Blob]]:
    """Sizes are not known beforehand, so the first call takes each file that fits an equal share of one batch."""
    if not paths:
        return
    blobs = list(read_available(tree, paths, min(limit, BATCH_BYTES // len(paths))).values())
    larger = {blob.path: blob for blob in blobs if _was_held_back(blob, limit)}
    blobs = [blob for blob in blobs if blob.path not in larger]
    if sum(blob.size for blob in (*blobs, *larger.values())) <= BATCH_BYTES:
        yield [*blobs, *(tree.read(larger, limit).values() if larger else ())]
        return
    yield blobs
    del blobs
    for group in _grouped(larger.values()):
        yield list(tree.read(group, limit).values())


def _was_held_back(blob: Blob, limit: int) -> bool:
    return blob.data is None and not blob.is_missing and blob.size <= limit


def _grouped(blobs: Iterable[Blob]) -> Iterator[list[str]]:
    group: list[str] = []
    size = 0
    for blob in blobs:
        if group and size + blob.size > BATCH_BYTES:
            yield group
            group, size = [], 0
        group.append(blob.path)
        size += blob.size
    if group:
        yield group
