"""The one classifier of paths."""

import re
from dataclasses import dataclass
from itertools import pairwise

from bot.config.globs import matcher
from bot.config.settings import Settings
from bot.config.steering import SteeringKind, steering_kinds
from bot.model.evidence.dependencies import REQUIREMENTS_FILE, LockFile
from bot.model.regex import regex


def _named(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern that matches from the start of any part of a path, in any case."""
    return regex(rf"(?:^|/)(?:{pattern})", re.VERBOSE | re.IGNORECASE)


_TEST = _named(r"""
    (?:tests?|__(?:tests?|mocks|fixtures)__|spec|e2e|cypress|fixtures|test[-_]?(?:data|fixtures|utils|support|helpers))/
    | (?:unit|integration|functional|e2e|android)[-_]?tests?/ | ^testing/
    | (?:(?:jest|vitest|playwright|cypress|karma)\.(?:[\w-]+\.)?(?:conf(?:ig)?|setup)|setupTests)\.[cm]?[jt]sx?$
    | [^/]+\.(?:unit|integration|functional)?tests?/ | (?-i:[^/]*[a-z]Tests)/
    | (?:test_[^/]*|conftest|tests)\.py$ | [^/]+_test\.\w+$ | [^/]+_spec\.(?:rb|lua|cr|[jt]s)$
    | [^/]+\.(?:test|spec|e2e-spec|cy|stories)\.\w+$
    | ^(?!(?:.*/)?src/main/).*(?-i:[a-z0-9](?:Tests?|IT))\.(?:cs|java|kt)$
""")
_VENDORED = _named(r"""
    (?:vendor|vendored|_vendor|third[-_]?party|node_modules|bower_components|site-packages)/
    | (?:wwwroot|public|static)/libs?/ | \.yarn/(?:releases|plugins|sdks)/
""")
_GENERATED = _named(r"""
    (?:dist|generated|__generated__|__snapshots__)/
    | [^/]+(?:\.min\.(?:js|css)|\.(?:js|css)\.map|\.snap|\.pb\.go|\.pb\.gw\.go|_pb2(?:_grpc)?\.pyi?|_gen\.go)$
    | [^/]+\.(?:g|g\.i|gen|generated|designer)\.\w+$ | [^/]+\.bundle\.js$
    | [^/]+(?:\.min\.[0-9a-f]{6,}|-min)\.(?:js|css)$ | zz_generated[^/]*\.go$
    | Migrations/(?:[^/]+/)?[^/]+ModelSnapshot\.cs$
""")
_DOC = _named(r"""
    [^/]+\.(?:md|markdown|mdx|rst|adoc)$ | (?:licen[cs]e|notice|authors|changelog|changes|readme|copying)(?:\.txt)?$
    | docs?/(?:.*/)?[^/]+\.(?:txt|png|jpe?g|gif|svg|webp|pdf)$
""")
_LICENCE = _named(r"^(?:(?:un)?licen[cs]e|copying)(?:-\w+|-apache-2\.0)?(?:\.(?:md|rst|txt))?$")
_LOCK = _named(rf"""
    (?:{"|".join(map(re.escape, LockFile))}
    | [^/]+\.lock|bun\.lockb|go\.work\.sum
    | [^/]*\.lockfile|pylock(?:\.[^/]+)?\.toml|Package\.resolved|\.terraform\.lock\.hcl)$
""")
_MANIFEST = _named(rf"""
    (?:package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(?:\.yml)?|deno\.jsonc?
    | pyproject\.toml|setup\.(?:py|cfg)|Pipfile|{REQUIREMENTS_FILE}|environment\.ya?ml|pip\.conf|uv\.toml
    | [^/]+\.(?:cs|fs|vb)proj|Directory\.(?:Packages|Build)\.(?:props|targets)|packages\.config|nuget\.config
    | global\.json|dotnet-tools\.json|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|libs\.versions\.toml|build\.sbt
    | go\.(?:mod|work)|Cargo\.toml|Gemfile|[^/]+\.gemspec|composer\.json|pubspec\.yaml|Package\.swift|Podfile|mix\.exs
    | vcpkg\.json|conanfile\.(?:txt|py)|\.gitmodules)$
""")
_PROTECTED = _named(r"""
    ^\.github(?:/|$) | ^\.morph(?:$|/(?!features/)) | CODEOWNERS$
    | (?:AGENTS?|CLAUDE|GEMINI|QWEN)(?:\.local|\.override)?\.md$ | copilot-instructions\.md$ | [^/]+\.instructions\.md$
    | \.(?:cursorrules|windsurfrules|clinerules|roorules|mcp\.json|aider\.conf\.yml|goosehints)$ | opencode\.jsonc?$
    | \.(?:agents|claude|codex|cursor|gemini|windsurf|clinerules|roo|junie|amazonq)(?:/|$)
    | \.specify(?:$|/(?!feature\.json$))
    | \.(?:agent|augment|continue|kilocode|opencode|openhands|qwen|trae)(?:/|$)
    | \.kiro/(?!specs/) | ^openspec/(?:project\.md|config\.ya?ml|schemas/)
""")
_SAMPLE_DATA = _named(r"(?:fixtures|__fixtures__|test[-_]?data|__snapshots__|node_modules)/")
_SENSITIVE_WORDS = regex(
    r"""o?auth[nz2]?|oauth2|authenticat\w+|authori[sz]\w+|log[io]n|signin|sso|saml|oidc|jwt|mfa|passw(?:or)?ds?
    |webauthn|passkeys?|t?otp|twofactor|signup|identity|sessions?|csrf|xsrf|cors|iam|bcrypt|hmac
    |(?:api|private|signing)keys?|(?:access|refresh|bearer)tokens?|accesscontrol
    |credentials?|permissions?|rbac|acl|security|secrets?|crypto\w*|(?:en|de)crypt\w*|ciphers?|tls
    |payments?|billing|checkout|stripe|paypal|refunds?|migrations?|migrate|alembic|flyway|liquibase""",
    re.VERBOSE,
)
_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@dataclass(frozen=True)
class PathKinds:
    settings: Settings

    def is_test(self, path: str) -> bool:
        return bool(_TEST.search(path)) or matcher(self.settings.paths.tests)(path)

    def is_generated(self, path: str) -> bool:
        return bool(_GENERATED.search(path)) or matcher(self.settings.paths.generated)(path)

    def is_vendored(self, path: str) -> bool:
        return bool(_VENDORED.search(path)) or matcher(self.settings.paths.vendored)(path)

    def is_doc(self, path: str) -> bool:
        return bool(_DOC.search(path)) and not self.is_manifest(path)

    def is_licence(self, path: str) -> bool:
        """Says whether the file holds the licence of the whole project."""
        return bool(_LICENCE.search(path))

    def is_lock(self, path: str) -> bool:
        return bool(_LOCK.search(path))

    def is_manifest(self, path: str) -> bool:
        return bool(_MANIFEST.search(path))

    def is_protected(self, path: str) -> bool:
        return bool(_PROTECTED.search(path)) or matcher(self.settings.merge.protected)(path)

    def steers(self, path: str) -> str | None:
        """Says how the file steers CI, the build, the tests or a deployment, in words that follow its path."""
        return next((kind.reason for kind in self._steering_kinds(path)), None)

    def steers_tests(self, path: str) -> str | None:
        """Says how the file decides which tests run or what they report, in words that follow its path."""
        return next((kind.reason for kind in self._steering_kinds(path) if kind.steers_tests), None)

    def _steering_kinds(self, path: str) -> list[SteeringKind]:
        if self.is_doc(path) or _SAMPLE_DATA.search(path):
            return []
        kinds = steering_kinds(path)
        if self.is_test(path):
            # A manifest or a schema among the tests is their input, and is deployed nowhere.
            return [kind for kind in kinds if kind.steers_tests]
        return kinds

    def is_source(self, path: str) -> bool:
        """Says whether the file counts towards a change's size."""
        kinds = (self.is_doc, self.is_test, self.is_lock, self.is_generated, self.is_vendored)
        return not any(is_kind(path) for is_kind in kinds)

    def is_sensitive(self, path: str) -> bool:
        if self.is_doc(path) or self.is_test(path):
            return False
        if self.settings.merge.sensitive is not None:
            return matcher(self.settings.merge.sensitive)(path)
        words = [word.lower() for word in _WORD.findall(path.replace("2fa", "/mfa/"))]
        joined_pairs = [first + second for first, second in pairwise(words)]  # For `SignIn` and `api_key`.
        return any(_SENSITIVE_WORDS.fullmatch(word) for word in words + joined_pairs)
