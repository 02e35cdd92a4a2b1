"""Where specs are found."""

import pytest

from bot.check.specs.features import find_feature, read_features
from bot.config.load import settings_from
from bot.model.errors import UsageError
from bot.onboarding.doctor.specs import check_codeowners, check_specs
from tests.features import FOLDERS, SPEC, MemoryTree, read, within

CONDUCTOR = b"""
specs:
  layouts:
    - name: conductor
      root: conductor/tracks
      tasks: [plan.md]
      archive: [conductor/archive]
      records: [metadata.json]
      standing: [conductor/product.md]
"""
TRACK = within("conductor/tracks/paging", {"spec.md": SPEC, "plan.md": "- [ ] Task: Page\n", "metadata.json": "{}"})


def names(paths, config=b""):
    return [feature.name for feature in read_features(MemoryTree(dict.fromkeys(paths, SPEC)), settings_from(config))]


@pytest.mark.parametrize("layout", FOLDERS)
def test_every_layout_is_read_in_a_project_and_in_a_group(layout):
    folder, documents = FOLDERS[layout]
    root, _, name = folder.rpartition("/")
    files = (
        within(f"apps/web/{folder}", documents) | within(f"{root}/v1/{name}", documents) | {f"{root}/v1/README.md": ""}
    )
    reading = read({}, files)
    assert {change.feature.name for change in reading.features} == {f"apps/web/{name}", f"v1/{name}"}
    assert all(change.design_differs and change.feature.layout == layout for change in reading.features)


@pytest.mark.parametrize(
    "folder",
    [
        *("node_modules/kit/specs/a", "vendor/kit/.kiro/specs/a", "tests/fixtures/specs/a", "cli/templates/specs/a"),
        *("specs/_template", "specs/templates", "openspec/specs/a", "apps/web/openspec/specs/a", "old/specs/a"),
    ],
)
def test_what_is_left_out(folder):
    assert names([f"{folder}/spec.md"], b"specs: {exclude: [old/]}") == []


def test_a_group_can_be_archived_and_a_tools_folder_is_no_part_of_a_name():
    tree = MemoryTree(dict.fromkeys([".specify/specs/001-a/spec.md", "specs/v1/done/002-b/spec.md"], SPEC))
    assert [(feature.name, feature.archived) for feature in read_features(tree)] == [
        ("001-a", False),
        ("v1/002-b", True),
    ]


def test_namesakes_stay_apart():
    tree = MemoryTree({f"apps/{app}/specs/001-a/spec.md": SPEC for app in ("web", "api")})
    assert find_feature(tree, "apps/web/001-a").path == "apps/web/specs/001-a"
    with pytest.raises(UsageError, match="apps/api/specs/001-a, apps/web/specs/001-a"):
        find_feature(tree, "001-a")


def test_a_change_to_one_member_of_a_group_links_no_other():
    before = {f"specs/v1/{name}/spec.md": SPEC for name in "ab"}
    assert [change.feature.name for change in read(before, before | {"specs/v1/a/x.md": ""}).features] == ["v1/a"]


def test_conductors_progress_changes_neither_design_nor_tasks():
    done = {"spec.md": SPEC, "plan.md": "- [x] Task: Page 3f2a9c1\n", "metadata.json": '{"status": "done"}'}
    (change,) = read(TRACK, within("conductor/archive/paging", done), settings_from(CONDUCTOR)).features
    assert (change.design_differs, change.tasks_differ, change.was_archived) == (False, False, True)
    assert len(change.newly_done) == 1
    assert read({}, {"conductor/product.md": "A shop."}, settings_from(CONDUCTOR)).changes.gated


def test_the_doctor_says_what_is_read_and_what_is_not():
    tree = MemoryTree(
        TRACK | {"apps/web/specs/001-a/spec.md": SPEC} | within("tests/a", {"spec.md": "", "plan.md": ""})
    )
    assert [check.result.message for check in check_specs(tree, settings_from(b""))] == [
        "apps/web/specs/ has 1 feature in the speckit layout.",
        "conductor/tracks/paging looks like a spec, but in no layout that morph reads.",
    ]
    assert {check.result.health for check in check_specs(tree, settings_from(CONDUCTOR))} == {"ok"}


def test_the_doctor_says_when_codeowners_is_ignored():
    tree = MemoryTree({".github/CODEOWNERS": "* @reviewer\n"})
    (check,) = check_codeowners(tree, settings_from(b""))
    assert "anyone with write access" in check.result.message
    assert check_codeowners(tree, settings_from(b"approvals: {approvers: [CODEOWNERS]}")) == []


def test_a_star_may_stand_in_the_first_folder_of_a_layout():
    config = b"specs:\n  layouts:\n    - {name: own, root: work, archive: ['*-old/v*.*', '" + b"*a" * 30 + b"b/x']}"
    paths = ["2024-old/v1.2/paging/spec.md", "a" * 80 + "/x/tax/spec.md"]
    assert names(paths, config) == ["paging"]
