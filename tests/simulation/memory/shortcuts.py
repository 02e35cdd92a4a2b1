"""Remembers the answers of pure functions, which a history would otherwise spend most of its time repeating."""

from functools import lru_cache

from bot.formats.secrets import masking, scanner
from bot.policy.commands import collect
from bot.reconcile.git_reader import CodeReader
from bot.render import escape
from bot.render.comment import blocks, brief

_remembered = lru_cache(4096)
_FOR_GOOD = [
    (masking, "find_secrets", _remembered(lambda data: tuple(scanner.find_secrets(data)))),
    (collect, "command_lines", _remembered(collect.command_lines)),
    (collect, "parse", _remembered(collect.parse)),
    (escape, "markdown", _remembered(escape.markdown)),
    (brief, "code", _remembered(escape.code)),
    (brief, "prose", _remembered(escape.prose)),
    (blocks, "prose", _remembered(escape.prose)),
]


def shortcuts():
    """Returns each object, the name of a function on it, and what replaces that for one history."""
    read, known = CodeReader._read, {}

    def read_once(reader, pull, *commits_and_intent):
        key = (pull.head, bool(pull.closed_at), *commits_and_intent)
        if key not in known:
            known[key] = read(reader, pull, *commits_and_intent)
        return known[key]

    return [*_FOR_GOOD, (CodeReader, "_read", read_once)]
