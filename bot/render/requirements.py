"""Changes to requirements, and what a pull request delivers: as Markdown, as text and as JSON."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any, assert_never

from bot.formats.secrets.masking import masked
from bot.model.regex import regex
from bot.model.specs.requirements import CJK, Edit, Requirement, RequirementChange, SpecChanges
from bot.model.specs.tracing import CaseResults, Citation, Delivery, TracedRequirement
from bot.model.wording import counted, listed
from bot.render.escape import cell, code, markdown, plain, shortened

_WORD = regex(rf"[{CJK}] ?|[^\s{CJK}]+ ?")
"""Chinese and Japanese have no spaces, so each of their characters counts as a word."""
_CONTEXT_WORDS = 12
_MOST_COMPARED_WORDS = 2_000
_LONGEST_TEXT = 300
_LONGEST_MARKED_TEXT = 1_200
_IN_A_CELL = 3
_RESULT_MARKS = {"passed": "✅", "failed": "❌", "skipped": "⏭️"}


@dataclass(frozen=True, slots=True)
class _Markup:
    escape: Callable[[str], str]
    removed: str
    added: str


# A space stands on both sides of each mark, since Markdown ignores one that is between punctuation and a letter.
_MARKDOWN = _Markup(markdown, "~~{}~~", "**{}**")
_TERMINAL = _Markup(plain, "[-{}-]", "{{+{}+}}")


def changes_markdown(changes: Sequence[RequirementChange], most: int = 20) -> str:
    """Returns a list for each feature or document. Where not all fit, additions are the first to be left out."""
    lines = []
    for owner, group in groupby(_most_telling(changes, most), key=lambda change: change.owner):
        lines += ["", code(owner), ""]
        lines += [f"- {line}" for line in _lines(group, _MARKDOWN)]
    if len(changes) > most:
        lines += ["", f"And {len(changes) - most:,} more. `morph check --format json` lists them all."]
    return "\n".join(lines).strip()


def change_line(change: RequirementChange) -> str:
    """Returns one change as plain text."""
    return _described(change, _TERMINAL)


def delivery_markdown(delivery: Delivery, results: CaseResults, most: int = 15) -> str:
    """Returns the table of ticked tasks and the files that they leave unexplained. Empty columns are left out."""
    if not delivery.tasks:
        return ""
    shown = delivery.tasks[:most]
    untasked = _without_tasks(delivery)[: most - len(shown)]
    quoted: set[str] = set()
    rows = [
        (markdown(shortened(f"{row.task.id} {row.task.description}", 90)), row.requirements, row.files, row.tests)
        for row in shown
    ]
    rows += [("(all tasks)", (traced.requirement,), (), traced.tests) for traced in untasked]
    columns: dict[str, list[str]] = {"Task": [], "Requirements": [], "Files": [], "Tests": []}
    for task, requirements, files, tests in rows:
        columns["Task"].append(task)
        columns["Requirements"].append(_cell([_quoted_once(served, quoted) for served in requirements]))
        columns["Files"].append(_cell([code(path) for path in files]))
        columns["Tests"].append(_cell([_test_markdown(test, results) for test in _worst_first(tests, results)]))
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    table = [list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)]
    lines = [f"| {' | '.join(map(cell, row))} |" for row in table]
    if len(delivery.tasks) > most:
        lines += ["", f"And {counted(len(delivery.tasks) - most, 'more task')}. `morph trace` shows them all."]
    if delivery.unexplained:
        lines += ["", f"No ticked task explains {_some([code(path) for path in delivery.unexplained], 8, ', ')}."]
    return "\n".join(lines)


def suggestion_lines(specs: SpecChanges) -> list[str]:
    """Returns a sentence for each mistyped name. Pass it through `prose` or `plain`."""
    return [f"No feature is named `{typed}`. Did you mean `{meant}`?" for typed, meant in specs.suggestions.items()]


def specs_text(specs: SpecChanges, results: CaseResults, most: int = 40) -> list[str]:
    """Returns the lines that `morph check` prints about requirements and delivery."""
    lines = [plain(line) for line in suggestion_lines(specs)]
    for owner, group in groupby(_most_telling(specs.requirements, most), key=lambda change: change.owner):
        lines.append(plain(f"Requirements of {owner}"))
        lines += [f"  {line}" for line in _lines(group, _TERMINAL)]
    if len(specs.requirements) > most:
        lines.append(f"  and {len(specs.requirements) - most:,} more, which --format json lists")
    if specs.delivery.tasks:
        lines.append("Delivers")
    for row in specs.delivery.tasks[:most]:
        details = [f"serves {served.id}: {shortened(served.text, 100)}" for served in row.requirements[:_IN_A_CELL]]
        if row.files:
            details.append(f"in {_some(row.files, 6, ', ')}")
        details += [f"test {citation_text(test, results)}" for test in _worst_first(row.tests, results)[:_IN_A_CELL]]
        lines.append(plain(f"  {row.task.id} {shortened(row.task.description, 100)}"))
        lines += [plain(f"    {detail}") for detail in details]
    if len(specs.delivery.tasks) > most:
        lines.append(f"  and {len(specs.delivery.tasks) - most:,} more, which --format json lists")
    for traced in _without_tasks(specs.delivery)[:most]:
        lines.append(plain(f"  completes {traced.requirement.id}: {shortened(traced.requirement.text, 100)}"))
        lines += [plain(f"    test {citation_text(test, results)}") for test in traced.tests[:_IN_A_CELL]]
    if specs.delivery.unexplained:
        lines.append(plain(f"  No ticked task explains {_some(specs.delivery.unexplained, 8, ', ')}."))
    return lines


def specs_json(specs: SpecChanges, results: CaseResults) -> dict[str, Any]:
    delivered = [
        {
            "feature": row.feature,
            "id": row.task.id,
            "description": row.task.description,
            "requirements": [requirement_json(requirement) for requirement in row.requirements],
            "files": row.files,
            "tests": [citation_json(test, results) for test in row.tests],
        }
        for row in specs.delivery.tasks
    ]
    completed = [
        requirement_json(traced.requirement) | {"tests": [citation_json(test, results) for test in traced.tests]}
        for traced in specs.delivery.completed
    ]
    return {
        "requirement_changes": [_change_json(change) for change in specs.requirements],
        "delivery": {"tasks": delivered, "completed": completed, "unexplained": specs.delivery.unexplained},
        "links": dict(specs.links),
        "suggestions": dict(specs.suggestions),
    }


def requirement_json(requirement: Requirement) -> dict[str, Any]:
    return {
        "id": requirement.id,
        "text": requirement.text,
        "path": requirement.path,
        "line": requirement.line,
    }


def citation_json(citation: Citation, results: CaseResults) -> dict[str, Any]:
    described = {"path": citation.path, "line": citation.line, "basis": citation.basis}
    if citation.is_test:
        return described | {"name": citation.case, "result": results.get(citation.key)}
    return described


def citation_text(citation: Citation, results: CaseResults) -> str:
    words = f"{citation.path}:{citation.line} {shortened(citation.case, 80)}".strip()
    return f"{words} ({results[citation.key]})" if citation.key in results else words


def _change_json(change: RequirementChange) -> dict[str, Any]:
    return {
        "id": change.id,
        "owner": change.owner,
        "change": change.edit.value,
        "old": change.old,
        "new": change.new,
        "old_id": change.old_id or None,
        "moved": {"from": change.old_headings, "to": change.new_headings} if change.has_moved else None,
        "path": change.path,
        "line": change.line,
    }


def _without_tasks(delivery: Delivery) -> list[TracedRequirement]:
    """Returns the requirements that are completed with their feature because no task cites them, tested ones first."""
    return sorted((traced for traced in delivery.completed if not traced.tasks), key=lambda traced: not traced.tests)


def _most_telling(changes: Sequence[RequirementChange], most: int) -> list[RequirementChange]:
    chosen = set(sorted(changes, key=lambda change: change.edit is Edit.ADDED)[:most])
    return sorted((change for change in changes if change in chosen), key=lambda change: change.owner)


def _lines(changes: Iterable[RequirementChange], markup: _Markup) -> list[str]:
    """Returns a line for each change. Requirements that only make the same move share one, as under a new heading."""
    lines = []
    names_by_move: dict[str, list[str]] = {}
    for change in changes:
        if change.edit is Edit.MOVED:
            names_by_move.setdefault(_move(change, markup), []).append(_name(change, markup))
        else:
            lines.append(_described(change, markup))
    return [f"{listed(names, most=5)}: {move}" for move, names in names_by_move.items()] + lines


def _move(change: RequirementChange, markup: _Markup) -> str:
    """Names the headings that differ, or all of them where one is only added or taken away."""
    old = [heading for heading in change.old_headings if heading not in change.new_headings]
    new = [heading for heading in change.new_headings if heading not in change.old_headings]
    if not old or not new:
        old, new = list(change.old_headings), list(change.new_headings)
    return f"moved from {markup.removed.format(_trail(old, markup))} to {markup.added.format(_trail(new, markup))}"


def _trail(headings: Sequence[str], markup: _Markup) -> str:
    return " / ".join(markup.escape(shortened(heading, 100)) for heading in headings) or "the top"


def _name(change: RequirementChange, markup: _Markup) -> str:
    return markup.escape(shortened(change.id, 100))


def _described(change: RequirementChange, markup: _Markup) -> str:
    described = _edit_described(change, markup)
    if change.has_moved and change.edit is not Edit.MOVED:
        return f"{described} ({_move(change, markup)})"
    return described


def _edit_described(change: RequirementChange, markup: _Markup) -> str:
    name = _name(change, markup)
    match change.edit:
        case Edit.MOVED:
            return f"{name}: {_move(change, markup)}"
        case Edit.ADDED:
            return f"{name} (added): {markup.escape(shortened(change.new, _LONGEST_TEXT))}"
        case Edit.REMOVED:
            return f"{name} (removed): {markup.removed.format(markup.escape(shortened(change.old, _LONGEST_TEXT)))}"
        case Edit.REWORDED if change.old == change.new:
            return f"{name}: reworded, past the part that was recorded"
        case Edit.REWORDED:
            return f"{name}: {_marked(change.old, change.new, markup)}"
        case Edit.RENAMED:
            renamed = f"{name} (was {markup.escape(shortened(change.old_id, 100))})"
            return renamed if change.old == change.new else f"{renamed}: {_marked(change.old, change.new, markup)}"
        case Edit.RESTORED:
            return f"{name}: no longer changed by this pull request"
        case _:
            assert_never(change.edit)


def _marked(old: str, new: str, markup: _Markup) -> str:
    """Returns the text with its changed words marked, and long unchanged stretches left out."""
    old_words, new_words = _WORD.findall(f"{masked(old)} "), _WORD.findall(f"{masked(new)} ")
    is_long = len(old_words) + len(new_words) > _MOST_COMPARED_WORDS
    # Wrapping puts spaces between Chinese or Japanese characters, so words are compared without theirs.
    old_bare, new_bare = ([word.rstrip() for word in words] for words in (old_words, new_words))
    steps = SequenceMatcher(None, old_bare, new_bare, autojunk=is_long).get_opcodes()
    text = ""
    for step, old_start, old_end, new_start, new_end in steps:
        if len(text) > _LONGEST_MARKED_TEXT:
            return f"{text}… (more changes follow)"
        if step == "equal":
            words = _abridged(new_words[new_start:new_end], is_first=not text, is_last=new_end == len(new_words))
            text += markup.escape(shortened("".join(words), 2 * _LONGEST_TEXT))
            continue
        sides = (markup.removed, old_words[old_start:old_end]), (markup.added, new_words[new_start:new_end])
        for template, words in sides:
            if words:
                changed = markup.escape(shortened("".join(words).strip(), _LONGEST_TEXT))
                text = f"{text.rstrip()} {template.format(changed)} "
    return text.strip()


def _abridged(words: list[str], *, is_first: bool, is_last: bool) -> list[str]:
    if len(words) <= 2 * _CONTEXT_WORDS:
        return words
    opening = [] if is_first else words[:_CONTEXT_WORDS]
    closing = [] if is_last else words[-_CONTEXT_WORDS:]
    return [*opening, "… ", *closing]


def _quoted_once(requirement: Requirement, quoted: set[str]) -> str:
    """Gives a requirement's text in its first row only."""
    name = f"**{markdown(shortened(requirement.id, 60))}**"
    if requirement.key in quoted:
        return name
    quoted.add(requirement.key)
    return f"{name} {markdown(shortened(requirement.text, 140))}"


def _worst_first(tests: Iterable[Citation], results: CaseResults) -> list[Citation]:
    distinct = {test.key: test for test in tests}.values()
    return sorted(distinct, key=lambda test: results.get(test.key) != "failed")


def _test_markdown(test: Citation, results: CaseResults) -> str:
    name = code(shortened(test.case, 60) or test.path)
    return f"{_RESULT_MARKS[results[test.key]]} {name}" if test.key in results else name


def _cell(items: Sequence[str]) -> str:
    return _some(items, _IN_A_CELL, "<br>")


def _some(items: Sequence[str], most: int, separator: str) -> str:
    if len(items) > most:
        return separator.join([*items[:most], f"and {len(items) - most:,} more"])
    return separator.join(items)
