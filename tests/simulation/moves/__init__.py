"""What can happen in a step, each with its weight.

A move acts on the stand-in and tells the oracle what was meant. It returns the login of whoever pushed, if anyone did.
One that is not possible raises `Refusal` before it has changed anything.
"""

from tests.simulation.moves import branches, surroundings, words

_MOVES = branches.MOVES | words.MOVES | surroundings.MOVES
_UPSETS = {
    branches.pushes: 6,
    branches.catches_up_with_the_base: 3,
    branches.retargets: 1,
    words.edits: 3,
    words.deletes: 3,
    words.objects: 3,
    surroundings.changes_access: 3,
    surroundings.a_job_reports: 2,
}
_BEFORE_CI_ENDS = {
    branches.moves_the_base: 4,
    branches.marks_or_unmarks_as_unfinished: 1,
    words.remarks: 2,
    words.objects: 3,
    words.approves_with_care: 2,
    words.edits: 2,
    surroundings.ci_reports_on_the_base: 4,
    surroundings.a_job_reports: 4,
}


def next_move(people):
    """Picks a move. Those that could go wrong in the present state come more often than their weights alone say."""
    model, gate, runners = people.model, people.referee.gate, people.runners
    every_pull = people.github.pulls.values()
    pulls = [pull for pull in every_pull if pull.open]
    is_any_green = any(gate(pull) == "success" for pull in pulls)
    if not pulls and (not every_pull or people.chance(0.4)):
        return branches.opens
    if any(not (pull.open or pull.merged) for pull in every_pull) and people.chance(0.08):
        return branches.closes_or_reopens
    was_skipped = any(pull.draft and not runners.unfinished(pull) for pull in pulls)
    if was_skipped and model.pipeline.skips_drafts and people.chance(0.5):
        return branches.drafts_or_readies
    if people.setup.queue and (is_any_green or any(pull.queued for pull in pulls)) and people.chance(0.4):
        return people.pick({surroundings.queues: 3, surroundings.the_queue_moves: 2, words.objects: 1})
    if (model.objections or model.reverted_work) and people.chance(0.12):
        return branches.opens_the_same_work
    if (people.referee.runs or is_any_green) and people.chance(0.3):
        return people.pick(_UPSETS)
    if any(map(runners.unfinished, pulls)) and people.chance(0.5):
        return people.pick(_BEFORE_CI_ENDS) if people.chance(0.5) else surroundings.ci_passes
    if any(gate(pull) == "pending" for pull in pulls) and people.chance(0.1):
        return words.approves_with_care
    return people.pick(_MOVES)
