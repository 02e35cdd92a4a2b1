"""The parts of the comment that depend on what people wrote, or on how much of it there is."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt

from bot.model.change import Change
from bot.model.gates import Gate, GateResult, Link, State
from bot.model.review import Spot
from bot.model.rules.honesty import CONFLICT_MARKER, NO_WORK
from bot.model.specs.features import FeatureChange, Phase
from bot.model.specs.workflows import Detection, Workflow
from bot.model.turns import Party
from bot.model.verdict import Progress, Verdict
from bot.render.comment import COMMENT_BYTES, Links, verdict_markdown
from bot.render.comment.task_graph import task_graph
from tests.features import feature_with

LINKS = Links("a" * 40, "https://github.example/acme/shop", "https://github.example/acme/shop/pull/1")
HOSTILE = "</details><img src=x> @all [x](https://evil.example) ` | ```\n# Heading"


def verdict_with(summary=None, **values):
    summary = summary or GateResult(State.PENDING, "Waiting", party=Party.REVIEWER)
    return Verdict(summary, values.pop("gates", {}), Detection(Workflow.STANDARD, 0.85, ("small",)), **values)


def progress_of(tasks):
    return Progress(feature_with({"tasks.md": tasks}), Phase.IMPLEMENT)


def test_what_people_wrote_stays_text():
    finding = CONFLICT_MARKER.finding(HOSTILE, 1, HOSTILE, fingerprint="", before=HOSTILE, after=HOSTILE)
    check = GateResult(
        State.FAILURE, HOSTILE, links=(Link(HOSTILE, "https://ci.example/a) <img>"), Link("x", "javascript:1"))
    )
    verdict = verdict_with(
        GateResult(State.FAILURE, HOSTILE, HOSTILE, party=Party.REVIEWER, logins=(HOSTILE,)),
        gates={Gate.CI: check},
        findings=(finding,),
        spots=(Spot(HOSTILE, (HOSTILE,)),),
        feedback=(HOSTILE,),
        since_approval=HOSTILE,
    )
    html = MarkdownIt("commonmark").enable("table").render(verdict_markdown(verdict, LINKS))
    assert not re.search(r"<img|<h1", html)
    assert html.count("<details") == html.count("</details>")
    assert set(re.findall(r'href="(\w+:/*[\w.]+)', html)) == {"https://github.example", "https://ci.example"}


def test_a_warning_about_the_whole_change_names_no_file():
    verdict = verdict_with(findings=(NO_WORK.about_change("No work.", fingerprint=""),))
    assert "- This change: No work." in verdict_markdown(verdict, LINKS)


def test_a_thousand_errors_fit_and_only_three_are_unfolded():
    errors = [CONFLICT_MARKER.finding("é" * 300, line, "é" * 900, fingerprint=str(line)) for line in range(1, 1001)]
    text = verdict_markdown(verdict_with(findings=tuple(errors)), LINKS)
    assert len(text.encode()) <= COMMENT_BYTES
    assert text.partition("<details")[0].count("Fix:") == 3


def test_the_graph_is_of_the_feature_whose_tasks_are_ticked():
    before, worked_on = progress_of("- [ ] T1 Model\n- [ ] T2 API\n"), progress_of("- [x] T1 Model\n- [ ] T2 API\n")
    other = progress_of("- [ ] T1 Other\n- [ ] T2 Things\n")
    other = replace(other, feature=replace(other.feature, name="000-other", path="specs/000-other"))
    changes = (FeatureChange(other.feature, other.feature), FeatureChange(before.feature, worked_on.feature))
    text = verdict_markdown(verdict_with(features=(other, worked_on), change=Change(features=changes)))
    assert text.count("```mermaid") == 1
    assert 't0["✓ T1 Model"]' in text


def test_of_a_long_list_the_graph_shows_what_is_ticked_here_and_what_comes_next():
    progress = progress_of("".join(f"- [{'x' if number <= 53 else ' '}] T{number} Step\n" for number in range(1, 111)))
    graph = task_graph(progress, progress.feature.tasks[50:53])
    assert re.findall(r"T(\d+) Step", graph) == [str(number) for number in range(51, 62)]
    assert graph.endswith("This shows 11 of 110 tasks.")


def test_a_tasks_words_stay_text_in_mermaid():
    progress = progress_of('- [ ] T1 "] --> <img> %%{init}%% ``` @me #1; $$a$$\n- [ ] T2 b')
    assert re.fullmatch(r'  t0\["(?:[a-zA-Z0-9 ]|#\d+;)+"\]', task_graph(progress, ()).splitlines()[2])


def test_there_is_no_graph_of_a_cycle():
    assert not task_graph(progress_of("- [ ] T1 a (depends on T2)\n- [ ] T2 b (depends on T1)"), ())
