"""Traces whole features: their requirements, with the tasks, code and tests of each."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from bot.check.specs.features import FeatureFinder, folders_in
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.change import Intent
from bot.model.files import FileKind, Tree, text_of
from bot.model.limits import DOCUMENT_BYTES, SOURCE_BYTES
from bot.model.regex import regex
from bot.model.specs.features import Feature, Layout
from bot.model.specs.requirements import Requirement
from bot.model.specs.tracing import FeatureTrace
from bot.specs.feature import feature_of
from bot.specs.folder import Folder
from bot.specs.linking import NameIndex, linked_by, mentions_in
from bot.specs.openspec.archive import delta_files
from bot.specs.places import FeaturePlace, Locator, folders_of
from bot.specs.requirements.attribution import Attributor, LineOrigin, SpecifiedFeature
from bot.specs.requirements.citations import CitingFile
from bot.specs.requirements.reading import requirements_of, standing_requirements
from bot.specs.requirements.tracing import FileIndex, traced_requirements

_BATCH = 1_000
_NO_CODE = regex(
    r"\.(?:png|jpe?g|gif|ico|svg|webp|pdf|woff2?|[ot]tf|zip|gz|jar|mp[34]|jsonl?|csv|txt|log|patch|diff)$"
    r"|(?:^|/)(?:\.(?:specify|kiro|planning|morph|claude)|openspec)/"
)
_BLAMED_LINES = regex(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)


def trace_features(tree: Tree, repo: Repo | None, settings: Settings, name: str | None = None) -> list[FeatureTrace]:
    """Traces the named feature, or all."""
    finder, kinds = FeatureFinder(tree, settings), PathKinds(settings)
    wanted = finder.folder_named(name).place if name else None
    folders = folders_in(tree, finder.listing())
    features = specified_features(tree, [(folder, feature_of(folder)) for folder in folders])
    shown = [specified for specified in features if wanted in (None, specified.place)]
    documents = {document for specified in features for document in specified.feature.blobs}
    paths = [file for file in tree.files() if file not in documents]
    searched = [file for file in paths if may_cite(file, kinds)]

    attributor, relevant = Attributor(features, knows_all=True), Attributor(shown, knows_all=False)
    citing = relevant.citing(citing_files(tree, searched, kinds))
    unsettled = {
        file.path: {cited.line for cited in citations if not attributor.is_named_on_line(file, cited)}
        for file, citations in citing
    }
    places = [specified.place for specified in features]
    origins = _origins(repo, unsettled, places, finder.locator) if repo else {}
    for file, citations in citing:
        for cited in citations:
            attributor.add(file, cited, origins.get((file.path, cited.line)))
    index = FileIndex(paths)
    return [
        FeatureTrace(specified.feature, tuple(traced_requirements(specified, attributor.attributions, index)))
        for specified in shown
    ]


def specified_features(tree: Tree, features: Sequence[tuple[Folder, Feature]]) -> list[SpecifiedFeature]:
    """Returns each feature with the requirements that can be cited. GSD keeps them in one list for the project."""
    lists = {
        folder.place: _requirements_list(folder.place) for folder, _ in features if folder.place.layout is Layout.GSD
    }
    blobs = tree.read(lists.values(), DOCUMENT_BYTES) if lists else {}
    listed = {path: standing_requirements(blob, Layout.GSD) for path, blob in blobs.items()}
    specified = []
    for folder, feature in features:
        if folder.place in lists:
            planned = {id for task in feature.tasks for id in task.requirements}
            requirements = [defined for defined in listed.get(lists[folder.place], ()) if defined.id in planned]
        else:
            removed = _removed_by(folder) if not feature.unreadable else set()
            requirements = [defined for defined in requirements_of(folder) if (defined.path, defined.id) not in removed]
        citable: list[Requirement] = [defined for defined in requirements if not defined.is_section]
        specified.append(SpecifiedFeature(feature, folder.place, tuple(citable)))
    return specified


def may_cite(path: str, kinds: PathKinds) -> bool:
    is_foreign = kinds.is_doc(path) or kinds.is_lock(path) or kinds.is_generated(path) or kinds.is_vendored(path)
    return not is_foreign and not _NO_CODE.search(path)


def citing_files(tree: Tree, paths: Sequence[str], kinds: PathKinds) -> Iterator[CitingFile]:
    for start in range(0, len(paths), _BATCH):
        for blob in tree.read(paths[start : start + _BATCH], SOURCE_BYTES).values():
            if blob.kind is FileKind.FILE and blob.data and b"\0" not in blob.data:
                yield CitingFile(blob.path, text_of(blob.data), is_test=kinds.is_test(blob.path))


def _removed_by(folder: Folder) -> set[tuple[str, str]]:
    return {(delta.blob.path, stated.name) for delta in delta_files(folder) for stated in delta.read().under("REMOVED")}


def _requirements_list(place: FeaturePlace) -> str:
    """A finished milestone keeps its requirements beside its phases."""
    if place.archived:
        return place.top.rpartition("/")[0].removesuffix("phases") + "REQUIREMENTS.md"
    return f"{place.project}.planning/REQUIREMENTS.md"


def _origins(
    repo: Repo, lines: dict[str, set[int]], places: Sequence[FeaturePlace], locator: Locator
) -> dict[tuple[str, int], LineOrigin]:
    """Asks git which commit wrote each line, and which feature that commit was for."""
    commit_of = {}
    for path, numbers in lines.items():
        if numbers:
            ranges = [f"-L{line},{line}" for line in sorted(numbers)] if len(numbers) <= _BATCH else []
            # A file that is not committed yet has no history, which is no failure.
            answer = repo.git.run("blame", "--incremental", "-w", "-M", *ranges, "--", path, ok=None)
            for commit, start, count in _BLAMED_LINES.findall(answer.output.decode(errors="replace")):
                written = numbers.intersection(range(int(start), int(start) + int(count)))
                commit_of.update({(path, line): commit for line in written if commit.strip("0")})
    homes = _features_of_commits(repo, sorted(set(commit_of.values())), places, locator)
    basis = "the commit that wrote the line"
    return {line: LineOrigin(frozenset(homes[commit]), basis) for line, commit in commit_of.items() if homes[commit]}


def _features_of_commits(
    repo: Repo, shas: Sequence[str], places: Collection[FeaturePlace], locator: Locator
) -> dict[str, set[str]]:
    """Returns the features whose files each commit wrote. Failing those, it is the ones that its subject names."""
    batches = (shas[start : start + _BATCH] for start in range(0, len(shas), _BATCH))
    commits = [commit for batch in batches for commit in repo.commits("--no-walk", *batch)]
    homes: dict[str, set[str]] = defaultdict(set)
    known = {place.home for place in places}
    for sha, version in repo.written_by(commits) if commits else ():
        candidates = locator.places_among(folders_of(version.path))
        if candidates and version.path.endswith(".md"):
            # A feature that has since been deleted or renamed still shows that no other was meant.
            homes[sha].add(next((place.home for place in candidates if place.home in known), candidates[-1].home))
    index = NameIndex(places)
    for commit in commits:
        named = linked_by(mentions_in(Intent(title=commit.message.partition("\n")[0])), index, ())
        homes[commit.sha] = homes[commit.sha] or {place.home for place in named}
    return homes
