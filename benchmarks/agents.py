"""`morph run` with an agent that only sleeps and writes a file: speed-up, scheduling, and morph's own time."""

import argparse
import heapq
import json
import random
import tempfile
from pathlib import Path

from benchmarks.timing import MORPH, once, table
from tests.project import Project

AGENT = """case $MORPH_ROLE in
implementer) sleep "$(cat "seconds/$MORPH_TASKS")"; mkdir -p src; echo 'value = 1' > "src/$MORPH_TASKS.py" ;;
reviewer) echo '{"score": 1}' ;;
owner) echo PROCEED ;;
esac"""
WORKERS = 3


def timed(seconds, needs, workers):
    """The wall time of the whole command, with the reviews at its end."""
    tasks = [
        {"id": f"T{n}", "description": f"Step {n}", "files": [f"src/T{n}.py"], "dependsOn": [f"T{m}" for m in needs[n]]}
        for n in range(len(seconds))
    ]
    files = {f"seconds/T{n}": str(length) for n, length in enumerate(seconds)}
    files |= {".morph/features/work/spec.md": "# Work\n", ".morph/features/work/tasks.json": json.dumps(tasks)}
    with tempfile.TemporaryDirectory() as folder:
        Project(Path(folder)).commit(files)
        options = ["--agent-command", AGENT, "--thread", "parallel", "--max-concurrent", workers]
        return once([MORPH, "run", "work", *options], cwd=folder).seconds


def ideal(seconds, needs):
    """A list schedule with no overhead that, unlike morph, knows how long each task will take."""
    ahead = list(seconds)
    for task in reversed(range(len(seconds))):
        for earlier in needs[task]:
            ahead[earlier] = max(ahead[earlier], seconds[earlier] + ahead[task])
    waiting, running, done, clock = sorted(range(len(seconds)), key=lambda task: -ahead[task]), [], set(), 0
    while waiting or running:
        for task in [task for task in waiting if done.issuperset(needs[task])][: WORKERS - len(running)]:
            waiting.remove(task)
            heapq.heappush(running, (clock + seconds[task], task))
        clock, task = heapq.heappop(running)
        done.add(task)
    return clock


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="how long an average task takes")
    parser.add_argument("--graphs", type=int, default=3)
    options = parser.parse_args()

    few, many = (timed([0] * count, [[]] * count, 1) for count in (1, 31))
    table(["a run of one instant task", "each further task"], [[f"{few:.2f} s", f"{(many - few) / 30:.3f} s"]])

    one, three = (timed([options.seconds] * 9, [[]] * 9, workers) for workers in (1, WORKERS))
    row = [f"{options.seconds:g} s", f"{one:.1f} s", f"{three:.1f} s", f"{one / three:.2f}x"]
    table(["nine tasks of", "one worker", "three workers", "speed-up"], [row])

    rows = []
    for seed in range(options.graphs):
        chance = random.Random(seed)
        seconds = [round(options.seconds * chance.uniform(0.5, 1.5), 2) for _ in range(15)]
        needs = [[earlier for earlier in range(task) if chance.random() < 0.2] for task in range(15)]
        best, took = ideal(seconds, needs), timed(seconds, needs, WORKERS)
        rows.append([seed, f"{best:.1f} s", f"{took:.1f} s", f"{took / best - 1:+.1%}"])
    table(["random graph of 15 tasks", "ideal list schedule", "morph run", "difference"], rows)


if __name__ == "__main__":
    main()
