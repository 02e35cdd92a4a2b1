"""Tells a minified or bundled script from one that people write, by its content."""

from bot.validators.source import SourceFile

_SUFFIXES = (".js", ".mjs", ".cjs", ".css")
_LONG_LINE = 500
_LEAST_BYTES = 2_000
_LEAST_BUNDLE_BYTES = 150_000
_BUNDLERS_MARKS = (b"__webpack_require__", b"\n//# sourceMappingURL=", b"typeof define === ", b"__commonJS(")
_BYTES_PER_STATEMENT = 100
"""A long line with fewer statements than this allows is data, such as an image, in a file that people can read."""


def is_minified(file: SourceFile) -> bool:
    data = file.data
    if len(data) < _LEAST_BYTES or not file.path.lower().endswith(_SUFFIXES):
        return False
    if len(data) > _LEAST_BUNDLE_BYTES and any(mark in data for mark in _BUNDLERS_MARKS):
        return True
    packed_bytes = sum(len(line) for line in data.split(b"\n") if len(line) >= _LONG_LINE and _is_dense(line))
    return packed_bytes > len(data) / 2


def _is_dense(line: bytes) -> bool:
    return sum(map(line.count, (b";", b"{", b"("))) * _BYTES_PER_STATEMENT > len(line)
