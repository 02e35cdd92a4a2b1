"""Broken, huge and deeply nested files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.sharp import LANGUAGES
from bot.validators.injection import check_file
from bot.validators.injection.risks import HARMS
from bot.validators.source import SourceFile
from tests.check.test_new_findings import findings

PROGRAMS = [program for parts in LANGUAGES.values() for program in parts.programs()]
START = '@app.route("/")\ndef view():\n    x = request.args["q"]\n'
END = '    return f"<p>{x}"\n'


def errors(text, path="app.py"):
    return [finding.rule for finding in findings({}, {path: text}) if finding.is_error]


@settings(max_examples=150)
@given(st.integers(0, len(PROGRAMS) - 1), st.floats(0, 1), st.integers(1, 30), st.binary(max_size=3))
def test_damage_crashes_nothing(which, where, length, noise):
    data = PROGRAMS[which].text.encode()
    at = int(where * len(data))
    found = check_file(SourceFile(PROGRAMS[which].path, data[:at] + noise + data[at + length :]))
    assert {one.rule for one in found} <= {harm.rule.id for harm in HARMS.values()}


def test_a_syntax_error_elsewhere_hides_nothing():
    assert errors(f"{START}{END}\ndef broken(:\n") == ["security/xss"]


@pytest.mark.parametrize(
    "middle",
    [
        "".join(f"    if ready({n}):\n        v{n} = x\n        x = v{n} + 'a'\n" for n in range(1000)),
        "    x = " + " + ".join(["'a'"] * 3000) + " + x\n",
        "    if a:\n        pass\n" + "".join(f"    elif b == {n}:\n        x += 'a'\n" for n in range(1000)),
        "".join("    " * n + f"for i{n} in rows:\n" for n in range(1, 40)) + "    " * 40 + "x += 'a'\n",
        "    x = x" + ".strip()" * 500 + "\n",
    ],
    ids=["branches", "concatenation", "elif", "loops", "methods"],
)
def test_long_functions_are_followed_to_the_end(middle):
    assert errors(START + middle + END) == ["security/xss"]


def test_a_call_graph_with_exponentially_many_paths():
    functions = "".join(f"def f{n}(x):\n    return f{n + 1}(x + 'a') + f{n + 1}(x + 'b')\n" for n in range(100))
    assert errors(f"{functions}def f100(x):\n    return x\n{START}    x = f0(x)\n{END}") == ["security/xss"]


def test_what_is_too_deep_is_not_passed_in_silence():
    text = "app.get('/', (req, res) => res.send(" + "f(" * 20_000 + "req.query.q" + ")" * 20_000 + "));"
    assert errors(text, "app.ts") == ["security/not-checked"]
