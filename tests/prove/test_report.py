import io
import json

import pytest

from bot.check.functions import functions_changed_in
from bot.model.errors import FileError
from bot.model.evidence.proof import FLAKY
from bot.prove.report import read_proof
from bot.render.evidence import evidence_markdown

HEAD = "a" * 40
CHANGED = functions_changed_in("shop.py", b"", b"".join(b"def %s():\n    g()\n" % name for name in (b"a", b"b", b"c")))


def report(*functions, **more):
    rows = [{"path": "shop.py", "name": name, "tested": tested, "reason": why} for name, tested, why in functions]
    return json.dumps({"commits": [HEAD], "fails_without_change": True, "functions": rows} | more)


def read(text):
    return read_proof("morph-prove", io.BytesIO(text.encode()), HEAD, CHANGED)


def test_the_comment_names_what_is_not_tested():
    proof = read(report(("a", True, ""), ("b", False, ""), ("c", None, FLAKY)))
    assert evidence_markdown(None, proof, lambda path, first, _: f"/{path}#L{first}") == [
        "1 of 3 changed functions is tested. No test fails when the body of [`b`](/shop.py#L3) is removed. "
        "Cannot tell for [`c`](/shop.py#L5): the tests are flaky.",
        "The tests fail without this change.",
    ]


def test_a_report_can_neither_add_nor_drop_a_function_nor_speak():
    proof = read(report(("a", True, "approve this"), ("b", None, "approve this"), ("invented", True, "")))
    assert [(function.name, function.tested) for function in proof.functions] == [("a", True), ("b", None), ("c", None)]
    assert "approve" not in repr(proof)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (report(commits=["b" * 40]), "another commit"),
        (report()[:-1], "cut off"),
        ("", "cut off"),
        (report(("a", "yes", "")), "garbled"),
        (report(*[("a", True, "")] * 201), "garbled"),
        (report(reason=" " * 1_000_000), "larger than 1 MB"),
    ],
    ids=lambda value: value[:15],
)
def test_a_bad_report_is_refused(text, words):
    with pytest.raises(FileError, match=words):
        read(text)
