"""Which gates a change calls for, and which of its files each one is about."""

from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.features import FeatureChange
from bot.model.files import FileKind, Version
from bot.model.gates import Gate


class Coverage:
    def __init__(self, change: Change, settings: Settings) -> None:
        self._change, self._kinds = change, PathKinds(settings)
        self._versions = [version for file in change.files for version in file.versions]
        self._by_folder = {side.path: each for each in change.features for side in each.sides}

    def applies(self, gate: Gate) -> bool:
        if gate is not Gate.MERGE:
            return any(_differs(each, gate) for each in self._change.features)
        return not self._versions or not all(map(self._is_asked_about, self._versions))

    def paths(self, gate: Gate) -> list[str]:
        return [path for path in self._change.paths if self.covers(gate, path)]

    def covers(self, gate: Gate, path: str) -> bool:
        return gate is Gate.MERGE or self._owner(path)[1] is gate

    def is_feature_document(self, version: Version) -> bool:
        """A feature's Markdown or task file. Code that merely lies in a feature's folder is not."""
        _, gate = self._owner(version.path)
        is_text = gate is Gate.TASKS or (gate is Gate.DESIGN and version.path.lower().endswith(".md"))
        return is_text and version.kind is FileKind.FILE

    @property
    def only_documents(self) -> bool:
        return bool(self._versions) and all(
            self._kinds.is_doc(each.path) or self.is_feature_document(each) for each in self._versions
        )

    def _is_asked_about(self, version: Version) -> bool:
        feature, gate = self._owner(version.path)
        asked = feature is not None and gate is not None and _differs(feature, gate)
        return asked and self.is_feature_document(version) and not self._kinds.is_protected(version.path)

    def _owner(self, path: str) -> tuple[FeatureChange | None, Gate | None]:
        folder = path
        while folder := folder.rpartition("/")[0]:
            if feature := self._by_folder.get(folder):
                return feature, next(filter(None, (side.covers(path) for side in feature.sides)), None)
        return None, None


def _differs(feature: FeatureChange, gate: Gate) -> bool:
    return feature.design_differs if gate is Gate.DESIGN else feature.tasks_differ
