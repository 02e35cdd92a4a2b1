"""How long `morph trust backtest` takes on real histories: `python -m benchmarks.backtest CLONE...`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.timing import MORPH, table

LAST = 300
COUNTS = {
    "blocked": "Blocked",
    "auto_merged": "Merged unattended",
    "auto_merged_then_reverted": "Then reverted",
    "auto_merged_then_fixed": "Then fixed",
}


def processor_seconds():
    times = os.times()
    return times.children_user + times.children_system


def row(clone):
    started, used_before = time.perf_counter(), processor_seconds()
    command = [MORPH, "trust", "backtest", "--last", str(LAST), "--format", "json", "--repo", clone]
    result = json.loads(subprocess.check_output(command))
    times = (f"{time.perf_counter() - started:.1f} s", f"{processor_seconds() - used_before:.1f} s")
    return Path(clone).name, result["changes"], *times, *(result[key] for key in COUNTS)


if __name__ == "__main__":
    table(["Repository", "Changes", "Time", "Processor time", *COUNTS.values()], map(row, sys.argv[1:] or ["."]))
