"""With a rule broken, random histories must break the property that the rule is there for."""

from dataclasses import replace

import pytest

from bot.github.host import GitHub
from bot.ledger.store import Ledger
from bot.model.commands import Verb
from bot.policy.approvals import status
from bot.policy.approvals.eligibility import Approvers
from bot.policy.ci import expected, results
from bot.policy.ci.workflow_files import WorkflowTrigger
from bot.policy.commands import effects, table
from bot.policy.commands.collect import WrittenCommand
from bot.policy.gates import checkpoint
from bot.policy.gates import ci as ci_gate
from bot.policy.merge import plan, tested
from bot.policy.trust import auto_approval, on_pull_request
from bot.reconcile import publish, snapshot_reader
from bot.reconcile.passes import Pass
from tests.simulation.history import play
from tests.simulation.violation import Violation


def approvals_outlive_pushes(patch):
    patch.setattr(status, "is_about_latest", lambda order, gate, sightings: True)


def authors_approve_themselves(patch):
    patch.setattr(Approvers, "contributors", property(lambda approvers: {gate: set() for gate in approvers.groups}))


def edited_comments_grant(patch):
    patch.setattr(WrittenCommand, "edited", False)


def the_checkpoint_always_passes(patch):
    checkpoint_result = checkpoint.checkpoint_result
    patch.setattr(checkpoint, "checkpoint_result", lambda findings: checkpoint_result([]))


def merges_ignore_ci(patch):
    patch.setattr(plan, "why_untested", lambda snapshot, inputs: None)


def merges_name_no_commit(patch):
    merge = GitHub.merge
    patch.setattr(GitHub, "merge", lambda host, number, sha, method: merge(host, number, None, method))


def a_second_comment_stays(patch):
    own_comments = publish.own_comments
    patch.setattr(publish, "own_comments", lambda pull: own_comments(pull)[:1])


def an_append_that_lost_a_race_overwrites(patch):
    def append(ledger, events, message, replace=None):
        files = ledger._files_with(events) | (replace or {})
        while files and not ledger._push(files, message, forgiving=False):
            ledger.refresh()
        return True

    patch.setattr(Ledger, "append", append)


def nothing_lifts_an_abort(patch):
    patch.setitem(vars(table.definition_of(Verb.RESUME)), "effect", effects.nothing)


def red_ci_passes(patch):
    patch.setattr(ci_gate, "_failed", lambda ci: None)


def late_ci_is_not_waited_for(patch):
    patch.setattr(expected, "absent_workflows", lambda snapshot: [])


def earlier_heads_teach_nothing(patch):
    patch.setattr(snapshot_reader, "earlier_heads_to_read", lambda snapshot, log: [])


def a_job_skipped_for_a_draft_counts(patch):
    patch.setattr(tested, "_was_skipped_for_a_draft", lambda result, ci, snapshot: False)


def filtered_workflows_are_waited_for(patch):
    patch.setattr(WorkflowTrigger, "surely_takes_paths", lambda trigger, paths: True)


def copilots_review_is_waited_for(patch):
    patch.setattr(results, "is_ci_run", lambda run, own_workflows: run.workflow not in own_workflows)


def objections_stay_behind(patch):
    patch.setattr(on_pull_request, "objection_to_same_work", lambda snapshot: None)


def remarks_are_ignored(patch):
    patch.setattr(on_pull_request, "unanswered_remark", lambda snapshot: None)


def work_in_progress_merges(patch):
    patch.setattr(plan, "work_in_progress_mark", lambda pull: None)


def a_red_base_is_merged_into(patch):
    patch.setattr(plan, "why_base_is_red", lambda snapshot, facts: None)


def nothing_goes_stale(patch):
    patch.setattr(plan, "why_stale", lambda snapshot, movement: None)


def any_commit_on_the_base_stalls(patch):
    patch.setattr(plan, "why_stale", lambda snapshot, movement: "it has moved" if movement.commits else None)


def trust_ignores_owners(patch):
    patch.setattr(on_pull_request, "belongs_to_others", lambda snapshot: [])


def teams_are_empty(patch):
    patch.setattr(GitHub, "team", lambda host, name: frozenset())


def stacks_merge(patch):
    pull = GitHub.pull
    patch.setattr(GitHub, "pull", lambda host, number: replace(pull(host, number), stacked=False))


def a_queued_commit_stays_green(patch):
    patch.setattr(Pass, "_stop_in_queue", lambda self, pull, verdict: None)


def trust_approves_nothing(patch):
    patch.setattr(auto_approval, "gates_approved_at", lambda level: ())


def morph_never_merges(patch):
    patch.setattr(plan, "_merge", lambda snapshot: plan.MergePlan())


BROKEN_RULES = [
    (approvals_outlive_pushes, 1, 29),
    (authors_approve_themselves, 1, 5),
    (edited_comments_grant, 1, 298),
    (the_checkpoint_always_passes, 1, 2),
    (red_ci_passes, 1, 26),
    (late_ci_is_not_waited_for, 1, 15),
    (earlier_heads_teach_nothing, 1, 12),
    (objections_stay_behind, 1, 86),
    (remarks_are_ignored, 1, 66),
    (trust_ignores_owners, 1, 141),
    (a_queued_commit_stays_green, 1, 122),
    (merges_ignore_ci, 2, 2),
    (merges_name_no_commit, 2, 40),
    (a_job_skipped_for_a_draft_counts, 2, 17),
    (work_in_progress_merges, 2, 87),
    (a_red_base_is_merged_into, 2, 49),
    (nothing_goes_stale, 2, 239),
    (stacks_merge, 2, 34),
    (a_second_comment_stays, 3, 39),
    (an_append_that_lost_a_race_overwrites, 3, 39),
    (nothing_lifts_an_abort, 4, 136),
    (trust_approves_nothing, 5, 12),
    (filtered_workflows_are_waited_for, 5, 43),
    (copilots_review_is_waited_for, 5, 48),
    (teams_are_empty, 5, 54),
    (morph_never_merges, 6, 18),
    (any_commit_on_the_base_stalls, 6, 43),
]


@pytest.mark.parametrize(("break_rule", "broken_property", "seed"), BROKEN_RULES)
def test_a_broken_rule_is_caught(break_rule, broken_property, seed):
    """The seed is the first to catch it. If a change to morph or to the moves spoils it, later ones are tried."""
    with pytest.MonkeyPatch.context() as patch:
        break_rule(patch)
        caught = first_failure(range(seed, seed + 1000), broken_property)
    assert caught is not None
    play("memory", caught)


def first_failure(seeds, broken_property):
    for seed in seeds:
        try:
            play("memory", seed)
        except Violation as violation:
            if violation.__cause__:
                # morph crashed, so the way in which the rule is broken no longer fits the code.
                raise
            if violation.number == broken_property:
                return seed
    return None
