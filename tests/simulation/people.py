"""The people in a history, the dice that they throw, and the things that several of their moves share."""

from tests.simulation import setups
from tests.simulation.runners import Runners
from tests.standin import Refusal

SPEAKERS = {"reviewer": 9, "maintainer": 6, "colleague": 3, "author": 3, "outsider": 1.5, "dependabot": 0.5}
_FILES = {setups.CODE: 18, setups.DOCUMENTS: 6, setups.GUARDED: 1.5, setups.LEAKY: 1, ("notes.md",): 2.5}
_WORDS = {"workflow": "standard", **dict.fromkeys(("reject", "abort", "waive", "override", "regressed"), "for cause")}


def spelled(order):
    if order.verb == "say":
        return "I have my doubts about this."
    value = str(float(order.value)) if order.verb == "score" else setups.leaks().get(order.value, order.value)
    return " ".join(filter(None, ("/morph", order.verb, order.gate, order.sha, value, _WORDS.get(order.verb))))


def in_brief(files):
    return {path.rpartition("/")[2]: text and text[-32:].strip() for path, text in files.items()}


class People:
    def __init__(self, github, referee, setup, tell):
        self.github, self.referee, self.model, self.setup, self.tell = github, referee, referee.model, setup, tell
        self.reached = referee.reached
        self.runners = Runners(github, self.model, self.reached, tell)
        self.actors = {login: getattr(github, login) for login in SPEAKERS if login != "colleague"}
        self.actors["colleague"] = github.add_user("colleague")
        self.actors[setups.NEWCOMER] = github.add_user(setups.NEWCOMER, "read")
        self.random = None

    def pick(self, choices):
        """Takes a sequence, or a mapping to weights. With nothing to pick from, the move is not possible."""
        if not choices:
            raise Refusal(404)
        if isinstance(choices, dict):
            return self.random.choices([*choices], [*choices.values()])[0]
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def pull(self, wanted=lambda pull: pull.open):
        """Picks a pull request. It is mostly the newest, so that one gets somewhere."""
        pulls = [pull for pull in self.github.pulls.values() if wanted(pull)]
        return self.pick(pulls[-1:] if self.chance(0.7) else pulls)

    def request(self, pull):
        return self.model.requests[pull.number]

    def author_of(self, pull):
        return self.actors[pull.user.login]

    def pusher(self, pull):
        if pull.repo.parent or self.chance(0.8):
            return self.author_of(pull)
        return self.actors[self.pick(["colleague", "reviewer"])]

    def files(self, present=()):
        paths = [self.pick(self.pick(_FILES)) for _ in range(self.pick([1, 1, 1, 2]))]
        files = {path: setups.text(path, self.pick(setups.VARIANTS), self.pick([0, 0, 0, 1, 3])) for path in paths}
        removable = [path for path in present if path in (*setups.LEAKY, *setups.CODE)]
        if removable and self.chance(0.15):
            files[self.pick(removable)] = None
        return files

    def give(self, login, role):
        self.actors[login].has(role)
        self.model.roles[login] = role
        self.referee.access_changed()
        self.tell(f"{login} has {role} access")

    def configure(self, rules):
        self.github.maintainer.commits(setups.rule_files(rules, self.setup.extras))
        self.model.rules = rules
        self.tell(f"the rules are {rules}")

    def say(self, pull, login, orders):
        comment = self.actors[login].comments(pull, "\n".join(map(spelled, orders)))
        self.hear(pull, orders, comment)
        self.tell(f"{login} comments on {pull} ({comment.id}): {comment.body!r}")

    def hear(self, pull, orders, comment, **more):
        for order in orders:
            self.model.heard(self.request(pull), order, comment.user.login, self.github.now(), comment.id, **more)
