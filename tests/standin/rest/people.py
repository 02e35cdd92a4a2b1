"""Users, collaborators and teams."""

from tests.standin.records import ROLES, Refusal
from tests.standin.rest.router import found, route, to_id

_BASE_ROLES = {"triage": "read", "maintain": "write"}


@route("GET /user")
def me(call):
    if not call.user:
        raise Refusal(401, "Requires authentication")
    if call.user.is_bot:
        raise Refusal(403, "Resource not accessible by integration")
    return call.shapes.profile(call.user)


@route("GET /users/{username}")
def by_login(call, login):
    return call.shapes.profile(found(call.github.user_named(login)))


@route("GET /user/{account_id}")
def by_id(call, id):
    return call.shapes.profile(found(next((user for user in call.github.users.values() if user.id == to_id(id)), None)))


@route("GET /rate_limit")
def rate_limit(call):
    def rate(resource):
        limit, used, reset = call.github.spend(call.user, resource, 0)
        return {"limit": limit, "used": used, "remaining": max(limit - used, 0), "reset": reset}

    return {"rate": rate("core"), "resources": {name: rate(name) for name in ("core", "graphql", "search")}}


@route("GET ~/collaborators")
def collaborators(call):
    _require_insider(call)
    asked = call.query.get("permission", "pull")
    users = [user for user in call.github.collaborators_seen_by(call.user) if call.shapes.permissions(user)[asked]]
    return call.page(users, call.shapes.collaborator)


@route("GET ~/collaborators/{username}")
def is_collaborator(call, login):
    if not found(call.github.user_named(login)).at_least("read"):
        raise Refusal(404)


@route("GET ~/collaborators/{username}/permission")
def permission(call, login):
    _require_insider(call)
    if not (user := call.github.user_named(login)):
        raise Refusal(404, f"{login} is not a user")
    role = "read" if user.role == "none" and not call.github.private and not user.is_bot else user.role
    return {"permission": _BASE_ROLES.get(role, role), "role_name": role, "user": call.shapes.collaborator(user)}


@route("PUT ~/collaborators/{username}", "administration")
def add_collaborator(call, login):
    """Needs no invitation, and makes the account if it is new."""
    asked = call.body.get("permission", "push")
    role = {"pull": "read", "push": "write"}.get(asked, asked)
    if role not in ROLES:
        raise Refusal(422, f"{asked} is not a role.")
    (call.github.user_named(login) or call.github.add_user(login).user).role = role


@route("DELETE ~/collaborators/{username}", "administration")
def remove_collaborator(call, login):
    found(call.github.user_named(login)).role = "none"


@route("GET /orgs/{org}/teams")
def teams(call, org):
    call.github.require(call.user, "members", "read")
    return call.page(list(found(call.github.teams or None)), call.shapes.team)


@route("GET /orgs/{org}/teams/{team_slug}/members")
def team(call, org, slug):
    call.github.require(call.user, "members", "read")
    return call.page(
        [call.github.user_named(it) for it in found(call.github.teams.get(f"{org}/{slug}"))], call.shapes.user
    )


@route("PUT /orgs/{org}/teams/{team_slug}/memberships/{username}")
def join_team(call, org, slug, login):
    """Makes the team if it is new."""
    call.github.require(call.user, "administration", "write")
    call.github.teams.setdefault(f"{org}/{slug}", []).append(found(call.github.user_named(login)).login)
    return {"url": call.github.api_url + call.request.path, "role": "member", "state": "active"}


def _require_insider(call):
    if not call.user or not (call.user.is_bot or call.user.at_least("write")):
        raise Refusal(403, "Must have push access to view repository collaborators.")
