"""Where GitHub is, which repository, and the token to use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from bot.model.errors import UsageError
from bot.model.regex import regex

_PUBLIC = "https://github.com"
_URL = regex(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:(?P<port>\d{1,5}))?(/[\w./-]*)?")


@dataclass(frozen=True, slots=True)
class Connection:
    token: str = field(repr=False)
    repository: str
    """`owner/name`."""
    server_url: str
    api_url: str
    graphql_url: str

    @classmethod
    def from_environment(cls, environ: Mapping[str, str]) -> Self:
        """Reads the variables that Actions sets. A URL that is missing is derived from those that are given."""
        token = environ.get("GITHUB_TOKEN", "").strip()
        if not token:
            raise UsageError("GITHUB_TOKEN is not set. Set it to a token for the repository, such as `gh auth token`.")
        if not re.fullmatch(r"[!-~]+", token):
            raise UsageError("GITHUB_TOKEN holds a space or a character that no token has. Set it to the token alone.")
        repository = environ.get("GITHUB_REPOSITORY", "").strip()
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository, re.ASCII):
            raise UsageError("GITHUB_REPOSITORY must name the repository, as `owner/name`.")
        graphql = _url(environ, "GITHUB_GRAPHQL_URL")
        api = _url(environ, "GITHUB_API_URL") or graphql.replace("/api/graphql", "/api/v3").removesuffix("/graphql")
        server = _url(environ, "GITHUB_SERVER_URL") or _server_of(api)
        api = api or _api_of(server)
        return cls(token, repository, server, api, graphql or f"{api.removesuffix('/v3')}/graphql")

    @property
    def git_url(self) -> str:
        return f"{self.server_url}/{self.repository}.git"


def _url(environ: Mapping[str, str], name: str) -> str:
    url = environ.get(name, "").strip().rstrip("/")
    match = _URL.fullmatch(url)
    if url and (not match or int(match["port"] or 0) > 65_535):
        raise UsageError(f"{name} must be a plain URL, such as https://github.example.com, with no user or password.")
    return url


def _server_of(api: str) -> str:
    if api.endswith("/api/v3"):
        return api.removesuffix("/api/v3")
    return api.replace("://api.", "://", 1) or _PUBLIC


def _api_of(server: str) -> str:
    if server == _PUBLIC or server.endswith(".ghe.com"):
        return server.replace("://", "://api.", 1)
    return f"{server}/api/v3"
