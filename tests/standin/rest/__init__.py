"""GitHub's REST API, a file per subject. Importing a file registers its routes."""

from tests.standin.rest import apps, comments, environments, git, people, pulls, results, settings  # noqa: F401
from tests.standin.rest.router import ROUTES, answer

__all__ = ["ROUTES", "answer"]
