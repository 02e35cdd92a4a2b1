"""Finds the credentials in some bytes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from heapq import merge
from itertools import pairwise

from bot.formats.secrets import logins, named, tokens
from bot.formats.secrets.candidates import Confidence, Judge, Re2Match, Secret, secrets_matching
from bot.formats.secrets.values import decoded
from bot.model.regex import regex

_ENCODED_KEY = r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{100,}=*"
"""`-----BEGIN` in base64, as a kubeconfig or an environment variable holds a key."""
_KUBERNETES_SECRET = regex(rb"""\bkind["']?: *["']?Secret\b""")
_YAML_DOCUMENT_START = regex(rb"^---", re.MULTILINE)
_ENCODED_ENTRY = regex(
    rb"""^[ \t]++["']?(?P<name>[\w.-]++)["']?: *+(?:[|>]-?\s++)?["']?"""
    rb"""(?P<value>[A-Za-z0-9+/]{12,}+(?:\n[ \t]++[A-Za-z0-9+/]++(?![:.\w-]))*+=*)""",
    re.MULTILINE,
)


def find_secrets(data: bytes, *, is_code: bool = False) -> Iterator[Secret]:
    """Yields the secrets in order and without overlaps. Of two readings of one value, the more specific wins."""
    searches: list[tuple[str, Judge]] = [
        (tokens.PRIVATE_KEY, tokens.judge_private_key),
        (_ENCODED_KEY, _judge_encoded_key),
        (tokens.TOKEN, tokens.judge_token),
        (logins.URL, logins.judge_url),
        (logins.SETTING, logins.judge_setting),
        (logins.LOGIN, logins.judge_login),
        (logins.ENCODED_LOGIN, logins.judge_encoded_login),
    ]
    if not is_code:
        searches.append((named.NAMED_TO_LINE_END, named.judge_named_to_line_end))
    searches.append((named.NAMED, named.judge_named))

    readings = [secrets_matching(pattern, judge, data) for pattern, judge in searches]
    end = 0
    for secret in merge(_in_kubernetes_secrets(data), *readings, key=lambda secret: secret.start):
        if secret.start >= end:
            end = secret.end
            yield secret


def _judge_encoded_key(match: Re2Match) -> Secret | None:
    text = decoded(match[0].decode()) or ""
    for key in secrets_matching(tokens.PRIVATE_KEY, tokens.judge_private_key, text.encode()):
        return replace(key, start=match.start(), end=match.end())
    return None


def _in_kubernetes_secrets(data: bytes) -> Iterator[Secret]:
    """A Secret's values are in base64, which hides nothing. Each is judged as if it stood decoded under its name."""
    if b"apiVersion" not in data or not _KUBERNETES_SECRET.search(data):
        return
    starts = [0, *(start.end() for start in _YAML_DOCUMENT_START.finditer(data))]
    for start, end in pairwise([*starts, len(data)]):
        if not _KUBERNETES_SECRET.search(data, start, end):
            continue
        for entry in _ENCODED_ENTRY.finditer(data, start, end):
            text = decoded("".join(entry["value"].decode().split()))
            if text and (secret := _in_entry(entry["name"].decode(), text.strip())):
                yield replace(secret, start=entry.start("value"), end=entry.end("value"))


def _in_entry(name: str, text: str) -> Secret | None:
    # Without `apiVersion` the text is not decoded again, so that Secrets inside Secrets cannot multiply the work.
    secrets = find_secrets(f"{name}: {text}".replace("apiVersion", "").encode())
    return min(secrets, key=lambda secret: list(Confidence).index(secret.confidence), default=None)
