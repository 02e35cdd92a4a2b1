"""What `morph init` and `morph doctor` find in a working tree, and how they reach its repository on GitHub."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from bot.check.specs.features import read_features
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
    """These are the defaults if there is a `config_error`."""
    config_error: FileError | None
    has_codeowners: bool = False
    """It has a CODEOWNERS file that is fit to name the approvers."""


def read_setup(repo: Repo, branch: str | None = None) -> Setup:
    """Reads the working tree, since this is asked before morph's files are committed."""
    with repo.with_working_tree() as (view, commit):
        tree = view.tree(commit)
        try:
            settings, error = load_settings(tree), None
        except FileError as mistake:
            settings, error = Settings(), mistake
        features = Counter(feature.layout for feature in read_features(tree, settings))
        return Setup(
            default_branch=branch or default_branch(repo),
            workflows=read_workflows(tree),
            features=features,
            settings=settings,
            config_error=error,
            has_codeowners=_has_codeowners(tree),
        )


def _has_codeowners(tree: Tree) -> bool:
    try:
        load_codeowners_strictly(tree)
    except FileError:
        return False
    return True


def connect(repo: Repo) -> Admin:
    """Connects to the clone's repository. The token goes to no server but github.com, unless another is named."""
    token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")
    if not token:
        raise UsageError("There is no token. Set GITHUB_TOKEN, for example to the output of `gh auth token`.")
    origin = origin_of(repo)
    name = os.environ.get("GITHUB_REPOSITORY") or (origin and origin.name)
    if not name:
        raise UsageError("The `origin` remote names no repository on GitHub. Set GITHUB_REPOSITORY to OWNER/REPO.")
    server_is_named = os.environ.get("GITHUB_API_URL") or os.environ.get("GITHUB_SERVER_URL")
    if origin and origin.host != PUBLIC_HOST and not server_is_named:
        raise UsageError(f"`origin` is on {origin.host}. If that is your GitHub, set GITHUB_SERVER_URL to its address.")
    return Admin(Connection.from_environment({**os.environ, "GITHUB_TOKEN": token, "GITHUB_REPOSITORY": name}))
