"""Tells a credential that deserves to block from one that only a person can judge.

A doubt never hides a finding, and it stops an unattended merge. So the signs here may be loose, unlike those in
`samples.py`, which silence one.
"""

import re

from bot.formats.secrets.candidates import Confidence, Secret
from bot.formats.secrets.tokens import (
    ENCRYPTED_KEY_KIND,
    GOOGLE_KEY_KIND,
    PRIVATE_KEY_KIND,
    has_checksum,
    has_expired,
)
from bot.formats.secrets.values import looks_typed
from bot.model.regex import regex
from bot.validators.secrets.samples import ABOUT_SECRETS, SearchedFile
from bot.validators.source import is_code

_THROWAWAY_KEY = regex(
    r"(?:^|[/_.-])(?:seed|test|fake|mock|dummy|sample|dev[/_.-])|localhost|self[_-]?signed|snakeoil", re.IGNORECASE
)
_SHOWN_AS_EXAMPLE = regex(
    rb"""(?:\bexamples?|placeholder)["']?\s*[:=(][\s\[("'`]*$|(?:\be\.g\.|@example|for example)[ ,:"'`]*$"""
    rb"""|\bexamples?["']?\s*[:=]\s*\[?\s*\{[^{}]*$""",
    re.IGNORECASE,
)
_PAGE_OR_DATA = regex(r"\.(?:html?|tmpl|gohtml|hbs|ejs|njk|twig|har|log|ndjson|jsonl|csv|tsv)$")
_LONGEST_WRITTEN_LINE = 400
_FOR_DEVELOPMENT = regex(
    r"(?:^|[/_.-])(?:test|fixture|fake|mock|mirage|stub|bench|(?:ci|tools)/|template[/_.-]|(?:dev|local)[/_-])"
    r"|swagger|openapi|gitleaks",
    re.IGNORECASE,
)
_FOR_BROWSERS = regex(r"(?:^|/)(?:frontend|static|public)/.*\.(?:[jt]sx?|vue|svelte)$")
_COMMENT = regex(rb"\s*(?:#(?!define)|//(?!\S*:_)|/?\*|-- |;|<!--)")
_NAMED_AS_STAND_IN = regex(rb"default[\w-]+\W*(?:str\W*)?$|(?<![.@/])\bexample(?!\.)", re.IGNORECASE)
_NAMED_AS_PASSWORD = regex(rb"(?:pass|pwd)\w*\W*$", re.IGNORECASE)
_DIGEST = regex(r"[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}", re.IGNORECASE)
_SANDBOX = regex(rb"""sandbox\W{1,6}true|//[\w.-]{0,40}sandbox|mode\W{1,6}(?:test|sandbox)\b""", re.IGNORECASE)
_KEYS_SHIPPED_IN_APPS = regex(
    rb"t[mv]db|themoviedb|omdb|last[._]?fm|audioscrobbler|fanart|discogs|acoustid|trakt|giphy|\btenor"
    rb"|algolia|amplitude|mixpanel|posthog|bugsnag|rollbar",
    re.IGNORECASE,
)
"""Public catalogues and analytics services, whose keys name an application and are shipped with it."""


def reason_to_doubt(secret: Secret, where: SearchedFile) -> str | None:
    """Says why what would be an error may well open nothing."""
    if has_checksum(secret.value):
        return None
    if secret.kind == ENCRYPTED_KEY_KIND:
        return "It is only as safe as that passphrase."
    if _SHOWN_AS_EXAMPLE.search(where.before(secret, 300)):
        return "It is shown as an example."
    if secret.kind == GOOGLE_KEY_KIND:
        return "Keys of this kind are often public." if where.is_sample else _doubt_about_place(secret, where)
    if secret.confidence is Confidence.CERTAIN:
        return _doubt_about_known_form(secret, where)
    return _doubt_about_place(secret, where) or _doubt_about_value(secret, where)


def _doubt_about_known_form(secret: Secret, where: SearchedFile) -> str | None:
    """A provider's token or a private key is doubted only where such things are made for the purpose."""
    is_throwaway = where.is_for_tests or bool(_THROWAWAY_KEY.search(where.file.path))
    if secret.kind == PRIVATE_KEY_KIND and is_throwaway:
        return "It may have been made for tests, sample data or a local server."
    if where.is_for_tests and where.has_mocks:
        return "It stands in a test that uses mocks, so it may be made up."
    if where.is_sample and ABOUT_SECRETS.search(_context(secret, where, 600)):
        return "The text around it is about recognising secrets, so it may be made up."
    return None


def _doubt_about_place(secret: Secret, where: SearchedFile) -> str | None:
    """A guess is an error only in the code and settings with which the application runs."""
    path = where.file.path
    is_in_long_line = b"\n" not in where.before(secret, _LONGEST_WRITTEN_LINE) and secret.start > _LONGEST_WRITTEN_LINE
    if _PAGE_OR_DATA.search(path) or where.kinds.is_generated(path) or is_in_long_line:
        return "It stands in a page, in data or in generated text, so it may be public or out of use."
    if where.is_in_documentation(secret) or _COMMENT.match(where.line_before(secret)):
        return "It stands in a comment or in documentation, so it may be an example."
    if _FOR_BROWSERS.search(path):
        return "The file seems to be sent to browsers, so it may be public by design."
    if _FOR_DEVELOPMENT.search(path):
        return "The file seems to be for development, so it may be made up."
    return None


def _doubt_about_value(secret: Secret, where: SearchedFile) -> str | None:
    if secret.host is not None:  # A password that is written beside its server opens it, however weak it is.
        return "It seems to be for a home or office network." if secret.host.startswith("192.168.") else None
    name = where.line_before(secret)
    if has_expired(secret.value):
        return "It has expired."
    if looks_typed(secret.value) or _NAMED_AS_STAND_IN.search(name):
        return "It may be a default or a stand-in."
    if is_code(where.file.path) and _NAMED_AS_PASSWORD.search(name) and _DIGEST.fullmatch(secret.value):
        return "It may be a password's hash."
    context = _context(secret, where, 200)
    if _SANDBOX.search(context):
        return "It seems to be for a provider's sandbox, whose keys are often published."
    if _KEYS_SHIPPED_IN_APPS.search(context.replace(secret.value.encode("latin-1"), b"")):
        return "It seems to be for a service whose keys are shipped with applications."
    return None


def _context(secret: Secret, where: SearchedFile, length: int) -> bytes:
    """Returns the file's path and the text around a value."""
    return where.file.path.encode(errors="replace") + b"\n" + where.around(secret, length)
