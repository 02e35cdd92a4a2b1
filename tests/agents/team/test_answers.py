from fractions import Fraction

import pytest

from bot.agents.team.answers import AgentReview, read_decision, read_review


@pytest.mark.parametrize(
    "text",
    [
        '{"score": 0.9, "feedback": "Fine"}',
        'Here is {my} "view":\r\n```json\r\n{\r\n  "feedback": "Fine",\r\n  "score": 0.90\r\n}\r\n```\r\n',
        '{"score": 0.9, "parts": [{"score": 0.1}], "feedback": "Fine"}',
    ],
)
def test_a_review_is_read_exactly(text):
    assert read_review(text) == AgentReview(Fraction(9, 10), "Fine")


@pytest.mark.parametrize(
    "text",
    ["", "0.9", '{"score": 0.9', '{"score": 0.2} or {"score": 1}', '{"a":' * 50_000]
    + [f'{{"score": {value}}}' for value in ("9", "-0.1", "true", '"0.9"', "NaN", "1e999", "null", "[1]")],
    ids=lambda text: text[:20],
)
def test_a_doubtful_review_is_none(text):
    assert read_review(text) is None


@pytest.mark.parametrize(
    "text, decision",
    [
        ("It meets the spec.\r\nPROCEED\r\n", "PROCEED"),
        ("I cannot PROCEED yet.\n  **ITERATE**", "ITERATE"),
        ("## ABORT\nWrong problem.", "ABORT"),
        ("Do not proceed", None),
        ("Do not\nproceed.", None),
        ("DO NOT PROCEED", None),
        ("PROCEED?", None),
        ("> PROCEED", None),
        ("PROCEED\nABORT", None),
        ("", None),
    ],
)
def test_a_decision_is_one_word_on_its_own_line(text, decision):
    assert read_decision(text) == decision
