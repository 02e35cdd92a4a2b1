"""Passwords that stand beside a server or a user: connection strings, and logins to registries."""

import re
from urllib.parse import unquote

from bot.formats.secrets.candidates import Confidence, Re2Match, Secret, secret_at
from bot.formats.secrets.providers import PUBLISHED
from bot.formats.secrets.values import decoded, is_placeholder, is_random, is_wordy
from bot.model.regex import regex

URL = r"""://[^\s:/?#"'`<>]*:([^\s/"'`<>]+)@([\w.${}\[\]%-]+)"""
SETTING = r"""(?i:password|pwd)=([^\s;&"'`<]+)"""
_BETWEEN_SETTINGS = regex(rb"""(?:[;&?"']|[^\s,(] )$""")
_SERVER = regex(rb"(?:\b(?:server|host|data ?source|address)=(?:tcp:)?|jdbc:[\w:]+//)([^\s;,:/\\]*)", re.IGNORECASE)
LOCAL_HOST = regex(r"[^.]*|127\..*|0\.0\.0\.0|\.|.*\.(?:local|localhost|test|invalid)|host\.docker\.internal")
_EXAMPLE_HOST = regex(r"\bexample\b")
_NAMES_ITSELF = regex(r"pass|secret", re.IGNORECASE)

_VALUE = r"""["']?([^\s"'`]{6,200})"""
LOGIN = "|".join(
    (
        rf"\blogin[ \t]+\S+\s+password[ \t]+{_VALUE}",  # .netrc
        rf"\b(?:docker|podman|registry|oras) login [^\n]*?(?:-p|--password)[ =]{_VALUE}",
        rf"""\bcurl [^\n]*?(?:-u|--user)[ =]["']?[\w.@-]+:{_VALUE}""",
        rf"""npmAuthIdent: *["']?[\w.@-]+:{_VALUE}""",
    )
)
ENCODED_LOGIN = r"""(?:\b_?auth|_password|npmAuthIdent|Basic)\\?["']?[ \t]*[:= ][ \t]*\\?["']?([A-Za-z0-9+/]{12,}=*)"""
"""In `.npmrc`, Docker's `config.json` and HTTP, `user:password` is written in base64."""


def judge_url(match: Re2Match) -> Secret | None:
    password = unquote(match[1].decode("latin-1"), "latin-1")
    return _connection(match, password, host=match[2].decode("latin-1"))


def judge_setting(match: Re2Match) -> Secret | None:
    """Accepts `Password=...` among a server's other settings, as opposed to a keyword argument or an assignment."""
    data = match.string
    start, end = match.span()
    before, after = data[max(0, start - 300) : start], data[end : end + 300].partition(b"\n")[0]
    if not after.startswith(b";"):  # Only that form is often continued over several lines.
        before = before.rpartition(b"\n")[2]
    server = _SERVER.search(before + after)
    if not (server and _BETWEEN_SETTINGS.search(before[-3:])):
        return None
    return _connection(match, match[1].decode("latin-1"), server[1].decode("latin-1"))


def _connection(match: Re2Match, password: str, host: str) -> Secret | None:
    if len(password) < 4 or is_placeholder(password):
        return None
    is_local = bool(LOCAL_HOST.fullmatch(host[:256]))
    if is_local and re.fullmatch(r"[a-z_-]+", password) and is_wordy(password):
        return None  # Such as the project's own name, for a database on the developer's machine.
    is_real_host = not is_local and not _EXAMPLE_HOST.search(host)
    if is_random(password, shortest=10):
        confidence = Confidence.CERTAIN if is_real_host else Confidence.LIKELY
    elif not is_real_host and _NAMES_ITSELF.search(password):
        return None
    else:
        is_words = password.replace(" ", "").isalpha()
        confidence = Confidence.POSSIBLE if is_words or not is_real_host else Confidence.LIKELY
    return secret_at(match, 1, "A connection string with a password", confidence, host)


def judge_login(match: Re2Match) -> Secret | None:
    if not is_random(match[match.lastindex].decode("latin-1"), shortest=10):
        return None
    return secret_at(match, match.lastindex, "A login with a password", Confidence.LIKELY)


def judge_encoded_login(match: Re2Match) -> Secret | None:
    login = decoded(match[1].decode()) or ""
    _, colon, password = login.partition(":")
    if not colon and match[0].startswith(b"_password"):
        password = login
    if len(password) < 6 or is_placeholder(password) or match[1].decode().startswith(PUBLISHED):
        return None
    is_words = password.replace(" ", "").isalpha() and not is_random(password, shortest=10)
    return secret_at(match, 1, "A login in base64", Confidence.POSSIBLE if is_words else Confidence.LIKELY)
