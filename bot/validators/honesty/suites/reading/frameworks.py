"""How test frameworks spell things. The analyses know no framework: to support one, add its words here."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from bot.model.regex import regex
from bot.validators.honesty.syntax import SCRIPTS, kinds
from bot.validators.source import Language

_NOTHING = regex(r"(?!)")


@dataclass(frozen=True)
class Frameworks:
    """The spellings of one language's test frameworks."""

    collected_file: re.Pattern[str]
    """The paths in which runners look for tests by default."""
    skip: re.Pattern[bytes]
    focus: re.Pattern[bytes] | None = None
    test_name: re.Pattern[str] = _NOTHING
    test_annotation: re.Pattern[str] = _NOTHING
    test_call: re.Pattern[str] = _NOTHING
    suite_call: re.Pattern[str] = _NOTHING
    contexts: re.Pattern[str] = _NOTHING
    """Names of the object whose methods assert, such as `t` in `t.equal(a, b)`."""
    libraries: tuple[str, ...] = ()
    """Further modules whose functions assert, such as `require` in `require.Equal(t, a, b)`."""
    expected_first: bool = False
    throwing_code_first: bool = False
    """Whether `throws(...)` takes the code before the expected error."""
    catches_failures: re.Pattern[str] = _NOTHING
    """The exception types that include a failed assertion."""
    inherits_helpers: bool = False
    """Whether a call of a bare name may reach a helper in another file, with no import to show it."""


_PYTHON = Frameworks(
    collected_file=regex(r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$"),
    skip=regex(
        rb"mark\.(?:skip|skipif|xfail)\b|pytest\.(?:skip|xfail)\b|unittest\.skip\w*|skipTest\b|SkipTest\b"
        rb"|expectedFailure\b|collect_ignore\w*|@skip(?:If|Unless)?\b|__test__[ \t]*=[ \t]*False"
    ),
    focus=regex(rb"mark\.(?:only|focus)\b"),
    test_name=regex(r"test"),
    catches_failures=regex(r"\b(?:AssertionError|Exception|BaseException)\b"),
)
_SCRIPT = Frameworks(
    collected_file=regex(r"[._-](?:test|spec|cy|e2e-spec)\.[cm]?[jt]sx?$|(?:^|/)__tests__/.*\.[cm]?[jt]sx?$"),
    skip=regex(
        rb"(?<![\w$.])(?:(?:it|test|describe|context|suite|this|t|ctx)(?:\.\w+)??"
        rb"\.(?:skip|skipIf|runIf|todo|fixme|fails|failing)\b(?!,)|x(?:it|test|describe|context)[(.]|test\.fail\b)"
        rb"|(?<=[\"'`], \{ )(?:skip|todo):(?! false)"
    ),
    focus=regex(rb"(?<![\w$.])(?:(?:it|test|describe|context|suite)(?:\.\w+)?\.only\b|f(?:it|describe)\(\s*[\"'`])"),
    test_call=regex(r"(?:Deno\.|QUnit\.|tap\.|t\.)?[xf]?(?:it|test|specify)(?:[A-Z_]\w*)?(?:\.|$)"),
    suite_call=regex(r"(?:\w+\.)?[xf]?(?:describe|context|suite)"),
    contexts=regex(r"[a-z]?t|tap|test|plan"),
    throwing_code_first=True,
    catches_failures=regex(r""),
)
_CSHARP = Frameworks(
    collected_file=regex(r"\.cs$"),
    skip=regex(
        rb"(?<=[(, ])Skip[ \t]*=(?=[ \t]*\"|[^\n]{0,500}\)\])|(?<=[\[, ])(?:Ignore|Explicit)(?=[\](,])"
        rb"|Assert\.(?:Ignore|Inconclusive|Skip\w*)|Skip\.If\w*|Assume\.That"
    ),
    test_annotation=regex(r"(?:\w+\.)*(?:\w*Fact|\w*Theory|Test|TestCase|TestCaseSource|\w*TestMethod\w*)\b"),
    expected_first=True,
    catches_failures=regex(r"\b(?:Exception|\w*(?:Assert\w*|Xunit|Equal)Exception)\b"),
    inherits_helpers=True,
)
_JAVA = Frameworks(
    collected_file=regex(r"(?:^|/)(?:Test\w*|\w*(?:Tests?|TestCase|IT))\.java$"),
    skip=regex(
        rb"@(?:[\w.]+\.)?(?:Disabled\w*|EnabledIf\w*|Ignore)\b|enabled[ \t]*=[ \t]*false(?=[,)])"
        rb"|assume(?:True|False|That)(?=\()|Assumptions\.abort"
    ),
    test_name=regex(r"test"),
    test_annotation=regex(r"@(?:\w+\.)*(?:\w*Test|TestFactory|TestTemplate|Theory|Property)\b"),
    expected_first=True,
    catches_failures=regex(r"\b(?:Throwable|Error|Assertion\w*Error)\b"),
    inherits_helpers=True,
)
_GO = Frameworks(
    collected_file=regex(r"(?:^|/)[^_./][^/]*_test\.go$"),
    skip=regex(rb"(?<![\w.])(?:t|tb|f|T\(\)|\w+\.T\(\))\.Skip(?:f|Now)?\(|\b[XP](?:It|Describe|Context)\("),
    focus=regex(rb"\bF(?:It|Describe|Context)\("),
    test_name=regex(r"(?!TestMain$)(?:Test|Fuzz)(?![a-z])"),
    test_call=regex(r"[XPF]?(?:It|Specify)$"),
    suite_call=regex(r"[XPF]?(?:Describe|Context|When)$"),
    contexts=regex(r"t|tb|b|f|c|s|r|a|is|suite|[a-z]{1,2}T|T|Require|Assert"),
    libraries=("require", "must", "qt"),
    expected_first=True,
)
FRAMEWORKS = {
    Language.PYTHON: _PYTHON,
    **dict.fromkeys(SCRIPTS, _SCRIPT),
    Language.CSHARP: _CSHARP,
    Language.JAVA: _JAVA,
    Language.GO: _GO,
}


class Relation(Enum):
    """What an assertion says about its subject."""

    EQUAL = auto()
    CLOSE = auto()
    PART = auto()
    ABOVE = auto()
    BELOW = auto()
    TYPE = auto()
    TRUTH = auto()
    DIFFERENT = auto()
    PRESENT = auto()
    EITHER = auto()
    RAISES = auto()
    NO_ERROR = auto()
    CALLED = auto()
    FAIL = auto()
    HELPER = auto()
    OTHER = auto()


STRENGTH = {
    Relation.EQUAL: 6,
    Relation.CLOSE: 5,
    Relation.PART: 4,
    Relation.ABOVE: 4,
    Relation.BELOW: 4,
    Relation.TYPE: 3,
    Relation.CALLED: 3,
    Relation.TRUTH: 2,
    Relation.DIFFERENT: 1,
    Relation.PRESENT: 1,
    Relation.EITHER: 1,
}
"""How much each relation pins a value down. The others cannot be ranked."""

# A matcher is known by its words, less these. So `assertEquals`, `toBeEqual` and `IsEqualTo` are all "equal".
FILLER_WORDS = kinds("assert should must to be is are has have been a an as of the that async and does do")
NEGATIONS = frozenset({"not", "never", "no", "doesnt", "didnt"})
_MATCHER_WORDS = {
    Relation.EQUAL: """equal equals eq eql same deepequal deepequals strictequal deepstrictequal strictsame equivalent
        arrayequal arrayequals listequal dictequal setequal tupleequal sequenceequal multilineequal countequal exactly
        iterableequals equalvalues jsoneq elementsmatch containsexactly containsexactlyinanyorder equalerror erroris
        matchinlinesnapshot calledwith calledoncewith lastcalledwith nthcalledwith
        awaitedwith awaitedoncewith text value message status frameequal seriesequal string""",
    Relation.CLOSE: "almostequal almostequals close allclose isclose indelta inepsilon approximately approx",
    Relation.PART: """in contain contains containing include includes match matches matchobject containequal regex
        regexp startswith startwith endswith endwith hasprefix prefix suffix subset like containtext containsstring
        errorcontains messagecontaining containskey containkey property anycall oneof inrange between
        containsubstring item items""",
    Relation.ABOVE: """greater greaterthan greaterequal greaterorequal greaterthanorequal greaterorequalthan above
        least atleast gt gte""",
    Relation.BELOW: "less lessthan lessequal lessorequal lessthanorequal below most atmost lt lte",
    Relation.TYPE: "instance instanceof instanceoftype instancetype type typeof assignablefrom assignable erroras"
    " function number array object boolean",
    Relation.TRUTH: "true ok",
    Relation.PRESENT: "truthy defined exist exists error occurred anything any positive",
    Relation.NO_ERROR: "succeed",
    Relation.RAISES: """raises raisesregex raisesmessage throw throws throwerror throwsexception throwsexactly throwsany
        throwexactly rejects rejectedwith panics panic panicswithvalue panicswitherror warns warnsregex thrownby catch
        thatthrownby""",
    Relation.CALLED: "called awaited",
    Relation.FAIL: "fail failnow unreachable",
}
MATCHERS = {word: relation for relation, spellings in _MATCHER_WORDS.items() for word in spellings.split()}
CONSTANT_MATCHERS = {**dict.fromkeys(("null", "none", "nil", "undefined", "nullvalue", "iferror"), "null"), "zero": "0"}
"""Matchers that stand for equality with a constant."""
OPPOSITE_MATCHERS = {"false": "true", "falsy": "truthy"}
SIZE_MATCHERS = {
    **dict.fromkeys(("length", "lengthof", "size", "len", "count", "calledtimes")),
    **dict.fromkeys(("single", "calledonce", "awaitedonce"), "1"),
    "empty": "0",
}
"""Matchers about the subject's size, or how often it was called, with the number that they imply."""

SUBJECT_CALLS = regex(
    r"[eE]xpect|expectAsync|should|assume|Ω|[aA]ssertThat(?:ThrownBy|Code)?|that|That|Eventually|Consistently|soft|poll"
)
"""Calls that take the subject, and leave the matcher to the rest of the chain or to their second argument."""
ASSERTING_OWNERS = regex(r"assert|\w*Assert|Assertions|[sS]hould|pytest")
POSTFIX_ASSERTIONS = regex(r"[sS]hould(?:[A-Z]\w*)?|assert_(?:(?:not_)?(?:called|awaited)|any_|has_)\w*")
MOCK_VERIFICATIONS = regex(r"verify|Verify\w*|Received\w*|DidNotReceive\w*|MustHaveHappened\w*|EXPECT|andExpect|expect")
NEVER_FAILING_OWNERS = ("console", "Debug")
"""`console.assert` only prints, and `Debug.Assert` is left out of a release build."""
FAILING_METHODS = regex(r"Errorf?|Fatalf?|Fail|FailNow|fail")
CONNECTIVES = regex(
    r"to|be|been|is|that|which|and|has|have|with|at|of|deep|resolves|rejects|eventually|And|Which|Subject|Is|Has|Does"
    r"|as|describedAs|withFailMessage|overridingErrorMessage|withContext|extracting|usingRecursiveComparison|Because|then"
)
WRAPPED_MATCHERS = regex(r"To|Should|ToNot|NotTo|ShouldNot")
HELPER_NAMES = regex(r"_*(?:[aA]ssert(?!ions$)|[eE]xpect|[vV]erify|[cC]heck|[sS]hould|[mM]ust|[sS]napshot|[aA]pprove)")
"""A function that is defined elsewhere is taken to assert if its name starts like this."""
IMPLICIT_CHECKS = regex(
    r"\b(?:get|find)(?:All)?By[A-Z]|\bwait_?(?:[fF]or|[uU]ntil)|\bos\.Exit\(|\b(?:cy|[pP]age|driver)\.|\bdone\b|\bplan\(|@ts-expect-error|\bsatisfies\b|raise_for_status"
    r"|EnsureSuccessStatusCode|\bpanic\(|\bbenchmark\b|check=True|\bassert_type\b|\breveal_type\b|\breject\b|Verifier"
    r"|\.(?:assert|expect|verify|should|Assert|Expect|Verify|Should)\w*|\.check\(|ExpectedResult|filterwarnings|simplefilter"
    r"|\btype \w+ = |\bt\.end\b(?!\()|(?:test|[mM]ocks?)\.New\w*\(t, "
)
"""Ways in which a test can fail on purpose without an assertion."""

ASSERTION_STYLES = tuple(
    regex(style)
    for style in (
        r"\)\s*\.(?:not\.)?to\.",
        r"^expect\b",
        r"\.should\b|\.Should\(",
        r"\.Should[A-Z]",
        r"^[\w.]*[aA]ssert\.?That",
        r"\.(?:DidNot)?Receive",
        r"\.Verify\(",
        r"^self\.",
        r"^assert ",
        r"^if\b",
        r"^t\.",
    )
)
"""The ways in which libraries shape an assertion. The first that fits counts, and `assert.equal` fits none."""

MOCKING_LIBRARIES = regex(r"(?i)mockito|nsubstitute|fakeiteasy|easymock|sinon|gomock|\bmoq\b")
"""In the tests of these libraries themselves, a mock's answer is the code under test."""

BROAD_EXCEPTIONS = regex(r"(?:Base|Runtime|System)?Exception|Throwable|Error")
EXCEPTION_PARENTS = {
    "LookupError": ("KeyError", "IndexError"),
    "ArithmeticError": ("ZeroDivisionError", "OverflowError"),
    "OSError": ("FileNotFoundError", "PermissionError", "FileExistsError", "ConnectionError"),
    "ArgumentException": ("ArgumentNullException", "ArgumentOutOfRangeException"),
    "IOException": ("FileNotFoundException", "EOFException"),
    "IllegalArgumentException": ("NumberFormatException",),
}
WILDCARDS = regex(r"\b(?:ANY|any[A-Z]?\w* \(|anything|Anything|IsAny|Any [<(]|objectContaining|arrayContaining)")

PLATFORM_CONDITION = regex(
    r"""platform|\bos\.(?:name|type|arch|version|gete?uid|sep)|sys\.(?:implementation|maxsize|flags)|GOOS|tinygo|GOARCH
    |(?<![a-z])(?:win(?:32)?|mac(?:os)?|osx|darwin|posix|bsd|cygwin|android|wasm|arm64|deno|bun|py_?\d+)(?![a-z])
    |windows|linux|unix|is(?:Mac|Win|Bun|Node|Deno)|OperatingSystem|RuntimeInformation|OnOs|DisabledIn|jre|Is64Bit|pypy|cpython
    |version_info|process\.version|(?:node|java|jdk|python|runtime|major)\W?(?:version|\d)
    |browser|webkit|firefox|chromium""",
    re.VERBOSE | re.IGNORECASE,
)
"""A condition on the operating system or the runtime."""
CAPABILITY_CONDITION = regex(
    r"""version|\bha(?:s|ve)_?[a-z]|support|available|installed|which\(|LookPath|find_spec|ImportError|ModuleNotFound
    |Getenv\([^()]*(?:URL|DSN|HOST|ADDR)|symlink|ipv6|docker|can(?:Read|Write)\(|\bping\(|\bdial|testing\.Short|\brace|cpu_count|NumCPU|typeof\s|\.vendor\b|ENGINE""",
    re.VERBOSE | re.IGNORECASE,
)
"""A condition on what is installed. A skip under this or the condition above is no finding."""
