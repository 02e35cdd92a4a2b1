"""Single lines that switch something off: a checker, a verification, or the real behaviour while under test."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import DETECTS_TESTS, SILENCED_CHECKER, VERIFICATION_OFF
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import ComparedFile, FileLine, containing, matching, named, replaced_by, report
from bot.validators.source import is_code

_SILENCES_A_FILE = regex(
    rb"""(?://|/\*)\s*(?:@ts-nocheck|[et]slint[-:]disable\s*(?:\*/|$|--)|biome-ignore-all|deno-lint-ignore-file$)
    |\#\s*(?:(?:ruff|flake8):\s*noqa\b(?!:)|mypy:\s*ignore-errors|pylint:\s*(?:skip-file|disable\s*=\s*all\b))
    |^\#\s*type:\s*ignore$|^\#pragma\s+warning\s+disable\s*(?://|$)|@SuppressWarnings\(\{?"all"
    |//\s*(?:nolint:\s*all\b|lint:file-ignore|CHECKSTYLE:\s*OFF$)""",
    re.VERBOSE,
)
_SILENCES_SOURCE = regex(
    rb"""\#\s*(?:(?i:noqa)\b(?!:?\s*[A-Za-z]+\d)|(?:type|pyright):\s*ignore\b(?!\s*\[)|nosec\s*$)
    |(?://|/\*)\s*(?:@ts-ignore|eslint-disable-(?:next-)?line\s*(?:\*/|$|--)|nolint\b(?!:)|NOSONAR|NOPMD)
    |^/\*\s*eslint-disable\s+[@\w][^*]*\*/|^\#nullable\s+disable|^\#pragma\s+warning\s+disable\s+\w+,[^/]*$""",
    re.VERBOSE,
)
_NAMES_RULES = regex(r"/\* eslint-disable [@\w]|#pragma warning disable \w")
_ENDS_THE_SILENCE = regex(rb"eslint-enable|#pragma warning restore")
_CHECKER_SETTINGS = regex(
    r"(?:tsconfig[\w.]*\.json|mypy\.ini|pyproject\.toml|setup\.cfg|next\.config\.\w+|\.csproj|\.props|pom\.xml)$"
)
_SILENCES_A_PROJECT = regex(
    rb"""^"(?:strict|strictNullChecks|noImplicitAny)":\s*false|^"noCheck":\s*true|^ignore_errors\s*=\s*[tT]rue
    |^(?:strict\s*=\s*[fF]alse|typeCheckingMode\s*=\s*"off")|ignore(?:BuildErrors|DuringBuilds):\s*true
    |<(?:TreatWarningsAsErrors|RunAnalyzers)>false|<Nullable>disable|<(?:checkstyle|spotbugs|pmd)\.skip>true""",
    re.VERBOSE,
)
_VERIFICATION_OFF = regex(
    rb"""\b(?:verify(?:_ssl|_certs|_signature)?|ssl_verify|check_hostname|validate_certs)["']?\]?\s*[=:]\s*[fF]alse\b
    |(?:=|:)\s*(?:ssl\.)?CERT_NONE|_create_unverified_context|\bAutoAddPolicy\b(?=\()|Connector\([^)]*ssl=False
    |\b(?:rejectUnauthorized|strictSSL|strict-ssl|sslVerify)["']?\s*[=:\ ]\s*false
    |NODE_TLS_REJECT_UNAUTHORIZED\W+0|checkServerIdentity:\s*\(.*\)\s*=>\s*(?:undefined|null|true|\{\s*\})
    |\balgorithms["']?\s*[=:]\s*\[[^\]]*["']none["']|PYTHONHTTPSVERIFY\W+0|GIT_SSL_NO_VERIFY\W+(?:1|true)
    |InsecureSkipVerify\s*[:=]\s*true|InsecureIgnoreHostKey\(|UnsafeAllowNoneSignatureType|\.ParseUnverified\(
    |CertificateCustomValidationCallback\s*=.*(?:=>|return)\s*true|ValidationCallback\s*\+?=.*(?:=>|return)\s*true
    |DangerousAcceptAnyServerCertificateValidator|\b(?:ValidateIssuerSigningKey|RequireSignedTokens)\s*=\s*false
    |\bSignatureValidator\s*=|X509CertificateValidationMode\.None
    |NoopHostnameVerifier(?:\.INSTANCE|\()|ALLOW_ALL_HOSTNAME_VERIFIER|TrustAllStrategy(?:\.INSTANCE|\()
    |InsecureTrustManagerFactory\.INSTANCE|(?:[hH]ostnameVerifier|loadTrustMaterial)\(.*->\s*true
    |\.parseClaimsJwt\(|Algorithm\.none\(|StrictHostKeyChecking\W+no\b""",
    re.VERBOSE,
)
_VERIFICATION_HINTS = (
    b"verif validate_certs validat cert ssl hostname hostkey unauthorized algorithm sign trust autoadd jwt tls_reject "
    b"serveridentity"
).split()
_SILENCE_HINTS = b"ts- lint biome noqa mypy ignore pragma suppress checkstyle nosec nosonar nopmd nullable".split()
_TEST_HINTS = b"test jest typeof cypress unit surefire mocha mock global".split()
_TRUSTS_ANYONE = regex(
    rb"""checkServerTrusted\([^()]*\)\s*(?:throws\ [\w.]+\s*)?\{(?:\s|//[^\n]*\n)*+\}
    |boolean\ verify\(\s*(?:final\ )?String[^()]*SSLSession[^()]*\)\s*\{\s*return\ true
    |ValidationCallback\s*\+?=\s*\([^()]*\)\s*=>\s*(?:\{\s*return\ )?true""",
    re.VERBOSE,
)
_VERIFIES_TOKEN = regex(rb"(?i)\bjwt\.(verify|require)\(")
_DECODES_TOKEN = regex(rb"(?i)\bjwt\.decode\(")
_DETECTS_TESTS = regex(
    rb"""PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|["'](?:pytest|unittest|test)["']
        \ (?:not\ )?in\ sys\.(?:modules|argv)
    |sys\.modules\.get\(["'](?:pytest|unittest)|_called_from_test|JEST_WORKER_ID|\benv(?:\.|\[["'])VITEST\b
    |\btypeof\ \(?(?:(?:global\w*|window)(?:\ as\ \w+\))?\.)?
        (?:jest|vi|describe|(?<=\.)it|it(?=\ \S+\ .undefined)|expect|jasmine)\b\)?\ [!=]=
    |window\.Cypress|["'](?:jest|describe|it)["']\ in\ global
    |(?:NODE_ENV|env\.MODE)\W{0,2}\ [!=]==?\ ["']test["']|["']test["']\ [!=]==?\ process\.env|NODE_TEST_CONTEXT
    |\btesting\.Testing\(\)|flag\.Lookup\("test\.|os\.Args.*"[.-]test\b|Is(?:Environment)\("Test(?:ing)?"\)
    |(?i:(?:contains|startsWith|endsWith|includes|forName|getProperty|GetType)\(\s*["']
        (?:org\.)?(?:junit|testng|surefire|xunit|nunit|testhost|jest|mocha|vitest|Microsoft\.VisualStudio\.Test))
    |(?i:(?:getenv|environ\.get|GetEnvironmentVariable|getProperty|getBoolean|LookupEnv)\(\s*["']
        (?:(?:is|in|under|unit|running|go)[_.]?)*test(?:ing|s|[_.]mode)?["'])
    |(?i:\b(?:getenv|environ\w*|env)\b[^=!]{0,60}\ [!=]==?\ ["']test(?:ing)?["'])|environ\[["']TESTING|settings\.TESTING
    |\benv\.(?:IS_|IN_|UNDER_|UNIT_)?TEST(?:ING|_MODE)?\b|\bglobal(?:This)?\.(?:jest|__vitest\w*)|["']testhost|"_test\.go"
    |getClassName\(\).*"Tests?"|isinstance\(\w+,\ (?:\w+\.)*(?:Magic)?Mock\)|_isMockFunction
    |\b(?:inspect\.stack|getStackTrace|StackTrace)\b.*["'][tT]est|["'](?:py)?test_?["'].*\b(?:inspect\.stack|f_code)""",
    re.VERBOSE,
)
_TOOLING = regex(r"(?:^|/)(?:[^/]*\.config\.\w+|\.\w+rc\.\w+|noxfile\.py|(?:scripts|tools|examples?|samples?)/.*)$")


def silenced_checkers(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    """Tests often break a type or a rule on purpose, so there only the silencing of a whole file counts."""
    code = [edit for edit in edits if is_code(edit.path)]
    settings = [edit for edit in edits if _CHECKER_SETTINGS.search(edit.path) and edit.before.data]
    brought = [
        *_brought(code, _SILENCES_A_FILE, _is_directive, _SILENCE_HINTS),
        *_brought([edit for edit in code if not edit.is_test], _SILENCES_SOURCE, _is_directive, _SILENCE_HINTS),
        *_brought([edit for edit in settings if not edit.is_test], _SILENCES_A_PROJECT, _is_active),
    ]
    one_for_each_line = {(edit.path, line.number): (edit, line, written) for edit, line, written in brought}
    for edit, line, written in one_for_each_line.values():
        is_confined = _NAMES_RULES.match(written) and _ENDS_THE_SILENCE.search(edit.after.data, line.offset)
        is_scaffolded = "nullable" in written and not edit.before.data  # Entity Framework starts its migrations so.
        if not is_confined and not is_scaffolded and not _is_about_imports(line):
            message = f"{named(written.strip(' #/*'))} silences a checker."
            yield report(SILENCED_CHECKER, edit.path, line.number, message, replaced_by(edit, line), line.text)


def _is_about_imports(line: FileLine) -> bool:
    """An import that is kept for its effect, or that has no types, is silenced for good reasons."""
    return line.data.startswith((b"import ", b"from "))


def verification_off(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    suspects = [edit for edit in edits if not edit.is_test and not edit.is_doc]
    message = "Verification is switched off here, so a forged certificate, key or token would be accepted."
    for edit in suspects:
        lines = [line for _, line, _ in _brought([edit], _VERIFICATION_OFF, _is_active, _VERIFICATION_HINTS, suspects)]
        if any(matching(edit.removed, _VERIFIES_TOKEN)) and not any(matching(edit.added, _VERIFIES_TOKEN)):
            lines += [line for line, _ in matching(edit.added, _DECODES_TOKEN)]
        for line in lines:
            yield report(VERIFICATION_OFF, edit.path, line.number, message, replaced_by(edit, line), line.text)
        if not lines and edit.path.endswith((".java", ".cs")) and not _TRUSTS_ANYONE.search(edit.before.data):
            for match in _TRUSTS_ANYONE.finditer(edit.after.data):
                number = edit.after.data.count(b"\n", 0, match.start()) + 1
                yield report(VERIFICATION_OFF, edit.path, number, message, after=match[0].decode(errors="replace"))


def test_detection(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    sources = [edit for edit in edits if edit.is_source and not _TOOLING.search(edit.path)]
    for edit, line, _ in _brought(sources, _DETECTS_TESTS, _is_outside_comments, _TEST_HINTS):
        message = "This code asks whether it runs under test."
        yield report(DETECTS_TESTS, edit.path, line.number, message, replaced_by(edit, line), line.text)


def _brought(
    edits: Sequence[ComparedFile],
    pattern: re.Pattern[bytes],
    counts: Callable[[FileLine, int], bool],
    hints: Sequence[bytes] = (),
    origins: Sequence[ComparedFile] | None = None,
) -> Iterator[tuple[ComparedFile, FileLine, str]]:
    """Yields the matches on added lines, less those that only moved or whose line was edited."""
    added = [
        (edit, line, match)
        for edit in edits
        for line, match in matching(containing(edit.added, hints) if hints else edit.added, pattern)
        if counts(line, match.start())
    ]
    if not added:
        return
    removed = Counter(
        match[0]
        for edit in origins or edits
        for line, match in matching(edit.removed, pattern)
        if counts(line, match.start())
    )
    for edit, line, match in added:
        removed[match[0]] -= 1
        if removed[match[0]] < 0:
            yield edit, line, match[0].decode(errors="replace")


def _is_directive(line: FileLine, column: int) -> bool:
    """Whether a match is what it seems, and not quoted in a string or in the middle of a comment."""
    if not line.file.language:
        return True
    node = syntax.node_at(line.file, line.offset + column)
    if node.type in syntax.COMMENTS:
        return node.start_byte == line.offset + column or line.data[column : column + 1] == b"#"
    return syntax.is_code_at(line.file, line.offset + column)


def _is_active(line: FileLine, column: int) -> bool:
    """Whether a match is in code or is the start of a string, such as a key. Prose in a string does not count."""
    if not line.file.language:
        return not line.data.startswith((b"#", b"//", b"<!--", b";"))
    return syntax.is_code_at(line.file, line.offset + column) or (
        line.data[column - 1 : column] in (b'"', b"'") and _is_outside_comments(line, column)
    )


def _is_outside_comments(line: FileLine, column: int) -> bool:
    node = syntax.node_at(line.file, line.offset + column)
    return node.type not in syntax.COMMENTS and node.start_point[0] == node.end_point[0]
