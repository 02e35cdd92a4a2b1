"""Runs `morph prove` on a project's latest fixes, and sets its CPU time beside the test suite's and mutmut's.

Usage: python -m benchmarks.prove CLONE COMMAND [--fixes 10] [--prepare COMMAND] [--mutmut COMMAND]

The clone's dependencies must be installed. Each fix is checked out in it by force, so use a clone that you can spare.
"""

import argparse
import json
import re
import shutil
import subprocess
from pathlib import Path

from benchmarks.cpu import cpu_seconds_of
from benchmarks.timing import MORPH, table
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.validators.languages import language_of

KINDS = PathKinds(Settings())


def git(clone, *args):
    return subprocess.run(["git", *args], cwd=clone, check=True, capture_output=True, text=True).stdout


def fixes(clone):
    """Yields the commits that call themselves a fix and change both tests and source, newest first."""
    log = git(clone, "log", "origin/HEAD", "--no-merges", "--format=%x00%h %s", "--name-only")
    for entry in log.split("\0")[1:]:
        title, *paths = filter(None, entry.splitlines())
        code = [path for path in paths if language_of(path)]
        if re.search(r"\bfix", title, re.IGNORECASE) and any(map(KINDS.is_test, code)):
            sources = list(filter(KINDS.is_source, code))
            if sources:
                yield title.split()[0], sources


def mutmut_seconds(clone, command, sources):
    """mutmut starts afresh, as it would in CI, and mutates only the files that the fix changes."""
    only = "\n    ".join(sources)
    (clone / "setup.cfg").write_text(f"[mutmut]\nsource_paths={sources[0].split('/')[0]}\nonly_mutate={only}\n")
    try:
        seconds, ended = cpu_seconds_of(command, cwd=clone, shell=True)
    finally:
        shutil.rmtree(clone / "mutants", ignore_errors=True)
        (clone / "setup.cfg").unlink()
    return "did not finish" if ended.returncode else f"{seconds:.1f}"


def measure(options, commit, sources):
    clone = options.clone
    (clone / ".morph").mkdir(exist_ok=True)
    (clone / ".morph/config.yml").write_text(json.dumps({"tests": {"command": options.command}}))
    git(clone, "checkout", "--quiet", "--force", commit)
    subprocess.run(options.prepare, cwd=clone, shell=True, check=True)
    suite_seconds, suite = cpu_seconds_of(options.command, cwd=clone, shell=True)
    if suite.returncode:
        print(f"{commit} is passed over: its own tests fail with today's tools.", flush=True)
        return None
    seconds, ended = cpu_seconds_of([MORPH, "prove", "--base", "HEAD^", "--jobs", "1", "--format", "json"], cwd=clone)
    proof = json.loads(ended.stdout)
    answers = [f"{row['name']}: {row.get('reason', row['tested'])}" for row in proof["functions"]]
    mutmut = mutmut_seconds(clone, options.mutmut, sources) if options.mutmut else ""
    without_change = proof.get("reason", proof["fails_without_change"])
    return commit, without_change, ", ".join(answers), f"{suite_seconds:.1f}", f"{seconds:.1f}", mutmut


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("command", help="runs the tests")
    parser.add_argument("--fixes", type=int, default=10)
    parser.add_argument("--prepare", default="true", help="is run after each checkout")
    parser.add_argument("--mutmut", help="such as `.venv/bin/mutmut run`")
    options = parser.parse_args()
    rows = []
    for commit, sources in fixes(options.clone):
        if len(rows) < options.fixes and (row := measure(options, commit, sources)):
            rows.append(row)
    table(["fix", "fails without it", "functions tested", "suite", "morph prove", "mutmut"], rows)


if __name__ == "__main__":
    main()
