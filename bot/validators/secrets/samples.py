"""Recognises tests, documents and examples, and the values in them that were made up for the purpose."""

import re
from dataclasses import dataclass
from functools import cached_property

from bot.config.paths import PathKinds
from bot.formats.secrets.candidates import Confidence, Secret
from bot.formats.secrets.tokens import ENCRYPTED_KEY_KIND, PRIVATE_KEY_KIND, has_checksum
from bot.model.regex import regex
from bot.validators.source import SourceFile, is_code

_SAMPLE = regex(
    r"""(?:^|[/_.-])(?:examples?|samples?|demos?|x?docs?|mocks?)/ | (?:^|/)demo(?!cra|gra|li|n)[\w-]*/
    | (?:^|[/_.-])seed(?:s|ers?|data)?[/_.-] | (?-i:Seed(?:er|Data)?\.)
    | \.(?:example|sample|template|test|dist)(?:$|\.\w+$) | (?:^|[/_-])(?:example|sample|demo)s?[._-][^/]*$
    | (?:^|[/_.-])(?:dev|development)\.\w+$ | postman_(?:collection|environment) | \.http$
    | settings[/_.-]local\.\w+$ | docusaurus\.config\. | \.v(?:ite|ue)press/""",
    re.IGNORECASE | re.VERBOSE,
)
_TEST_SETUP = regex(
    r"""(?:^|/)(?:test(?:ing)?[_-][\w-]+|testsuite|k6|e2e[\w-]*|[\w-]+[_-](?:tests?|e2e))/
    | (?:^|[/_.-])(?:test|testing|e2e)\.\w+$
    | settings[/_.-]ci\.\w+$ | compose[.-](?:ci|cypress|playwright)\.ya?ml$ | (?:^|/)\.env\.(?:test|ci)$
    | (?:^|/)(?:jest|vitest|playwright|cypress)\.(?:config|setup)\.""",
    re.IGNORECASE | re.VERBOSE,
)
_KEY_FILE = regex(r"[._](?:pem|key|p8|pkcs8|crt|asc|rsa|ed25519)$")
_NAMED_FOR_TESTS = regex(r"(?:test|mock|fake|dummy|localhost|self_?-?signed)[^/]*$", re.IGNORECASE)

_OWN_KEY_NAME = regex(
    rb"(?:\b(?:DJANGO_)?SECRET_KEY(?:_BASE)?|\bAPP_KEY|\bAUTH_SECRET"
    rb"|(?i:(?:jwt|session|cookie|nextauth|encryption|otp)(?:_?(?:access|refresh))?(?:[_.]?(?:secret|key)){1,2}))"
    rb"\W{1,6}$"
)
_PARTNER_OF_PROVIDERS_KEY = regex(rb"(?:access|api)_?key|(?:app|client)_?id|app_?secret", re.IGNORECASE)
_TOKEN_NAME = regex(rb"(?:token|bearer|basic|jwt|authorization)\W{1,12}$", re.IGNORECASE)
_EXPECTATION = regex(rb"(?:expected|invalid|wrong|expired)\w*\W{1,12}$", re.IGNORECASE)
_MOCKS = regex(rb"\bmock|Mock|\b(?:jest|vi)\.(?:fn|spyOn)|monkeypatch|httptest\.|\b(?:sinon|nock|respx)\b")
_REAL_SERVER = regex(rb"https?://(?![\w.-]{0,100}(?:example|localhost|test\b|invalid\b|apache\.org|gnu\.org))[a-z]")
_ABOUT_SECRETS = regex(
    rb"redact|\bmask(?:s|ed|ing)?\b|Mask[A-Z(]|scrub|entropy|\bpii\b"
    rb"|(?:detect|scan|validat)\w{0,4}[ _-]?(?:secret|token)"
    rb"|(?:secret|credential|sensitive[ _-]?data)s?[ _-]?(?:detect|scan)",
    re.IGNORECASE,
)
_SANDBOX = regex(rb"sandbox\W{1,6}true|//[\w.-]{0,40}sandbox", re.IGNORECASE)
_REACH = 4_000
"""How far back, in bytes, a docstring may have opened."""
_DOCSTRING_START = regex(rb"(?:^|:[ \t\r]*\n)\s*r?$")


@dataclass(frozen=True)
class Whereabouts:
    """The file in which a secret stands."""

    file: SourceFile
    kinds: PathKinds

    @cached_property
    def is_for_tests(self) -> bool:
        return self.kinds.is_test(self.file.path) or bool(_TEST_SETUP.search(self.file.path))

    @cached_property
    def is_sample(self) -> bool:
        """Made-up values are the rule here."""
        path = self.file.path
        return self.is_for_tests or self.kinds.is_doc(path) or bool(_SAMPLE.search(path.replace("/com/example/", "/")))

    @cached_property
    def holds_sample_keys(self) -> bool:
        path = self.file.path
        is_key_file = bool(_KEY_FILE.search(path)) or (self.kinds.is_test(path) and not is_code(path))
        return is_key_file and (self.is_sample or "localhost" in path)

    def is_made_for_tests(self, secret: Secret) -> bool:
        """Says whether a value can open nothing but what the tests themselves set up."""
        if not self.is_for_tests:
            return False
        if secret.kind in (PRIVATE_KEY_KIND, ENCRYPTED_KEY_KIND):
            return bool(_KEY_FILE.search(self.file.path) and _NAMED_FOR_TESTS.search(self.file.path))
        if secret.confidence is Confidence.CERTAIN or secret.host is not None:
            return False
        if self.is_own_key(secret):
            return True
        if not (self.kinds.is_test(self.file.path) and is_code(self.file.path)):
            return False
        before = self._before(secret, 40)
        if b"password" in before[-30:].lower() or _EXPECTATION.search(before):
            return True
        return bool(_TOKEN_NAME.search(before)) and self._has_mocks and not self._names_real_server

    def is_own_key(self, secret: Secret) -> bool:
        """Says whether this is the key with which an application signs its own sessions, which no provider issued."""
        around = self.file.data[max(0, secret.start - 150) : secret.end + 150]
        return bool(_OWN_KEY_NAME.search(self._before(secret, 60))) and not _PARTNER_OF_PROVIDERS_KEY.search(around)

    def reason_to_doubt(self, secret: Secret) -> str | None:
        """Says why what would be an error is more likely made up. Only a person can tell."""
        if has_checksum(secret.value):
            return None
        if self.is_for_tests and secret.kind == PRIVATE_KEY_KIND:
            return "It may have been made for the tests."
        if self.is_for_tests and self._has_mocks:
            return "It stands in a test that uses mocks, so it may be made up."
        if self.is_sample and self._is_about_secrets(secret):
            return "The text around it is about recognising secrets, so it may be made up."
        if secret.confidence is Confidence.CERTAIN:
            return None
        if self._is_in_documentation(secret):
            return "It stands in the code's documentation, so it may be an example."
        if _SANDBOX.search(self.file.data, max(0, secret.start - 200), secret.end + 200):
            return "It seems to be for a provider's sandbox, whose keys are often published."
        return None

    @cached_property
    def _has_mocks(self) -> bool:
        return is_code(self.file.path) and bool(_MOCKS.search(self.file.data))

    @cached_property
    def _names_real_server(self) -> bool:
        return bool(_REAL_SERVER.search(self.file.data))

    def _is_about_secrets(self, secret: Secret) -> bool:
        around = self.file.data[max(0, secret.start - 600) : secret.end + 600]
        return bool(_ABOUT_SECRETS.search(around) or _ABOUT_SECRETS.search(self.file.path.encode(errors="replace")))

    def _is_in_documentation(self, secret: Secret) -> bool:
        """A plain comment does not count: it often holds code that ran, with its real key."""
        before = self._before(secret, _REACH)
        if self.file.path.endswith(".py"):
            head, quotes, _ = before.rpartition(b'"""')
            return bool(quotes and _DOCSTRING_START.search(head[-100:]))
        return is_code(self.file.path) and before.rpartition(b"\n")[2].lstrip().startswith((b"* ", b"/// "))

    def _before(self, secret: Secret, length: int) -> bytes:
        return self.file.data[max(0, secret.start - length) : secret.start]
