"""Shows a run as it goes, on standard error: live in a terminal, and as plain lines in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from bot.agents.records import JournalEntry
from bot.model.runs import Run
from bot.render.escape import plain
from bot.render.runs import entry_line


class Lines:
    def note(self, text: str) -> None:
        # A terminal that has closed must not fail the run.
        with suppress(OSError):
            click.echo(plain(text), err=True)

    def recorded(self, run: Run, entry: JournalEntry | None) -> None:
        line = entry_line(entry) if entry else None
        if line:
            self.note(line)

    @contextmanager
    def working(self, label: str) -> Iterator[None]:
        yield


class Live(Lines):
    """A bar for the feature, and a row for each agent at work."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._whole = progress.add_task("", total=None)

    def note(self, text: str) -> None:
        self._progress.console.out(plain(text), highlight=False)

    def recorded(self, run: Run, entry: JournalEntry | None) -> None:
        super().recorded(run, entry)
        label = plain(f"{run.feature}: {run.done}/{run.total} tasks, {run.thread} thread {run.id}")
        self._progress.update(self._whole, description=label, total=run.total + 1, completed=run.done)

    @contextmanager
    def working(self, label: str) -> Iterator[None]:
        row = self._progress.add_task(plain(f"  {label}"), total=None)
        try:
            yield
        finally:
            self._progress.remove_task(row)


@contextmanager
def watcher() -> Iterator[Lines]:
    if not sys.stderr.isatty():
        yield Lines()
        return

    columns = TextColumn("{task.description}", markup=False), BarColumn(20), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield Live(progress)
