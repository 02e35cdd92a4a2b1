"""Which commit's settings apply. As on GitHub, the branch that a change goes into sets the rules for it."""

from collections.abc import Sequence

from bot.config.load import load_settings
from bot.config.settings import CONFIG_PATH, Settings
from bot.git.repo import Repo
from bot.model.errors import FileError
from bot.model.files import FileChange


def settings_for(repo: Repo, base: str | None, head: str | None) -> Settings:
    """Returns the settings at the tip of the base, so that a change cannot loosen its own rules.

    The head's settings apply only where there is no base, or the change is there to repair the base's.
    """
    if base is None:
        return load_settings(repo.tree(head))
    try:
        return load_settings(repo.tree(base))
    except FileError:
        if head is None or not touches_config(repo.changed(repo.merge_base(base, head), head)):
            raise
        return load_settings(repo.tree(head))


def touches_config(files: Sequence[FileChange]) -> bool:
    """Returns whether the change edits morph's configuration.

    A file with a wrong ending, such as `config.yaml`, counts too.
    """
    return any(path.startswith(CONFIG_PATH.removesuffix("yml")) for file in files for path in file.paths)
