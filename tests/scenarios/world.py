"""The test GitHub with morph installed, and the files that stories use."""

import json
from functools import partial

import yaml

from bot.ledger.format import decode
from bot.reconcile.job import run_job
from tests.credentials import github_token
from tests.standin import StandIn

FEATURE = ".morph/features/paging"
SPEC = f"{FEATURE}/spec.md"
CODE = {"app.py": "print('hello')\n"}
OTHER_CODE = {"app.py": "print('goodbye')\n"}


def tasks(count=3, done=0, description="Step"):
    items = [
        {
            "id": f"T{index + 1:03}",
            "description": f"{description} {index}",
            "status": "done" if index < done else "pending",
        }
        for index in range(count)
    ]
    return {f"{FEATURE}/tasks.json": json.dumps(items, indent=1)}


PROPOSAL = {
    f"{FEATURE}/proposal.md": "# Paging\n\nLists are slow.\n",
    SPEC: "# Paging\n\n- [ ] Fifty a page.\n",
} | tasks()


def made_up_token(seed=0):
    return github_token(seed)


def leak(seed=0):
    return {"settings.py": f'TOKEN = "{made_up_token(seed)}"\n'}


def junit(passed, failed=0, skipped=0):
    inner = [""] * passed + ['<failure message="expected 2"/>'] * failed + ["<skipped/>"] * skipped
    cases = "".join(
        f'<testcase classname="suite" name="case{index}">{each}</testcase>' for index, each in enumerate(inner)
    )
    return {"report.xml": f"<testsuite>{cases}</testsuite>".encode()}


def workflow(name="CI", on="pull_request", **jobs):
    """A workflow's file. Without jobs it has one, named `test`."""
    text = yaml.safe_dump({"name": name, "on": on, "jobs": jobs or {"test": {"steps": [{"run": "make test"}]}}})
    return {f".github/workflows/{name.lower()}.yml": text}


class World(StandIn):
    """morph runs after everything that a person does, and people take two minutes over each thing."""

    def __init__(self):
        super().__init__()
        self.token, self.pace = "actions", 120
        self.maintainer.commits({"README.md": "# Shop\n"})
        self.after_action = lambda event: event.pull and self.morph(event=event)

    def morph(self, pull=None, event=None, dry_run=False):
        """With neither a pull request nor an event, a sweep."""
        return run_job(self.environment(self.token, event), pull and pull.number, dry_run, sleep=self.advance)

    def stop_the_clock(self):
        self.advance(5)
        self._clock, self.pace = partial(float, self._clock()), 0

    def configure(self, **settings):
        self.maintainer.commits({".morph/config.yml": yaml.safe_dump(settings)})

    def trusts(self, level, login="author", **merge):
        self.configure(trust={"authors": {login: level}}, merge={"checks": [], **merge})

    def trusts_author(self, **settings):
        """The author is at maximum trust, and everything else is as a team gets it by default."""
        self.configure(trust={"authors": {"author": "maximum"}}, **settings)

    def opens_green(self, files=CODE, by="author", **options):
        """Opens a pull request whose one check has passed by the time morph looks."""
        with self.quietly():
            pull = getattr(self, by).opens(files=files, **options)
        self.ci.posts(pull, "test", "success")
        return pull

    def ledger(self, kind=None):
        files = self.repo.files("morph-ledger")
        events = [event for path, data in files.items() if path.endswith(".jsonl") for event in decode(path, data)]
        return [event for event in events if kind is None or isinstance(event, kind)]


def gate(pull):
    return pull.status("morph/gate")
