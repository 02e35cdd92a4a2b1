"""Where features stand on this machine, where there is no pull request to ask."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from bot.check.features import features_in, find_feature, has_features, listing_of, read_features
from bot.check.folder import FolderTree
from bot.git.repo import Repo
from bot.git.tree import GitTree
from bot.ledger.local import approved_digests
from bot.model.errors import GitError, UsageError
from bot.model.features import Feature, Phase
from bot.model.gates import Gate
from bot.specs.layouts import ROOTS, place_at
from bot.specs.phases import phase_of


@dataclass(frozen=True, slots=True)
class Standing:
    feature: Feature
    design_approved: bool
    tasks_approved: bool

    @property
    def approved(self) -> dict[Gate, bool]:
        """Of the gates that have something to approve."""
        design = {Gate.DESIGN: self.design_approved} if self.feature.design_digest else {}
        return design | ({Gate.TASKS: self.tasks_approved} if self.feature.tasks_digest else {})

    @property
    def phase(self) -> Phase:
        return phase_of(self.feature, self.design_approved, self.tasks_approved)


def standings(repo: Repo | None, features: Sequence[Feature]) -> list[Standing]:
    """A gate counts as approved when its digest is the base branch's, or has an approval in the local ledger.

    Outside git, or with no base, every document counts as approved.
    """
    if not repo or not (revision := repo.default_base()):
        return [Standing(feature, True, True) for feature in features]
    on_base = _on_base(repo.tree(revision), [feature for feature in features if not feature.archived])
    recorded = cache(lambda: approved_digests(repo))

    def standing(feature: Feature) -> Standing:
        base = feature if feature.archived else on_base.get(feature.path, Feature(feature.name, feature.layout, ""))
        return Standing(
            feature,
            design_approved=feature.design_digest == base.design_digest or feature.design_digest in recorded(),
            tasks_approved=feature.tasks_digest == base.tasks_digest or feature.tasks_digest in recorded(),
        )

    return list(map(standing, features))


def _on_base(base: GitTree, features: Sequence[Feature]) -> dict[str, Feature]:
    """Most features are byte for byte what the base has, and need not be read again."""
    by_path = {feature.path: feature for feature in features}
    listing = listing_of(base, [place for path in by_path if (place := place_at(path))])
    same, different = {}, {}
    for place, names in listing.items():
        versions = base.versions(f"{place.path}/{name}" for name in names)
        if {version.path: version.blob for version in versions} == by_path[place.path].blobs:
            same[place.path] = by_path[place.path]
        else:
            different[place] = names
    return same | {feature.path: feature for feature in features_in(base, different)}


@dataclass(frozen=True)
class Workspace:
    """The files in a user's folder, committed or not, and the repository around them if there is one."""

    root: Path
    repo: Repo | None

    @staticmethod
    def open(path: Path) -> "Workspace":
        try:
            repo = Repo.open(path)
        except (UsageError, GitError):
            return Workspace(path, None)
        is_own_project = path != repo.root and has_features(FolderTree(path))
        return Workspace(path, None) if is_own_project else Workspace(repo.root, repo)

    @cached_property
    def tree(self) -> FolderTree:
        """Without what git ignores: a `.DS_Store` must not make a design look changed."""
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *ROOTS)
        return FolderTree(self.root, frozenset(self.repo.run(*listing).split("\0") if self.repo else ()))

    def standing(self, name: str) -> Standing:
        return standings(self.repo, [find_feature(self.tree, name)])[0]

    def standings(self) -> list[Standing]:
        return standings(self.repo, read_features(self.tree))
