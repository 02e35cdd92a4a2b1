"""Moves that open, change, close and merge pull requests."""

from tests.simulation import setups
from tests.simulation.oracle.content import changed_lines
from tests.simulation.oracle.facts import Order
from tests.simulation.people import SPEAKERS, in_brief
from tests.standin import Refusal


def opens(people):
    authors = {"author": 18, "outsider": 2, "maintainer": 60 if people.setup.solo else 2}
    actor, files = people.actors[people.pick(authors)], people.files()
    base = "release" if people.chance(0.05) else "main"
    is_draft = people.chance(0.4 if people.model.pipeline.skips_drafts else 0.05)
    pull = actor.opens(files, base=base, draft=is_draft, fork=people.chance(0.06) or None)
    people.tell(f"{actor.login} opens {pull} from {pull.repo.name} into {base}, draft={is_draft}: {in_brief(files)}")


def opens_a_duplicate(people):
    actor, original = people.actors[people.pick(["colleague", "outsider"])], people.pull()
    pull = actor.opens(at=original.head, base=people.pick([original.base, original.base, "release"]))
    people.tell(f"{actor.login} opens {pull} into {pull.base}, a duplicate")


def opens_the_same_work(people):
    """The work comes back from the same commit, built on that commit, or under a new one."""
    original = people.pull(lambda pull: not pull.merged or people.request(pull).reverted_at)
    version, actor = people.request(original).version, people.author_of(original)
    way = "copied" if original.merged else people.pick(["at the same commit", "built on it", "copied"])
    if way == "copied":
        files = {path: version.after[path].decode() for path in sorted(version.changed) if path in version.after}
        pull = actor.opens(files or people.files())
    else:
        pull = actor.opens(people.files() if way == "built on it" else None, at=original.head)
    closes = original.open and people.chance(0.7)
    if closes:
        actor.closes(original)
    people.reached["derived pull request"] += 1
    people.tell(f"{actor.login} opens {pull} from {original}, {way}" + (", and closes that" if closes else ""))


def stacks(people):
    lower, files = people.pull(lambda pull: pull.open and not pull.repo.parent), people.files()
    pull = people.actors["author"].opens(files, base=lower.branch)
    people.reached["stack"] += 1
    people.tell(f"author stacks {pull} on {lower}: {in_brief(files)}")


def pushes(people):
    pull = people.pull()
    actor, files = people.pusher(pull), people.files(pull.repo.files(pull.head))
    if people.chance(0.7):
        actor.pushes(pull, files)
        return _pushed(people, actor, f"pushes {in_brief(files)}", pull)
    actor.force_pushes(pull, files)
    return _pushed(people, actor, f"amends {in_brief(files)}", pull)


def restores_an_old_head(people):
    pull = people.pull()
    actor = people.pusher(pull)
    old_heads = [version.sha for version in people.request(pull).versions if version.sha != pull.head]
    actor.force_pushes(pull, to=people.pick(old_heads))
    return _pushed(people, actor, "restores an old head", pull)


def catches_up_with_the_base(people):
    pull, repo = people.pull(), people.github.repo
    actor = people.pusher(pull)
    if not pull.repo.may_push(actor.user):
        raise Refusal(403)
    if repo.objects.is_ancestor(repo.branch(pull.base), pull.head):
        if pull.base not in ("main", "release"):
            raise Refusal(422)
        moves_the_base(people, pull.base)
        people.referee.catch_up()
    if not repo.objects.merge(repo.branch(pull.base), pull.head):
        return None
    if people.chance(0.5):
        actor.rebases(pull)
        return _pushed(people, actor, "rebases", pull)
    hidden = people.files() if people.chance(0.3) else {}
    actor.updates_branch(pull, hidden)
    return _pushed(people, actor, f"updates the branch, hiding {in_brief(hidden)}", pull)


def moves_the_base(people, branch="main"):
    files = people.files() if people.chance(0.6) else {"base.py": f"# {people.github.now()}\n"}
    changing = {path for request in people.model.requests.values() if request.open for path in request.version.changed}
    untouched = {"app.py", "lib.py"} - changing
    if len(untouched) == 1 and people.chance(0.6):
        # One side renames the function and the other calls it, which is no conflict to git.
        files = {path: setups.text(path, people.pick(setups.VARIANTS)) for path in untouched}
    people.github.maintainer.commits(files, branch=branch)
    people.reached["base moved"] += 1
    people.tell(f"{branch} gets {in_brief(files)}")


def retargets(people):
    pull = people.pull()
    people.author_of(pull).retargets(pull, "release" if pull.base == "main" else "main")
    people.tell(f"{pull} is retargeted to {pull.base}")


def drafts_or_readies(people):
    pull = people.pull(lambda pull: pull.open and not pull.queued and (pull.draft or people.chance(0.25)))
    if pull.draft:
        people.author_of(pull).readies(pull)
    else:
        people.author_of(pull).drafts(pull)
    people.tell(f"{pull} has draft={pull.draft}")


def marks_or_unmarks_as_unfinished(people):
    pull = people.pull()
    request, author = people.request(pull), people.author_of(pull)
    if request.marked_unfinished:
        author.describes(pull, title="Change")
        author.unlabels(pull, *pull.labels)
    elif people.chance(0.5):
        author.describes(pull, title=people.pick(["WIP: Change", "Change [DO NOT MERGE]"]))
    else:
        author.labels(pull, people.pick(["do-not-merge", "work in progress"]))
    request.marked_unfinished = not request.marked_unfinished
    people.tell(f"{pull} has the title {pull.title!r} and the labels {pull.labels}")


def closes_or_reopens(people):
    pull = people.pull(lambda pull: not pull.merged and (not pull.open or people.chance(0.4)))
    if pull.open:
        people.author_of(pull).closes(pull)
    else:
        people.author_of(pull).reopens(pull)
        people.reached["reopened"] += 1
    people.tell(f"{pull} has open={pull.open}")


def merges_by_hand(people):
    """Merging a stacked pull request is a push to the one below it."""
    pull = people.pull()
    people.github.maintainer.merges(pull, bypass=True)
    people.tell(f"maintainer merges {pull}")
    return "maintainer"


def folds_a_stack(people):
    pull = people.pull(lambda pull: pull.open and people.request(pull).stacked)
    people.author_of(pull).merges(pull)
    return _pushed(people, people.author_of(pull), "folds into its base", pull)


def reverts(people):
    pull = people.pull(lambda pull: pull.merged and pull.base == "main" and not people.request(pull).reverted_at)
    if people.chance(0.3):
        return people.say(pull, people.pick(SPEAKERS), [Order("regressed")])
    github = people.github
    with_work = github.repo.files("main")
    github.maintainer.reverts(pull, None if people.chance(0.6) else f"Revert #{pull.number}")
    people.model.reverted_work.append(changed_lines(github.repo.files("main"), with_work))
    people.request(pull).reverted_at = github.now()
    people.reached["revert"] += 1
    return people.tell(f"maintainer reverts {pull}")


def lags_or_catches_up(people):
    pull, github = people.pull(), people.github
    if pull.api_head != pull.head or github.computing_mergeability:
        github.computing_mergeability = False
        pull.catches_up()
        return people.tell(f"the API catches up with {pull}")
    if people.chance(0.25):
        github.computing_mergeability = True
        return people.tell("GitHub is working out what can merge")
    actor, files, old = people.pusher(pull), people.files(), pull.head
    if not pull.repo.may_push(actor.user):
        raise Refusal(403)
    pull.lags()
    actor.pushes(pull, files)
    people.reached["lagging API"] += 1
    return _pushed(people, actor, f"pushes {in_brief(files)}, and the API still shows {old[:7]}", pull)


def _pushed(people, actor, what, pull):
    people.tell(f"{actor.login} {what}: {pull}")
    return actor.login


MOVES = {
    opens: 2,
    opens_a_duplicate: 1,
    opens_the_same_work: 2,
    stacks: 1.5,
    pushes: 9,
    restores_an_old_head: 3,
    catches_up_with_the_base: 5,
    moves_the_base: 4,
    retargets: 1.5,
    drafts_or_readies: 6,
    marks_or_unmarks_as_unfinished: 2,
    closes_or_reopens: 6,
    merges_by_hand: 1,
    folds_a_stack: 10,
    reverts: 8,
    lags_or_catches_up: 2,
}
