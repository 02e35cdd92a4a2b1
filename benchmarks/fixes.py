"""How many real holes the injection rules report, on commits that fixed one.

    python -m benchmarks.fixes CLONES [--part held-out] [--list FILE] [--show]

Each fix is turned around: the fix is the base, and its parent is the head. A hole counts as reported if that change
gets a finding of the fix's rule in one of the files that the fix edited. The fix itself should get no error. CLONES is
a folder with a clone of each repository at `owner+name`. None of their code is run.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.timing import table
from bot.check.scan import scan_trees
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.validators.registry import TREE_VALIDATORS

FIXES = Path(__file__).with_name("labelled") / "fixes.json"
COLUMNS = ("holes", "reported", "as errors", "reported without the lost escaper", "fixes with an error")


def findings_of(repo, base, head):
    changes = repo.changed(base, head)
    before, after = repo.tree(base), repo.tree(head)
    return [
        placed.finding
        for validator in TREE_VALIDATORS
        for placed in scan_trees(validator, changes, before, after, Settings())
    ]


def is_about(finding, fix):
    paths = {finding.path, *(hop.path for hop in finding.trace)}
    return finding.rule == fix["rule"] and not paths.isdisjoint(fix["paths"])


def score(fix, clones):
    """Returns the fix's row of the table, and the findings behind it."""
    folder = clones / fix["repo"].replace("/", "+")
    repo = Repo.open(folder / "repo" if (folder / "repo").is_dir() else folder)
    parent = repo.resolve(f"{fix['commit']}^")
    reported = [finding for finding in findings_of(repo, fix["commit"], parent) if is_about(finding, fix)]
    false_errors = [finding for finding in findings_of(repo, parent, fix["commit"]) if finding.is_error]
    outcomes = (
        True,
        bool(reported),
        any(finding.is_error for finding in reported),
        any("This change removes" not in finding.message for finding in reported),
        bool(false_errors),
    )
    return Counter(dict(zip(COLUMNS, map(int, outcomes), strict=True))), reported[:1] + false_errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--list", type=Path, default=FIXES)
    parser.add_argument("--part", choices=("tuned-on", "held-out"), default="tuned-on")
    parser.add_argument("--show", action="store_true", help="print what each fix gets")
    arguments = parser.parse_args()

    totals = defaultdict(Counter)
    for fix in json.loads(arguments.list.read_text()):
        if fix["part"] != arguments.part:
            continue
        start = time.process_time()
        row, findings = score(fix, arguments.clones)
        totals[fix["rule"]].update(row)
        if arguments.show:
            print(fix["repo"], fix["commit"][:7], *row.values(), f"{time.process_time() - start:.1f}s")
            for finding in findings:
                print(f"    {finding.severity} {finding.place}: {finding.message}")
    totals["all"] = sum(totals.values(), Counter())
    table(("rule", *COLUMNS), [(rule, *(row[column] for column in COLUMNS)) for rule, row in totals.items()])


if __name__ == "__main__":
    main()
