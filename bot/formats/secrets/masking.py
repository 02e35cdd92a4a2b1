"""Masks credentials in text that is about to leave the program."""

from collections.abc import Callable
from typing import Any

from bot.formats.secrets.scanner import find_secrets

_MASK = b"[redacted]"
_SHORTEST_SECRET = 12


def masked(text: str) -> str:
    """Returns the text with everything masked that the secrets validator could report.

    Mask before you escape or cut, because either would hide a secret from the scanner.
    """
    if len(text) < _SHORTEST_SECRET:
        return text
    data = text.encode(errors="surrogatepass")
    while secrets := list(find_secrets(data)):  # A mask can uncover a neighbour that ran into the masked value.
        starts = [0, *(secret.end for secret in secrets)]
        ends = [*(secret.start for secret in secrets), len(data)]
        data = _MASK.join(data[start:end] for start, end in zip(starts, ends, strict=True))
    return data.decode(errors="surrogatepass")


def masked_json(value: Any) -> Any:
    """Returns a value that is to be written as JSON, with every string in it masked, keys included."""
    strings: set[str] = set()
    _map_strings(strings.add, value)
    # Nearly always there is nothing to mask, and one search of everything shows that.
    everything = "\n".join(sorted(strings))
    if masked(everything) == everything:
        return value
    return _map_strings({text: masked(text) for text in strings}.get, value)


def _map_strings(convert: Callable[[str], object], value: Any) -> Any:
    if isinstance(value, str):
        return convert(value)
    if isinstance(value, dict):
        return {_map_strings(convert, key): _map_strings(convert, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_strings(convert, item) for item in value]
    return value
