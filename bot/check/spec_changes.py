"""Reads all that a change means for the specs."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.check.features import changed_features
from bot.config.settings import Settings
from bot.model.change import Intent
from bot.model.features import FeatureChange
from bot.model.files import FileChange, Tree
from bot.model.findings import Finding
from bot.model.requirements import SpecChanges


@dataclass(frozen=True, slots=True)
class SpecReading:
    features: tuple[FeatureChange, ...]
    findings: tuple[Finding, ...]
    changes: SpecChanges


def read_specs(
    files: Sequence[FileChange], before: Tree, after: Tree, intent: Intent, settings: Settings
) -> SpecReading:
    features, findings = changed_features(files, before, after, intent, settings)
    return SpecReading(features, findings, SpecChanges())
