"""What `morph init` and `morph doctor` find in a working tree, and how they reach its repository on GitHub."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from bot.check.features import read_features
from bot.config.codeowners import load_codeowners_strictly
from bot.config.load import load_settings
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.github.admin import Admin
from bot.github.connection import Connection
from bot.model.errors import FileError, UsageError
from bot.model.files import Tree
from bot.model.specs.features import Layout
from bot.onboarding.installed_workflows import Workflows, read_workflows
from bot.onboarding.location import PUBLIC_HOST, default_branch, origin_of


@dataclass(frozen=True)
class Setup:
    default_branch: str
    workflows: Workflows
    features: Mapping[Layout, int]
    settings: Settings
    """The defaults, if there is a `config_error`."""
    config_error: FileError | None
    has_codeowners: bool = False
    """It has a CODEOWNERS file that is fit to name the approvers."""


def read_setup(repo: Repo, branch: str | None = None) -> Setup:
    """From the working tree, since this is asked before the files are committed."""
    with repo.with_working_tree() as (view, commit):
        tree = view.tree(commit)
        try:
            settings, error = load_settings(tree), None
        except FileError as mistake:
            settings, error = Settings(), mistake
        features = Counter(feature.layout for feature in read_features(tree, settings))
        return Setup(
            branch or default_branch(repo), read_workflows(tree), features, settings, error, _has_codeowners(tree)
        )


def _has_codeowners(tree: Tree) -> bool:
    try:
        load_codeowners_strictly(tree)
    except FileError:
        return False
    return True


def connect(repo: Repo) -> Admin:
    """Raises a UsageError that says what is missing. The token goes to no server but github.com unless one is named."""
    if not (token := os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")):
        raise UsageError("There is no token. Set GITHUB_TOKEN, for example to the output of `gh auth token`.")
    origin = origin_of(repo)
    if not (name := os.environ.get("GITHUB_REPOSITORY") or (origin and origin.name)):
        raise UsageError("The `origin` remote names no repository on GitHub. Set GITHUB_REPOSITORY to OWNER/REPO.")
    server_is_named = os.environ.get("GITHUB_API_URL") or os.environ.get("GITHUB_SERVER_URL")
    if origin and origin.host != PUBLIC_HOST and not server_is_named:
        raise UsageError(f"`origin` is on {origin.host}. If that is your GitHub, set GITHUB_SERVER_URL to its address.")
    return Admin(Connection.from_environment({**os.environ, "GITHUB_TOKEN": token, "GITHUB_REPOSITORY": name}))
