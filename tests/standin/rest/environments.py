"""Environments, with the branches that may use them, their variables and their secrets."""

from base64 import b64decode, b64encode
from collections import defaultdict
from weakref import WeakKeyDictionary

from nacl.public import PrivateKey, SealedBox

from tests.standin.records import Refusal, iso
from tests.standin.rest.router import found, route
from tests.standin.server import Response

_ENVIRONMENTS = WeakKeyDictionary()
_KEY = PrivateKey.generate()


def environments_of(github):
    """By name: `patterns`, `variables`, and `secrets` as a workflow would get them."""
    return _ENVIRONMENTS.get(github, {})


def _stored(call):
    return _ENVIRONMENTS.setdefault(
        call.github, defaultdict(lambda: {"policy": None, "patterns": [], "variables": {}, "secrets": {}})
    )


@route("GET ~/environments/{environment_name}", "actions")
def environment(call, name):
    policy, now = found(_stored(call).get(name))["policy"], iso(call.github.now())
    links = dict.fromkeys(("url", "html_url"), f"{call.shapes.api}/environments/{name}")
    times = {"created_at": now, "updated_at": now}
    return {"id": 1, "node_id": "EN_1", "name": name, "deployment_branch_policy": policy} | links | times


@route("PUT ~/environments/{environment_name}", "administration")
def put_environment(call, name):
    _stored(call)[name]["policy"] = call.body.get("deployment_branch_policy")
    return environment(call, name)


@route("GET ~/environments/{environment_name}/deployment-branch-policies", "actions")
def patterns(call, name):
    return call.page(found(_stored(call).get(name))["patterns"], dict, "branch_policies")


@route("POST ~/environments/{environment_name}/deployment-branch-policies", "administration")
def add_pattern(call, name):
    pattern = {"id": call.github.next_id(), "name": call.given("name"), "type": call.body.get("type", "branch")}
    found(_stored(call).get(name))["patterns"].append(pattern)
    return pattern


def _dated(call, **fields):
    return fields | dict.fromkeys(("created_at", "updated_at"), iso(call.github.now()))


@route("GET ~/environments/{environment_name}/variables", "administration")
def variables(call, name):
    stored = list(found(_stored(call).get(name))["variables"].items())
    return call.page(stored, lambda pair: _dated(call, name=pair[0], value=pair[1]), "variables")


@route("POST ~/environments/{environment_name}/variables", "administration")
def add_variable(call, name):
    stored = found(_stored(call).get(name))["variables"]
    if call.given("name") in stored:
        raise Refusal(409, "Already exists - Variable already exists")
    stored[call.given("name")] = call.given("value")
    return Response(201, {})


@route("PATCH ~/environments/{environment_name}/variables/{name}", "administration")
def change_variable(call, environment_name, name):
    stored = found(_stored(call).get(environment_name))["variables"]
    found(stored.get(name))
    stored[name] = call.given("value")


@route("GET ~/environments/{environment_name}/secrets", "administration")
def secrets(call, name):
    stored = list(found(_stored(call).get(name))["secrets"])
    return call.page(stored, lambda secret: _dated(call, name=secret), "secrets")


@route("GET ~/environments/{environment_name}/secrets/public-key", "administration")
def public_key(call, name):
    found(_stored(call).get(name))
    return {"key_id": "1", "key": b64encode(bytes(_KEY.public_key)).decode()}


@route("PUT ~/environments/{environment_name}/secrets/{secret_name}", "administration")
def put_secret(call, name, secret_name):
    value = SealedBox(_KEY).decrypt(b64decode(call.given("encrypted_value"))).decode()
    found(_stored(call).get(name))["secrets"][secret_name] = value
    return Response(201, {})
