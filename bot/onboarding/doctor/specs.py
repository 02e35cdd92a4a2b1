"""Says which specs morph reads, and points out the folders that look like specs and are not read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bot.check.specs.features import features_in
from bot.config.codeowners import LOCATIONS
from bot.config.settings import CONFIG_PATH, Settings
from bot.model.files import Tree
from bot.model.wording import counted, listed
from bot.onboarding.doctor.checks import Diagnosis, DoctorCheck, checks, fine, warning
from bot.specs.places import FeaturePlace, Listing, Locator, folders_of

_SPEC_NAMES = {"spec.md", "requirements.md", "proposal.md", "prd.md"}
_TASK_NAMES = {"tasks.md", "task.md", "plan.md", "tasks.json", "design.md"}
_MOST_SHOWN = 10


def check_specs(tree: Tree, settings: Settings) -> list[DoctorCheck]:
    locator = Locator(settings)
    paths = tree.files()
    listing = locator.listing(paths)
    results = list(_read_by_morph(listing, paths, locator))
    faults = [fault for feature in features_in(tree, listing) for fault in feature.unreadable]
    results += [warning(f"{fault.path}:{fault.line} cannot be read.", fault.text) for fault in faults[:_MOST_SHOWN]]
    results += _not_read(listing, paths, locator)
    return checks("specs", results, "No specs were found. morph works without them.")


def check_codeowners(tree: Tree, settings: Settings) -> list[DoctorCheck]:
    """Teams expect their CODEOWNERS to decide who approves, and morph lets it only when it is told to."""
    approvers = settings.approvals.approvers_of_any_gate
    path = next(iter(tree.read(LOCATIONS, 0)), None)
    if not path or "CODEOWNERS" in approvers:
        return []
    who = "those in `approvals.approvers`" if approvers else "anyone with write access"
    message = f"{path} does not decide who approves: {who} can approve any file."
    fix = f"To use it, set `approvals.approvers: [CODEOWNERS]` in {CONFIG_PATH}."
    return [DoctorCheck("codeowners", warning(message, fix))]


def _read_by_morph(listing: Listing, paths: Sequence[str], locator: Locator) -> Iterator[Diagnosis]:
    by_root: dict[tuple[str, str], list[FeaturePlace]] = defaultdict(list)
    for place in listing:
        by_root[f"{place.project}{place.convention.root}/", place.convention.name].append(place)
    for (root, layout), places in by_root.items():
        archived = sum(place.archived for place in places)
        message = f"{root} has {counted(len(places) - archived, 'feature')} in the {layout} layout"
        yield fine(f"{message}, and {archived:,} more in its archive." if archived else f"{message}.")
    if standing := [path for path in paths if locator.standing_at(path)]:
        yield fine(f"The design gate also covers {listed(standing)}.")


def _not_read(listing: Listing, paths: Sequence[str], locator: Locator) -> Iterator[Diagnosis]:
    """A folder looks like a feature when it has a spec, and a plan or tasks."""
    features = {place.path for place in listing}
    names: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        folder, _, name = path.rpartition("/")
        if name.lower() in _SPEC_NAMES | _TASK_NAMES and folder and not locator.standing_at(path):
            names[folder].add(name.lower())
    by_parent: dict[str, list[str]] = defaultdict(list)
    for folder, inside in names.items():
        is_read = not features.isdisjoint(folders_of(f"{folder}/"))
        looks_like_a_feature = inside & _SPEC_NAMES and inside & _TASK_NAMES
        if looks_like_a_feature and not is_read and not locator.is_left_out(folder):
            by_parent[folder.rpartition("/")[0]].append(folder)
    fix = f"Describe the layout under `specs.layouts` in {CONFIG_PATH}, or list the folder under `specs.exclude`."
    for folders in list(by_parent.values())[:_MOST_SHOWN]:
        looks = "looks like a spec" if len(folders) == 1 else "look like specs"
        yield warning(f"{listed(folders, most=3)} {looks}, but in no layout that morph reads.", fix)
