from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model.commands import Command, Verb
from bot.model.gates import Gate
from bot.model.specs.workflows import Workflow
from bot.policy.commands.extract import command_lines
from bot.policy.commands.parse import Mistake, parse


@pytest.mark.parametrize(
    "body",
    [
        "/morph approve",
        "Looks good.\r\n/morph approve\r\nThanks",
        "  /morph\tapprove  ",
        "\ufeff/morph\u00a0approve",
        "> quoted\n\n/morph approve",
        "- a point\n/morph approve",
        "```\ncode\n```\n/morph approve",
        "<div><![x]>\n\n/morph approve",
        "<details>log</details>\n\n/morph approve <!-- hidden -->",
    ],
)
def test_visible_prose_counts(body):
    assert command_lines(body) == ("/morph approve",)


@pytest.mark.parametrize(
    "body",
    [
        "please /morph approve",
        "`/morph approve`",
        "`code\n/morph approve\n`",
        "    /morph approve",
        "~~~\n/morph approve",
        "> /morph approve",
        "> he wrote\n/morph approve",
        "<!--\n\n/morph approve\n\n-->",
        "text <!--\n/morph approve\n-->",
        "<div><!--\n\n/morph approve\n\n-->",
        "<pre>\n/morph approve\n</pre>",
        "<blockquote>\n\n/morph approve\n\n</blockquote>",
        "<details>\n\n/morph approve\n\n</details>",
        "![a\n/morph approve\n](x.png)",
        '[a](b "\n/morph approve\n")',
        "```\n/morph approve\n```\n- /morph approve",
        "/morpheus approve",
        "/morph/config.yml is the file",
        "x\u2028/morph approve",
    ],
)
def test_anything_else_does_not(body):
    assert command_lines(body) == ()


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("/MORPH Approve Design.", Command(Verb.APPROVE, Gate.DESIGN)),
        ("/morph approve `ABCDEF1` tasks :+1: 🎉", Command(Verb.APPROVE, Gate.TASKS, "abcdef1")),
        ("/morph approve LGTM, thanks @some-author!", Command(Verb.APPROVE)),
        ("/morph reject tasks: too big", Command(Verb.REJECT, Gate.TASKS, reason="too big")),
        ("/morph reject", Command(Verb.REJECT)),
        ("/morph revoke desing", Command(Verb.REVOKE, reason="desing")),
        ("/morph score 0,92 fine", Command(Verb.SCORE, score=Fraction(92, 100), reason="fine")),
        ("/morph score 1", Command(Verb.SCORE, score=Fraction(1))),
        ("/morph workflow Fast-Track", Command(Verb.WORKFLOW, workflow=Workflow.FAST_TRACK)),
        ("/morph", Command(Verb.HELP)),
    ],
)
def test_commands_as_people_type_them(line, command):
    assert parse(line) == command


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("/morph lgtm", "`/morph approve`"),
        ("/morph approve desing", "`/morph approve design`"),
        ("/morph approve if CI passes", "could be a condition"),
        ("/morph approve @maintainer", "could be a condition"),
        ("/morph approve thanks @author, once it is rebased", "could be a condition"),
        ("/morph approve abc", "7 digits"),
        ("/morph merge tomorrow", "no more words"),
        ("/morph workflow fasttrack", "`/morph workflow fast-track`"),
        ("/morph waive abcdef1234", "REASON"),
        ("/morph override", "REASON"),
        *(
            (f"/morph score {score}", "from 0 to 1")
            for score in ("1.01", "-0.1", "92", "1 / 10", "1 %", "nan", "1e-1", "")
        ),
    ],
)
def test_a_mistake_says_how_to_put_it_right(line, advice):
    assert advice in parse(line).reason


words = st.lists(
    st.sampled_from([*Verb, *Gate, "0.5", "-1", "abcdef1", "`", "\n", "\n/morph"]) | st.text(max_size=6), max_size=6
)


@given(words)
def test_any_text_parses_and_scores_stay_in_range(parts):
    for result in map(parse, command_lines("/morph " + " ".join(parts))):
        assert isinstance(result, Mistake) or result.score is None or 0 <= result.score <= 1


@given(words)
def test_nothing_in_a_quote_or_a_fence_is_a_command(parts):
    lines = ("/morph " + " ".join(parts)).replace("\r", "\n").split("\n")
    assert command_lines("\n".join(f"> {line}" for line in lines)) == ()
    assert command_lines("\n".join(["~" * 50, *lines])) == ()


@pytest.mark.parametrize("praise", ["LGTM", "looks good to me!", "- nice work, thanks :tada:", "+1", "ship it"])
def test_plain_praise_after_an_approval_is_passed_over(praise):
    assert parse(f"/morph approve design {praise}") == Command(Verb.APPROVE, Gate.DESIGN)


@pytest.mark.parametrize(
    "words", ["LGTM if CI passes", "LGTM but rename it", "not great", "looks good?", "mostly LGTM"]
)
def test_anything_that_could_be_a_condition_is_refused(words):
    assert isinstance(parse(f"/morph approve {words}"), Mistake)


@pytest.mark.parametrize(
    ("below", "is_obeyed"),
    [("once you fix the typo", False), ("(but only if CI passes)", False), ("If you like, rename it later.", True)],
)
def test_a_condition_that_runs_on_below_an_approval_is_refused(below, is_obeyed):
    (line,) = command_lines(f"/morph approve\n{below}")
    assert isinstance(parse(line), Command) is is_obeyed
