"""What finding specs and tracing cost in a monorepo of 100,000 files, as a share of `morph check`.

python -m benchmarks.monorepo
"""

import os
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.features import documents, git
from benchmarks.timing import MORPH
from bot.check.specs.delivery import read_delivery
from bot.check.specs.features import FeatureFinder, linked_features
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.change import Intent

PROJECTS, FOLDERS, FILES = 100, 125, 8
RUNS = 7


def commit(branch: str, files: dict[str, str], parent: str = "") -> str:
    header = f"commit refs/heads/{branch}\ncommitter benchmark <benchmark@example.com> 0 +0000\ndata 0\n"
    header += f"from refs/heads/{parent}\n" if parent else ""
    return header + "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())


def build(root: Path) -> None:
    """Each project has three features. The branch ticks five tasks of one, with their code and tests."""
    files = {}
    for project in range(PROJECTS):
        for folder in range(FOLDERS):
            files |= {f"apps/a{project}/src/m{folder}/f{project}_{folder}_{file}.py": "" for file in range(FILES)}
        for number in (1, 2, 3):
            files |= {f"apps/a{project}/specs/00{number}-f/{name}": text for name, text in documents(number).items()}
    work = {"apps/a1/specs/001-f/tasks.md": documents(1)["tasks.md"].replace("[ ]", "[x]", 5)}
    for task in range(1, 6):
        work[f"apps/a1/src/f1/m{task}.py"] = "".join(f"def page{size}():\n    return {size}\n" for size in range(40))
        test = f"def test_page():\n    # FR-00{task}\n    assert page1() == 1\n"
        work[f"apps/a1/tests/test_m{task}.py"] = test
    git(root, "init", "--bare", "--initial-branch", "main")
    script = commit("main", files) + commit("work", work, parent="main")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=script.encode(), check=True)


def cpu_seconds(work: Callable[[], object]) -> float:
    """Returns the median of user and system time, that of child processes included."""

    def used() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    costs = []
    for _ in range(RUNS):
        start = used()
        work()
        costs.append(used() - start)
    return statistics.median(costs)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch))
        repo, settings = Repo.open(Path(scratch)), Settings()
        files, before, after = repo.diff("main", "work"), repo.tree("main"), repo.tree("work")
        changes = linked_features(files, before, FeatureFinder(after, settings), Intent()).changes
        check = [os.fspath(MORPH), "check", "--base", "main", "--head", "work", "--repo", scratch]
        whole = cpu_seconds(lambda: subprocess.run(check, capture_output=True, check=False))
        finding = cpu_seconds(lambda: FeatureFinder(repo.tree("work"), settings).candidates)
        tracing = cpu_seconds(lambda: read_delivery(changes, files, repo.tree("main"), repo.tree("work"), settings))
    print(f"morph check: {whole:.3f} s")
    print(f"listing all features: {finding:.3f} s ({finding / whole:.0%})")
    print(f"tracing: {tracing:.3f} s ({tracing / whole:.0%})")


if __name__ == "__main__":
    main()
