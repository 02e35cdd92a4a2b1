"""Recognises tests, documents and examples, and the values in them that were made up for the purpose."""

import re
from dataclasses import dataclass
from functools import cached_property

from bot.config.paths import PathKinds
from bot.formats.secrets.candidates import Confidence, Secret
from bot.formats.secrets.providers import SHORT_LIVED
from bot.formats.secrets.tokens import PRIVATE_KEY_KINDS, has_expired
from bot.model.regex import regex
from bot.validators.source import SourceFile, is_code

_DEVELOPMENT_SETTINGS = regex(
    r"""(?:^|/)demo(?!cra|gra|li|n)[\w-]*/ | (?:^|[/_.-])seed(?:s|ers?|data)?[/_.-]
    | (?-i:Seed(?:er)?\.|(?:Seed|Sample|Demo)Data)
    | \.(?:example|sample|template|dist)(?:$|\.\w+$) | (?:^|[/_.-])(?:dev|development)\.\w+$
    | settings[/_.-]local\.\w+$ | (?:^|/)(?:dev|local)[/_.-].*\.(?:key|pem|asc)$""",
    re.IGNORECASE | re.VERBOSE,
)
_EXAMPLES = regex(
    r"""(?:^|[/_.-])(?:examples?|samples?|demos?|x?docs?|documentation|mocks?)/
    | (?:^|[/_-])(?:example|sample|demo)s?[._-][^/]*$
    | \.test(?:$|\.\w+$) | postman | \.http$ | docusaurus\.config\. | \.v(?:ite|ue)press/""",
    re.IGNORECASE | re.VERBOSE,
)
_TEST_SETUP = regex(
    r"""(?:^|/)(?:test(?:ing)?[_-][\w-]+|testsuite|k6|\.dredd|e2e[\w-]*|[\w-]+[_.-](?:tests?|e2e))/
    | (?:^|[/_.-])(?:tests?|testing|e2e)\.\w+$
    | settings[/_.-]ci\.\w+$ | compose[.-](?:ci|cypress|playwright)\. | (?:^|/)(?:\.env\.(?:test|ci)|ci\.env)$
    | (?:^|/)(?:jest|vitest|playwright|cypress)\.(?:config|setup)\.""",
    re.IGNORECASE | re.VERBOSE,
)
_SETTINGS_FILE = regex(r"\.(?:properties|ini|toml|tfvars)$|(?:^|/)(?:\.env|application|appsettings)[^/]*$")
_TEST_WORKFLOW = regex(r"^\.github/workflows/[^/]*(?:\bci\b|test|e2e)")
_DATA_FILE = regex(r"\.(?:json|jsonl|xml|csv|tsv)$")
_LARGEST_SETTINGS_BYTES = 50_000
"""A larger data file is a collection, a translation or a dump, unless it is named like settings."""
_SAVED_PAGE = regex(r"\.(?:html?|har)$")
_KEY_FILE = regex(r"[._](?:pem|key|p8|pkcs8|crt|asc|rsa|ed25519)$")

# These are matched against the part of a line that comes before a value.
_OWN_KEY_NAME = regex(
    rb"(?:\b(?:DJANGO_)?SECRET_KEY(?:_BASE)?|\bAPP_KEY|\bAUTH_SECRET"
    rb"|(?i:(?:jwt|session|cookie|nextauth|encryption|otp)(?:_?(?:access|refresh))?(?:[_.]?(?:secret|key)){1,2}))"
    rb"\W{1,6}$"
)
_ISSUED_KEY_NAME = regex(
    rb"(?:(?:api|access|secret|subscription)[_.-]?key|(?:api|app|access|client|consumer)[_.-]?secret|api[_.-]?token)"
    rb"\W{1,8}$",
    re.IGNORECASE,
)
_STAND_IN_NAME = regex(rb"\b_?(?:test|expected|invalid|wrong|expired|fake)\w*\W{1,12}$", re.IGNORECASE)
_SETTING = regex(rb"""(?:^(?:export )?(?:const |var |let )?[\w.-]+|\b[A-Z]+_[A-Z_]+)(?:: \w+)? *[:=] *["'`]?$""")
_TOKEN_NAME = regex(rb"token\W*$", re.IGNORECASE)
_JSON_MEMBER = regex(rb'"[\w-]+" *: *"$')
_LOGIN = regex(rb"""(?:bearer|basic|token) $|token ?[:=] ?["']$|\w@[\w.-]+\W.*pass\w*\W+$""", re.IGNORECASE)
_REQUEST = regex(rb"""(?:[?&][\w-]+=|-H ["'][\w-]+: (?:\w+ )?)$""")
_THIS_MACHINE = regex(rb"//(?:localhost|127\.0\.0\.1)")

_PARTNER_OF_PROVIDERS_KEY = regex(rb"(?:access|api)_?key|(?:app|client)_?id|app_?secret", re.IGNORECASE)
_MOCKS = regex(rb"\bmock|Mock|\b(?:jest|vi)\.(?:fn|spyOn)|monkeypatch|httptest\.|\b(?:sinon|nock|respx)\b")
_REAL_SERVER = regex(
    rb"(?:://|\w@)(?![\w.-]{0,100}(?:example|local|test\b|invalid\b|sandbox|apache\.org|gnu\.org)|127\.)[\w-]++\.\w"
)
ABOUT_SECRETS = regex(
    rb"redact|\bmask(?:s|ed|ing)?\b|Mask[A-Z(]|scrub|cleanse|saniti[sz]|entropy|\bpii\b"
    rb"|(?:detect|scan|validat)\w{0,4}[ _-]?(?:secret|token)"
    rb"|(?:secret|credential|sensitive[ _-]?data)s?[ _-]?(?:detect|scan)",
    re.IGNORECASE,
)
_REACH = 4_000
"""How far back, in bytes, a docstring or a comment may have opened."""
_DOCSTRING_START = regex(rb"(?:^|:[ \t\r]*\n)\s*r?$")
_OPEN_COMMENT = regex(rb"(?:^|\n)[ \t]*+/\*")


@dataclass(frozen=True)
class SearchedFile:
    """A file in which secrets were found, and what its kind and content say about them."""

    file: SourceFile
    kinds: PathKinds

    @cached_property
    def is_for_tests(self) -> bool:
        return self.kinds.is_test(self.file.path) or bool(_TEST_SETUP.search(self.file.path))

    @cached_property
    def is_sample(self) -> bool:
        """Says whether made-up values are the rule in this file."""
        return self.is_for_tests or self._is_document or bool(_DEVELOPMENT_SETTINGS.search(self.file.path))

    @cached_property
    def is_key_file(self) -> bool:
        return bool(_KEY_FILE.search(self.file.path))

    @cached_property
    def has_mocks(self) -> bool:
        return is_code(self.file.path) and bool(_MOCKS.search(self.file.data))

    def is_made_up(self, secret: Secret) -> bool:
        """Says whether a value belongs to a test or an illustration, with no sign that it opens anything."""
        if secret.kind in PRIVATE_KEY_KINDS:
            return self.is_for_tests and self.is_key_file
        if secret.confidence is Confidence.CERTAIN or secret.host is not None:
            return False
        if self._is_sent_to_this_machine(secret):
            return True
        is_test_or_document = self.is_for_tests or self._is_document
        if self.is_own_key(secret) and (is_test_or_document or _TEST_WORKFLOW.search(self.file.path)):
            return True
        if self.is_sample and (secret.value.startswith("django-insecure-") or self._is_named_as_stand_in(secret)):
            return True
        is_illustration = is_test_or_document or self.is_in_documentation(secret)
        return is_illustration and not self._may_be_in_use(secret)

    def _is_sent_to_this_machine(self, secret: Secret) -> bool:
        """Says whether a value stands in a request to `localhost`, as in a `curl` command."""
        line_before = self.line_before(secret)
        rest_of_line = self.file.data[secret.end : secret.end + 200].partition(b"\n")[0]
        line = line_before + rest_of_line
        is_in_request = bool(_REQUEST.search(line_before))
        return is_in_request and bool(_THIS_MACHINE.search(line)) and not _REAL_SERVER.search(line)

    def is_own_key(self, secret: Secret) -> bool:
        """Says whether this is the key with which an application signs its own sessions, which no provider issued."""
        has_the_name = bool(_OWN_KEY_NAME.search(self.line_before(secret)))
        return has_the_name and not _PARTNER_OF_PROVIDERS_KEY.search(self.around(secret, 150))

    def _may_be_in_use(self, secret: Secret) -> bool:
        """Says whether a value is named like a key that a provider issues, or stands beside a real server.

        The other values in tests and documents are nearly always the tokens and passwords of made-up users.
        """
        path, line = self.file.path, self.line_before(secret)
        is_in_saved_reply = path.endswith(".json") and line.endswith(b'\\"')
        if has_expired(secret.value) or is_in_saved_reply:
            return False
        if self.is_for_tests and (_SAVED_PAGE.search(path) or ABOUT_SECRETS.search(path.encode(errors="replace"))):
            return False
        is_setting = bool(_SETTING.search(line) or _SETTINGS_FILE.search(path))
        if secret.kind in SHORT_LIVED or _ISSUED_KEY_NAME.search(line):
            return True
        if is_setting and (_TOKEN_NAME.search(line) or not self.is_sample):
            return True
        return bool((is_setting or _LOGIN.search(line)) and _REAL_SERVER.search(self.around(secret, 120)))

    def _is_named_as_stand_in(self, secret: Secret) -> bool:
        return bool(_STAND_IN_NAME.search(self.line_before(secret)))

    @cached_property
    def _is_document(self) -> bool:
        path = self.file.path.replace("/com/example/", "/")
        if _DATA_FILE.search(path) and len(self.file.data) > _LARGEST_SETTINGS_BYTES:
            return not _SETTINGS_FILE.search(path)
        return self.kinds.is_doc(path) or bool(_EXAMPLES.search(path) and not _DEVELOPMENT_SETTINGS.search(path))

    def is_in_documentation(self, secret: Secret) -> bool:
        """Says whether a value is in a docstring, a text inside JSON, or a comment that shows a server's reply.

        Other comments do not count: they often hold code that once ran, with its real key.
        """
        if self.file.path.endswith(".json"):
            return self._is_in_text_of_several_lines(secret)
        if not is_code(self.file.path):
            return False
        before = self.before(secret, _REACH)
        if self.file.path.endswith(".py"):
            head, quotes, _ = before.rpartition(b'"""')
            return bool(quotes and _DOCSTRING_START.search(head[-100:]))
        line = self.line_before(secret).lstrip()
        if line.startswith((b"* ", b"/// ")):
            return True
        is_comment = line.startswith(b"//") or bool(_OPEN_COMMENT.search(before.rpartition(b"*/")[2]))
        is_in_query = self.file.data.startswith(b"&", secret.end) and b"://" not in line
        return is_comment and (is_in_query or bool(_JSON_MEMBER.search(line)))

    def _is_in_text_of_several_lines(self, secret: Secret) -> bool:
        string_so_far = self.line_before(secret).rpartition(b'"')[2]
        return b"\\n" in string_so_far or self.file.data.startswith(b"\\n", secret.end)

    def line_before(self, secret: Secret) -> bytes:
        return self.before(secret, 200).rpartition(b"\n")[2]

    def before(self, secret: Secret, length: int) -> bytes:
        return self.file.data[max(0, secret.start - length) : secret.start]

    def around(self, secret: Secret, length: int) -> bytes:
        return self.file.data[max(0, secret.start - length) : secret.end + length]
