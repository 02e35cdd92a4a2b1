import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.model.limits import DOCUMENT_BYTES, NESTING

TASKS = {"tasks": [{"id": "T1"}, {"id": "T2", "dependsOn": ["T1"]}]}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(st.characters(codec="utf-8"), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('ab:#{"\\ ', max_size=4), inner, max_size=3),
    max_leaves=10,
)


def refusal(path, text):
    with pytest.raises(FileError) as raised:
        read_data(path, text if isinstance(text, bytes) else text.encode())
    return raised.value


@given(VALUES)
def test_what_a_library_writes_is_read_back(value):
    document = read_data("a.json", json.dumps(value, indent=1).encode())
    assert document.value == value
    assert document.line_of() == 1


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("path", "text", "line", "line_of_task"),
    [("t.json", json.dumps(TASKS, indent="\t"), 9, 6), ("t.yml", yaml.dump(TASKS, sort_keys=False), 5, 3)],
)
def test_lines_are_known_however_the_file_was_saved(path, text, line, line_of_task, newline):
    document = read_data(path, text.replace("\n", newline).encode("utf-8-sig"))
    assert document.value == TASKS
    assert document.line_of("tasks", 1, "dependsOn", 0) == line
    assert document.line_of("tasks", 1, "absent") == line_of_task


def test_text_stays_as_it_was_typed():
    assert read_data("a.yml", b"on: [off, no, 1.10, 010, 1:30, 2026-01-01, 1.5, 7, True, ~]").value == {
        "on": ["off", "no", "1.10", "010", "1:30", "2026-01-01", 1.5, 7, True, None]
    }
    assert read_data("a.json", b"[1.10, 1.1]").value == ["1.10", 1.1]


def test_anchors_and_merges_work():
    text = b"base: &base {a: 1, b: 2}\nown:\n  b: 3\n  <<: *base\n"
    assert read_data("a.yml", text).value["own"] == {"a": 1, "b": 3}


@pytest.mark.parametrize("text", [b"", b" \n", b"# nothing\n", b"---\n"])
def test_no_content_is_none(text):
    assert read_data("a.yml", text).value is None


@pytest.mark.parametrize(
    ("path", "text", "line", "words"),
    [
        ("a.yml", "a: 1\nb: 2\na: 3\n", 3, "`a` is already set on line 1"),
        ("a.json", '[{"a": 1,\n"\\u0061": 2}]', 2, "`a` is already set on line 1"),
        ("a.yml", "a:\n\tb: 1\n", 2, "not tabs"),
        ("a.yml", "a:\n  - *.py\n", 2, "in quotes"),
        ("a.yml", "a:\n  - *py\n", 2, "in quotes"),
        ("a.yml", "a:\n  - !vendor\n", 2, "in quotes"),
        ("a.yml", "a:\n  - @octocat\n", 2, "in quotes"),
        ("a.yml", 'a: "\\d+"\n', 1, "single quotes"),
        ("a.yml", "a: [1\nb: 2\n", 1, "Close each bracket"),
        ("a.yml", "a: 1\n---\nb: 2\n", 3, "second document"),
        ("a.yml", "a: &a [*a]\n", 1, "alias"),
        ("a.yml", "é: 1\nb: \x07\n", 2, "control character"),
        ("a.yml", "a: 1".encode("utf-16"), 1, "UTF-8"),
        ("a.json", '{"a": 1,\n}', 1, "no comma"),
        ("a.json", '{\n// why\n"a": 1}', 2, "comments"),
        ("a.yml", "a: 1\nb:\xa02", 2, "no-break space"),
        ("a.json", "```json\n{}\n```", 1, "code fence"),
        ("a.json", "{'a': 1}", 1, "double quotes"),
        ("a.json", '{"a": [1,\n', 2, "ends too early"),
    ],
)
def test_a_mistake_names_its_line_and_fix(path, text, line, words):
    error = refusal(path, text)
    assert error.line == line
    assert words in error.problem


@pytest.mark.parametrize("path", ["a.json", "a.yml"])
def test_limits(path):
    assert read_data(path, b"[" * NESTING + b"]" * NESTING).value
    for depth in (NESTING + 1, 100_000):
        assert "nested" in refusal(path, "[" * depth + "]" * depth).problem
    assert "1 MB" in refusal(path, " " * (DOCUMENT_BYTES + 1)).problem


def test_aliases_cannot_multiply_or_deepen_a_file():
    wide = "".join(f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]\n" for n in range(30))
    deep = "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(200))
    assert "too large" in refusal("a.yml", f"k0: &k0 x\n{wide}").problem
    assert "nested" in refusal("a.yml", f"k0: &k0 x\n{deep}").problem


@given(st.text("ab:-[]{}&*!|>\"'#,?<\n \t1", max_size=25), st.sampled_from(["a.yml", "a.json"]))
def test_any_text_is_read_or_refused(text, path):
    try:
        assert read_data(path, text.encode()).line_of("a") >= 1
    except FileError as error:
        assert error.line
