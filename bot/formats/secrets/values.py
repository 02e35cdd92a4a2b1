"""Tells a value that a machine drew at random from one that a person typed."""

import base64
import re
from itertools import pairwise

from bot.formats.secrets.providers import PUBLISHED
from bot.model.regex import regex

_ENOUGH = 256
"""The start of a longer value says as much as the whole."""

_MADE_UP = regex(
    r"""example|sample|placeholder|redacted|dummy|change_?-?(?:me|this|it)|replace|insert|not_?-?real|x{5}|\*{3}|\.{3}
    |(?-i:your|Your|YOUR|fake|Fake|FAKE|TODO)""",
    re.VERBOSE | re.IGNORECASE,
)
_REFERENCE = regex(
    r"""\$\{|\$\(|\{\{|\#\{|<%|\{[\w.:\[\]'"()]*\}|^\{[a-z_.]+[\[(]$
    |^%\(?\w+\)?[%s]?$|^[<\[{(].*[>\]})]$|^__\w+__$|^[*#@]\w+[*#@]$
    |^\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_:.]+\d?|\d)$|^[A-Z]+(?:_[A-Z\d]+)+$""",
    re.VERBOSE,
)
_STOCK_PASSWORD = regex(
    r"""(?:[\W_]|\d|my|the|some|super|top|very|strong|db|user|app|new|old|p[a@4][s$5]{2}(?:w[o0]?r?d)?|pwd?|s[e3]cr[e3]t
    |token|key|admin|root|guest|test(?:ing)?|dev|local|demo|default|postgres|mysql|redis|foo|bar|baz|abc|hunter|here
    |x-oauth-basic|none|null|true|false)*+""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_A_CREDENTIAL = regex(
    r"""\$(?:2[abxy]?|[156y]|argon2\w*|scrypt|pbkdf2[\w-]*|apr1)\$|(?i:sha\d*|md5|pbkdf2\w*|scrypt|h1)[-:$]|AQAAAA
    |Ag[A-D][A-Za-z0-9+/]{250}|AQI[A-Za-z0-9+/]{100}|Ci[QR][A-Za-z0-9+/]{80}|vault:v\d|encrypted:|EJ\[\d:|v1:\S{16}:
    |U2FsdGVkX1|gAAAAA|\$ANSIBLE_VAULT|pk\.eyJ|sb_publishable_|[xyzt]pub[1-9]|pub[0-9a-f]{32}$
    |(?:ENC|AES)[\[(]|<enc|\{[\w-]+\}|github:|pk_(?:live|test)_|phc_|ssh-|0x[0-9a-fA-F]{40}$|[\w+.-]+://|\.{0,2}/\w+/|arn:|urn:|data:
    |[,)]\w*[,;)}]|\+[\w.]+\+$|.*\.[a-z]{2,4}$|.*\.html?\#|.*:\d+\.\d+\.\d|crwdns\d
    |(?:[^=]*=[a-z\d]){2}|.*(?:\\[dwsu]|\[\^|\(\?|a-z|0-9)""",
    re.VERBOSE,
)
"""Hashes, ciphertext, public keys, addresses, code between two strings, file names, versions, settings and patterns."""
_TYPED_BY_HAND = regex(r"1234567|abcdefg|a1b2c3d4|asdf|qwerty|^test[-_](?:api|key|token|secret)", re.IGNORECASE)
_TYPED_PART = regex(r"1234|qwer|abcde|(.{5}).*\1|[a-z]{4}[@#_!.-]20[12]\d|secret|passw", re.IGNORECASE)
_LONGEST_TYPED = 64
_SELF_DESCRIBING = regex(r"(?=.*(?:key|secret|token|test))[\w -]+", re.IGNORECASE | re.ASCII)

_FOLLOWERS = (
    "a:bcdgilmnprstuvy b:aelouy c:acehiklortu d:aeiosu e:acdeflmnpqrstvwxy f:aefiloru g:aehinru h:aeiot "
    "i:acdefglmnoprstvz j:es k:ei l:adeilostuy m:abeimopu n:acdefginostuv o:cdfgklmnoprstuvw p:aeiloprtu q:u "
    "r:acdegimnorstuvy s:acehiopstuw t:aehioprstuy u:abceilmnprst v:aei w:aehio x:pt y:ps z:e"
)
_ENGLISH = frozenset((group[0], letter) for group in _FOLLOWERS.split() for letter in group[2:])
"""The quarter of all pairs of letters that makes up nine tenths of English words."""


def is_made_up(token: str) -> bool:
    """Says whether something in a credential's format is a stand-in: it says so, repeats, counts, or is words."""
    if _MADE_UP.search(token[:_ENOUGH]) or any(part in token for part in PUBLISHED):
        return True
    if _runs_through_the_alphabet(token[:_ENOUGH]):
        return True
    end = token.rstrip("=")[-24:]
    return _is_predictable(end) or (len(end) >= 20 and is_wordy(end, share=0.7))


def is_placeholder(password: str) -> bool:
    start = password[:_ENOUGH]
    return bool(_MADE_UP.search(start) or _REFERENCE.search(start) or _STOCK_PASSWORD.fullmatch(start))


def is_random(value: str, shortest: int) -> bool:
    start = value[:_ENOUGH]
    if len(start) < shortest or not start.isascii() or _NOT_A_CREDENTIAL.match(start):
        return False
    letters = sum(map(str.isalpha, start))
    has_both_cases = not start.islower() and not start.isupper()
    is_mixed = any(map(str.isdigit, start)) or (len(start) >= 20 and has_both_cases)
    if _TYPED_BY_HAND.search(start) or letters < 3 or not is_mixed or is_wordy(start):
        return False
    return not (is_placeholder(start) or is_made_up(value) or _encodes_a_stand_in(start))


def looks_typed(value: str) -> bool:
    """Says whether a value that passes for random has a part that chance hardly ever gives, such as `1234`."""
    return len(value) <= _LONGEST_TYPED and bool(_TYPED_PART.search(value))


def decoded(value: str) -> str | None:
    """Returns the ASCII text that a value in base64 stands for, if it stands for any."""
    padding = "=" * (-len(value) % 4)
    try:
        return base64.b64decode(value + padding, altchars=b"-_", validate=True).decode("ascii")
    except ValueError:
        return None


def _encodes_a_stand_in(value: str) -> bool:
    """Where a key must be in base64, a made-up one is often words such as "test key of 32 characters", encoded."""
    text = (decoded(value) or "").strip()
    if not text or not text.isprintable():
        return False
    if is_placeholder(text) or re.fullmatch(r"[a-z]+:[a-z]{0,5}", text):
        return True
    return bool(_SELF_DESCRIBING.fullmatch(text)) and is_wordy(text.lower().replace(" ", "-"))


def _runs_through_the_alphabet(value: str) -> bool:
    """People imitate a random value with one such as `aB3cD4eF5gH6iJ7kL8`."""
    return "abcdefghij" in "".join(filter(str.isalpha, value)).lower()


def _is_predictable(text: str) -> bool:
    leaps = sum(abs(ord(a) - ord(b)) > 1 for a, b in pairwise(text))
    return len(set(text)) < 7 or leaps < len(text) * 0.4


def is_wordy(text: str, share: float = 0.45) -> bool:
    """Says whether at least this share of the pairs of characters are common in English."""
    pairs = [(a, b) for part in re.split("[-_.:/]", text) for a, b in pairwise(part)]
    within_words = [(a, b) for a, b in pairs if not (a.islower() and b.isupper())]
    english = [(a, b) for a, b in within_words if (a.lower(), b.lower()) in _ENGLISH]
    return len(english) >= len(pairs) * share
