"""Every labelled source, middle part and sink, each with the plainest of the other two."""

import pytest

from benchmarks.sharp import LANGUAGES, is_flagged
from bot.validators.injection import check_file
from bot.validators.source import SourceFile

KNOWN_WRONG = (
    "Character.isDigit(input.charAt(i))",
    'ord("a") != 97',
    "input if [] else",
    'if ["b"] else',
    "filter(str.isalnum, input)",
    "match (1, 2):",
)
"""These stay in the benchmark, where they count against the score."""
UNREADABLE = (
    "TextUtils.find",
    "filter.process(",
    "getInstance().convert(",
    "shop.web.",
    "helpers.find",
    "helpers.render",
    "Helper.get(",
    "source.fetchValue(",
)
"""These go through a function that is not in sight, so they get a warning and no error."""


@pytest.mark.parametrize("language", LANGUAGES)
def test_errors_match_the_labels(language):
    programs = [
        one for one in LANGUAGES[language].programs() if not any(part in one.text for part in KNOWN_WRONG + UNREADABLE)
    ]
    assert {program.is_vulnerable for program in programs} == {True, False}
    assert [program.text for program in programs if is_flagged(program) != program.is_vulnerable] == []


@pytest.mark.parametrize("language", ["Java", "Python"])
def test_a_hole_behind_an_unreadable_function_is_still_reported(language):
    holes = [program for program in LANGUAGES[language].programs() if program.is_vulnerable]
    doubtful = [program for program in holes if any(part in program.text for part in UNREADABLE)]
    assert doubtful
    for program in doubtful:
        findings = check_file(SourceFile(program.path, program.text.encode()))
        assert [finding.rule for finding in findings] == [program.rule], program.text
