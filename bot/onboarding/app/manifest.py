"""What morph asks GitHub to register, and where the user confirms it."""

import re
from typing import Any

from bot.github.admin import Overview
from bot.github.connection import Connection

_LONGEST_NAME = 34
_PERMISSIONS = {
    "actions": "write",
    "checks": "read",
    "contents": "write",
    "issues": "write",
    "metadata": "read",
    "pull_requests": "write",
    "statuses": "write",
}


def manifest(connection: Connection, repository: Overview, redirect_url: str, suffix: str) -> dict[str, Any]:
    """Describes the App. `suffix` makes its name unique on all of GitHub, and the user can change the name."""
    homepage = f"{connection.server_url}/{connection.repository}"
    repository_name = connection.repository.partition("/")[2]
    stem = re.sub(r"[^A-Za-z0-9]+", "-", f"morph-{repository_name}")
    stem = stem[: _LONGEST_NAME - len(f"-{suffix}")].rstrip("-")
    permissions = dict(_PERMISSIONS)
    if repository.in_organization:
        permissions["members"] = "read"
    return {
        "name": f"{stem}-{suffix}",
        "url": homepage,
        "description": f"The merge gate of {connection.repository}.",
        "redirect_url": redirect_url,
        "public": False,
        # morph has no server. GitHub wants an address even for a webhook that is off.
        "hook_attributes": {"url": homepage, "active": False},
        "default_permissions": permissions,
    }


def registration_url(connection: Connection, repository: Overview) -> str:
    if repository.in_organization:
        organization = connection.repository.partition("/")[0]
        return f"{connection.server_url}/organizations/{organization}/settings/apps/new"
    return f"{connection.server_url}/settings/apps/new"


def installation_url(connection: Connection, slug: str) -> str:
    # GitHub Enterprise Server keeps Apps under another path.
    folder = "github-apps" if connection.api_url.endswith("/api/v3") else "apps"
    return f"{connection.server_url}/{folder}/{slug}/installations/new"
