"""The phases before code: the designer writes what is missing, and the design and tasks gates are asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from bot.agents.commits.landing import Draft, Proposal, Setback, Work, is_requested_note
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import with_retries
from bot.agents.threads.fusion import Entrant, FusionChoice, fuse
from bot.agents.turns import Assignment
from bot.agents.workshop import Ending, Workshop
from bot.check.change import read_change
from bot.check.specs.feature_status import standings
from bot.check.specs.features import find_feature, findings_of
from bot.git import writing
from bot.ledger.local import FETCH_ADVICE
from bot.model.gates import Gate
from bot.model.github.people import Level
from bot.model.runs import Role, Run, RunStatus, TurnOutcome
from bot.model.specs.features import DocumentRole, Feature
from bot.model.trust import Trust
from bot.model.wording import listed
from bot.policy.gates.inputs import GateInputs
from bot.policy.trust.auto_approval import with_trust
from bot.specs.layouts import document_path

_DESIGN = (DocumentRole.PROPOSAL, DocumentRole.SPEC, DocumentRole.PLAN)
_PER_FINDING = Fraction(1, 10)


@dataclass(frozen=True)
class Drafting:
    """The job of writing some of a feature's documents. It is also the contest between competing designs."""

    shop: Workshop
    missing: Sequence[str]
    required: DocumentRole

    @property
    def assignment(self) -> Assignment:
        return Assignment(Role.DESIGNER, self.shop.rules.team.designer, values={"missing": self.missing})

    def enter(self, draft: Draft, name: str = "") -> Entrant:
        work = self.shop.committer.design(draft)
        subject = f"Write the {self.required} (candidate {name})" if name else f"Write the {self.required}"
        proposal = self.shop.committer.propose(work, self.shop.branch.tip, (), subject)
        self._require_written(proposal, work)
        return Entrant(work, (), subject, proposal)

    def measure(self, entrant: Entrant) -> tuple[Fraction, Fraction, str]:
        """The spec validator's findings cost a tenth each. An open question counts as a document not written."""
        written = entrant.proposal.feature
        findings = findings_of(self.shop.repo.tree(entrant.proposal.commit), written, self.shop.rules.settings)
        validated = max(Fraction(0), 1 - _PER_FINDING * len(findings))
        unwritten = _paths(written, _DESIGN)
        done = sum(path not in unwritten for path in self.missing)
        completeness = Fraction(done, len(self.missing) + len(written.questions))
        results = [f"{finding.place}: {finding.message}" for finding in findings]
        return validated, completeness, "\n".join(["This is a design, with no code yet.", *results])

    def _require_written(self, proposal: Proposal, work: Work) -> None:
        written = proposal.feature
        if any(task.done for task in written.tasks):
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, "The agent marked tasks as done.", draft=work.draft)
        is_written = bool(written.tasks) if self.required is DocumentRole.TASKS else self.required in written.roles
        if not is_written:
            reason = f"The agent wrote no {self.required} in {listed(self.missing, 'or')}."
            raise Setback(TurnOutcome.NO_CHANGE, reason, draft=work.draft)


def write_design(shop: Workshop, earlier: Sequence[Run], fusion: FusionChoice | None) -> Ending | None:
    """Has the missing proposal, spec and plan written. With `fusion`, several designs compete."""
    missing = _paths(shop.feature, _DESIGN)
    if not missing or _design_is_settled(shop, earlier):
        return None
    drafting = Drafting(shop, missing, DocumentRole.SPEC)
    if not fusion:
        return _write(shop, drafting)
    return fuse(shop, Checkpoints(shop), drafting, fusion)


def pass_gates(shop: Workshop, trust: Trust) -> Ending | None:
    """Returns None once there are tasks and both gates pass. No task is written for a design that may still change."""
    feature = shop.feature
    if not feature.tasks and Gate.DESIGN not in _waiting(shop, trust):
        task_file = [feature.tasks_path] if feature.tasks_path else _paths(feature, [DocumentRole.TASKS])
        if ending := _write(shop, Drafting(shop, task_file, DocumentRole.TASKS)):
            return ending
    waiting = _waiting(shop, trust)
    return _ask_for(shop, waiting) if waiting else None


def _design_is_settled(shop: Workshop, earlier: Sequence[Run]) -> bool:
    """Whether there is a spec that a designer has worked on, or that is approved. A plan is then not insisted on."""
    if DocumentRole.SPEC not in shop.feature.roles:
        return False
    for run in earlier:
        was_taken = not run.candidates or any(candidate.chosen for candidate in run.candidates)
        designed = any(turn.role is Role.DESIGNER and turn.outcome is TurnOutcome.DONE for turn in run.turns)
        if was_taken and (designed or run.candidates):
            return True
    return standings(shop.repo, [shop.feature])[0].design_approved


def _paths(feature: Feature, documents: Sequence[DocumentRole]) -> list[str]:
    """Returns where those of the documents belong that the feature lacks."""
    paths = (document_path(feature, role) for role in documents if role not in feature.roles)
    return [path for path in paths if path]


def _write(shop: Workshop, drafting: Drafting) -> Ending | None:
    def try_once(assignment: Assignment, retry: int) -> None:
        with Checkpoints(shop).turn(assignment, retry) as answer:
            proposal = drafting.enter(answer.files()).proposal
            shop.advance(proposal.commit, proposal.feature)

    setback = with_retries(shop, drafting.assignment, try_once)
    if not setback:
        return None
    problem = f"The designer has no retry left for {listed(drafting.missing)}. {setback.reason}"
    return Ending(RunStatus.FAILED, f"{problem}\nRun the same command to try again, or write it yourself.")


def _waiting(shop: Workshop, trust: Trust) -> dict[Gate, str]:
    """Returns the gates that do not pass, with the reason for each that trust would otherwise have approved."""
    repo, settings, tip = shop.repo, shop.rules.settings, shop.branch.tip
    (standing,) = standings(repo, [shop.feature])
    waiting = {}
    if not standing.design_approved and not _was_approved_before_notes(shop):
        waiting[Gate.DESIGN] = ""
    if shop.feature.tasks and not standing.tasks_approved:
        waiting[Gate.TASKS] = ""
    if not waiting or trust.level is Level.LOW or not settings.merge.auto:
        return waiting
    change = read_change(repo, repo.merge_base(repo.default_base() or tip, tip), tip, settings)
    autonomy = with_trust(GateInputs(change, settings), trust).autonomy
    for gate in waiting:
        if withheld := autonomy.withheld_from(gate):
            waiting[gate] = withheld[0].reason
    return {gate: reason for gate, reason in waiting.items() if gate not in autonomy.grounds}


def _was_approved_before_notes(shop: Workshop) -> bool:
    """What an approved task had an agent write in the feature's folder does not stop the run from resuming."""
    repo, feature = shop.repo, shop.feature
    entries = writing.entries_changed(repo, shop.branch.tip, shop.since)
    notes = {path: entry for path, entry in entries.items() if is_requested_note(path, feature, feature.tasks)}
    if not notes:
        return False
    tree = repo.tree(writing.edited(repo, shop.branch.tip, notes))
    return standings(repo, [find_feature(tree, feature.path, shop.rules.settings)])[0].design_approved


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
