"""The steps of the set-up. Each looks at what is there first, so that an interrupted set-up can be run again."""

import secrets
import time
from typing import Protocol

from bot.github.admin import Admin, Overview
from bot.github.apps import RegisteredApp, is_installed, redeem_manifest_code
from bot.github.connection import Connection
from bot.github.environments import ActionsEnvironment
from bot.model.errors import HostError, UsageError
from bot.model.wording import listed
from bot.onboarding.app.browser import RegistrationPages
from bot.onboarding.app.manifest import installation_url, manifest, registration_url

ENVIRONMENT = "morph"
_KEY = "MORPH_APP_PRIVATE_KEY"
_CLIENT_ID = "MORPH_APP_CLIENT_ID"
_SLUG = "MORPH_APP_SLUG"
_ID = "MORPH_APP_ID"
_INSTALLED = "MORPH_APP_INSTALLED"
_LONGEST_WAIT_SECONDS = 3_000
"""GitHub's code for a new App is good for an hour."""
_POLL_SECONDS = 2


class Guide(Protocol):
    """How the set-up talks to the person at the terminal."""

    def say(self, text: str) -> None: ...

    def open_page(self, instruction: str, url: str) -> None: ...

    def confirm(self, question: str) -> bool: ...


def set_up_app(admin: Admin, guide: Guide) -> int:
    """Returns the id of an App that is installed, and whose key only the default branch can use."""
    repository = admin.repository()
    environment = ActionsEnvironment(admin.connection, ENVIRONMENT)
    # The safe place for the key comes first. If GitHub refuses it, no App has been made in vain.
    _restrict(environment, admin, repository.default_branch)
    guide.say(f"The environment `{ENVIRONMENT}` is open only to `{repository.default_branch}`.")

    app = _stored_app(environment)
    if app:
        guide.say(f"The App `{app.slug}` is registered already.")
    else:
        if abandoned := environment.variables().get(_SLUG):
            guide.say(f"The key of the App `{abandoned}` was never stored. Delete that App; a new one takes its place.")
        app = _register(admin.connection, repository, guide)
        _store(app, environment)
        guide.say(f"The App `{app.slug}` is registered, and its key is stored in the environment.")
    if environment.variables().get(_INSTALLED) != app.slug:
        _await_installation(app, admin.connection, guide)
        environment.set_variables({_INSTALLED: app.slug})
    return app.id


def _restrict(environment: ActionsEnvironment, admin: Admin, default_branch: str) -> None:
    """Makes the environment if it is missing, and opens it to the default branch alone."""
    allowed = admin.environment_branches(ENVIRONMENT)
    others = [f"`{pattern}`" for pattern in allowed or () if pattern != default_branch]
    if others:
        raise UsageError(
            f"The environment `{ENVIRONMENT}` is also open to {listed(others)}, which could read the App's key. "
            "Remove that in the repository's Settings, Environments, and run this again."
        )
    try:
        if allowed is None:
            environment.limit_to_listed_branches()
        if not allowed:
            environment.allow_branch(default_branch)
    except HostError as error:
        advice = "That needs an admin's token and, in a private repository, a paid plan. `--no-app` does without."
        raise HostError(f"The environment could not be made. {advice} ({error})", error.status) from error


def _stored_app(environment: ActionsEnvironment) -> RegisteredApp | None:
    try:
        variables = environment.variables()
        has_key = _KEY in environment.secret_names()
    except HostError as error:
        if error.status not in (403, 404):
            raise
        raise HostError(f"The App can be set up only with an admin's token. ({error})", error.status) from error
    if not has_key or _CLIENT_ID not in variables:
        return None
    if not variables.get(_ID, "").isdecimal() or _SLUG not in variables:
        raise UsageError(f"The environment `{ENVIRONMENT}` holds an App that was set up by hand. Pass its --app-id.")
    return RegisteredApp(int(variables[_ID]), variables[_SLUG], variables[_CLIENT_ID])


def _register(connection: Connection, repository: Overview, guide: Guide) -> RegisteredApp:
    with RegistrationPages() as pages:
        wanted = manifest(connection, repository, pages.redirect_url, suffix=secrets.token_hex(2))
        page = pages.offer(registration_url(connection, repository), wanted)
        guide.open_page("Confirm the App in your browser", page)
        return redeem_manifest_code(connection, pages.wait_for_code(_LONGEST_WAIT_SECONDS))


def _store(app: RegisteredApp, environment: ActionsEnvironment) -> None:
    """The key goes last, so an App counts as stored only when everything about it is."""
    assert app.private_key
    environment.set_variables({_SLUG: app.slug, _ID: str(app.id), _CLIENT_ID: app.client_id})
    environment.set_secret(_KEY, app.private_key)


def _await_installation(app: RegisteredApp, connection: Connection, guide: Guide) -> None:
    guide.open_page(f"Install the App on {connection.repository}", installation_url(connection, app.slug))
    if app.private_key is None:
        # Only the App can ask GitHub where it is installed, and its key cannot be read back.
        if guide.confirm("Is it installed?"):
            return
    else:
        for _ in range(_LONGEST_WAIT_SECONDS // _POLL_SECONDS):
            if is_installed(connection, app.client_id, app.private_key):
                return
            time.sleep(_POLL_SECONDS)
    raise UsageError("The App is not installed yet. Install it, and run this again.")
