"""Runs a real feature by replaying its authors' changes: python -m benchmarks.real_features CLONE FOLDER.

The run starts from the commit before the feature's task list was written, with the list unticked. What the authors
changed until the list last changed is cut into top-level blocks, such as functions. Each block goes to the task that
fits it best. The scripted reviewers accept everything, and the project's tests are not run.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks.timing import MORPH, table
from bot.agents.commits.deliverables import is_named
from bot.agents.domains import terms_of
from bot.agents.schedule import Schedule, for_agents
from bot.agents.task_kinds import TaskKind, kind_of
from bot.check.features import find_feature
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.specs.places import Locator
from tests.project import Project

AGENT = """case $MORPH_ROLE in
implementer)
  if [ -s "{plan}/$MORPH_TASKS" ]; then {python} -IS {plan}/apply.py "{plan}/$MORPH_TASKS"
  else echo 'The authors ticked this check.'; echo PASSED; fi ;;
reviewer) echo '{{"score": 1}}' ;;
owner) echo PROCEED ;;
esac"""
APPLY = """import json, pathlib, sys
files = json.load(open(sys.argv[1]))
for name, text in files.items():
    path = pathlib.Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode("latin-1")) if text is not None else path.unlink()
print("Done." if files else "ALREADY DONE")
"""
LINE_START = re.compile(r"(?<=\n)")
BLOCK_START = re.compile(
    r"(?<=\n\n)(?=(?:func|type|def|class|export|function|async|interface|describe|it|test|#+)\b|##|//|/\*|@)"
)


@dataclass(eq=False)
class Piece:
    """A stretch of a file, before and after the authors' change."""

    path: str
    old: str
    new: str
    task: str | None = None


def prepare(project, clone, folder):
    """Commits the starting point, and returns the authors' last commit."""
    source = Repo.open(clone)
    (project.path / ".git/objects/info/alternates").write_text(f"{source.common_dir}/objects\n")
    history = source.run("log", "--first-parent", "--diff-filter=AM", "--format=%H", "--", f"{folder}/tasks.md").split()
    project.git("reset", "--quiet", "--hard", f"{history[-1]}^")
    project.git("checkout", history[0], "--", folder)
    tasks = (project.path / folder / "tasks.md").read_text()
    project.commit({f"{folder}/tasks.md": re.sub(r"\[[xX]\]", "[ ]", tasks)})
    return history[0]


def pieces_of(repo, file):
    blobs = {blob.id: (blob.data or b"").decode("latin-1") for blob in repo.blobs(file.versions, 10**8)}
    start = LINE_START if file.before and file.path.endswith((".md", ".yaml", ".yml")) else BLOCK_START
    old, new = (start.split(blobs[side.blob]) if side else [] for side in (file.before, file.after))
    for edit, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        before, after = old[old_start:old_end], new[new_start:new_end]
        if edit == "insert" and start is BLOCK_START:
            yield from (Piece(file.path, "", block) for block in after)
        else:
            yield Piece(file.path, "".join(before), "".join(after))


def share_out(pieces, tasks):
    """Every task first takes the piece that fits it best. The other pieces then go to the task that fits them best."""
    kinds = PathKinds(Settings())
    asked = {task.id: set(terms_of(f"{task.description} {task.details}")) for task in tasks}
    fits = {}
    for piece in pieces:
        changed = set(piece.old.splitlines()) ^ set(piece.new.splitlines())
        terms = set(terms_of(" ".join([piece.path, *changed])))
        is_doc = kinds.is_doc(piece.path) or "openapi" in piece.path
        for task in tasks:
            for_tests = bool(re.search(r"(?i)\btests?\b|test\w*\.", task.description))
            for_docs = bool(re.search(r"(?i)\bdocs?\b|\bdocument|readme|changelog|\.md\b", task.description))
            is_same_sort = (kinds.is_test(piece.path), is_doc) == (for_tests, for_docs)
            named = is_named(piece.path, task) or piece.path in task.description
            if named or not kinds.is_protected(piece.path):
                overlap = len(terms & asked[task.id]) / (1 + len(asked[task.id]))
                fits[piece, task.id] = 2 * named + is_same_sort + overlap
    ranked = sorted(fits, key=fits.get, reverse=True)
    served = set()
    for piece, task in ranked:
        if not piece.task and task not in served and fits[piece, task] > 1 and not kinds.is_generated(piece.path):
            piece.task = task
            served.add(task)
    for piece, task in ranked:
        piece.task = piece.task or task
    manifests = [piece.task for piece in pieces if kinds.is_manifest(piece.path)]
    for piece in pieces:
        if manifests and (kinds.is_lock(piece.path) or kinds.is_manifest(piece.path)):
            piece.task = manifests[0]


def write_plan(plan, repo, feature, end):
    """Writes, for each task that changes files, what those files hold after its turn."""
    locator = Locator(Settings())
    files = repo.changed("HEAD", end)
    files = [file for file in files if not locator.top_of(file.path) and not locator.standing_at(file.path)]
    pieces = {file.path: list(pieces_of(repo, file)) for file in files}
    deleted = {file.path for file in files if not file.after}
    todo = for_agents(feature)
    tasks = [task for task in todo if kind_of(task, feature) is TaskKind.CHANGE]
    share_out([piece for own in pieces.values() for piece in own if piece.old != piece.new], tasks)
    (plan / "apply.py").write_text(APPLY)
    schedule, done = Schedule(feature.tasks, todo, workers=1), set()
    while task := schedule.take():
        schedule.finish(task)
        done.add(task.id)
        contents = {}
        for path, own in pieces.items():
            if any(piece.task == task.id for piece in own):
                text = "".join(piece.new if piece.task in done else piece.old for piece in own)
                contents[path] = None if path in deleted else text
        if task in tasks:
            (plan / task.id).write_text(json.dumps(contents))


def replay(clone, folder):
    with tempfile.TemporaryDirectory() as scratch:
        project, plan = Project(Path(scratch, "project")), Path(scratch, "plan")
        end = prepare(project, clone, folder)
        repo = Repo.open(project.path)
        plan.mkdir()
        write_plan(plan, repo, find_feature(repo.tree("HEAD"), folder), end)
        options = [
            "--agent-command",
            AGENT.format(plan=plan, python=sys.executable),
            "--thread",
            "base",
            "--format",
            "json",
        ]
        finished = subprocess.run([MORPH, "run", folder, *options], cwd=project.path, capture_output=True, text=True)
        if not finished.stdout:
            raise SystemExit(finished.stderr)
        return json.loads(finished.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("folder", help="the feature's folder, before any archiving")
    options = parser.parse_args()
    run = replay(options.clone, options.folder)
    turns = Counter(turn["tasks"][0] for turn in run["turns"] if turn["role"] == "implementer")
    row = [
        run["status"],
        f"{run['done']} of {run['total']}",
        len(run["left"]),
        turns.total(),
        turns.total() - len(turns),
    ]
    table(["status", "tasks done", "left for a person", "turns", "repeated turns"], [row])
    print(run["reason"])


if __name__ == "__main__":
    main()
