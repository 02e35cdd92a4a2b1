from bot.check.risk.recent_fixes import recent_fixes
from bot.git.mirror import Mirror, Remote
from bot.git.repo import Repo


def test_a_shallow_copy_counts_the_same_fixes_as_a_full_clone(project, tmp_path):
    project.commit({"shop.py": "fee = 1\n"})
    project.commit({"shop.py": "fee = 2\n"}, "Fix the fee")
    for _ in range(55):
        project.git("commit", "--allow-empty", "--message", "Wait")
    base = project.git("rev-parse", "HEAD~20")
    project.git("config", "uploadpack.allowFilter", "true")
    mirror = Mirror(tmp_path / "mirror", Remote(project.path.as_uri()))
    mirror.fetch("HEAD")

    assert recent_fixes(mirror, base, ["shop.py"])["shop.py"] == 1
    assert recent_fixes(Repo.open(project.path), base, ["shop.py"])["shop.py"] == 1
