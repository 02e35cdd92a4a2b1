"""Times whole processes, and prints what it finds as Markdown."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

MORPH = str(Path(sys.executable).with_name("morph"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """Peak resident memory of the largest process."""
    cpu_seconds: float
    """User and system time, with that of all child processes."""


def once(command, ok=(0,), **options):
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in ok:
        raise SystemExit(f"{command} exited with {process.returncode}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def median(command, runs=5, ok=(0,), **options):
    """The median of several runs, after one to warm the caches."""
    costs = [once(command, ok, **options) for _ in range(runs + 1)][1:]
    return Cost(
        seconds=statistics.median(cost.seconds for cost in costs),
        megabytes=max(cost.megabytes for cost in costs),
        cpu_seconds=statistics.median(cost.cpu_seconds for cost in costs),
    )


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()
