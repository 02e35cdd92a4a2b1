"""An Actions environment: the branches that may use it, its variables and its secrets."""

from urllib.parse import quote

from github.PublicKey import encrypt

from bot.github.client import Client
from bot.github.connection import Connection
from bot.github.payloads import Payload, parse


class _NamedPayload(Payload):
    name: str
    value: str = ""


class _PublicKeyPayload(Payload):
    key_id: str
    key: str


class ActionsEnvironment:
    def __init__(self, connection: Connection, name: str) -> None:
        self._client = Client(connection)
        self._path = f"/repos/{connection.repository}/environments/{quote(name, safe='')}"

    def limit_to_listed_branches(self) -> None:
        """Creates the environment if there is none. Until a branch is listed, nothing can use it."""
        policy = {"protected_branches": False, "custom_branch_policies": True}
        self._client.rest("PUT", self._path, {"deployment_branch_policy": policy}, repeatable=True)

    def allow_branch(self, branch: str) -> None:
        self._client.rest("POST", f"{self._path}/deployment-branch-policies", {"name": branch, "type": "branch"})

    def variables(self) -> dict[str, str]:
        return {variable.name: variable.value for variable in self._list("variables")}

    def secret_names(self) -> set[str]:
        return {secret.name for secret in self._list("secrets")}

    def set_variables(self, values: dict[str, str]) -> None:
        """Sets them in the order given."""
        existing = self.variables()
        for name, value in values.items():
            if name in existing:
                self._client.rest("PATCH", f"{self._path}/variables/{name}", {"value": value}, repeatable=True)
            else:
                self._client.rest("POST", f"{self._path}/variables", {"name": name, "value": value})

    def set_secret(self, name: str, value: str) -> None:
        """Stores a secret in the environment.

        The value leaves this machine sealed with the environment's public key.
        """
        public_key = parse(_PublicKeyPayload, self._client.rest("GET", f"{self._path}/secrets/public-key"))
        body = {"encrypted_value": encrypt(public_key.key, value), "key_id": public_key.key_id}
        self._client.rest("PUT", f"{self._path}/secrets/{name}", body, repeatable=True)

    def _list(self, kind: str) -> list[_NamedPayload]:
        # GitHub gives at most 30 variables to a page.
        items = self._client.paginate(f"{self._path}/{kind}", {"per_page": 30}, key=kind)
        return [parse(_NamedPayload, item) for item in items]
