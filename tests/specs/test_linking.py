import pytest

from tests.features import SPEC, read

FOLDERS = [
    *("specs/080-rate-limits", "specs/081-one", "specs/081-two", "specs/123-export"),
    *(".morph/features/paging", ".morph/features/search", "openspec/changes/add-dark-mode"),
]
FILES = {f"{folder}/spec.md": SPEC for folder in FOLDERS}


def named(**intent):
    return " ".join(change.feature.name for change in read(FILES, FILES, **intent).features)


@pytest.mark.parametrize(
    ("intent", "name"),
    [
        ({"body": "Some words.\r\n\r\nFeature: paging\r\n"}, "paging"),
        ({"body": "**Feature:** `Paging`."}, "paging"),
        ({"body": "Features: paging, search"}, "paging search"),
        ({"body": "Feature: rate-limits"}, "080-rate-limits"),
        ({"body": "Implements Spec 080."}, "080-rate-limits"),
        ({"body": "See [the spec](.morph/features/paging/spec.md)"}, "paging"),
        ({"body": "The rest of 081-two"}, "081-two"),
        ({"body": "Applies `add-dark-mode`"}, "add-dark-mode"),
        ({"title": "feat(080): count requests"}, "080-rate-limits"),
        ({"title": "Implement add-dark-mode"}, "add-dark-mode"),
        ({"branch": "feat/SHOP-080-rate-limits/m1-core"}, "080-rate-limits"),
        ({"branch": "feat-add-dark-mode-2"}, "add-dark-mode"),
        ({"body": "Spec: specs/080-rate-limits/spec.md"}, "080-rate-limits"),
        ({"body": "- `specs/080-rate-limits/`"}, "080-rate-limits"),
        ({"body": "Finishes tasks T001-T005 from spec 080"}, "080-rate-limits"),
        ({"body": "Implements 081-two, using the pattern from Spec 080"}, "081-two"),
        ({"title": "Spec 080: count requests"}, "080-rate-limits"),
        ({"branch": "morph/paging"}, "paging"),
        ({"branch": "080-second-part"}, "080-rate-limits"),
        ({"branch": "feature/123-export"}, "123-export"),
    ],
)
def test_ways_to_name_a_feature(intent, name):
    assert named(**intent) == name


@pytest.mark.parametrize(
    "intent",
    [
        {"title": "Speed up search and paging"},
        {"title": "feat(081): two features have this number"},
        {"title": "Fix #080 on port 8080"},
        {"body": "Feature: search results are cached"},
        {"body": "Feature: paging-v2"},
        {"body": "<!-- Name one, as in\nFeature: paging\n-->"},
        {"body": "```gherkin\nFeature: paging\n```"},
        {"body": "> Feature: paging"},
        {"body": "<blockquote><li>Spec 080</li></blockquote>"},
        {"body": "This is not part of spec 080."},
        {"body": "See other/repo/specs/080-rate-limits"},
        {"body": "Rebuilds the site with the pattern from Spec 080."},
        {"title": "Cache pages like 080-rate-limits does"},
        {"body": "Spec 080 introduced this helper."},
        {"body": "The limiter was implemented in specs/080-rate-limits."},
        {"body": "Related spec: 080"},
        {"body": "We once tried that with `add-dark-mode`"},
        {"branch": "123-fix-crash"},
        {"branch": "issue/123"},
        {"branch": "fix-search-crash"},
    ],
)
def test_what_names_none(intent):
    assert named(**intent) == ""


def test_each_link_has_its_reason():
    after = FILES | {"specs/081-one/notes.md": "a"}
    assert read(FILES, after, branch="080-more", body="Feature: paging").changes.links == {
        "specs/081-one": "its files change here",
        "specs/080-rate-limits": "the branch names it",
        ".morph/features/paging": "the description names it",
    }


def test_a_mistyped_name_gets_a_suggestion():
    reading = read(FILES, FILES, body="Feature: pagign\n\nFeature: something-else")
    assert (reading.features, reading.changes.suggestions) == ((), {"pagign": "paging"})


def test_of_two_namesakes_the_one_whose_code_changes_is_meant():
    before = {f"{project}specs/001-paging/spec.md": SPEC for project in ("", "apps/web/", "apps/api/")}
    (change,) = read(before, before | {"apps/api/app.py": ""}, body="Feature: 001-paging").features
    assert change.feature.name == "apps/api/001-paging"
    assert not read(before, before | {"apps/api/a.py": "", "apps/web/a.py": ""}, body="Feature: 001-paging").features
