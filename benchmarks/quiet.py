"""How often the validators raise an error in well-kept repositories.

    python -m benchmarks.quiet REPOSITORY... [--list] [--rules PATTERN]

Runs `morph check --all` on each repository's HEAD. Lines are those of files in the languages that morph parses,
vendored and generated ones aside. `--list` prints each finding, so that it can be read and judged.
`--rules` keeps only the rules whose names match a regular expression.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.timing import MORPH, table
from bot.check.scan import is_foreign
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.validators.source import is_code


def git(repository, *args):
    return subprocess.run(["git", *args], cwd=repository, check=True, capture_output=True, text=True).stdout


def lines_of_code(repository):
    kinds = PathKinds(Settings())
    counts = (row.split("\0") for row in git(repository, "grep", "-I", "-z", "--count", "", "HEAD").splitlines())
    paths = ((name.removeprefix("HEAD:"), int(count)) for name, count in counts)
    return sum(count for path, count in paths if is_code(path) and not is_foreign(path, kinds))


def findings_in(repository):
    command = [MORPH, "check", "--all", "--head", "HEAD", "--format", "json", "--repo", repository]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode not in (0, 1) or not answer.stdout:
        raise SystemExit(answer.stderr)
    return json.loads(answer.stdout)["findings"]


def row(name, commit, lines, errors, warnings):
    rules = ", ".join(f"{count} {rule}" for rule, count in Counter(error["rule"] for error in errors).most_common())
    return name, commit, f"{lines:,}", len(errors), f"{len(errors) / lines * 100_000:.1f}", warnings, rules


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--rules", default="", metavar="PATTERN")
    arguments = parser.parse_args()

    rows, all_findings, all_errors, all_lines, all_warnings = [], [], [], 0, 0
    for repository in arguments.repositories:
        findings = [finding for finding in findings_in(repository) if re.search(arguments.rules, finding["rule"])]
        lines = lines_of_code(repository)
        errors = [finding for finding in findings if finding["severity"] == "error"]
        commit = git(repository, "rev-parse", "--short=7", "HEAD").strip()
        rows.append(row(repository.name, commit, lines, errors, len(findings) - len(errors)))
        all_findings += [finding | {"in": repository} for finding in findings]
        all_errors += errors
        all_lines += lines
        all_warnings += len(findings) - len(errors)
    header = ["repository", "commit", "lines", "errors", "per 100,000 lines", "warnings", "errors by rule"]
    table(header, [*rows, row("all", "", all_lines, all_errors, all_warnings)])
    if arguments.list:
        for finding in all_findings:
            print("{in}/{path}:{line}: {severity}: {rule}: {message}".format_map(finding))


if __name__ == "__main__":
    main()
