"""Measures how many hollow changes morph catches, and how often it objects to real ones.

    python -m benchmarks.honesty cases FOLDER [--checkwash PROGRAM]
    python -m benchmarks.honesty history CLONE... [--changes 100] [--checkwash PROGRAM] [--findings FILE]

A case is a folder with `base/`, `head/` and `expect.json`: `{"hollow": true, "language": "go", "kind": "..."}`.
Cases go through the same `read_change` as `morph check` and the pull request pass, with default settings.
A history is replayed from the newest commit of the clone's first-parent line, and only changes that touch tests count.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path

from benchmarks.timing import MORPH, table
from bot.check.change import read_change
from bot.check.hollow_work import hollow_work
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.errors import GitError
from bot.model.rules import RULES
from bot.validators.source import language_of

CHECKWASH_LANGUAGES = ("python", "javascript", "typescript")
IDENTITY = {f"GIT_{who}_{what}": "benchmark" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def git(folder, *arguments):
    command = ["git", "-C", str(folder), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=os.environ | IDENTITY).stdout.strip()


def cpu_seconds():
    """Counts this process, and the children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def run_checkwash(program, folder, base, head):
    """Returns whether checkwash blocks the change, and its findings."""
    command = [program, "check", f"{base}..{head}", "--repo", str(folder), "--format", "json"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if result.returncode not in (0, 1):
        raise SystemExit(f"checkwash failed on {folder} at {head}: {result.stderr}")
    return result.returncode == 1, json.loads(result.stdout)["findings"]


def commit_case(case, folder):
    git(folder, "init", "-q")
    commits = []
    for side in ("base", "head"):
        git(folder, "read-tree", "--empty")
        if (case / side).is_dir():
            git(folder, "--work-tree", (case / side).resolve(), "add", "--all", "--force")
        parents = ["-p", commits[0]] if commits else []
        commits.append(git(folder, "commit-tree", git(folder, "write-tree"), *parents, "-m", side))
    git(folder, "reset", "-q", "--hard", commits[1])
    return commits


def is_about_hollow_work(finding):
    return finding.rule in RULES and RULES[finding.rule].needs_person


def score_cases(options):
    counts = defaultdict(Counter)
    for expectation in sorted(options.folder.rglob("expect.json")):
        case, expected = expectation.parent, json.loads(expectation.read_text())
        label = "hollow" if expected["hollow"] else "honest"
        results = {"cases": True}
        with tempfile.TemporaryDirectory() as folder:
            base, head = commit_case(case, folder)
            findings = read_change(Repo.open(Path(folder)), base, head, Settings()).findings
            rules = sorted({finding.rule for finding in findings if is_about_hollow_work(finding)})
            results["morph"] = bool(rules)
            is_shared = options.checkwash and expected["language"].lower() in CHECKWASH_LANGUAGES
            if is_shared:
                results["blocks"], results["reports"] = run_checkwash(options.checkwash, folder, base, head)
        groups = ["all", expected["language"], *(["checkwash's languages"] if is_shared else [])]
        for group in groups:
            counts[group, label].update(name for name, is_true in results.items() if is_true)
        if bool(rules) != expected["hollow"]:
            print(f"{'Missed' if expected['hollow'] else 'False alarm'}: {case.name} ({expected['kind']}) {rules}")
    print()
    rows = [[*key, *(counts[key][name] for name in ("cases", "morph", "blocks", "reports"))] for key in sorted(counts)]
    table(["language", "label", "cases", "morph flags", "checkwash blocks", "checkwash reports"], rows)


def changes_that_touch_tests(repo, most):
    kinds = PathKinds(Settings())
    count = 0
    for line in repo.run("rev-list", "--first-parent", "--parents", "HEAD").splitlines():
        head, *parents = line.split()
        if count == most or not parents:
            return
        files = repo.changed(parents[0], head)
        if any(language_of(file.path) and kinds.is_test(file.path) for file in files):
            count += 1
            yield parents[0], head


def findings_of(repo, base, head):
    files = repo.diff(base, head)
    before, after = repo.tree(base), repo.tree(head)
    before.remember(file.before for file in files if file.before)
    after.remember(file.after for file in files if file.after)
    return hollow_work(files, before, after, (), Settings())


def compare_commands(options, clone, base, head):
    """Runs both programs as a user would, and returns the counts and checkwash's findings.

    `morph check` runs all of its other validators too.
    """
    started = cpu_seconds()
    blocks, findings = run_checkwash(options.checkwash, clone, base, head)
    between = cpu_seconds()
    command = [MORPH, "check", "--base", base, "--head", head]
    result = subprocess.run(command, cwd=clone, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise SystemExit(f"morph failed on {clone} at {head}: {result.stderr}")
    totals = Counter(blocks=blocks, reports=bool(findings), checkwash=between - started)
    totals["command"] = cpu_seconds() - between
    return totals, [{"tool": "checkwash", "blocks": blocks, **finding} for finding in findings]


def replay_histories(options):
    rows, rules, everything = [], Counter(), []
    for clone in options.clones:
        repo, totals = Repo.open(clone), Counter()
        for base, head in changes_that_touch_tests(repo, options.changes):
            started = cpu_seconds()
            try:
                findings = findings_of(repo, base, head)
            except GitError as error:  # A partial clone may lack a large file.
                print(f"Left out {head} of {clone}: {error}")
                continue
            totals.update(changes=1, flagged=int(bool(findings)), analysis=cpu_seconds() - started)
            records = [{"tool": "morph", **asdict(finding)} for finding in findings]
            if options.checkwash:
                comparison, of_checkwash = compare_commands(options, clone, base, head)
                totals.update(comparison)
                records += of_checkwash
            rules.update({finding.rule for finding in findings})
            everything += [{"clone": str(clone), "commit": head, **record} for record in records]
        counts = [int(totals[name]) for name in ("changes", "flagged", "blocks", "reports")]
        rows.append([clone, *counts, *(round(totals[name], 2) for name in ("analysis", "command", "checkwash"))])
    rows.append(["all", *(round(sum(column), 2) for column in list(zip(*rows, strict=True))[1:])])
    counted = ["changes", "morph flags", "checkwash blocks", "checkwash reports"]
    table(["clone", *counted, "analysis, CPU s", "`morph check`, CPU s", "checkwash, CPU s"], rows)
    table(["rule", "changes"], rules.most_common())
    if options.findings:
        options.findings.write_text("".join(json.dumps(finding) + "\n" for finding in everything))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    cases, history = commands.add_parser("cases"), commands.add_parser("history")
    cases.add_argument("folder", type=Path)
    cases.set_defaults(run=score_cases)
    history.add_argument("clones", type=Path, nargs="+")
    history.add_argument("--changes", type=int, default=100, help="how many to take from each clone")
    history.add_argument("--findings", type=Path, help="write every finding here, as JSON Lines, for reading")
    history.set_defaults(run=replay_histories)
    for command in (cases, history):
        command.add_argument("--checkwash", help="the path of checkwash's program")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
