"""Replays consecutive changes of a clone as pull requests through the test GitHub, and saves morph's comments.

    python -m benchmarks.replay CLONE --count 30 --out comments [--last REV] [--trusted]

Each first-parent commit becomes one pull request. CI is played: it starts, fails at first on every fifth change, and
passes. Then a reviewer does what the comment's next step offers. A change is wrongly green if `morph/gate` passes
before CI has, or without an approval that it needed. It is stuck if the reviewer cannot get it to pass.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from bot.reconcile.job import run_job
from tests.standin import StandIn

FAILS_EVERY = 5
MOST_STEPS = 30
_GITHUBS_MERGE = re.compile(r"Merge pull request #\d+ from [^/\s]+/(\S+)\s+(.*)", re.DOTALL)
_OFFERED = re.compile(r"`(/morph (?:approve|waive [0-9a-f]{10}|workflow)[^`]*)`")


@dataclass
class Replayed:
    commit: str
    title: str
    comment: str = ""
    """The comment as the reviewer finds it, once CI has passed."""
    commands: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @property
    def outcome(self):
        if self.faults:
            return "; ".join(self.faults)
        if not self.commands:
            return "passed with nobody asked"
        verbs = {command.split()[1] for command in self.commands}
        return "passed after review" if verbs == {"approve"} else "passed after a waiver"


def git(clone, *args):
    return subprocess.run(["git", "-C", clone, *args], check=True, capture_output=True).stdout


def changed_files(clone, commit):
    """Returns what the commit does to its first parent, in the form that the test GitHub takes."""
    fields = git(clone, "diff-tree", "-r", "-z", "--no-renames", f"{commit}^", commit).decode().split("\0")
    files = {}
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, blob, status = header.split()
        if status == "D":
            files[path] = None
        else:
            files[path] = (mode, blob if mode == "160000" else git(clone, "cat-file", "blob", blob))
    return files


def description(clone, commit):
    """Returns the title, the body and, where the message tells it, the branch."""
    message = git(clone, "log", "-1", "--format=%B", commit).decode(errors="replace").strip()
    branch = None
    if merge := _GITHUBS_MERGE.match(message):
        branch, message = merge.groups()
    title, _, body = message.partition("\n")
    return title, body.strip(), branch


def workflows_on_pull_requests(github, pull):
    """Returns the name and file of each workflow of the repository's own that a pull request could start."""
    objects = github.repo.objects
    folder = f"{pull.head}:.github/workflows"
    workflows = []
    for name in objects.git("ls-tree", "--name-only", folder, check=False).stdout.decode().splitlines():
        if not name.endswith((".yml", ".yaml")):
            continue
        try:
            workflow = yaml.load(objects.git("show", f"{folder}/{name}").stdout, yaml.BaseLoader)
        except yaml.YAMLError:
            continue
        if isinstance(workflow, dict) and {"pull_request", "push"} & set(_events(workflow)):
            workflows.append((workflow.get("name", f".github/workflows/{name}"), name))
    return workflows or [("CI", "ci.yml")]


def _events(workflow):
    triggers = workflow.get("on", ())
    return [triggers] if isinstance(triggers, str) else triggers


class Replay:
    def __init__(self, github, clone, start, trusted):
        self.github, self.clone, self.trusted = github, clone, trusted
        github.pace = 120
        fetched = github.repo.objects.git("fetch", "--quiet", str(clone), start, check=False)
        if fetched.returncode:
            sys.exit(f"The replay needs a complete clone. git said: {fetched.stderr.decode(errors='replace')}")
        github.repo.push(github.maintainer.user, "refs/heads/main", start)
        # Without a ceiling the author would earn trust on the way, and rightly need no approval of a design.
        trust = "{authors: {author: maximum}}" if trusted else "{ceiling: low}"
        github.maintainer.commits({".morph/config.yml": f"trust: {trust}\n"})

    def play(self, commit, ci_fails_first):
        title, body, branch = description(self.clone, commit)
        replayed = Replayed(commit, title)
        if not branch or self.github.repo.branch(branch):
            branch = f"change-{commit[:7]}"
        pull = self.github.author.opens(changed_files(self.clone, commit), title, body, branch)
        workflows = workflows_on_pull_requests(self.github, pull)

        for conclusion in [None, "failure"] if ci_fails_first else [None]:
            self._ci_reports(pull, workflows, conclusion)
            if _is_green(pull):
                replayed.faults.append(f"wrongly green while CI is {'red' if conclusion else 'running'}")
        self._ci_reports(pull, workflows, "success")
        replayed.comment = pull.comment
        if _is_green(pull) and not self.trusted:
            replayed.faults.append("wrongly green with no approval")

        self._review(pull, replayed)
        if not _is_green(pull):
            replayed.faults.append(f"stuck at: {pull.description('morph/gate')}")
        if not pull.merged:
            self.github.reviewer.merges(pull)
            self._morph_runs(pull)
        self.github.advance(4 * 60 * 60)
        return replayed

    def _ci_reports(self, pull, workflows, conclusion):
        for name, file in workflows:
            self.github.ci.reports(pull, "test", conclusion, workflow=name, file=file)
        self._morph_runs(pull)

    def _review(self, pull, replayed):
        while not _is_green(pull) and len(replayed.commands) < MOST_STEPS:
            next_step = re.search(r"^\*\*Next step:.*", pull.comment, re.MULTILINE)
            offered = _OFFERED.search(next_step[0]) if next_step else None
            if not offered:
                return
            command = offered[1].replace("REASON", "It was merged like this")
            if replayed.commands[-1:] == [command]:
                return
            replayed.commands.append(command)
            self.github.reviewer.comments(pull, command)
            self._morph_runs(pull)

    def _morph_runs(self, pull):
        run_job(self.github.environment(), pull.number, False, sleep=self.github.advance)


def _is_green(pull):
    return pull.merged or pull.status("morph/gate") == "success"


def replay(clone, last, count, trusted):
    """Yields the last `count` changes up to `last`, oldest first."""
    line = git(clone, "rev-list", "--first-parent", f"--max-count={count + 1}", last, "--").decode().split()
    start, *commits = reversed(line)
    with StandIn(validate=False, allowance=1_000_000) as github:
        player = Replay(github, clone, start, trusted)
        for number, commit in enumerate(commits, 1):
            if git(clone, "diff-tree", "--name-only", f"{commit}^", commit):
                yield player.play(commit, ci_fails_first=number % FAILS_EVERY == 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--last", default="HEAD", help="the last change to replay")
    parser.add_argument("--out", type=Path, help="a folder for the comments")
    parser.add_argument("--trusted", action="store_true", help="give the author maximum trust")
    options = parser.parse_args()

    outcomes, faults = Counter(), 0
    changes = replay(options.clone.resolve(), options.last, options.count, options.trusted)
    for number, change in enumerate(changes, 1):
        print(f"{number:3} {change.commit[:7]} {change.outcome}: {change.title[:70]}", flush=True)
        outcomes[change.outcome] += 1
        faults += bool(change.faults)
        if options.out:
            options.out.mkdir(parents=True, exist_ok=True)
            text = f"# {change.title}\n\n{change.comment}\n"
            (options.out / f"{number:03}-{change.commit[:7]}.md").write_text(text, encoding="utf-8")
    print(*(f"{count} {outcome}" for outcome, count in outcomes.most_common()), sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
