"""Finds what a test replaces with a mock, so that an assertion on the mock's own answer can be told apart."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.model.regex import regex
from bot.validators.honesty.syntax import ChainLink

MOCK_HINT = regex(r"[mM]ock|patch|setattr|[sS]tub|spyOn|Return|\.fn\(|return_value|= (?:lambda|func\b|\(.*\) =>)")
_OWNER = r"(?:[\w.]+\.)?(?P<owner>\w+)"
_QUOTED_NAME = r"""\s*,\s*["'](?P<name>\w+)["']"""
_SPELLINGS = (
    r"""(?:patch|setattr)\(\s*(?:__name__ \+ )?f?["'][\w.{}]*?(?P<owner>\w*)}?\.(?P<name>\w+)["'](?![^\n]*wraps)""",
    rf"(?:patch\.object|setattr|stub|mock\.method)\(\s*{_OWNER}{_QUOTED_NAME}(?![^\n]*wraps)",
    rf"spyOn\(\s*(?P<owner>\w+)(?:\.prototype)?{_QUOTED_NAME}\s*\)\s*\.(?:mock(?:Ret|Res|Impl)|and\.(?:ret|callF))",
    r"\b(?:(?P<owner>\w+)\.)?(?P<name>\w+)(?:\.return_value\s*=|\)?\.mock(?:Return|Resolved)Value)",
    r"\b(?:(?P<owner>\w+)\.)?(?P<name>\w+)\s*=\s*(?:(?:\w+\.)?\w*Mock\(return_value|(?:jest|vi)\.fn\((?:\)\.mock|\())",
    r"\b(?P<owner>\w+)\.(?P<name>\w+) = (?:lambda\b|(?:async )?\([\w, ]*\) =>)",
    # A function of the subject's name that gives a fixed answer.
    r"(?m:^\s*(?P<owner>)(?P<name>\w+) :?= func\([^\n]*\{\s*return [\d\"tf])",
    r"""(?P<owner>)\b(?<!\.)(?P<name>\w+) = (?:lambda[^:\n]*:|\([^()\n]*\) =>) \(?(?:[\d"'\[]|[tT]rue|[fF]alse)""",
    r"\b(?:when|given|CallTo)\(\s*(?:\(\) => )?(?P<owner>\w+)(?:\.|::)(?P<name>\w+)",
    r"doReturn\([^\n]*\)\s*\.when\((?P<owner>\w+)\)\s*\.(?P<name>\w+)",
    r"\b(?P<owner>\w+)\s*\.Setup\(\s*\w+ => \w+\.(?P<name>\w+)",
    r"\b(?P<owner>\w+)\.(?P<name>\w+)\([^\n]{0,200}\)\.Returns\(",
    r"""\b(?P<owner>\w+)\.(?:On\("|EXPECT\(\)\.)(?P<name>\w+)""",
)
_PATTERNS = [regex(spelling) for spelling in _SPELLINGS]


@dataclass(frozen=True, slots=True)
class MockedName:
    owner: str
    name: str


def mocked_names(code: str) -> frozenset[MockedName]:
    if not MOCK_HINT.search(code):
        return frozenset()
    matches = (match for pattern in _PATTERNS for match in pattern.finditer(code))
    return frozenset(MockedName(match["owner"] or "", match["name"]) for match in matches)


def is_mocked(call: Sequence[ChainLink], makers: Collection[str], mocked: Collection[MockedName]) -> bool:
    """Whether a call reaches a mock directly. `makers` are the words in the expression that made its receiver."""
    names = [link.name for link in call if link.name != "Object"]  # Moq keeps the mock in `.Object`.
    for mock in mocked:
        if names[-1] != mock.name:
            continue
        if len(names) == 1 or names[-2] == mock.owner or (mock.owner and mock.owner in makers):
            return True
    return False
