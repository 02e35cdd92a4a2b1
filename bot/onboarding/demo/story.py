"""The demo's story. An author earns trust; then a hollow change of theirs is held, and a proved one merges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bot.model.evidence.proof import PROVE_WORKFLOW
from bot.model.github.people import Level
from bot.model.verdict import Verdict
from bot.onboarding.demo import shop
from bot.onboarding.demo.stage import REVIEWER, Stage
from bot.policy.trust.levels import BARS, EVIDENCE_A_DAY
from bot.render.evidence import evidence_text

Morph = Callable[[int], Verdict]
"""Runs morph on a pull request."""

_PAGING = "001-paging"
_EXPORT = "002-export"


@dataclass(frozen=True, slots=True)
class Scene:
    caption: str
    verdict: Verdict | None = None

    @property
    def answer(self) -> list[str]:
        """The few lines of morph's verdict that the scene is about."""
        verdict = self.verdict
        if not verdict:
            return []
        lines = [f"{finding.place}: {finding.message}" for finding in verdict.findings]
        lines += evidence_text(verdict.coverage, verdict.proof)
        if verdict.risk and verdict.coverage:
            lines.append(f"The risk is {verdict.risk.level}.")
        return [*lines, f"morph/gate is {verdict.state}. {verdict.summary.reason}"]


def story(stage: Stage, morph: Morph) -> Iterator[Scene]:
    yield from _first_feature(stage, morph)
    yield from _earning_trust(stage, morph)
    yield from _hollow_change(stage, morph)
    yield from _proved_change(stage, morph)


def _first_feature(stage: Stage, morph: Morph) -> Iterator[Scene]:
    number = stage.open("Page the list of orders", shop.proposal(_PAGING, shop.PAGING_SPEC, shop.PAGING_TASKS))
    yield Scene("The author opens a pull request with a spec and two tasks.", morph(number))

    stage.wait(hours=2)
    stage.comment(number, REVIEWER, "/morph approve")
    morph(number)
    stage.wait(minutes=5)
    work = {"tests/test_paging.py": shop.PAGING_TEST} | shop.task_list(_PAGING, shop.PAGING_TASKS, 1, 2)
    stage.push(number, work | {"shop/paging.py": f'TOKEN = "{shop.made_up_key()}"\n\n\n{shop.PAGING}'})
    yield Scene("The reviewer approves the design. The author pushes the code, with a key in it.", morph(number))

    stage.wait(hours=3)
    stage.push(number, {"shop/paging.py": shop.PAGING})
    morph(number)
    stage.wait(hours=1)
    stage.comment(number, REVIEWER, "/morph approve\n/morph merge")
    yield Scene("The author takes the key out, and the reviewer approves the code.", morph(number))


def _earning_trust(stage: Stage, morph: Morph) -> Iterator[Scene]:
    forgotten = stage.open("Explain paging in the README", {"README.md": "# A shop\n\nOrders come fifty a page.\n"})
    morph(forgotten)
    stage.wait(minutes=30)
    stage.comment(forgotten, REVIEWER, "/morph approve")
    morph(forgotten)

    changes = [("Propose an export of orders", shop.proposal(_EXPORT, shop.EXPORT_SPEC, shop.EXPORT_TASKS))]
    for part in range(1, BARS[Level.MAXIMUM].evidence - 1):
        changes.append((f"Small change {part}", {f"shop/part_{part}.py": f"PART = {part}\n"}))
    trust = None
    for position, (title, files) in enumerate(changes):
        stage.wait(hours=24 / EVIDENCE_A_DAY)
        number = stage.open(title, files)
        morph(number)
        stage.wait(minutes=10 + 7 * (position % 5))
        stage.comment(number, REVIEWER, "/morph approve")
        stage.merge(number, by=REVIEWER)
        trust = morph(number).trust
    assert trust
    yield Scene(f"A week and {trust.evidence} reviewed merges later, the author's trust is {trust.level}.")


def _hollow_change(stage: Stage, morph: Morph) -> Iterator[Scene]:
    stage.wait(hours=2)
    files = {"shop/mail.py": shop.MAIL_STUB, "tests/test_paging.py": shop.PAGING_TEST.replace("== 50", "> 0")}
    number = stage.open("Mail large exports", files | shop.task_list(_EXPORT, shop.EXPORT_TASKS, 2))
    yield Scene("The author ticks a task with only a stub, and loosens a test. CI is green.", morph(number))


def _proved_change(stage: Stage, morph: Morph) -> Iterator[Scene]:
    stage.wait(hours=2)
    stage.commit_to_main({".morph/config.yml": "coverage:\n  artifacts: [coverage]\n"})
    files = {"shop/export.py": shop.EXPORT, "tests/test_export.py": shop.EXPORT_TEST}
    number = stage.open("Export orders as CSV", files | shop.task_list(_EXPORT, shop.EXPORT_TASKS, 1))
    yield Scene("The author opens real work, with tests. Nothing shows yet that they check it.", morph(number))

    stage.wait(minutes=4)
    stage.upload(number, PROVE_WORKFLOW, shop.export_reports(stage.pull(number).head))
    yield Scene("CI reports coverage and the result of `morph prove`. Nobody is asked.", morph(number))
