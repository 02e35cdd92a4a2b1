"""The repositories that histories start from, and the files that people change."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import cache

from bot.config.settings import Settings
from bot.ledger.format import author_path, encode
from bot.model.events import Scored
from bot.model.github.people import Person
from bot.validators import secrets
from bot.validators.source import SourceFile
from tests.scenarios.world import FEATURE, made_up_token
from tests.simulation.oracle.facts import LEVELS, Pipeline, Rules

EPOCH = 1_800_000_000
TASKS = f"{FEATURE}/tasks.json"
CODE = ("app.py", "lib.py", "util.py")
DOCUMENTS = (f"{FEATURE}/spec.md", f"{FEATURE}/proposal.md", TASKS)
GUARDED = ("AGENTS.md", "auth/login.py", "requirements.txt", "Makefile")
LEAKY = ("keys.py", "tokens.py")
VARIANTS = range(3)
"""So few that content often comes back."""
ORIGINAL = 9
"""The variant that the repository starts with. Every `app.py` calls the function of that `lib.py`."""
_LINES = {
    "app.py": f"print(price_{ORIGINAL}({{variant}}))",
    "lib.py": "def price_{variant}(count): return count * 2",
    "requirements.txt": "flask==3.0.{variant}",
}
TEAM = "acme/core"
NEWCOMER = "newcomer"
"""Takes no part until a pull request has nobody left to approve it, and is named in every list of approvers."""


@dataclass(frozen=True)
class Setup:
    pipeline: Pipeline
    solo: bool
    private: bool
    protected: bool
    queue: bool
    app: bool
    """morph acts as a GitHub App, in an organization that has a team."""
    method: str
    earlier_merges: int
    extras: dict
    """Settings that have no bearing on what may be green."""


def draw_setup(random):
    extras = {
        "approvals": {"review": random.random() < 0.1},
        "merge": {"dispatch": random.choice([[], ["deploy.yml"]])},
    }
    if random.random() < 0.1:
        extras["max_iterations"] = 2
    has_queue = random.random() < 0.15
    return Setup(
        pipeline=_draw_pipeline(random),
        solo=random.random() < 0.08,
        private=random.random() < 0.4,
        protected=has_queue or random.random() < 0.2,
        queue=has_queue,
        app=random.random() < (0.7 if has_queue else 0.25),
        method=random.choice(["squash", "merge", "rebase"]),
        earlier_merges=random.choice([0, 0, 0, 0, 4, 5, 9, 10, 19, 20, 20, 30]),
        extras=extras,
    )


def _draw_pipeline(random):
    kind = random.choices(["none", "service", "pull_request", "push"], [2, 3, 5, 1])[0]
    on_pull_request = kind == "pull_request"
    return Pipeline(
        kind,
        only_python=kind == "push" or (on_pull_request and random.random() < 0.4),
        only_main=on_pull_request and random.random() < 0.3,
        skips_drafts=on_pull_request and random.random() < 0.3,
        labeler=kind != "none" and random.random() < 0.6,
    )


def draw_rules(random, setup):
    """Returns the defaults, with a few changed."""
    author_level = random.choices(LEVELS, [1, 1, 2, 8])[0]
    levels = (("author", author_level), ("colleague", random.choice(LEVELS)), ("outsider", "maximum"))
    names = ["maintainer", "reviewer", "author", *([TEAM] if setup.app else [])]
    owned = random.sample([*CODE, f"{FEATURE}/"], 2)
    owners = tuple((path, (*random.sample(names, random.randint(1, 2)), NEWCOMER)) for path in owned)
    has_no_ci = setup.pipeline.kind == "none"
    chances = [
        (0.3, {"mode": random.choice(["mvp", "enterprise"])}),
        (0.12, {"approvers": (*random.sample(names, 2), NEWCOMER)}),
        (0.1, {"owners": owners}),
        (0.1, {"owners": owners, "approvers": ("CODEOWNERS",)}),
        (0.15, {"allow_self": random.random() < 0.5}),
        (0.2, {"settle": random.choice([0, 300])}),
        (0.65, {"levels": levels}),
        (0.05, {"auto": False}),
        (0.15, {"when_approved": True}),
        (0.7 if has_no_ci else 0.05, {"checks": ()}),
        (0.08, {"checks": ("test",)}),
        (0.2, {"optional": random.choice([("coverage",), ("coverage",), ("test",)])}),
        (0.08, {"max_files": 1}),
        (0.06, {"daily_lines": 2}),
        (0.25 if setup.pipeline.is_workflow else 0, {"tests": True}),
        (0.04, {"consensus": True}),
    ]
    rules = Rules()
    for chance, changes in chances:
        if random.random() < chance:
            rules = replace(rules, **changes)
    return rules


def rule_files(rules, extras):
    approvals = {"approvers": rules.approvers, "allow_self": rules.allow_self, "settle_seconds": rules.settle}
    merge = {name: getattr(rules, name) for name in ("auto", "when_approved", "max_files", "daily_lines")}
    if rules.checks is not None:
        merge["checks"] = rules.checks
    settings = extras | {
        "mode": rules.mode,
        "approvals": extras["approvals"] | approvals,
        "merge": extras["merge"] | merge,
        "ci": {"optional": rules.optional},
        "trust": {"authors": dict(rules.levels)},
        "tests": {"artifacts": ["junit"] if rules.tests else []},
        "consensus": {"required": rules.consensus},
    }
    owners = "".join(f"/{path} {' '.join(f'@{name}' for name in names)}\n" for path, names in rules.owners)
    return {".morph/config.yml": json.dumps(settings) + "\n", ".github/CODEOWNERS": owners or "# No owners.\n"}


def workflow_files(pipeline):
    workflows = {"deploy": {"on": "workflow_dispatch"}, "morph-implement": {"on": "workflow_dispatch"}}
    if pipeline.is_workflow:
        filters = {}
        if pipeline.only_python:
            filters["paths"] = ["**.py"]
        if pipeline.only_main:
            filters["branches"] = ["main"]
        test = {"steps": [{"uses": "actions/upload-artifact@v4", "with": {"name": "junit"}}]}
        if pipeline.skips_drafts:
            test["if"] = "github.event.pull_request.draft == false"
        jobs = {"test": test, "publish": {"if": "github.ref_type == 'tag'", "steps": [{"run": "make publish"}]}}
        workflows["ci"] = {"name": "CI", "on": {pipeline.kind: filters}, "jobs": jobs}
    if pipeline.is_workflow and pipeline.labeler:
        jobs = {"label": {"steps": [{"uses": "actions/labeler@v5"}]}}
        workflows["labeler"] = {"name": "Labeler", "on": "pull_request", "jobs": jobs}
    return {f".github/workflows/{name}.yml": json.dumps(workflow) + "\n" for name, workflow in workflows.items()}


def earlier_ledger(user, merges):
    """Returns a ledger with one clean merge a day, each approved by a person."""
    start, author = datetime.fromtimestamp(EPOCH, UTC), Person(user.id, user.login)
    facts = {"author": author, "score": Fraction(1), "merged": True, "person_approved": True}
    days = range(merges, 0, -1)
    events = (Scored(id=f"scored-{900 + day}", at=start - timedelta(days=day), pull=900 + day, **facts) for day in days)
    return {author_path(user.id): encode(events)}


def text(path, variant, ticked=0):
    """Returns one line, unlike any other file's, so that git finds no renames and two edits always conflict."""
    if path == TASKS:
        tasks = (
            {
                "id": f"T00{number}",
                "description": f"Step {variant}",
                "status": "done" if number <= ticked else "pending",
            }
            for number in (1, 2, 3)
        )
        return json.dumps(list(tasks)) + "\n"
    if path in LEAKY:
        return f'TOKEN = "{made_up_token(f"{path}{variant}")}"\n'
    return _LINES.get(path, "# {path} {variant}").format(path=path, variant=variant) + "\n"


@cache
def leaks():
    """Returns each secret that a history can plant, as (path, content), by the id that morph prints for it."""
    planted = [(path, text(path, variant).encode()) for path in LEAKY for variant in VARIANTS]
    return {leak: next(secrets.check(SourceFile(*leak), Settings())).id for leak in planted}
