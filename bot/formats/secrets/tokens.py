"""Credentials with a form of their own: providers' tokens, and private keys."""

import re
import string
import zlib

from bot.formats.secrets.candidates import Confidence, Re2Match, Secret, secret_at
from bot.formats.secrets.providers import PUBLIC_BY_DESIGN, SHORT_LIVED, TOKENS
from bot.formats.secrets.values import decoded, is_made_up, is_wordy
from bot.model.regex import regex

PRIVATE_KEY_KIND = "A private key"
ENCRYPTED_KEY_KIND = "A private key with a passphrase"
PRIVATE_KEY_KINDS = (PRIVATE_KEY_KIND, ENCRYPTED_KEY_KIND)
GOOGLE_KEY_KIND = "A Google API key"

_FORMATS = TOKENS | SHORT_LIVED
TOKEN = rf"(?:\b|\\[nrt]|_)({'|'.join(_FORMATS.values())})"
_WITH_CHECKSUM = regex(r"(?:gh[pousr]|npm)_(?P<body>[A-Za-z0-9]{30})(?P<checksum>[A-Za-z0-9]{6})")
_BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
_ANONYMOUS_ROLE = regex(r'"role": ?"anon"')
_SERVICE_ROLE = regex(r'"ref": ?"[a-z]{20}", ?"role": ?"service_role"')
"""The claims of the token that opens all of a Supabase project."""
_TIME_CLAIM = regex(r'"(iat|nbf|exp)": ?(\d{10})\b')
_DAY = 24 * 60 * 60
_START_OF_2026 = 1_767_225_600
"""A time that is surely past. A finding must not depend on the clock."""

PRIVATE_KEY = r"-----BEGIN[A-Z0-9 ]* PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d"
_KEY_BYTES = 16_000
_KEY_END = regex(rb"-----(?:END|BEGIN)|Private-MAC|PuTTY-User")
_KEY_LINE = regex(rb"\\+[nr]|([A-Za-z0-9+/]{40,}=*)")


def judge_token(match: Re2Match) -> Secret | None:
    token = match[1].decode("latin-1")
    if is_made_up(token):
        return None
    kind = next(kind for kind, pattern in _FORMATS.items() if re.match(pattern, token))
    around = match.string[max(0, match.start() - 200) : match.end() + 200]
    is_public = kind in PUBLIC_BY_DESIGN and re.search(PUBLIC_BY_DESIGN[kind], around)
    if is_public or _expires_within_a_day(token):
        return secret_at(match, 1, kind, Confidence.POSSIBLE)
    is_certain = kind in TOKENS or _SERVICE_ROLE.search(_claims(token))
    return secret_at(match, 1, kind, Confidence.CERTAIN if is_certain else Confidence.LIKELY)


def is_anonymous(token: str) -> bool:
    """Says whether this is the token for the role `anon`, which Supabase gives to every browser."""
    return bool(_ANONYMOUS_ROLE.search(_claims(token)))


def has_expired(token: str) -> bool:
    times = dict(_TIME_CLAIM.findall(_claims(token)))
    return "exp" in times and int(times["exp"]) < _START_OF_2026


def _expires_within_a_day(token: str) -> bool:
    times = dict(_TIME_CLAIM.findall(_claims(token)))
    start = times.get("iat") or times.get("nbf")
    if not start or "exp" not in times:
        return False
    return int(times["exp"]) - int(start) <= _DAY


def _claims(token: str) -> str:
    """Returns what a JSON Web Token states, and nothing for any other value."""
    if not token.startswith("eyJ") or token.count(".") != 2:
        return ""
    return decoded(token.split(".")[1]) or ""


def has_checksum(token: str) -> bool:
    return bool(_WITH_CHECKSUM.fullmatch(token))


def fails_checksum(token: str) -> bool:
    """Says whether a token has GitHub's or npm's form, but cannot have been issued by them."""
    parts = _WITH_CHECKSUM.fullmatch(token)
    if not parts:
        return False
    stated = 0
    for digit in parts["checksum"]:
        stated = stated * len(_BASE62) + _BASE62.index(digit)
    return stated != zlib.crc32(parts["body"].encode())


def judge_private_key(match: Re2Match) -> Secret | None:
    """A header alone is no secret, because code that reads keys has one too."""
    data, start = match.string, match.end()
    footer = _KEY_END.search(data, start, start + _KEY_BYTES)
    end = footer.start() if footer else start + _KEY_BYTES
    lines = [line for line in _KEY_LINE.finditer(data, start, end) if line[1]]
    body = "".join(line[1].decode() for line in lines)
    if len(body) < 60 or lines[0].start() - start > 200 or len(set(body)) < 24 or is_wordy(body[:256]):
        return None
    if not footer:
        if len(body) < 128:  # Cut short, as documents show keys.
            return None
        end = lines[-1].end()
    is_encrypted = b"ENCRYPTED" in data[match.start() : lines[0].start()]
    kind = ENCRYPTED_KEY_KIND if is_encrypted else PRIVATE_KEY_KIND
    return Secret(kind, Confidence.CERTAIN, match.start(), end, body)
