import pytest

from bot.agents.request import opening_words
from bot.check.specs.features import find_feature
from bot.check.specs.folder import FolderTree


@pytest.mark.parametrize("between", ["\n", "\n\n", "\n\n## Why\n\n", "\r\n\r\n## Why\r\n"])
def test_the_request_is_the_title_and_the_first_paragraph_whatever_headings_come_between(tmp_path, between):
    folder = tmp_path / "specs/paging"
    folder.mkdir(parents=True)
    (folder / "spec.md").write_text(f"# Paging{between}Page the orders.\n \nOther approaches failed.\n")
    tree = FolderTree(tmp_path)
    assert opening_words(tree, find_feature(tree, "paging")) == "# Paging Page the orders."
