"""Finds documents that are still the template that a tool wrote."""

from collections.abc import Iterator, Sequence

from bot.model.findings import Finding, Severity
from bot.model.regex import regex
from bot.model.rules.spec import UNFILLED_TEMPLATE
from bot.specs.markdown import BlockKind, MarkdownBlock, quoted, without_comments
from bot.specs.tasks.boxes import BOX

_PLACEHOLDER = regex(
    r"\[(?:FEATURE(?: NAME)?|DATE|Brief Title|Entity ?\d|specific capability[^\]]{0,60}"
    r"|Describe this user journey in plain language|Extract from feature spec[^\]]{0,100})\](?![(\[])"
    r"|\"\$ARGUMENTS\"|\bTXXX\b|<brief description of what this capability covers>|<what requirement is changing>"
    r"|(?<![\w$])\{\{(?:REQUIREMENT|FEATURE|PROJECT_DESC|TASK_|SUB_TASK|MAJOR_|DETAIL_|INTRODUCTION)\w{0,40}\}\}"
)
_BLANK = regex(rf"(?:{BOX}[ \d.]*+|(?:Requirement|Scenario):|\*\*(?:WHEN|THEN)\*\*)\s*+")
"""What is left of OpenSpec's template lines without the comment that stands for their content."""


def check(folder: str, name: str, blocks: Sequence[MarkdownBlock], *, is_over: bool) -> Iterator[Finding]:
    left = list(_placeholders(blocks)) or list(_bare_prompt(blocks))
    if not left:
        return
    line, placeholder, _ = left[0]
    is_template = len({text for _, text, _ in left}) > 2 or any(is_decisive for _, _, is_decisive in left)
    more = f" and {len(left) - 1} more" if len(left) > 1 else ""
    yield UNFILLED_TEMPLATE.finding(
        f"{folder}/{name}",
        line,
        f"This document still has its template's {quoted(placeholder)}{more}.",
        fingerprint=f"{name} {'template' if is_template else 'stray'}",
        severity=Severity.ERROR if is_template and not is_over else Severity.WARNING,
    )


def _placeholders(blocks: Sequence[MarkdownBlock]) -> Iterator[tuple[int, str, bool]]:
    """Yields each with its line, and whether it stands for a title or a task, which shows that nothing was written."""
    for block in blocks:
        if block.is_prose and "<!--" in block.text and _BLANK.fullmatch(without_comments(block.text)):
            yield block.line, block.text, True
        elif _PLACEHOLDER.search(block.text) and not block.is_example:
            is_title = block.kind is BlockKind.HEADING and block.depth == 1
            yield from (
                (number, text, is_title) for number, line in block.lines() for text in _PLACEHOLDER.findall(line)
            )


def _bare_prompt(blocks: Sequence[MarkdownBlock]) -> Iterator[tuple[int, str, bool]]:
    """Finds a skeleton of headings, with comments that say what to write below them and nothing else."""
    body = [block for block in blocks if block.kind is not BlockKind.HEADING]
    if body and len(body) < len(blocks) and not any(without_comments(block.text).strip() for block in body):
        yield body[0].line, body[0].text, True
