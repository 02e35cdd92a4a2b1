"""Measures what one run downloads, and its CPU time, as a ledger grows to a year of a busy team's work.

The pull request's last ledger commit is always 1,000 commits back.
"""

import argparse
import os
import subprocess
from dataclasses import replace

from benchmarks.reconcile import commit, import_history
from benchmarks.timing import MORPH, table
from bot.ledger.format import encode, path_of, pull_path
from bot.model.events import Scored
from bot.model.github.people import Person
from tests.scenarios.world import World

PULLS_A_WEEK = 600
COMMITS_A_PULL = 9
"""Four pushes of two commits each, and the merge."""
AUTHORS = 50
COMMITS_BACK = 1_000
SCRATCH = "refs/heads/scratch"


class MeteredWorld(World):
    downloaded = 0

    def answer_git(self, request):
        response = super().answer_git(request)
        self.downloaded += len(response.body)
        return response


class Team:
    """Fills the ledger with copies of one real pull request's events."""

    def __init__(self, github):
        self.github, self.next_number = github, 100
        pull = github.author.opens()
        for version in range(3):
            github.author.pushes(pull, {"app.py": f"version = {version}\n"})
        github.reviewer.comments(pull, "/morph approve")
        github.reviewer.merges(pull)
        (self.scored,) = github.ledger(Scored)
        self.pull_file = github.repo.files("morph-ledger")[pull_path(pull.number)]
        self.author_files = {}

    def works(self, pulls):
        """Each file is written by one commit and the other commits are empty, which keeps the set-up quick."""
        github, now = self.github, self.github.now()
        empty = f"commit {SCRATCH}\ncommitter a <a@example.com> {now} +0000\ndata 0\n".encode()
        script = [f"reset {SCRATCH}\nfrom {github.repo.branch('morph-ledger')}\n".encode()]
        for number in range(self.next_number, self.next_number + pulls):
            content = self.pull_file.replace(b'"pull":1,', b'"pull":%d,' % number)
            script += [commit(SCRATCH, now, pull_path(number), content), empty * (COMMITS_A_PULL - 1)]
            self._score(number)
        self.next_number += pulls
        script += [commit(SCRATCH, now, path, b"".join(lines)) for path, lines in self.author_files.items()]
        import_history(github, script, repack=False)
        tip = subprocess.check_output(["git", "-C", github.repo.path, "rev-parse", SCRATCH], text=True).strip()
        github.repo.write_ref("refs/heads/morph-ledger", tip)

    def _score(self, number):
        author = Person(number % AUTHORS, f"author{number % AUTHORS}") if number % AUTHORS else self.scored.author
        scored = replace(self.scored, id=f"scored-{number}", pull=number, author=author, score=0 * self.scored.score)
        self.author_files.setdefault(path_of(scored), []).append(encode([scored]))


def one_run(github, morph, pull):
    github.downloaded = 0
    process = subprocess.Popen(
        [morph, "reconcile", "--dry-run", "--pr", str(pull.number)],
        env=os.environ | github.environment(),
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return f"{github.downloaded / 1e6:.2f} MB, {usage.ru_utime + usage.ru_stime:.1f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, nargs="+", default=[1, 6, 52])
    parser.add_argument("--morph", nargs="+", default=[MORPH], help="the programs to compare")
    arguments = parser.parse_args()
    rows, later_pulls = [], COMMITS_BACK // COMMITS_A_PULL
    with MeteredWorld() as github:
        team = Team(github)
        for weeks in arguments.weeks:
            pulls = weeks * PULLS_A_WEEK
            team.works(100 + pulls - later_pulls - team.next_number)
            pull = github.author.opens()
            team.works(later_pulls)
            costs = [one_run(github, morph, pull) for morph in arguments.morph]
            rows.append((weeks, f"{pulls:,}", f"{pulls * COMMITS_A_PULL:,}", *costs))
    table(["Weeks", "Pull requests", "Commits", *arguments.morph], rows)


if __name__ == "__main__":
    main()
