"""Compares features across a change, and keeps the spec findings that the change brings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bot.model.files import FileChange, Tree
from bot.model.findings import Finding
from bot.model.limits import DOCUMENT_BYTES
from bot.model.specs.features import Feature, FeatureChange
from bot.specs.feature import feature_of
from bot.specs.folder import Folder
from bot.specs.openspec.archive import delta_files
from bot.specs.pairing import paired
from bot.specs.places import FeaturePlace
from bot.validators.spec import evidence
from bot.validators.spec.feature import check


@dataclass(frozen=True, slots=True)
class FolderChange:
    """A feature's files on both sides of a change, and what was read from them."""

    before: Folder | None
    after: Folder | None
    features: FeatureChange


def compared_folders(
    files: Sequence[FileChange], before: Tree, after: Tree, old: Sequence[Folder], new: Sequence[Folder]
) -> tuple[list[FolderChange], list[Finding]]:
    old_results, new_results = checked(before, old), checked(after, new)
    old_folders, new_folders = {folder.place: folder for folder in old}, {folder.place: folder for folder in new}
    changes: list[FolderChange] = []
    findings: list[Finding] = []
    for source, target in paired(old_folders, new_folders, files):
        old_feature, old_findings = old_results[source] if source else (None, [])
        new_feature, new_findings = new_results[target] if target else (None, [])
        folders = old_folders[source] if source else None, new_folders[target] if target else None
        changes.append(FolderChange(*folders, FeatureChange(old_feature, new_feature)))
        findings += brought(old_findings, new_findings)
    findings += evidence.ticks_without_work([change.features for change in changes], files, after)
    return changes, findings


def checked(tree: Tree, folders: Sequence[Folder]) -> dict[FeaturePlace, tuple[Feature, list[Finding]]]:
    wanted = [delta.living_path for folder in folders if not folder.place.archived for delta in delta_files(folder)]
    living_specs = tree.read(wanted, DOCUMENT_BYTES) if wanted else {}
    features = ((folder, feature_of(folder)) for folder in folders)
    return {folder.place: (feature, list(check(folder, feature, living_specs))) for folder, feature in features}


def brought(old: Iterable[Finding], new: Iterable[Finding]) -> Iterator[Finding]:
    """Yields the findings that were not there before."""
    known = Counter((finding.rule, finding.fingerprint) for finding in old)
    for finding in new:
        known[finding.rule, finding.fingerprint] -= 1
        if known[finding.rule, finding.fingerprint] < 0:
            yield finding
