"""The statistics as text, Markdown, JSON and CSV."""

import csv
import io
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic_core import to_jsonable_python

from bot.insights.advice import Recommendation
from bot.insights.stats import Stats
from bot.render.escape import cell, markdown, plain, prose, shortened
from bot.render.insights.figures import FIXED_LATER, Headline, no_history, project_headlines, span, thread_headlines
from bot.render.insights.tables import FigureTable, tables
from bot.render.links import markdown_link

_MOST_ROWS = 40
_LONGEST_CELL = 200
_ROW_NAMES = ("start", "party", "gate", "rule", "login", "id", "role", "feature", "at")
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def as_text(stats: Stats, fetch: str, width: int) -> str:
    parts = [span(stats.period) if stats.has_history else "\n".join(no_history(stats, fetch))]
    parts += [_table_text(table, width) for table in _all_tables(stats)]
    if stats.recommendations:
        advice = [plain(f"- {_advice(recommendation, 'ALERT: ')}") for recommendation in stats.recommendations]
        parts.append("\n".join(["Recommendations", *advice]))
    if _shows_fixes(stats):
        parts.append(FIXED_LATER)
    return "\n\n".join(parts)


def as_markdown(stats: Stats, fetch: str) -> str:
    if stats.has_history:
        parts = [f"## morph, {span(stats.period)}"]
    else:
        parts = ["## morph", *map(prose, no_history(stats, fetch))]
    if stats.recommendations:
        advice = [f"- {prose(_advice(recommendation, 'Alert: '))}" for recommendation in stats.recommendations]
        parts.append("\n".join(advice))
    for table in _all_tables(stats):
        parts += [f"### {table.title}", _table_markdown(table)]
    if _shows_fixes(stats):
        parts.append(FIXED_LATER)
    return "\n\n".join(parts)


def as_json(stats: Stats, fetch: str) -> dict[str, Any]:
    notice = {} if stats.has_history else {"notice": " ".join(no_history(stats, fetch))}
    return {"version": 1, **notice, **to_jsonable_python(stats)}


def as_csv(stats: Stats) -> str:
    """A row for each value in the JSON, which is the shape that a pivot table takes."""
    page = io.StringIO()
    # Quotes keep a semicolon or a tab from starting a new cell, where a spreadsheet splits on those.
    writer = csv.writer(page, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(("section", "item", "figure", "value"))
    document = to_jsonable_python(stats)
    del document["last_recorded"]
    if not stats.has_history:
        del document["period"]
    as_data = cache(_as_data)
    for section, value in document.items():
        for row in _rows(value, section, "", ""):
            writer.writerow([as_data(field) if isinstance(field, str) else field for field in row])
    return page.getvalue()


def _advice(recommendation: Recommendation, alert_prefix: str) -> str:
    text = f"{recommendation.finding} {recommendation.action}"
    return alert_prefix + text if recommendation.alert else text


def _shows_fixes(stats: Stats) -> bool:
    return bool(stats.project and stats.project.unattended.fixed_later.of)


def _all_tables(stats: Stats) -> Iterator[FigureTable]:
    headlines: list[Headline] = []
    if stats.project:
        headlines += project_headlines(stats.project)
    if stats.threads:
        headlines += thread_headlines(stats.threads.all)
    if headlines:
        rows = [(headline.label, headline.value, headline.note) for headline in headlines]
        yield FigureTable("Summary", ("", ">", ""), rows)
    yield from map(_cut_short, tables(stats).values())


def _cut_short(table: FigureTable) -> FigureTable:
    title = table.title
    if len(table.rows) > _MOST_ROWS:
        title += f" (first {_MOST_ROWS} of {len(table.rows):,}; JSON and CSV have all)"
    rows = [[shortened(text, _LONGEST_CELL) for text in row] for row in table.rows[:_MOST_ROWS]]
    return FigureTable(title, table.columns, rows, table.urls)


def _table_text(table: FigureTable, width: int) -> str:
    # rich is slow to import, and the other commands that use this module can do without it.
    import rich.console
    import rich.table

    columns = [
        rich.table.Column(name, justify="right" if numeric else "left", overflow="fold")
        for name, numeric in zip(table.names, table.numeric, strict=True)
    ]
    grid = rich.table.Table(*columns, box=None, show_header=any(table.names), padding=(0, 0, 0, 2))
    for row in table.rows:
        grid.add_row(*map(plain, row))
    page = io.StringIO()
    rich.console.Console(file=page, width=width, color_system=None, markup=False, emoji=False).print(grid)
    return "\n".join((table.title, *(plain(line.rstrip()) for line in page.getvalue().splitlines())))


def _table_markdown(table: FigureTable) -> str:
    rows = [[cell(markdown(text)) for text in row] for row in table.rows]
    for row, url in zip(rows, table.urls, strict=False):
        row[0] = markdown_link(row[0], url)
    alignments = ["--:" if numeric else "---" for numeric in table.numeric]
    return "\n".join(f"| {' | '.join(row)} |" for row in (table.names, alignments, *rows))


def _rows(value: Any, section: str, item: str, figure: str) -> Iterator[tuple[Any, ...]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _rows(inner, section, item, f"{figure}.{key}" if figure else key)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for position, inner in enumerate(value, 1):
            name = f"{item} {_row_name(inner) or position}".lstrip()
            yield from _rows(inner, f"{section}.{figure}".rstrip("."), name, "")
    elif isinstance(value, list):
        for inner in value:
            yield section, item, figure, inner
    elif value is not None:
        yield section, item, figure, value


def _row_name(row: dict[str, Any]) -> str:
    if "pull" in row:
        return f"#{row['pull']}"
    return next((row[key] for key in _ROW_NAMES if key in row), "")


def _as_data(value: str) -> str:
    """A spreadsheet would run text that starts like a formula, even in quotes."""
    text = plain(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
