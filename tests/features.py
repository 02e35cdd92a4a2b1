"""Features held in memory, and changes to them."""

import hashlib

from bot.check.specs.changes import read_specs
from bot.check.specs.features import changed_features, read_features
from bot.config.settings import Settings
from bot.model.change import Intent
from bot.model.files import Blob, FileChange, FileKind, Version
from bot.specs.places import folders_of

SPEC = "# Paging\n\n- **FR-001**: Lists MUST be paged.\n"
DELTA = """\
## ADDED Requirements

### Requirement: Paging
Lists SHALL be paged.

#### Scenario: A long list
- **WHEN** there are 51 rows
- **THEN** 50 are shown
"""
FOLDERS = {
    "morph": (".morph/features/paging", {"spec.md": SPEC}),
    "speckit": ("specs/001-paging", {"spec.md": SPEC}),
    "openspec": ("openspec/changes/paging", {"proposal.md": "## Why\nSpeed.\n", "specs/lists/spec.md": DELTA}),
    "kiro": (".kiro/specs/paging", {"requirements.md": SPEC}),
}


class Link(str):
    """A symbolic link to this target."""


class MemoryTree:
    def __init__(self, files):
        self.contents = {path: content for path, content in files.items() if content is not None}
        self.calls = []

    def folders(self, *under):
        self.calls.append("folders")
        if not under:
            return sorted({folder for path in self.contents for folder in folders_of(path)})
        inside = ((folder, path.removeprefix(f"{folder}/")) for folder in under for path in self._under(folder))
        return sorted({f"{folder}/{rest.split('/')[0]}" for folder, rest in inside if "/" in rest})

    def files(self, *under):
        found = sorted({path for folder in under for path in self._under(folder)} if under else self.contents)
        self.calls.append(found)
        return found

    def read(self, paths, limit):
        self.calls.append(paths := list(paths))
        return {path: self._blob(path, limit) for path in paths if path in self.contents}

    def _under(self, folder):
        return [path for path in self.contents if path.startswith(f"{folder}/")]

    def _blob(self, path, limit):
        content = self.contents[path]
        data = content.encode() if isinstance(content, str) else content
        kind = FileKind.SYMLINK if isinstance(content, Link) else FileKind.FILE
        return Blob(path, hashlib.sha1(data).hexdigest(), len(data), data if len(data) <= limit else None, kind)


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def files_of(layout, more=None):
    folder, documents = FOLDERS[layout]
    return within(folder, documents | (more or {}))


def feature_with(more, layout="speckit"):
    (feature,) = read_features(MemoryTree(files_of(layout, more)))
    return feature


def tasks_in(text, layout="speckit"):
    feature = feature_with({"tasks.md": text}, layout)
    assert not feature.unreadable
    return feature.tasks


def differences(before, after):
    paths = sorted(path for path in before | after if before.get(path) != after.get(path))
    sides = ([Version(path, "") if tree.get(path) is not None else None for tree in (before, after)] for path in paths)
    return [FileChange(old, new, added=1) for old, new in sides]


def compare(before, after, **intent):
    trees = MemoryTree(before), MemoryTree(after)
    return changed_features(differences(before, after), *trees, Intent(**intent), Settings())


def read(before, after, settings=None, **intent):
    trees = MemoryTree(before), MemoryTree(after)
    return read_specs(differences(before, after), *trees, Intent(**intent), settings or Settings())


def findings_in(more, layout="speckit"):
    return compare({}, files_of(layout, more))[1]


def summary(findings):
    return [(finding.rule.removeprefix("spec/"), finding.severity, finding.line) for finding in findings]
