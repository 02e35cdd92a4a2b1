"""Each limit through the command line: the answer just past it, and how the cost grows below it.

    python -m benchmarks.limits [WORD...]

Every run is capped at 2 GB of address space and 10 s of CPU. It exits with 1 if an answer is not the expected one.
Given words, it runs only the cases whose names hold one.
"""

import json
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.features import PROSE, commit, git, write
from benchmarks.timing import MORPH, table
from bot.check.coverage.formats import LONGEST_RECORD, MOST_FILES
from bot.config.codeowners import GITHUB_LIMIT
from bot.model import limits
from bot.model.limits import MB
from bot.prove.report import PROOF_BYTES

CAP_BYTES, CAP_SECONDS = 2 * 1024**3, 10
FEATURE = ".morph/features/paging"


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    seconds: float
    cpu: float
    megabytes: float


def _capped(command, environment):
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=20 * CAP_SECONDS)
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = usage.ru_utime + usage.ru_stime
    return Run(done.returncode, done.stdout + done.stderr, seconds, cpu, usage.ru_maxrss / 1024)


def capped(*command, environment=None):
    """From a small process of its own, since a child's peak memory starts at its parent's."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_capped, ([*map(str, command)], os.environ | (environment or {})))


def morph(*args, environment=None):
    return capped(MORPH, *args, environment=environment)


def parsed(code, text):
    """For a file that only the action reads: runs the reader alone, on the `path` of a file with this text."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "input.json")
        path.write_text(text)
        return capped(sys.executable, "-c", f"import pathlib, sys; path = pathlib.Path(sys.argv[1]); {code}", path)


def check(files, prepare=lambda root: (), config=""):
    """`morph check` on a branch that adds these files. `prepare` can write others, and returns more arguments."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write(root, ".morph/config.yml", config)
        git(root, "init", "--initial-branch", "main")
        commit(root, "Start")
        script = "commit refs/heads/work\ncommitter a <a@example.com> 0 +0000\ndata 0\nfrom refs/heads/main\n"
        script += "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
        subprocess.run(["git", "fast-import", "--quiet"], input=script.encode(), cwd=root, check=True)
        return morph("check", "--repo", root, "--base", "main", "--head", "work", *prepare(root))


def filled(size, line):
    """Numbered lines, just over `size` bytes of them."""
    return "".join(line.format(number=f"{number:07}") for number in range(size // len(line.format(number="0" * 7)) + 1))


def source(size):
    function = "def find_{number}(db, request):\n    return db.execute('SELECT ?', [request.args['name']])\n\n\n"
    return check({"src/queries.py": filled(size, function)})


def data(size):
    return check({"data/notes.txt": filled(size, f"{{number}}: {PROSE}\n")})


def changed_files(count):
    return check({f"src/part_{number // 100}/m{number}.py": f"SIZE = {number}\n" for number in range(count)})


def configuration(size):
    text = "merge:\n  protected:\n" + filled(size, "    - services/part_{number}/deploy/**\n")
    return check({"app.py": "SIZE = 1\n"}, config=text)


def spec(size):
    return check({f"{FEATURE}/spec.md": "# Paging\n\n" + filled(size, f"- Note {{number}}: {PROSE}\n")})


def with_tasks(name, text):
    return check({f"{FEATURE}/spec.md": f"# Paging\n\n{PROSE}\n", f"{FEATURE}/{name}": text})


def task_list(count):
    task = "- [ ] T{0:04} [P] Page the list in src/m{0}.py (depends on T{1:04})\n"
    return with_tasks("tasks.md", "- [ ] T0001 Start\n" + "".join(task.format(n, n // 2) for n in range(2, count + 1)))


def task_data(count):
    tasks = [{"id": f"T{n}", "description": PROSE, "dependsOn": [f"T{n // 2}"] if n else []} for n in range(count)]
    return with_tasks("tasks.json", json.dumps(tasks))


def nested_json(levels):
    return with_tasks("tasks.json", '[{"id": "T1", "notes": ' + "[" * (levels - 2) + "]" * (levels - 2) + "}]")


def nested_yaml(levels):
    return with_tasks("tasks.yml", "- id: T1\n  notes: " + "[" * (levels - 2) + "]" * (levels - 2) + "\n")


def reports(size):
    case = '<testcase classname="shop.paging" name="case_{number}"><system-out>' + PROSE + "</system-out></testcase>\n"
    cases = filled(MB, case).encode()

    def prepare(root):
        archive = zipfile.ZipFile(root / "reports.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        with archive, archive.open("junit.xml", "w") as report:
            report.writelines([b"<testsuite>", *[cases] * (size // MB), b"</testsuite>"])
        return "--reports", root / "reports.zip"

    return check({"app.py": "SIZE = 1\n"}, prepare)


def plan_tasks(count):
    tasks = "".join(f"<task><name>Page list {n}</name><files>src/m{n}.py</files></task>\n" for n in range(count))
    return check({".planning/phases/01-paging/01-01-PLAN.md": f"<objective>{PROSE}</objective>\n{tasks}"})


def requirements_list(size):
    return check({".planning/REQUIREMENTS.md": "# Requirements\n\n" + filled(size, f"- Note {{number}}: {PROSE}\n")})


def delta(count):
    stated = "### Requirement: List {0}\nIt SHALL be paged.\n\n#### Scenario: Long\n- **THEN** 50 rows are shown\n\n"
    text = "## ADDED Requirements\n\n" + "".join(map(stated.format, range(count)))
    return check({"openspec/changes/paging/proposal.md": PROSE, "openspec/changes/paging/specs/lists/spec.md": text})


def layouts(count):
    described = "".join(f"    - {{name: own-{n}, root: work/{n}, archive: [done]}}\n" for n in range(count))
    return check({"work/0/paging/spec.md": PROSE}, config=f"specs:\n  layouts:\n{described}")


def with_coverage(text):
    def prepare(root):
        write(root, "lcov.info", text)
        return "--coverage", root / "lcov.info"

    return check({"app.py": "SIZE = 1\n"}, prepare, config="coverage:\n  threshold: 80\n")


def coverage_files(count):
    names = ["app.py", *(f"src/m{n}.py" for n in range(count - 1))]
    return with_coverage("".join(f"SF:{name}\nDA:1,1\nend_of_record\n" for name in names))


def coverage_record(size):
    """The reader takes a megabyte at a time, so it may notice only in the next one."""
    return with_coverage("SF:app.py\n" + filled(size + MB, "DA:{number},1\n") + "end_of_record\n")


def proof(size):
    report = json.dumps(
        {"commits": ["head"], "fails_without_change": None, "functions": [], "reason": "x" * (size - 80)}
    )
    code = "from bot.prove.report import read_proof; read_proof(path.name, path.open('rb'), 'head', [])"
    return parsed(code, report.ljust(size))


def codeowners(size):
    code = (
        "from bot.check.specs.folder import FolderTree; from bot.config.codeowners import load_codeowners_strictly; "
        "path.rename(path.with_name('CODEOWNERS')); load_codeowners_strictly(FolderTree(path.parent)).owners_of('a')"
    )
    return parsed(code, filled(size, "/services/part_{number}/ @shop/team-{number}\n"))


def workflow(size):
    code = "from bot.policy.ci.workflow_files import read_workflow; read_workflow('ci.yml', path.read_bytes())"
    return parsed(code, "on: push\njobs:\n" + filled(size, "  job_{number}:\n    steps:\n      - run: make test\n"))


def comments(count):
    from tests.scenarios.world import World

    with World() as github:
        github.after_action = None
        pull = github.author.opens()
        for number in range(count):
            github.reviewer.comments(pull, f"{PROSE}\n\n/morph recheck" if number % 20 == 0 else PROSE)
        return morph("reconcile", "--pr", pull.number, environment=github.environment())


@dataclass(frozen=True)
class Limit:
    name: str
    run: Callable[[int], Run]
    most: int
    status: int
    answer: str
    usual: int
    """Large for a real project, and at most a tenth of the limit."""


LIMITS = [
    Limit("bytes of a source file", source, limits.SOURCE_BYTES, 1, "too large to analyse", 100_000),
    Limit("bytes searched for secrets", data, limits.SECRET_SCAN_BYTES, 1, "too large to search", 4 * MB),
    Limit("changed files", changed_files, limits.CHANGED_FILES, 2, "Split the change", 1_000),
    Limit("bytes of configuration", configuration, limits.DOCUMENT_BYTES, 2, "larger than 1 MB", 10_000),
    Limit("bytes of a spec", spec, limits.DOCUMENT_BYTES, 1, "larger than 1 MB", 90_000),
    Limit("tasks in Markdown", task_list, limits.TASKS, 1, "more than 5,000 tasks", 500),
    Limit("tasks in JSON", task_data, limits.TASKS, 1, "more than 5,000 tasks", 500),
    Limit("bytes of test reports", reports, limits.REPORT_BYTES, 1, "more than 500 MB", 10 * MB),
    Limit("levels of JSON", nested_json, limits.NESTING, 1, "more than 100 levels", 10),
    Limit("levels of YAML", nested_yaml, limits.NESTING, 1, "more than 100 levels", 10),
    Limit("tasks in a GSD plan", plan_tasks, limits.TASKS, 1, "more than 5,000 tasks", 500),
    Limit("bytes of GSD requirements", requirements_list, limits.DOCUMENT_BYTES, 1, "larger than 1 MB", 90_000),
    Limit("requirements in a delta", delta, 1_000, 1, "more than 1,000 requirements", 100),
    Limit("custom layouts", layouts, 100, 2, "more than 100", 10),
    Limit("files in a coverage report", coverage_files, MOST_FILES, 1, "more than 200,000 files", 20_000),
    Limit("bytes of one file's coverage", coverage_record, LONGEST_RECORD, 1, "over 20 MB", MB),
    Limit("bytes of a proof", proof, PROOF_BYTES, 1, "larger than 1 MB", 50_000),
    Limit("bytes of CODEOWNERS", codeowners, GITHUB_LIMIT, 1, "larger than 3 MB", 100_000),
    Limit("bytes of a workflow", workflow, limits.DOCUMENT_BYTES, 1, "larger than 1 MB", 50_000),
    Limit("comments", comments, limits.COMMENTS, 0, "more than 5,000 comments", 400),
]


def main(*words):
    past, below, wrong = [], [], []
    for limit in LIMITS:
        if words and not any(word in limit.name for word in words):
            continue
        refused, usual, tenfold = map(limit.run, (limit.most + 1, limit.usual, 10 * limit.usual))
        is_clear = refused.status == limit.status and limit.answer in refused.output and refused.cpu < CAP_SECONDS
        failed = [run for run in (usual, tenfold) if run.status or limit.answer in run.output]
        wrong += [(limit.name, run) for run in failed + ([] if is_clear else [refused])]
        answer = f'"{limit.answer}"' if is_clear else "WRONG"
        past.append([f"{limit.most:,} {limit.name}", answer, refused.status, f"{refused.seconds:.2f}", *_cost(refused)])
        below.append([f"{limit.usual:,} {limit.name}", *_cost(usual), *(["WRONG"] * 2 if failed else _cost(tenfold))])
    table(["Just past", "Answer", "Exit", "Seconds", "CPU seconds", "MB"], past)
    table(["Size", "CPU seconds", "MB", "At ten times: CPU seconds", "MB"], below)
    if wrong:
        raise SystemExit("\n".join(f"{name}: exit {run.status}\n{run.output[-600:]}" for name, run in wrong))


def _cost(run):
    return f"{run.cpu:.2f}", f"{run.megabytes:.0f}"


if __name__ == "__main__":
    main(*sys.argv[1:])
