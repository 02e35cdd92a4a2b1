"""Finds what is wrong with a repository's set-up: in its files, and in its settings on GitHub."""

from bot.check.specs.feature_status import ProjectFiles
from bot.git.repo import Repo
from bot.model.errors import HostError, UsageError
from bot.onboarding.doctor.checks import DoctorCheck
from bot.onboarding.doctor.files import check_files, check_git
from bot.onboarding.doctor.settings import check_settings, unchecked_settings
from bot.onboarding.doctor.specs import check_codeowners, check_specs
from bot.onboarding.setup import Setup, connect, read_setup


def examine(repo: Repo) -> list[DoctorCheck]:
    git = check_git(repo.run("version"))
    try:
        admin = connect(repo)
        repository = admin.repository()
    except (UsageError, HostError) as error:
        setup = read_setup(repo)
        return [git, *_without_token(repo, setup), *unchecked_settings(setup, str(error))]
    setup = read_setup(repo, repository.default_branch)
    return [git, *_without_token(repo, setup), *check_settings(setup, admin, repository)]


def _without_token(repo: Repo, setup: Setup) -> list[DoctorCheck]:
    tree = ProjectFiles(repo.root, repo).tree
    return [*check_files(setup), *check_specs(tree, setup.settings), *check_codeowners(tree, setup.settings)]
