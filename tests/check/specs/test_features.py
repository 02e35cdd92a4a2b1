import subprocess
import sys

import pytest

from bot.check.specs.features import changed_features, find_feature, has_features, read_features
from bot.check.specs.folder import FolderTree
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.change import Intent
from bot.model.errors import UsageError
from tests.features import FOLDERS, SPEC, MemoryTree, compare, differences, files_of, summary, within

BROKEN = "- [ ] T1 a (depends on T9)\n"
ARCHIVES = {
    "morph": ".morph/features/archive/paging",
    "speckit": "specs/archive/001-paging",
    "openspec": "openspec/changes/archive/2026-01-02-paging",
    "kiro": ".kiro/specs/completed/paging",
}


def test_folders_that_are_no_features():
    names = ["specs/models/user_spec.rb", "specs/api/openapi.yml", "specs/e2e/plan.md", "specs/README.md"]
    files = dict.fromkeys([*names, "openspec/changes/archive/.gitkeep", "openspec/specs/a/spec.md"], "text")
    assert not has_features(MemoryTree(files))
    assert compare({}, files) == ((), ())


def test_a_feature_is_found_behind_many_other_folders_and_owns_what_is_nested_in_it():
    files = {f"specs/a{number}/a_spec.rb": "" for number in range(9)}
    tree = MemoryTree(files | within("specs/z", {"spec.md": SPEC, "specs/001-demo/spec.md": SPEC}))
    assert has_features(tree)
    assert [(feature.name, len(feature.design_paths)) for feature in read_features(tree)] == [("z", 2)]


@pytest.mark.parametrize("layout", FOLDERS)
def test_archiving_changes_no_digest_and_brings_no_old_finding(layout):
    folder, documents = FOLDERS[layout]
    before, after = (within(each, documents | {"tasks.md": BROKEN}) for each in (folder, ARCHIVES[layout]))
    (change,), findings = compare(before, after)
    assert (change.before.name, change.after.archived) == (change.after.name, True)
    assert not change.design_differs and not change.tasks_differ
    assert summary(findings) == [("archived-unfinished", "warning", 1)]


def test_a_renamed_folder_is_the_same_feature_and_a_copy_is_a_new_one(project):
    base = project.commit(files_of("speckit"))
    project.git("mv", "specs/001-paging", "specs/002-pages")
    head = project.commit({"specs/003-copy/spec.md": SPEC})
    repo = Repo.open(project.path)
    changes, _ = changed_features(repo.diff(base, head), repo.tree(base), repo.tree(head), Intent(), Settings())
    assert sorted(change.design_differs for change in changes) == [False, True]


def test_a_new_change_is_not_mistaken_for_an_archived_namesake():
    old = within(ARCHIVES["openspec"], FOLDERS["openspec"][1])
    (change,), _ = compare(old, old | files_of("openspec"))
    assert change.before is None


def test_what_is_left_of_a_feature_stays_under_the_design_gate():
    before = files_of("speckit", {"notes.md": "a"})
    one, other = (compare(before, {"specs/001-paging/notes.md": text})[0][0] for text in "bc")
    assert one.covers("specs/001-paging/notes.md") == "design"
    assert one.after.design_digest != other.after.design_digest


def test_only_the_findings_that_a_change_brings_are_reported():
    before, after = (
        files_of("speckit", {"tasks.md": text}) for text in (BROKEN, f"- [ ] T0 b (depends on T8)\n{BROKEN}")
    )
    assert summary(compare(before, after)[1]) == [("unknown-dependency", "error", 1)]


def test_an_edit_to_a_file_that_stays_unreadable_is_not_let_through():
    before, after = (files_of("morph", {"tasks.json": text}) for text in ("[{", "[{ {"))
    assert summary(compare(before, after)[1]) == [("unreadable", "error", 1)]
    assert compare(before, before | {".morph/features/paging/notes.md": "a"})[1] == ()


def test_a_named_feature_is_linked_unless_it_is_archived():
    files = files_of("kiro", {"tasks.md": BROKEN}) | {".morph/features/archive/old/spec.md": SPEC}
    (change,), findings = compare(files, files | {"a.py": ""}, body="Features: paging, old")
    assert (change.feature.name, change.design_differs, findings) == ("paging", False, ())


def test_inserting_a_task_without_an_id_ticks_nothing():
    before, after = (files_of("kiro", {"tasks.md": text}) for text in ("- [x] a", "- [ ] b\n- [x] a"))
    assert compare(before, after)[0][0].newly_done == ()


def test_other_features_are_never_listed_or_read():
    def calls(others):
        rest = {f"specs/{number}-other/spec.md": SPEC for number in range(others)}
        before, after = (rest | files_of("speckit", {"tasks.md": f"- [{mark}] T1 a"}) for mark in " x")
        trees = MemoryTree(before), MemoryTree(after)
        changed_features(differences(before, after), *trees, Intent("feat(001): tick"), Settings())
        return trees[0].calls + trees[1].calls

    assert calls(1_000) == calls(0)
    assert len(calls(0)) == 6


def test_a_change_without_features_imports_no_markdown_parser(tmp_path):
    script = (
        "import sys, pathlib, bot.policy.gates.required_documents; from bot.check.specs import features, folder;"
        "from bot.config.settings import Settings;"
        "from bot.model.change import Intent; tree = folder.FolderTree(pathlib.Path(sys.argv[1]));"
        "features.changed_features([], tree, tree, Intent('a'), Settings()); sys.exit('markdown_it' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 0


def test_finding_a_feature():
    names = ["specs/001-a", "specs/002-b", "specs/002-c", "specs/archive/001-a", "specs/003-paging"]
    tree = MemoryTree({f"{name}/spec.md": SPEC for name in names})
    found = [find_feature(tree, name).path for name in ("001-a", "specs/archive/001-a/", "003", "paging")]
    assert found == ["specs/001-a", "specs/archive/001-a", "specs/003-paging", "specs/003-paging"]
    with pytest.raises(UsageError, match="specs/002-b, specs/002-c"):
        find_feature(tree, "002")
    with pytest.raises(UsageError, match="Did you mean '003-paging'"):
        find_feature(tree, "003-pagign")


def test_many_features_read_the_same_as_one():
    files = {f"specs/{number:03}-a/tasks.md": "- [x] T1 a\n" * number for number in range(1, 61)}
    features = read_features(MemoryTree(files))
    assert [len(feature.tasks) for feature in features] == list(range(1, 61))
    assert features[-1] == find_feature(MemoryTree(files), "060")


def test_a_folder_reads_as_git_does_and_follows_no_link(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/spec.md").write_text(SPEC)
    project.write(files_of("speckit", {"big.bin": b"a" * 1_000_001}))
    (project.path / "specs/001-paging/plan.md").symlink_to(tmp_path / "outside/spec.md")
    (project.path / "specs/002-linked").symlink_to(tmp_path / "outside")
    committed, folder = Repo.open(project.path).tree(project.commit({})), FolderTree(project.path)
    assert folder.files() == committed.files()
    assert folder.read(folder.files(), 1_000) == committed.read(committed.files(), 1_000)
    assert folder.read(["specs/002-linked/spec.md", "../outside/spec.md", "specs", "a\0/b"], 1_000) == {}


def test_a_submodule_is_no_feature(tmp_path):
    (tmp_path / "specs/001-shared").mkdir(parents=True)
    (tmp_path / "specs/001-shared/spec.md").write_text(SPEC)
    assert len(read_features(FolderTree(tmp_path))) == 1
    (tmp_path / "specs/001-shared/.git").write_text("gitdir: ../../.git/modules/shared\n")
    assert read_features(FolderTree(tmp_path)) == []


@pytest.mark.parametrize(("names", "read"), [(["task.md"], "task.md"), (["task.md", "tasks.md"], "tasks.md")])
def test_the_task_file_may_lack_its_plural(names, read):
    [feature] = read_features(MemoryTree({f"specs/001-a/{name}": "- [ ] T001 a" for name in ["spec.md", *names]}))
    assert (feature.tasks_path, len(feature.tasks)) == (f"specs/001-a/{read}", 1)


def test_an_id_may_hold_its_phase():
    text = "- [ ] **T0-001** a\n- [ ] T0-002 b\n- [ ] T1-001 c (depends on T0-001 to T0-002)\n"
    [feature] = read_features(MemoryTree({"specs/001-a/tasks.md": text}))
    assert [task.id for task in feature.tasks] == ["T0-001", "T0-002", "T1-001"]
    assert feature.tasks[2].depends_on == ("T0-001", "T0-002")
