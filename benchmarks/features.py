"""What a thousand features cost: listing them, and checking a pull request that touches one.

    python -m benchmarks.features [FOLDER ...]

The features are generated, at the median size of public Spec Kit features. Given folders of real repositories, it also
lists a thousand copies of the features in those.
"""

import itertools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import MORPH, median, table
from bot.check.specs.features import read_features
from bot.check.specs.folder import FolderTree

MANY = 1_000
TASKS = 42
PROSE = "The service keeps each page's cursor with the query, so that a client can resume where it stopped. "


def documents(number):
    def task(index):
        heading = f"\n## Phase {index // 7 + 1}\n\n**Goal**: {PROSE}\n\n" if index % 7 == 1 else ""
        after = f" (depends on T{index - 2:03})" if index % 5 == 0 else ""
        parallel = "[P] " if index % 3 else ""
        return f"{heading}- [ ] T{index:03} {parallel}[US1] In `src/f{number}/m{index}.py`: {PROSE}{after}\n"

    notes = "".join(f"- Note {index} on feature {number}: {PROSE}\n" for index in range(40))
    requirements = "".join(f"- **FR-{index:03}**: It MUST hold that {PROSE}\n" for index in range(1, 21))
    return {
        "spec.md": f"# Feature {number}\n\n## Requirements\n\n{requirements}\n## Scenarios\n\n{notes * 2}",
        "tasks.md": f"# Tasks\n{''.join(map(task, range(1, TASKS + 1)))}\n## Notes\n\n{notes}",
        **{name: f"# {name}\n\n{notes}" for name in ("plan.md", "research.md", "data-model.md", "contracts/api.md")},
    }


def git(root, *args):
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *args], cwd=root, check=True, capture_output=True)


def commit(root, message):
    git(root, "add", "--all")
    git(root, "commit", "--message", message)


def write(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


def generated(root, count):
    """`count` features on main, and a branch that implements one task of the first."""
    for number in range(1, count + 1):
        for name, text in documents(number).items():
            write(root, f"specs/{number:04}-feature/{name}", text)
    git(root, "init", "--initial-branch", "main")
    commit(root, "Add the features")
    git(root, "switch", "--create", "work")
    write(root, "specs/0001-feature/tasks.md", documents(1)["tasks.md"].replace("[ ]", "[x]", 1))
    write(root, "src/f1/m1.py", "PAGE_SIZE = 50\n")
    commit(root, "feat(0001): set the page size")
    git(root, "gc", "--quiet")
    return root


def copied(root, sources):
    features = [
        (source, feature) for source in sources for feature in read_features(FolderTree(source)) if feature.tasks
    ]
    for number, (source, feature) in zip(range(MANY), itertools.cycle(features)):
        shutil.copytree(source / feature.path, root / f"{feature.path}-{number}")
    git(root, "init", "--initial-branch", "main")
    commit(root, "Add the features")
    return root


def main(sources):
    with tempfile.TemporaryDirectory() as scratch:
        one, many = generated(Path(scratch, "one"), 1), generated(Path(scratch, "many"), MANY)
        check = [MORPH, "check", "--base", "main", "--head", "work", "--repo"]
        alone, among_many = (median([*check, root], runs=15).seconds for root in (one, many))
        table(
            ["`morph check`, one feature touched", "seconds", "ratio"],
            [
                ["1 feature", f"{alone:.3f}", "1.00"],
                [f"{MANY:,} features", f"{among_many:.3f}", f"{among_many / alone:.2f}"],
            ],
        )
        roots = {"generated": many} | ({"real": copied(Path(scratch, "real"), sources)} if sources else {})
        costs = {name: median([MORPH, "feature", "list", "--repo", root], runs=3) for name, root in roots.items()}
        table(
            [f"`morph feature list`, {MANY:,} features", "seconds", "MB"],
            [[name, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"] for name, cost in costs.items()],
        )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
