"""Runs a real feature by replaying its authors' changes: python -m benchmarks.real_features CLONE FOLDER.

The run starts from the commit before the feature's tasks were written, with the tasks open. Each file that the authors
changed until they last ticked a task goes, whole, to the first task that names it, or else to the task whose words fit
it best. The agent reports a task that gets no file as already done, and never answers feedback. The scripted reviewers
accept everything, and the project's tests are not run.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.timing import MORPH, table
from bot.agents.commits.deliverables import is_named
from bot.agents.domains import terms_of
from bot.agents.schedule import for_agents
from bot.agents.task_kinds import TaskKind, kind_of
from bot.check.line_changes import read_line_changes
from bot.check.specs.features import find_feature
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.specs.places import Locator
from tests.project import Project

AGENT = """case $MORPH_ROLE in
implementer)
  if [ -f "{plan}/$MORPH_TASKS" ]; then
    git --literal-pathspecs restore --source {end} --staged --worktree --pathspec-from-file "{plan}/$MORPH_TASKS"
    echo 'Done.'
  elif grep -q 'This task checks something'; then echo 'The authors ticked this check.'; echo PASSED
  else echo 'ALREADY DONE'; fi ;;
reviewer) echo '{{"score": 1}}' ;;
owner) echo PROCEED ;;
esac"""
KINDS = PathKinds(Settings())


def prepare(project, clone, folder):
    """Commits the starting point, and returns the authors' last commit."""
    source = Repo.open(clone)
    (project.path / ".git/objects/info/alternates").write_text(f"{source.common_dir}/objects\n")
    task_files = [f"{folder}/{name}" for name in ("tasks.md", "*PLAN.md", "*SUMMARY.md")]
    log = ("--no-literal-pathspecs", "log", "--first-parent", "--diff-filter=AM", "--format=%H")
    history = source.run(*log, "--", *task_files).split()
    if not history:
        raise SystemExit(f"No commit of this repository has tasks in {folder}.")
    project.git("reset", "--quiet", "--hard", f"{history[-1]}^")
    project.git("checkout", history[0], "--", folder)
    for summary in (project.path / folder).glob("*SUMMARY.md"):
        summary.unlink()
    was_ticked = False
    for tasks in (project.path / folder).glob("tasks.md"):
        was_ticked = "[x]" in tasks.read_text().lower()
        tasks.write_text(re.sub(r"\[[xX]\]", "[ ]", tasks.read_text()))
    project.commit({})
    if was_ticked:
        return history[0]
    return archiving_commit(source, folder) or history[0]


def archiving_commit(source, folder):
    """Some authors commit the work, the ticks and the move to the archive at once."""
    return source.run(
        "log", "-1", "--first-parent", "--diff-filter=D", "--format=%H", "--", f"{folder}/tasks.md"
    ).strip()


def fit(edit, task):
    """Returns how well a changed file fits a task: first by being of the sort that it asks for, and then by words."""
    is_for_tests = bool(re.search(r"(?i)\btests?\b|test\w*\.", task.description))
    is_for_docs = bool(re.search(r"(?i)\bdocs?\b|\bdocument|readme|changelog|\.md\b", task.description))
    is_same_sort = KINDS.is_test(edit.path) == is_for_tests and KINDS.is_doc(edit.path) == is_for_docs
    asked = set(terms_of(f"{task.description} {task.details}"))
    written = set(terms_of(" ".join([edit.path, *edit.added, *edit.removed])))
    return is_same_sort, len(asked & set(terms_of(edit.path))) + len(asked & written) / (1 + len(asked))


def share_out(repo, feature, end):
    """Returns the paths that each task changes, by its id."""
    locator = Locator(Settings())
    files = repo.changed("HEAD", end)
    files = [file for file in files if not locator.top_of(file.path) and not locator.standing_at(file.path)]
    tasks = [task for task in for_agents(feature) if kind_of(task, feature) is TaskKind.CHANGE]
    shares = defaultdict(list)
    for edit in read_line_changes(repo, files):
        naming = [task for task in tasks if is_named(edit.path, task) or edit.path in task.description]
        if naming:
            shares[naming[0].id].append(edit.path)
        elif not KINDS.is_protected(edit.path) and not edit.path.startswith(".planning/"):
            shares[max(tasks, key=lambda task: fit(edit, task)).id].append(edit.path)
    return shares


def replay(clone, folder):
    with tempfile.TemporaryDirectory() as scratch:
        project, plan = Project(Path(scratch, "project")), Path(scratch, "plan")
        try:
            end = prepare(project, clone, folder)
        except subprocess.CalledProcessError as error:
            raise SystemExit(f"The feature's starting point cannot be checked out:\n{error.stderr}") from None
        repo = Repo.open(project.path)
        plan.mkdir()
        for task_id, paths in share_out(repo, find_feature(repo.tree("HEAD"), folder), end).items():
            (plan / task_id).write_text("\n".join(paths))
        options = ["--agent-command", AGENT.format(plan=plan, end=end), "--thread", "base", "--format", "json"]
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
    row = {
        "status": run["status"],
        "tasks done": f"{run['done']} of {run['total']}",
        "left for a person": len(run["left"]),
        "turns": turns.total(),
        "repeated turns": turns.total() - len(turns),
    }
    table(list(row), [row.values()])
    print(run["reason"])


if __name__ == "__main__":
    main()
