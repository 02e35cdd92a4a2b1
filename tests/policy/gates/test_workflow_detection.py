import pytest

from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.files import FileChange, Version
from bot.model.specs.workflows import Size
from bot.policy.gates.workflow_detection import detect, size_of
from tests.features import compare, differences, files_of


@pytest.mark.parametrize(
    ("request_", "size", "workflow"),
    [
        ("add pagination to users table", Size(5, 200), "standard"),
        ("implement complete authentication system with JWT", Size(15, 800), "full-morph"),
        ("refactor entire data layer (autonomous, run for hours)", None, "long-running"),
        ("design authentication (need high confidence)", None, "fusion"),
        ("fix typo in README", None, "fast-track"),
        ("migrate the API, keep working overnight", None, "long-running"),
        ("compare several caching approaches", Size(2, 30), "fusion"),
        ("add password reset", Size(2, 30), "full-morph"),
        ("fix typo on the login page", Size(1, 1), "fast-track"),
        ("fix typo", Size(10, 500), "full-morph"),
        ("rewrite the importer", None, "full-morph"),
        ("add a CSV export", None, "standard"),
        ("small orders ship free", None, "standard"),
        ("ask for consent when the buyer is a minor", None, "standard"),
        ("show a menu on tiny screens", None, "standard"),
        ("a small change to the footer", None, "fast-track"),
        ("minor UI tweaks in the cart", None, "fast-track"),
        ("sort the list by date (minor)", None, "fast-track"),
        ("show the author's name", Size(1, 20), "fast-track"),
        ("cancel long-running queries", Size(1, 20), "fast-track"),
        ("map autonomous regions", Size(1, 20), "fast-track"),
        ("show high confidence matches first", Size(1, 20), "fast-track"),
        ("explain paging", Size(), "fast-track"),
        ("", Size(9, 5_000), "standard"),
        ("", Size(40, 499), "standard"),
    ],
)
def test_detection(request_, size, workflow):
    detection = detect(request_, size)
    assert detection.workflow == workflow
    assert 0 < detection.confidence < 1
    assert detection.reasons


def test_only_new_source_has_a_size():
    documents = files_of("morph", {"tasks.json": "[]", "contracts.cs": ""})
    others = dict.fromkeys(["tests/test_a.py", "README.md", "uv.lock", "dist/a.js", "vendor/a.go"], "")
    a, b, c = (Version(f"{name}.py", "") for name in "abc")
    code = [FileChange(a, a, added=3, deleted=2), FileChange(b, c), FileChange(c, None, deleted=900)]
    change = Change((*differences({}, documents | others), *code), features=compare({}, documents)[0])
    assert size_of(change, Settings()) == Size(1, 5)
