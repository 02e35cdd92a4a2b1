"""Spreads work over all cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import Any, TypeVar

from bot.logs import is_verbose, start_logging

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 8
_CHUNKS_PER_WORKER = 16

_inherited: list[Callable[[int], Any]] = []


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result | None]:
    """Returns the results in order, as they come, with None for those that were lost because a worker died."""
    workers = min(_cores(), len(items), _MOST_WORKERS)
    method = _start_method()
    if workers < 2 or method is None:
        yield from map(work, items)
        return

    import multiprocessing

    context = multiprocessing.get_context(method)
    pool = futures.ProcessPoolExecutor(workers, context, initializer=start_logging, initargs=(is_verbose(),))
    remaining = len(items)
    try:
        for result in pool.map(work, items, chunksize=len(items) // (workers * _CHUNKS_PER_WORKER) + 1):
            remaining -= 1
            yield result
    except futures.BrokenExecutor:
        yield from [None] * remaining
    finally:
        pool.shutdown(cancel_futures=True)


def in_forks(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result | None]:
    """Works like `in_parallel`, for work that is too large to send to a worker. A fork inherits it instead."""
    if _start_method() != "fork":
        yield from map(work, items)
        return
    _inherited.append(lambda position: work(items[position]))
    try:
        yield from in_parallel(_run_inherited, range(len(items)))
    finally:
        _inherited.pop()


def _run_inherited(position: int) -> Any:
    return _inherited[-1](position)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_method() -> str | None:
    """Returns how to start worker processes, or None to do without.

    A fork can inherit a lock that another thread holds. A new interpreter imports from the current folder, which may be
    the repository under check, unless this one runs isolated. Where neither is safe, there are no workers.
    """
    if sys.platform == "linux" and threading.active_count() == 1:
        return "fork"
    return "spawn" if sys.flags.safe_path else None
