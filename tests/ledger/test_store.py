import pytest

from bot.git.mirror import Mirror, Remote
from bot.ledger.store import Ledger
from bot.model.errors import GitError, LedgerError

URL = "https://github.example/acme/shop.git/"


@pytest.mark.parametrize(
    ("complaint", "advice"),
    [
        (f"fatal: unable to access '{URL}': The requested URL returned error: 403", "`contents: write`"),
        ("remote: Permission to acme/shop.git denied to github-actions[bot].", "`contents: write`"),
        ("[remote rejected] (push declined due to repository rule violations)", "`contents: write`"),
        ("[remote rejected] (protected branch hook declined)", "`contents: write`"),
        (f"fatal: unable to access '{URL}': The requested URL returned error: 502", "`/morph recheck`"),
        (f"fatal: unable to access '{URL}': Could not resolve host: github.example", "`/morph recheck`"),
        ("! 403ab12:refs/heads/morph-ledger [remote rejected] (Internal Server Error)", "`/morph recheck`"),
    ],
)
def test_only_a_refused_push_is_blamed_on_permissions(tmp_path, complaint, advice):
    class FailingMirror(Mirror):
        def fetch(self, *names, depth=None):
            return None

        def push(self, commit, branch):
            raise GitError(f"git push to {branch} failed: {complaint}")

    ledger = Ledger(FailingMirror(tmp_path / "mirror", Remote(tmp_path.as_uri())), sleep=lambda seconds: None)
    with pytest.raises(LedgerError, match=advice):
        ledger.append([], "Sweep", replace={"sweep.json": b"{}"})
