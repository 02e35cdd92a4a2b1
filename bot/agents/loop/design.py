"""The phases before code: the designer writes what is missing, and the design and tasks gates are asked."""

from collections.abc import Sequence

from bot.agents.commits.landing import Setback
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import attempt
from bot.agents.workshop import Answer, Assignment, Ending, Workshop
from bot.check.change import read_change
from bot.check.feature_status import standings
from bot.ledger.local import FETCH_ADVICE
from bot.model.features import DocumentRole as Document
from bot.model.features import Feature
from bot.model.gates import Gate
from bot.model.people import Level
from bot.model.runs import Role, Run, RunStatus, TurnOutcome
from bot.model.trust import Trust
from bot.model.wording import listed
from bot.policy.gates.inputs import GateInputs
from bot.policy.trust.auto_approval import with_trust
from bot.specs.layouts import document_path

_DESIGN = (Document.PROPOSAL, Document.SPEC, Document.PLAN)


def prepare(shop: Workshop, trust: Trust, earlier: Sequence[Run]) -> Ending | None:
    """None once there are tasks, and both gates pass. No task is written for a design that may still change."""
    if not shop.feature.tasks:
        turns = (turn for run in earlier for turn in run.turns)
        designed = any(turn.role is Role.DESIGNER and turn.outcome is TurnOutcome.DONE for turn in turns)
        settled = Document.SPEC in shop.feature.roles and (
            designed or Gate.DESIGN not in _waiting(shop, Trust(trust.person, Level.LOW))
        )
        if not settled and (missing := _paths(shop.feature, _DESIGN)) and (end := _write(shop, missing, Document.SPEC)):
            return end
    if not shop.feature.tasks and Gate.DESIGN not in _waiting(shop, trust):
        task_file = [shop.feature.tasks_path] if shop.feature.tasks_path else _paths(shop.feature, [Document.TASKS])
        if end := _write(shop, task_file, Document.TASKS):
            return end
    return _ask_for(shop, waiting) if (waiting := _waiting(shop, trust)) else None


def _paths(feature: Feature, documents: Sequence[Document]) -> list[str]:
    paths = (document_path(feature, role) for role in documents if role not in feature.roles)
    return [path for path in paths if path]


def _write(shop: Workshop, missing: Sequence[str], required: Document) -> Ending | None:
    def take(answer: Answer, _: int) -> None:
        work = shop.committer.design(answer.files())
        proposal = shop.committer.propose(work, shop.branch.tip, (), f"Write the {required}")
        proposal.require_pass()
        written = proposal.feature
        if any(task.done for task in written.tasks):
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, "The agent marked tasks as done.", draft=work.draft)
        if not (written.tasks if required is Document.TASKS else required in written.roles):
            raise Setback(
                TurnOutcome.NO_CHANGE, f"The agent wrote no {required} in {listed(missing, 'or')}.", draft=work.draft
            )
        shop.advance(proposal.commit, written)

    assignment = Assignment(Role.DESIGNER, shop.rules.team.designer, values={"missing": missing})
    setback = attempt(shop, Checkpoints(shop), assignment, take)
    if not setback:
        return None
    way_out = "Run the same command to try again, or write it yourself."
    return Ending(
        RunStatus.FAILED, f"The designer has no retry left for {listed(missing)}. {setback.reason}\n{way_out}"
    )


def _waiting(shop: Workshop, trust: Trust) -> dict[Gate, str]:
    """The gates that do not pass, with the reason for each that trust would otherwise have approved."""
    repo, settings, tip = shop.repo, shop.rules.settings, shop.branch.tip
    (standing,) = standings(repo, [shop.feature])
    approved = {Gate.DESIGN: standing.design_approved, Gate.TASKS: standing.tasks_approved or not shop.feature.tasks}
    waiting = {gate: "" for gate in approved if not approved[gate]}
    if not waiting or trust.level is Level.LOW or not settings.merge.auto:
        return waiting
    change = read_change(repo, repo.merge_base(repo.default_base() or tip, tip), tip, settings)
    autonomy = with_trust(GateInputs(change, settings), trust).autonomy
    for gate in waiting:
        if withheld := autonomy.withheld_from(gate):
            waiting[gate] = withheld[0].reason
    return {gate: reason for gate, reason in waiting.items() if gate not in autonomy.grounds}


def _ask_for(shop: Workshop, waiting: dict[Gate, str]) -> Ending:
    shop.advance(shop.branch.tip, shop.feature)
    base = shop.repo.run("rev-parse", "--abbrev-ref", shop.repo.default_base() or "HEAD")
    withheld = [f"Trust does not approve it, as {reason}." for reason in set(waiting.values()) if reason]
    lines = [
        f"Waiting for approval of the {listed(waiting)}, on {shop.branch.name}.",
        *withheld,
        f"Either get that branch merged into {base}, or open a pull request (`--open-pr`), have an approver comment",
        f"`/morph approve`, and run `{FETCH_ADVICE}`.",
        "Then run the same command again.",
    ]
    return Ending(RunStatus.WAITING, "\n".join(lines))
