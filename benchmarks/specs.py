"""Checks the reading of specs against clones of real repositories.

python -m benchmarks.specs counts CLONE...            task counts against a plain count, and every error
python -m benchmarks.specs archive OPENSPEC CLONE...  `morph feature archive` against that `openspec` program
python -m benchmarks.specs citations CLONE...         a seeded sample of attributed citations, to be read
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from bot.check.specs.feature_status import ProjectFiles
from bot.check.specs.features import findings_of, read_features
from bot.check.specs.trace import trace_features
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.errors import MorphError
from bot.model.files import Tree, text_of
from bot.model.limits import DOCUMENT_BYTES
from bot.model.specs.features import Feature, Layout
from bot.onboarding.features import archive

CHANGES_PER_CLONE = 30
CITATIONS_PER_CLONE = 20
ARCHIVED = re.compile(r"openspec/changes/archive/(\d{4}-\d\d-\d\d-([^/]+))/specs/")


def counts(*clones: str) -> None:
    for clone in clones:
        tree = Repo.open(Path(clone)).tree("HEAD")
        features = read_features(tree, Settings())
        differing = 0
        for feature in features:
            counted = len(feature.tasks), sum(task.done for task in feature.tasks)
            if counted != plain_count(tree, feature):
                differing += 1
                print(f"  {feature.path}: {counted}, but a plain count gives {plain_count(tree, feature)}")
            for finding in findings_of(tree, feature, Settings()):
                if finding.is_error:
                    print(f"  {finding.path}:{finding.line}: {finding.message}")
        tasks = sum(len(feature.tasks) for feature in features)
        roots = {feature.path.rpartition("/")[0] for feature in features}
        print(f"{clone}: {len(features)} features in {sorted(roots)}, {tasks} tasks, {differing} counts differ")


def plain_count(tree: Tree, feature: Feature) -> tuple[int, int]:
    """Counts closing tags, or boxes, without any of morph's readers."""
    total = done = 0
    for path, blob in tree.read(feature.blobs, DOCUMENT_BYTES).items():
        text = text_of(blob.data or b"")
        if feature.layout is Layout.GSD and path.endswith("PLAN.md"):
            total += text.count("</task>")
            done += text.count("</task>") if path.replace("PLAN.md", "SUMMARY.md") in feature.blobs else 0
        elif path == f"{feature.path}/tasks.md":
            marks = re.findall(r"^\s*[-*] \[([ xX~-])\]", text, re.MULTILINE)
            total, done = len(marks), sum(mark in "xX" for mark in marks)
    return total, done


def archives(openspec: str, *clones: str) -> None:
    outcomes = Counter[str]()
    for clone in clones:
        changes = list(changes_before_archiving(Repo.open(Path(clone))))
        for name, files in random.Random(1).sample(changes, min(len(changes), CHANGES_PER_CLONE)):
            theirs, ours = after_archiving(files, name, openspec), after_archiving(files, name, None)
            if ours != theirs:
                outcome = "differ"
                print(f"  {clone} {name}: {[path for path in ours | theirs if ours.get(path) != theirs.get(path)]}")
            else:
                outcome = "both refuse" if ours == files else "byte-equal"
            outcomes[outcome] += 1
    print(dict(outcomes))


def changes_before_archiving(repo: Repo) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Yields each archived change made active again, with the living specs of the commit before its archiving."""
    log = repo.run("log", "--no-renames", "--diff-filter=A", "--name-only", "--format=%x00%H", "--", "openspec/changes")
    for entry in log.split("\0")[1:]:
        commit = entry.split()[0]
        for folder, name in sorted(set(ARCHIVED.findall(entry))):
            after, before = repo.tree(commit), repo.tree(repo.find(f"{commit}^"))
            source = f"openspec/changes/archive/{folder}"
            blobs = after.read(after.files(source), DOCUMENT_BYTES)
            living = ["openspec" + path.removeprefix(source) for path in blobs if path.startswith(f"{source}/specs/")]
            blobs |= before.read(living, DOCUMENT_BYTES)
            yield (
                name,
                {path.replace(source, f"openspec/changes/{name}"): blob.data or b"" for path, blob in blobs.items()},
            )


def after_archiving(files: dict[str, bytes], name: str, openspec: str | None) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        root = Path(folder)
        for path, data in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
        if openspec:
            offline = {
                "PATH": os.environ["PATH"],
                "HOME": home,
                "OPENSPEC_TELEMETRY": "0",
                "DO_NOT_TRACK": "1",
                "CI": "1",
            }
            subprocess.run(
                [openspec, "archive", name, "--yes"], cwd=root, env=offline, capture_output=True, check=False
            )
        else:
            try:
                archive(ProjectFiles(root, None), name, datetime.now().astimezone(), force=True, skip_specs=False)
            except MorphError:
                print(f"  morph refuses {name}")
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def citations(*clones: str) -> None:
    """Needs clones with a working tree. It prints each line with the requirement that morph takes it to cite."""
    for clone in clones:
        project = ProjectFiles.open(Path(clone))
        traces = trace_features(project.tree, project.repo, Settings())
        rows = [(trace.feature.name, row) for trace in traces for row in trace.requirements]
        cited = [(name, row, cite) for name, row in rows for cite in row.citations if cite.id == row.requirement.id]
        untold = {(cite.path, cite.line, cite.id) for _, row in rows for cite in row.uncertain}
        print(f"{clone}: {len(cited)} attributed, {len(untold)} not", dict(Counter(cite.basis for *_, cite in cited)))
        for name, row, cite in random.Random(1).sample(cited, min(len(cited), CITATIONS_PER_CLONE)):
            line = text_of(Path(clone, cite.path).read_bytes()).split("\n")[cite.line - 1].strip()
            print(f"  {cite.path[-50:]}:{cite.line} {cite.case[:50]} | {line[:150]}")
            print(f"    -> {name} {cite.id} ({cite.basis}): {row.requirement.text[:130]}")


if __name__ == "__main__":
    {"counts": counts, "archive": archives, "citations": citations}[sys.argv[1]](*sys.argv[2:])
