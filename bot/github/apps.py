"""Registers a GitHub App from a manifest, and asks whether it has been installed."""

from dataclasses import dataclass, field, replace
from urllib.parse import quote

import requests
from github.Auth import AppAuth

from bot.github.client import API_VERSION, Client
from bot.github.connection import Connection
from bot.github.payloads import Payload, parse
from bot.model.errors import HostError

_TIMEOUT = 20


@dataclass(frozen=True, slots=True)
class RegisteredApp:
    id: int
    slug: str
    client_id: str
    private_key: str | None = field(default=None, repr=False)
    """GitHub hands the key out once, when the App is made. It lives only in memory."""


class _ConversionPayload(Payload):
    id: int
    slug: str
    client_id: str
    pem: str


def redeem_manifest_code(connection: Connection, code: str) -> RegisteredApp:
    """Exchanges the code from GitHub's redirect for the new App and its key.

    Whoever has the code can get the key, so this goes around `Client`, which logs and quotes each request's path.
    """
    url = f"{connection.api_url}/app-manifests/{quote(code, safe='')}/conversions"
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": API_VERSION}
    advice = "Delete the App on GitHub if it was made, and run this again."
    try:
        # The endpoint takes no token. Without `auth`, requests would look for one in `.netrc`.
        response = requests.post(url, headers=headers, auth=lambda request: request, timeout=_TIMEOUT)
        if response.status_code != 201:
            raise HostError(f"GitHub answered {response.status_code} when asked for the new App's key. {advice}")
        app = parse(_ConversionPayload, response.json())
    except requests.RequestException as error:
        raise HostError(f"GitHub did not hand over the new App's key ({type(error).__name__}). {advice}") from None
    return RegisteredApp(app.id, app.slug, app.client_id, app.pem)


def is_installed(connection: Connection, client_id: str, private_key: str) -> bool:
    """Returns whether the App is installed on the repository.

    Only the App itself can ask this, with a short-lived token that its key signs.
    """
    client = Client(replace(connection, token=AppAuth(client_id, private_key).token))
    try:
        client.rest("GET", f"/repos/{connection.repository}/installation")
    except HostError as error:
        if error.status != 404:
            raise
        return False
    return True
