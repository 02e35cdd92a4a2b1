"""Which gates a change calls for, and which of its files each one is about."""

from functools import cached_property

from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.files import FileChange, FileKind, Version
from bot.model.gates import APPROVABLE, Gate
from bot.model.specs.features import FeatureChange


class GateScope:
    def __init__(self, change: Change, settings: Settings) -> None:
        self._change = change
        self._kinds = PathKinds(settings)
        self._versions = [version for file in change.files for version in file.versions]
        self._feature_in_folder = {side.path: changed for changed in change.features for side in changed.sides}
        self._standing_documents = {document.path for document in change.specs.standing}

    @cached_property
    def gates_to_approve(self) -> tuple[Gate, ...]:
        """The gates that need an approval. There is always at least one."""
        return tuple(gate for gate in APPROVABLE if self._needs_approval(gate))

    @cached_property
    def only_documents(self) -> bool:
        if not self._versions:
            return False
        return all(self._kinds.is_doc(version.path) or self.is_feature_document(version) for version in self._versions)

    @cached_property
    def files_besides_specs(self) -> list[FileChange]:
        """The changed files that count towards the limits on what merges unattended."""
        files = self._change.files
        return [file for file in files if not all(self.is_feature_document(side) for side in file.versions)]

    @property
    def deciding_gates(self) -> tuple[Gate, ...]:
        """The gates whose approval lets the change merge: `merge` or, where that does not apply, the others."""
        return (Gate.MERGE,) if self.applies(Gate.MERGE) else self.gates_to_approve

    def applies(self, gate: Gate) -> bool:
        return gate in self.gates_to_approve

    def paths(self, gate: Gate) -> list[str]:
        return [path for path in self._change.paths if self.covers(gate, path)]

    def covers(self, gate: Gate, path: str) -> bool:
        return gate is Gate.MERGE or self._document_gate(path) is gate

    def is_feature_document(self, version: Version) -> bool:
        """Returns whether this is a feature's Markdown or task file. Code that lies in a feature's folder is not."""
        if version.kind is not FileKind.FILE:
            return False
        gate = self._document_gate(version.path)
        return gate is Gate.TASKS or (gate is Gate.DESIGN and version.path.lower().endswith(".md"))

    def _needs_approval(self, gate: Gate) -> bool:
        if gate is Gate.MERGE:
            return not self._versions or not all(
                self._is_settled_by_earlier_gate(version) for version in self._versions
            )
        if gate is Gate.DESIGN and self._change.specs.gated:
            return True
        return any(_differs(changed, gate) for changed in self._change.features)

    def _is_settled_by_earlier_gate(self, version: Version) -> bool:
        if not self.is_feature_document(version) or self._kinds.is_protected(version.path):
            return False
        if any(document.path == version.path for document in self._change.specs.gated):
            return True
        feature = self._feature_of(version.path)
        gate = self._document_gate(version.path)
        return feature is not None and gate is not None and _differs(feature, gate)

    def _document_gate(self, path: str) -> Gate | None:
        """Returns `design` or `tasks` for a file that one of them covers."""
        if path in self._standing_documents:
            return Gate.DESIGN
        feature = self._feature_of(path)
        for side in feature.sides if feature else ():
            if gate := side.covers(path):
                return gate
        return None

    def _feature_of(self, path: str) -> FeatureChange | None:
        folder = path
        while folder := folder.rpartition("/")[0]:
            if folder in self._feature_in_folder:
                return self._feature_in_folder[folder]
        return None


def _differs(feature: FeatureChange, gate: Gate) -> bool:
    return feature.design_differs if gate is Gate.DESIGN else feature.tasks_differ
