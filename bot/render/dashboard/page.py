"""Fills the template. Every value is escaped, and the page's own policy allows only its one style sheet."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bot.insights.stats import Stats
from bot.model.github.people import Level
from bot.render.dashboard.panels import progress_bar, project_bars, project_plots, thread_bars, trust_plot
from bot.render.escape import plain
from bot.render.insights import figures
from bot.render.insights.tables import tables
from bot.render.links import web_address

_HERE = Path(__file__).parent
_CHARTED_AUTHORS = 6


def dashboard_html(stats: Stats, name: str, fetch: str) -> str:
    templates = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style = (_HERE / "page.css").read_text("utf-8")
    templates.globals.update(figures=figures, web_address=web_address, progress_bar=progress_bar)
    bars = {}
    if stats.project:
        bars.update(project_bars(stats.project))
    if stats.threads:
        bars.update(thread_bars(stats.threads))
    charted = [author for author in stats.authors if author.pulls][:_CHARTED_AUTHORS]
    return templates.get_template("page.html").render(
        name=name,
        stats=stats,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        notice=figures.no_history(stats, fetch),
        tables=tables(stats),
        plots=project_plots(stats.project, stats.period) if stats.project else {},
        bars=bars,
        charted_authors=[(author, trust_plot(author, stats.period)) for author in charted],
        other_authors=stats.authors[len(charted) :],
        pull_urls={item.pull: item.url for item in stats.project.waiting} if stats.project else {},
        levels={level: level for level in Level},
    )


def _shown(value: object) -> object:
    if isinstance(value, float):
        return round(value, 2)
    return plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value
