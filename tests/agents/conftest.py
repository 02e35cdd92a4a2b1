import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.agents.features import FOLDER, NO_REVIEWERS, feature, score

USUAL = {"implementer": "$WORK", "reviewer": score(0.95, "Fine."), "owner": "echo PROCEED"}


class Crew:
    """A repository with a feature on main, and a scripted agent to run on it."""

    def __init__(self, project, home):
        self.project, self.home = project, home
        for name in ("script", "calls", "counts"):
            (home / name).mkdir(parents=True)
        self.command = shlex.join(["exec", "sh", str(Path(__file__).with_name("scripted.sh")), str(home)])
        self.follows()

    def has(self, tasks=1, files=None):
        """The team has no reviewers unless `files` gives it some, since their turns take most of a short run."""
        self.project.commit({"README.md": "A shop.\n", **NO_REVIEWERS, **feature(tasks), **(files or {})})
        return self

    def follows(self, **script):
        """Each keyword is an agent's name, a task or a role. Its value is a shell command, or one for each call."""
        for file in (self.home / "script").iterdir():
            file.unlink()
        for key, value in (USUAL | script).items():
            commands = [value] if isinstance(value, str) else value
            for number, command in enumerate(commands, 1):
                (self.home / "script" / f"{key}.{number}").write_text(command)
        return self

    def run(self, *options, name="paging"):
        """The run as JSON, with its exit status."""
        result = self.project.morph("run", name, "--agent-command", self.command, "--format", "json", *options)
        return {**json.loads(result.stdout or "{}"), "exit": result.exit_code, "stderr": result.stderr}

    def start(self, *options):
        command = [sys.executable, "-m", "bot", "run", "paging", "--agent-command", self.command, *options]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([*command, "--repo", self.project.path], start_new_session=True, **quiet)

    def calls(self, role="implementer"):
        calls = []
        for file in sorted((self.home / "calls").iterdir(), key=lambda file: int(file.name)):
            its_role, tasks, prompt = file.read_text().split("\n", 2)
            if its_role == role:
                calls.append({"tasks": tasks, "prompt": prompt})
        return calls

    def asked(self):
        return [call["tasks"] for call in self.calls()]

    def ticked(self, branch="morph/paging"):
        tasks = json.loads(self.project.git("show", f"{branch}:{FOLDER}/tasks.json"))["tasks"]
        return [task["id"] for task in tasks if task["status"] == "done"]

    def boxes(self, branch="morph/paging"):
        """What stands in each box of a Markdown task list."""
        return "".join(line[3] for line in self.project.git("show", f"{branch}:{FOLDER}/tasks.md").splitlines())

    def files(self, branch="morph/paging"):
        return self.project.git("diff", "--name-only", f"main...{branch}", "--", ".", ":!.morph/features").split()

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def pid(self, name):
        """That which a script wrote to this file."""
        path = self.home / name
        self.until(lambda: path.exists() and path.read_text().strip())
        return int(path.read_text())

    def has_ended(self, pid):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
        return state.strip()[:1] in ("", "Z")

    def is_tidy(self):
        return len(self.project.git("worktree", "list").splitlines()) == 1 and not any(self.scratch.iterdir())


@pytest.fixture
def crew(project, tmp_path, monkeypatch):
    crew = Crew(project, tmp_path / "agent")
    crew.scratch = tmp_path / "scratch"
    crew.scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(crew.scratch))
    monkeypatch.setattr("tempfile.tempdir", None)
    return crew
