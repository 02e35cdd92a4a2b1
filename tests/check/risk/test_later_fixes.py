import pytest

from bot.check.risk.later_fixes import later_fixes
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.evidence.risk import Hindsight


@pytest.fixture
def lands(project, monkeypatch):
    def commit(day, files, message="Change"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{1_790_000_000 + day * 86_400} +0000")
        return project.commit(files, message)

    return commit


def hindsight(project, **merges):
    return later_fixes(Repo.open(project.path), "HEAD", merges, Settings())


def test_a_line_is_followed_through_insertions_and_a_rename(project, lands):
    lands(0, {"my app.py": "a\nb\nc\nd\n"})
    faulty = lands(1, {"my app.py": "a\nb\nwrong\nc\nd\n"})
    sound = lands(2, {"my app.py": "-- top\na\nb\nwrong\nc\nd\n"})
    lands(3, {"my app.py": None, "café.py": "-- top\na\nb\nwrong\nc\nd\n"})
    fix = lands(4, {"café.py": "-- top\na\nb\nright\nc\nd\n"}, "fix(app): be right")

    assert hindsight(project, faulty=[faulty], sound=[sound]) == {
        "faulty": Hindsight(fix, is_final=False),
        "sound": Hindsight(None, is_final=False),
    }


@pytest.mark.parametrize(("day", "subject"), [(91, "Fix it"), (1, "Add a prefix and a fixture"), (1, "Tidy\n\nFix")])
def test_only_a_fix_within_90_days_counts(project, lands, day, subject):
    change = lands(0, {"app.py": "a\n"})
    lands(day, {"app.py": "b\n"}, subject)
    assert hindsight(project, change=[change]) == {"change": Hindsight(None, is_final=day > 90)}


def test_a_fix_within_the_same_pull_request_does_not_count(project, lands):
    commits = [lands(0, {"app.py": "a\n"}), lands(0, {"app.py": "b\n"}, "Fix a typo")]
    assert hindsight(project, rebased=commits)["rebased"].fixed_by is None


def test_a_merge_commit_stands_for_its_branch(project, lands):
    lands(0, {"app.py": "a\n"})
    project.branch()
    lands(1, {"app.py": "a\nb\n"})
    project.git("switch", "main")
    project.git("merge", "--no-ff", "work")
    merge = project.git("rev-parse", "HEAD")
    fix = lands(2, {"app.py": None}, "Hotfix")
    assert hindsight(project, merge=[merge])["merge"].fixed_by == fix


def test_tests_documents_and_unknown_commits_are_left_out(project, lands):
    change = lands(0, {"tests/test_app.py": "a\n", "README.md": "a\n"})
    lands(1, {"tests/test_app.py": "b\n", "README.md": "b\n"}, "Fix")
    assert hindsight(project, change=[change], unknown=["0" * 40]) == {}
