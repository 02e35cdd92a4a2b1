from bot.config.settings import CONFIG_PATH, Pattern, Settings
from bot.model.findings import Severity
from bot.validators.patterns import check
from bot.validators.source import SourceFile


def findings(pattern, text, path="src/a.js", **options):
    settings = Settings(patterns=(Pattern(name="no-log", pattern=pattern, message="No logging.", **options),))
    return list(check(SourceFile(path, text.encode()), settings))


def lines(pattern, text):
    return [finding.line for finding in findings(pattern, text)]


def test_a_match_is_the_teams_finding():
    [finding] = findings(r"log\(", "é\nlog(1); log(2)", fix="Remove it.", severity=Severity.WARNING)
    assert (finding.rule, finding.severity, finding.line) == ("custom/no-log", "warning", 2)
    assert (finding.message, finding.fix) == ("No logging.", "Remove it.")


def test_anchors_are_those_of_lines():
    assert lines("^log$", "log\n log\nlog\nlogs") == [1, 3]


def test_lines_stay_right_after_long_and_empty_matches():
    assert lines(r"a\s+b", "a\n\nb\na b") == [1, 4]
    assert lines(r"\bx*$", "a\nb\n") == [1, 2]


def test_paths_limit_a_pattern_and_its_own_definition_is_no_match():
    assert findings("log", "log", paths=("lib/",)) == []
    assert findings("log", "log", CONFIG_PATH) == []


def test_the_fingerprint_is_the_line_without_its_spacing():
    first, moved, other = findings("log", "log(1)\n   log( 1 )\nlog(2)")
    assert first.fingerprint == moved.fingerprint != other.fingerprint


def test_a_pattern_cannot_backtrack():
    assert lines("(a+)+$", "a" * 100_000 + "!") == []
