"""Which heads of a pull request have the same content, gate by gate."""

import json
from dataclasses import dataclass, field
from functools import cached_property

GATES = ("design", "tasks", "merge")
FEATURES = ".morph/features/"


@dataclass(eq=False)
class Version:
    """A head, against one base branch and one merge base."""

    sha: str
    base: str
    fork: str
    """The merge base."""
    history: frozenset
    """The merge base and its ancestors."""
    before: dict
    after: dict
    commits: dict
    """The files of each commit that it brings, by SHA."""
    at: int
    pusher: str | None
    rules: object
    best_levels: dict
    """The highest trust that each person had had by then."""
    witnessed_at: int | None = None
    """When a run that nothing disturbed first reported on it."""
    earlier_checks: dict = field(default_factory=dict)
    """The names of the checks that morph knows from earlier heads, each with all the results that it has had here."""
    carries: dict = field(default_factory=dict)
    """Per gate, the versions whose approvals hold for this one."""
    changes: dict = field(default_factory=dict)
    """Per gate, the versions that replaced the content on the way here."""

    @property
    def witnessed(self):
        return self.witnessed_at is not None

    @cached_property
    def changed(self):
        return changed_paths(self.before, self.after)

    @cached_property
    def lines(self):
        return changed_lines(self.before, self.after)

    @cached_property
    def besides_specs(self):
        return {path for path in self.changed if not path.startswith(FEATURES)}

    @cached_property
    def is_only_documents(self):
        return all(map(is_document, self.changed))

    @property
    def deciding_gates(self):
        """The gates whose approval lets it merge."""
        return {"merge"} if "merge" in self.gates else self.gates

    def paths_of(self, gate):
        return {path for path in self.changed if gate in ("merge", _gate_of(path))}

    @cached_property
    def gates(self):
        """The gates that need an approval."""
        asking = {gate for gate in ("design", "tasks") if covered(gate, self.before) != covered(gate, self.after)}
        is_all_asked_about = self.changed and all(_gate_of(path) in asking for path in self.changed)
        return asking if is_all_asked_about else asking | {"merge"}

    @cached_property
    def leaks(self):
        """The secrets that it brings, each with its path."""
        return {(path, self.after[path]) for path in self.changed if b"ghp_" in self.after.get(path, b"")}

    def follow(self, earlier):
        for gate in GATES:
            same = [old for old in earlier if _is_same(gate, old, self)]
            self.carries[gate] = {self}.union(*(old.carries[gate] for old in same))
            # A detour that ended where it began, and that nobody was shown, replaced nothing.
            if same and not any(old.witnessed for old in earlier[earlier.index(same[-1]) + 1 :]):
                self.changes[gate] = same[-1].changes[gate]
            else:
                self.changes[gate] = (*earlier[-1].changes[gate], self) if earlier else ()


def changed_paths(before, after):
    return {path for path in before | after if before.get(path) != after.get(path)}


def changed_lines(before, after):
    """Returns each line that is added or removed, with its sign and its path. Every file has one line."""
    paths = changed_paths(before, after)
    added = {("+", path, after[path]) for path in paths if path in after}
    return added | {("-", path, before[path]) for path in paths if path in before}


def is_document(path):
    return path.endswith(".md") or path.startswith(FEATURES)


def covered(gate, files):
    if gate == "merge":
        return files
    own = {path: data for path, data in files.items() if _gate_of(path) == gate}
    if gate == "design":
        return own
    return {path: [(task["id"], task["description"]) for task in json.loads(data)] for path, data in own.items()}


def _gate_of(path):
    if path.startswith(FEATURES):
        return "tasks" if path.endswith("/tasks.json") else "design"
    return None


def _is_same(gate, old, new):
    if old.base != new.base:
        return False
    if gate != "merge" and covered(gate, old.after) == covered(gate, new.after):
        return True
    origin, approved, base, head = (covered(gate, files) for files in (old.before, old.after, new.before, new.after))
    return old.fork in new.history and all(
        _merges_to(origin.get(path), approved.get(path), base.get(path), head.get(path))
        for path in origin | approved | base | head
    )


def _merges_to(origin, ours, theirs, result):
    """Whole files, since in these histories two edits of one file always touch the same line."""
    return (ours == origin and result == theirs) or (theirs in (origin, ours) and result == ours)
