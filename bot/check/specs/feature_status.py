"""Where features stand on this machine, where there is no pull request to ask."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from bot.check.specs.features import FeatureFinder, features_in, find_feature, read_features
from bot.check.specs.folder import FolderTree
from bot.git.repo import Repo
from bot.git.tree import GitTree
from bot.ledger.local import approved_digests
from bot.model.errors import GitError, UsageError
from bot.model.gates import Gate
from bot.model.specs.features import Feature, Phase
from bot.specs.phases import phase_of


@dataclass(frozen=True, slots=True)
class FeatureStatus:
    feature: Feature
    design_approved: bool
    tasks_approved: bool
    on_base: Feature | None = None

    @property
    def approved(self) -> dict[Gate, bool]:
        """Says for each gate that has something to approve whether it is approved."""
        design = {Gate.DESIGN: self.design_approved} if self.feature.design_digest else {}
        return design | ({Gate.TASKS: self.tasks_approved} if self.feature.tasks_digest else {})

    @property
    def phase(self) -> Phase:
        return phase_of(self.feature, self.design_approved, self.tasks_approved, self.on_base)


def standings(repo: Repo | None, features: Sequence[Feature]) -> list[FeatureStatus]:
    """Returns where each feature stands.

    A gate counts as approved when its digest is the base branch's, or has an approval in the local ledger.

    Outside git, or with no base, every document counts as approved.
    """
    if not repo or not (revision := repo.default_base()):
        return [FeatureStatus(feature, True, True) for feature in features]
    on_base = _on_base(repo.tree(revision), [feature for feature in features if not feature.archived])
    recorded = cache(lambda: approved_digests(repo))

    def standing(feature: Feature) -> FeatureStatus:
        base = feature if feature.archived else on_base.get(feature.path, Feature(feature.name, feature.layout, ""))
        return FeatureStatus(
            feature,
            design_approved=feature.design_digest == base.design_digest or feature.design_digest in recorded(),
            tasks_approved=feature.tasks_digest == base.tasks_digest or feature.tasks_digest in recorded(),
            on_base=base,
        )

    return list(map(standing, features))


def _on_base(base: GitTree, features: Sequence[Feature]) -> dict[str, Feature]:
    """Most features are byte for byte what the base has, and need not be read again."""
    by_path = {feature.path: feature for feature in features}
    finder = FeatureFinder(base)
    same, different = {}, {}
    for place, names in finder.listing(finder.locator.places_among(by_path)).items():
        versions = base.versions(f"{place.path}/{name}" for name in names)
        if {version.path: version.blob for version in versions} == by_path[place.path].blobs:
            same[place.path] = by_path[place.path]
        else:
            different[place] = names
    return same | {feature.path: feature for feature in features_in(base, different)}


@dataclass(frozen=True)
class ProjectFiles:
    """The files in a user's folder, committed or not, and the repository around them if there is one."""

    root: Path
    repo: Repo | None

    @staticmethod
    def open(path: Path) -> "ProjectFiles":
        try:
            repo = Repo.open(path)
        except (UsageError, GitError):
            return ProjectFiles(path, None)
        is_own_project = path != repo.root and _has_own_features(path)
        return ProjectFiles(path, None) if is_own_project else ProjectFiles(repo.root, repo)

    @cached_property
    def tree(self) -> FolderTree:
        """Leaves out what git ignores: a `.DS_Store` must not make a design look changed."""
        if not self.repo:
            return FolderTree(self.root)
        listing = self.repo.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        ignored = {path.removesuffix("/") for path in listing.split("\0") if path}
        return FolderTree(self.root, frozenset(ignored))

    def standing(self, name: str) -> FeatureStatus:
        return standings(self.repo, [find_feature(self.tree, name)])[0]

    def standings(self) -> list[FeatureStatus]:
        return standings(self.repo, read_features(self.tree))


def _has_own_features(path: Path) -> bool:
    """Returns whether a folder inside a repository is the top of a project with features, and so is read by itself."""
    return any(not place.project for place in FeatureFinder(FolderTree(path)).listing())
