"""Compares `morph check --coverage` with diff-cover.

Usage: python -m benchmarks.coverage DIFF_COVER CLONE REPORT BASE... [--megabytes 100]

REPORT is what a real tool wrote for the clone's HEAD. It is laid over the change from each BASE. With `--megabytes`, an
lcov or Cobertura report is first grown to that size with copies of its own files, under other folders.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.cpu import cpu_seconds_of
from benchmarks.timing import MORPH, table

# Runs a command, and then prints the peak memory of its largest process in kilobytes.
WITH_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


def run(command, clone):
    seconds, ended = cpu_seconds_of([sys.executable, "-S", "-c", WITH_PEAK, *command], cwd=clone)
    return ended.stdout, f"{seconds:.2f} s, {int(ended.stderr.split()[-1]) / 1000:.0f} MB"


def grown(report, megabytes, folder):
    text = report.read_text()
    parts = re.fullmatch(r"(.*?<packages>)(.*)(</packages>.*)", text, re.DOTALL)
    start, files, end = parts.groups() if parts else ("", text, "")
    path = folder / report.name
    with path.open("w") as output:
        output.write(start + files)
        for copy in range(megabytes * 1_000_000 // len(files)):
            output.write(re.sub(r'(SF:|filename=")([^\n"]*?)(\w+\.\w+)(?=["\n])', rf"\1\2copy{copy}/c{copy}_\3", files))
        output.write(end)
    return path


def compare(options, report, base, scratch):
    output, morph_cost = run([MORPH, "check", "--base", base, "--coverage", report, "--format", "json"], options.clone)
    _, check_cost = run([MORPH, "check", "--base", base, "--format", "json"], options.clone)
    verdict = json.loads(output)
    ours = {file["path"]: (file["covered"], file["missed"]) for file in verdict["coverage_files"]}
    result = scratch / "diff-cover.json"
    _, peer_cost = run(
        [options.diff_cover, report, "--compare-branch", base, "--format", f"json:{result}"], options.clone
    )
    files = json.loads(result.read_text())["src_stats"]
    theirs = {path: (len(file["covered_lines"]), len(file["violation_lines"])) for path, file in files.items()}
    paths = ours.keys() | theirs.keys()
    differing = [
        f"{path}: {ours.get(path)} and {theirs.get(path)}" for path in paths if ours.get(path) != theirs.get(path)
    ]
    return (
        base,
        verdict["coverage"],
        f"{len(paths) - len(differing)} of {len(paths)}",
        check_cost,
        morph_cost,
        peer_cost,
        differing,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("diff_cover", "clone", "report"):
        parser.add_argument(name, type=Path)
    parser.add_argument("bases", nargs="+")
    parser.add_argument("--megabytes", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report = grown(options.report, options.megabytes, Path(scratch)) if options.megabytes else options.report
        rows = [compare(options, report, base, Path(scratch)) for base in options.bases]
    table(["base", "changed lines", "files that agree", "check", "with coverage", "diff-cover", "differences"], rows)


if __name__ == "__main__":
    main()
