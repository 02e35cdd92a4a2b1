"""Real repositories' files."""

import json
from pathlib import Path

import pytest

from bot.check.specs.features import findings_of, read_features
from bot.check.specs.folder import FolderTree
from bot.model.specs.features import Phase
from bot.render.features import feature_json
from bot.specs import graph


@pytest.fixture(scope="module")
def features(corpus):
    roots = [root for layout in ("speckit", "openspec", "kiro") for root in (corpus / layout).iterdir()]
    return {
        f"{root.relative_to(corpus)}/{feature.path}": (feature, findings_of(FolderTree(root), feature))
        for root in roots
        for feature in read_features(FolderTree(root))
    }


def test_every_count(corpus, features):
    for path, expected in json.loads((corpus / "expected.json").read_text()).items():
        also = expected.pop("also_acceptable", [])
        assert feature_json(features[str(Path(path).parent)][0], Phase.TASKS)["tasks"] in [expected, *also], path


def test_openspec_agrees(corpus, features):
    for path, verdict in json.loads((corpus / "openspec-validate.json").read_text()).items():
        rules = {finding.rule for finding in features[path][1]}
        assert ("spec/invalid-delta" not in rules) == verdict["valid"], path


def test_no_finished_feature_has_an_error(features):
    finished = [each for each in features.values() if each[0].archived or graph.is_finished(each[0].tasks)]
    assert finished
    assert [finding for _, findings in finished for finding in findings if finding.is_error] == []


def test_all_work_is_planned_once(features):
    for path, (feature, _) in features.items():
        planned = [id for group in graph.groups(feature.tasks) for id in group]
        assert sorted(planned) == sorted(task.id for task in graph.work(feature.tasks)), path
