"""One feature from proposal to merge, then small changes until one merges by itself."""

import json
import secrets
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bot.model.people import Level
from bot.model.verdict import Verdict
from bot.onboarding.demo.stage import REVIEWER, Stage
from bot.policy.trust.levels import BARS, EVIDENCE_A_DAY

_FOLDER = ".morph/features/paging"
_PROPOSAL = "# Paging\n\nThe list of orders takes nine seconds to load. Show it fifty at a time.\n"
_SPEC = "# Paging\n\n- `GET /orders?page=N` returns at most 50 orders.\n- A page past the end is empty.\n"
_TASKS = (("Slice the list", ()), ("Read the page number", ()), ("Link to the next page", ("T001", "T002")))
_CODE = "def page(orders, number):\n    return orders[50 * (number - 1) : 50 * number]\n"


@dataclass(frozen=True, slots=True)
class Scene:
    caption: str
    verdict: Verdict | None = None
    """What morph answers."""


def story(stage: Stage, morph: Callable[[int], Verdict]) -> Iterator[Scene]:
    yield from _feature(stage, morph)
    yield from _routine(stage, morph)
    number = stage.open("Say when a page is empty", {"shop/empty.py": 'MESSAGE = "No more orders"\n'})
    yield Scene("The author opens one more pull request, and nobody is asked.", morph(number))


def _feature(stage: Stage, morph: Callable[[int], Verdict]) -> Iterator[Scene]:
    number = stage.open(
        "Page the list of orders",
        {f"{_FOLDER}/proposal.md": _PROPOSAL, f"{_FOLDER}/spec.md": _SPEC} | _tasks("pending"),
    )
    yield Scene("The author opens a pull request with a proposal, a spec and three tasks.", morph(number))

    stage.wait(hours=2)
    stage.comment(number, REVIEWER, "/morph approve")
    yield Scene("The reviewer comments `/morph approve`.", morph(number))

    stage.wait(hours=3)
    key = "github_pat_" + "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(82))
    stage.push(number, {"shop/paging.py": f'TOKEN = "{key}"\n\n\n{_CODE}'} | _tasks("done"))
    yield Scene("The author pushes the code with a key in it. The design and tasks stay approved.", morph(number))

    stage.wait(minutes=20)
    stage.push(number, {"shop/paging.py": f'import os\n\nTOKEN = os.environ["TOKEN"]\n\n\n{_CODE}'})
    yield Scene("The author rewrites the commit without the key. The new code needs its own approval.", morph(number))

    stage.wait(hours=1)
    stage.comment(number, REVIEWER, "/morph approve\n/morph merge")
    yield Scene("The reviewer comments `/morph approve` and `/morph merge`.", morph(number))


def _routine(stage: Stage, morph: Callable[[int], Verdict]) -> Iterator[Scene]:
    level = Level.LOW
    for merges in range(2, BARS[Level.MAXIMUM].evidence + 1):
        stage.wait(hours=24 / EVIDENCE_A_DAY)
        number = stage.open(f"Small change {merges}", {f"shop/part_{merges}.py": f"PART = {merges}\n"})
        morph(number)
        stage.wait(minutes=10 + 7 * (merges % 5))
        stage.comment(number, REVIEWER, "/morph approve")
        stage.merge(number, by=REVIEWER)
        trust = morph(number).trust
        if trust and trust.level is not level:
            level = trust.level
            yield Scene(f"After {merges} merges that the reviewer approved, the author's trust is {level}.")


def _tasks(status: str) -> dict[str, str]:
    tasks = [
        {"id": f"T{index:03}", "description": description, "status": status, "dependsOn": after}
        for index, (description, after) in enumerate(_TASKS, 1)
    ]
    return {f"{_FOLDER}/tasks.json": json.dumps({"tasks": tasks}, indent=2)}
