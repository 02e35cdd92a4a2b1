"""Times the whole `morph check` process, every validator on, beside bandit, detect-secrets and semgrep.

    python -m benchmarks.check SOURCE [--bandit PATH] [--detect-secrets PATH] [--semgrep PATH --rules FOLDER]

SOURCE is a folder of Python web code, such as Django's own, of which up to 250,000 lines are used. In the small case a
commit adds a request handler to each of 20 of its files, and the peers are handed just those. A peer that is not found
is left out. semgrep runs with the local rules that it is given and sends nothing.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.timing import MORPH, median, table

LINES = 250_000
CHANGED = 20
LEFT_OUT = {"test", "tests", "idle_test", "site-packages", "vendor", "_vendor"}

HANDLER = b"""

def search_orders(request):
    name = request.GET.get("name", "").strip()
    with connection.cursor() as cursor:
        cursor.execute("SELECT id, total FROM orders WHERE name = %s", [name])
        rows = cursor.fetchall()
    return HttpResponse("<p>%d orders for %s</p>" % (len(rows), escape(name)))
"""

PROJECT = {
    ".morph/config.yml": """\
design_system: {tokens: [web/tokens.css]}
architecture:
  boundaries: [{paths: [src/json/], deny: [socket]}]
patterns: [{name: no-breakpoint, pattern: '^ *breakpoint\\(\\)', message: Remove the breakpoint.}]
""",
    "web/tokens.css": ":root { --color-text: #222; --space-1: 4px; }\n",
    "requirements.txt": "flask>=3\n",
}


def git(repository, *args):
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *args], cwd=repository, check=True, capture_output=True)


def commit(repository, files):
    for name, data in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_bytes(data)
    git(repository, "add", "--all")
    git(repository, "commit", "--message", "Change")


def sources(folder):
    files, lines = {}, 0
    for path in sorted(folder.rglob("*.py")):
        name = path.relative_to(folder)
        if lines < LINES and LEFT_OUT.isdisjoint(name.parts):
            files[f"src/{name.as_posix()}"] = data = path.read_bytes()
            lines += data.count(b"\n")
    return files


def peers(arguments, targets):
    if arguments.bandit:
        yield "bandit", [arguments.bandit, "--quiet", "--recursive", *targets]
    if arguments.detect_secrets:
        yield "detect-secrets", [arguments.detect_secrets, "scan", "--no-verify", *targets]
    if arguments.semgrep and arguments.rules:
        offline = ["--metrics", "off", "--disable-version-check", "--config", arguments.rules.resolve()]
        yield "semgrep", [arguments.semgrep, "scan", "--quiet", *offline, *targets]


def compare(case, files, commands, repository, runs):
    environment = {**os.environ, "SEMGREP_SETTINGS_FILE": str(repository.parent / "semgrep.yml")}
    costs = {name: median(command, runs, ok=(0, 1), cwd=repository, env=environment) for name, command in commands}
    lines = sum(data.count(b"\n") for data in files.values())
    print(f"{case}: {len(files)} files, {lines:,} lines\n")
    rows = []
    for name, cost in costs.items():
        against_morph = cost.seconds / costs["morph"].seconds
        rows.append(
            (name, f"{cost.seconds:.2f}", f"{against_morph:.1f}x", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:.0f}")
        )
    table(["tool", "seconds", "against morph", "CPU seconds", "MB"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    for peer in ("bandit", "detect-secrets", "semgrep"):
        parser.add_argument(f"--{peer}", default=shutil.which(peer))
    parser.add_argument("--rules", type=Path)
    parser.add_argument("--defaults", action="store_true", help="with no configuration file")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    files = sources(arguments.source)
    modules = [name for name, data in files.items() if b"def " in data]
    spread = modules[:: max(1, len(modules) // CHANGED)][:CHANGED]
    edited = {name: files[name] + HANDLER for name in spread}
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder) / "project"
        git(folder, "init", "--initial-branch", "main", "project")
        project = {} if arguments.defaults else PROJECT
        commit(repository, files | {name: text.encode() for name, text in project.items()})
        git(repository, "switch", "--create", "work")
        commit(repository, edited)

        change = [("morph", [MORPH, "check", "--base", "main"]), *peers(arguments, spread)]
        compare("A change", edited, change, repository, arguments.runs)
        tree = [("morph", [MORPH, "check", "--all"]), *peers(arguments, ["src"])]
        compare("A whole tree", files, tree, repository, arguments.runs)


if __name__ == "__main__":
    main()
