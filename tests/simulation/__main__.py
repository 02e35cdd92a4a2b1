"""The long run: `python -m tests.simulation --histories 10000`."""

import gc
import logging
import os
import time
import traceback
from collections import Counter

import click

from tests.simulation.history import FLOORS, play, shortest_failure
from tests.simulation.violation import Violation


@click.command()
@click.option("--histories", default=1000, show_default=True)
@click.option("--floor", type=click.Choice(list(FLOORS)), default="memory", show_default=True)
@click.option("--seed", "first_seed", default=0, show_default=True, help="The first history's. Then it counts up.")
@click.option("--shrink/--no-shrink", default=True, help="Whether to look for a shorter history when one fails.")
def main(histories, floor, first_seed, shrink):
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    logging.disable()
    gc.set_threshold(100_000)
    reaching, times, failures = Counter(), Counter(), 0
    for seed in range(first_seed, first_seed + histories):
        try:
            reached = +play(floor, seed).reached
        except Violation as violation:
            failures += 1
            told = shortest_failure(floor, seed, violation) if shrink else violation
            click.echo(f"Seed {seed} failed:\n{''.join(traceback.format_exception(told, limit=0, chain=False))}")
        else:
            reaching.update(reached.keys())
            times.update(reached)
    click.echo("| Reached | Histories | Times |\n|---|--:|--:|")
    for name in sorted(times):
        click.echo(f"| {name} | {reaching[name]:,} | {times[name]:,} |")
    seconds = time.process_time()
    click.echo(f"\n{histories - failures:,} histories passed and {failures} failed, in {seconds:.0f} s of CPU time.")
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
