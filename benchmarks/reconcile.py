"""`morph reconcile` as a whole process against the test GitHub: requests, and time with 50 ms added to each request."""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from benchmarks.timing import MORPH, once, table
from bot.ledger.format import decode, encode, path_of
from bot.model.events import Seen
from bot.model.github.people import Person
from tests.scenarios.world import PROPOSAL, World

LATENCY = 0.05


def sources(count, version):
    body = "".join(f"def step_{line}(value):\n    return value + {version}\n\n\n" for line in range(40))
    return {f"src/part_{number}.py": f"# Part {number}\n{body}" for number in range(count)}


def reconcile(github, *args):
    github.requests.clear()
    return once([MORPH, "reconcile", *args], env=os.environ | github.environment()).seconds


def import_history(github, script, repack=True):
    git = ["git", "-C", github.repo.path]
    subprocess.run([*git, "fast-import", "--quiet", "--force"], input=b"".join(script), check=True)
    if repack:
        subprocess.run([*git, "repack", "-adq"], check=True)


def commit(ref, when, path, content):
    header = f"commit {ref}\ncommitter a <a@example.com> {when} +0000\ndata 0\nM 100644 inline {path}\n"
    return b"%bdata %d\n%b\n" % (header.encode(), len(content), content)


def extend(github, branch, files):
    """One commit for each file."""
    ref, start = "refs/heads/scratch", github.now() - len(files)
    script = [commit(ref, start + index, path, content) for index, (path, content) in enumerate(files)]
    import_history(github, [f"reset {ref}\nfrom {github.repo.branch(branch)}\n".encode(), *script])
    tip = subprocess.check_output(["git", "-C", github.repo.path, "rev-parse", ref], text=True).strip()
    github.repo.push(github.maintainer.user, f"refs/heads/{branch}", tip)


def long_history(github):
    extend(github, "main", [(f"old/{index % 50}/{index % 1000}.txt", b"%d\n" % index) for index in range(60_000)])


def large_ledger(github):
    """Copies of one real pull request's events, by 50 authors, of whom the one measured has a fifth."""
    pull = github.author.opens()
    github.reviewer.comments(pull, "/morph approve")
    github.reviewer.merges(pull)
    events, authors, files = github.ledger(), {}, []
    for number in range(100, 10_100):
        *own, scored = (
            replace(event, pull=number) for event in sorted(events, key=lambda event: event.kind == "scored")
        )
        author = scored.author if number % 5 == 0 else Person(number % 62, f"author{number % 62}")
        scored = replace(scored, id=f"scored-{number}", author=author, score=0 * scored.score)
        authors[path_of(scored)] = authors.get(path_of(scored), b"") + encode([scored])
        files.append((path_of(own[0]), encode(own)))
    extend(github, "morph-ledger", [*files, *authors.items()])


def push_and_rest(name, prepare=None, files=20, runs=5):
    with World() as github:
        if prepare:
            prepare(github)
        pull = github.author.opens(files=PROPOSAL)
        github.reviewer.comments(pull, "/morph approve")
        github.after_action, github.latency, pushes, rests = None, LATENCY, [], []
        for version in range(runs):
            github.author.force_pushes(pull, sources(files, version))
            pushes.append(reconcile(github, "--pr", pull.number))
            api, git = len(github.api_requests), len(github.requests) - len(github.api_requests)
            rests.append(reconcile(github, "--pr", pull.number))
        assert pull.status("morph/design") == "success"
        rest = f"{len(github.api_requests)} ({len(github.writes)} writes)"
        return (
            name,
            f"{statistics.median(pushes):.2f} s",
            f"{api} + {git} git",
            f"{statistics.median(rests):.2f} s",
            rest,
        )


def sweep(count=200):
    with World() as github:
        github.after_action, github.pace, github.allowance = None, 0, 15_000
        for number in range(count):
            github.author.opens(branch=f"work-{number}")
        # In process, where the pauses between writes take no time. A sweep stops at its share of writes.
        while github.morph():
            github.advance(3600)
        github.latency = LATENCY
        seconds = reconcile(github)
        return (
            f"a sweep of {count} unchanged pull requests",
            f"{seconds:.2f} s",
            f"{len(github.api_requests)} requests, {len(github.writes)} writes",
        )


def crowd(count=20):
    with World() as github:
        github.after_action = None
        pulls = [github.author.opens(branch=f"work-{number}") for number in range(count)]
        github.latency, started = LATENCY, time.perf_counter()
        with ThreadPoolExecutor(count) as threads:
            list(threads.map(lambda pull: reconcile(github, "--pr", pull.number), pulls))
        ledger = github.repo.files("morph-ledger")
        recorded = [event for path in ledger if path.startswith("pulls/") for event in decode(path, ledger[path])]
        seen = sum(isinstance(event, Seen) for event in recorded)
        return f"{count} runs appending at once", f"{time.perf_counter() - started:.2f} s", f"{seen} recorded"


if __name__ == "__main__":
    cases = [
        ("20 files",),
        ("1,000 files", None, 1000, 3),
        ("20 files, 10,000 pull requests in the ledger", large_ledger),
        ("20 files, 60,000 commits of history", long_history),
    ]
    quick = "--quick" in sys.argv
    table(
        ["Case", "After a push", "Requests", "Nothing new", "Requests"],
        [push_and_rest(*case) for case in cases[: 1 if quick else None]],
    )
    if not quick:
        table(["Case", "Time", "Result"], [sweep(), crowd()])
