"""Reports credentials in any file. `formats/secrets/` finds them, and this decides how much each matters there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import assert_never

from bot.config.paths import PathKinds
from bot.config.rules import configured, settings_of
from bot.config.settings import Settings
from bot.formats.secrets.candidates import Confidence, Secret
from bot.formats.secrets.logins import LOCAL_HOST
from bot.formats.secrets.named import EXPIRING_LINK_KIND
from bot.formats.secrets.scanner import find_secrets
from bot.formats.secrets.tokens import GOOGLE_KEY_KIND, PRIVATE_KEY_KINDS, fails_checksum, is_anonymous
from bot.model.findings import Finding, Severity, digest_of
from bot.model.regex import regex
from bot.model.rules.security import POSSIBLE_SECRET, SECRET
from bot.validators.secrets.doubts import reason_to_doubt
from bot.validators.secrets.samples import SearchedFile
from bot.validators.source import SourceFile, is_code

_MODEL_SNAPSHOT = regex(r"Migrations/[^/]*(?:\.Designer|ModelSnapshot)\.cs$")
"""Entity Framework copies each seeded value into one of these for every migration. The migration itself is reported."""
_SHIPPED_TO_CLIENTS = regex(
    r"google-services\.json$|GoogleService-Info[^/]*\.plist$|AndroidManifest\.xml$|/res/values/|firebase"
    r"|(?:^|/)(?:static|public|wwwroot|assets|dist)/|\.(?:html|vue|svelte|[jt]sx|min\.js)$"
)
_THROWAWAY_SERVICES = regex(
    r"^\.github/workflows/|^\.circleci/|gitlab-ci|azure-pipelines|\.travis|\.devcontainer/|launchSettings|Vagrantfile"
    r"|compose(?![^/]*(?:prod|stag))[^/]*\.ya?ml$"
)
_THIS_MACHINE = regex(r"localhost|127\..*|0\.0\.0\.0|\.|\(local(?:db)?\)|\[|host\.docker\.internal", re.IGNORECASE)
_DATABASE_IMAGE_SETTING = regex(
    rb"(?:POSTGRES|(?:MYSQL|MARIADB|MONGO_INITDB)(?:_ROOT)?|SA)_PASSWORD\W{1,4}$|PGPASSWORD\W{1,4}$"
)
_SITE_SEARCH = regex(rb"\bindexName\b")


@dataclass(frozen=True)
class _Excuse:
    """A reason to think that a credential opens nothing, which makes it a warning at most."""

    remark: str
    fix: str


_LOCAL = _Excuse(
    "It seems to be for a local or throwaway server.",
    "If the same value opens anything else, change it there and read it from the environment.",
)
_NEVER_ISSUED = _Excuse("Its checksum is wrong, so it is probably made up.", "If it is a mistyped token, revoke that.")
_PUBLIC = _Excuse("Keys of this kind are often public by design.", "Check that it is restricted to your application.")
_LIBRARY = _Excuse("It seems to be a vendored library's own.", "If it is yours, revoke it and remove it.")


def check(file: SourceFile, settings: Settings) -> Iterator[Finding]:
    where = SearchedFile(file, PathKinds(settings))
    warned_of = set()
    line, counted_up_to = 1, 0
    for secret in find_secrets(file.data, is_code=is_code(file.path)):
        line += file.data.count(b"\n", counted_up_to, secret.start)
        counted_up_to = secret.start
        finding = _finding(secret, line, where, settings)
        if finding is None:
            continue
        if not finding.is_error:
            # Firebase gives each platform a key of its own, and one look at the file covers them all.
            is_public = finding.fix == _PUBLIC.fix and settings_of(finding.rule, settings).severity != "error"
            subject = _PUBLIC if is_public else secret.value
            if (finding.rule, subject) in warned_of:
                continue
            warned_of.add((finding.rule, subject))
        yield finding


def _finding(secret: Secret, line: int, where: SearchedFile, settings: Settings) -> Finding | None:
    severity = _severity(secret, where)
    if severity is None or _is_handed_out(secret, where) or where.is_made_up(secret):
        return None
    path, message, fingerprint = where.file.path, f"{secret.kind} is committed.", digest_of(secret.value)
    finding = SECRET.finding(path, line, message, fingerprint=fingerprint, severity=severity)
    if excuse := _excuse(secret, where):
        if excuse is not _NEVER_ISSUED and where.is_for_tests:
            return None
        return replace(finding, severity=Severity.WARNING, message=f"{message} {excuse.remark}", fix=excuse.fix)
    if finding.is_error and not _is_settled(finding, settings) and (doubt := reason_to_doubt(secret, where)):
        return POSSIBLE_SECRET.finding(path, line, f"{message} {doubt}", fingerprint=fingerprint)
    return finding


def _is_settled(finding: Finding, settings: Settings) -> bool:
    """Says whether the team has said that every secret here is an error, or that none is reported."""
    return settings_of(SECRET.id, settings).severity == "error" or not configured([finding], settings)


def _is_handed_out(secret: Secret, where: SearchedFile) -> bool:
    """Says whether every visitor of a site is given this value."""
    if secret.kind == EXPIRING_LINK_KIND or is_anonymous(secret.value):
        return True
    file = where.file
    if secret.kind == GOOGLE_KEY_KIND:
        return where.kinds.is_vendored(file.path) and bool(_SHIPPED_TO_CLIENTS.search(file.path))
    is_guess_in_sample = secret.confidence is not Confidence.CERTAIN and where.is_sample
    return is_guess_in_sample and bool(_SITE_SEARCH.search(file.data, max(0, secret.start - 100), secret.end + 100))


def _severity(secret: Secret, where: SearchedFile) -> Severity | None:
    """What is surely a credential is an error anywhere. A guess counts for less where made-up values are the rule."""
    path, kinds = where.file.path, where.kinds
    match secret.confidence:
        case Confidence.CERTAIN:
            is_sample_key = secret.kind in PRIVATE_KEY_KINDS and where.is_key_file and where.is_sample
            return Severity.WARNING if is_sample_key else Severity.ERROR
        case Confidence.LIKELY:
            if kinds.is_vendored(path) or _MODEL_SNAPSHOT.search(path):
                return None
            return Severity.WARNING if where.is_sample else Severity.ERROR
        case Confidence.POSSIBLE:
            host = secret.host
            is_local_service = host is not None and (_THIS_MACHINE.fullmatch(host) or _THROWAWAY_SERVICES.search(path))
            if where.is_sample or is_local_service or kinds.is_vendored(path):
                return None
            return Severity.WARNING
        case _:
            assert_never(secret.confidence)


def _excuse(secret: Secret, where: SearchedFile) -> _Excuse | None:
    file, kinds = where.file, where.kinds
    is_google_key = secret.kind == GOOGLE_KEY_KIND
    if fails_checksum(secret.value):
        return _NEVER_ISSUED
    if kinds.is_vendored(file.path) and (is_google_key or secret.kind in PRIVATE_KEY_KINDS):
        return _LIBRARY
    if is_google_key and (secret.confidence is Confidence.POSSIBLE or _SHIPPED_TO_CLIENTS.search(file.path)):
        return _PUBLIC
    if _is_for_local_server(secret, where):
        return _LOCAL
    return None


def _is_for_local_server(secret: Secret, where: SearchedFile) -> bool:
    path = where.file.path
    starts_services = bool(_THROWAWAY_SERVICES.search(path))
    if secret.host is None:
        is_for_one_job = path.startswith(".github/workflows/") and where.is_own_key(secret)
        return is_for_one_job or (starts_services and bool(_DATABASE_IMAGE_SETTING.search(where.before(secret, 300))))
    if _THIS_MACHINE.fullmatch(secret.host):
        return True
    # A bare name such as `db` is as usual in a production cluster, so a random password needs more to go on.
    has_local_name = bool(LOCAL_HOST.fullmatch(secret.host[:256]))
    return has_local_name and (starts_services or secret.confidence is Confidence.POSSIBLE)
