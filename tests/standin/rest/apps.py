"""Registering an App from a manifest, installing it, and the requests that it signs with its key.

None of these carries a user's token. Whatever App is registered acts as the stand-in's `app`.
"""

import json
import re
import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlencode
from weakref import WeakKeyDictionary

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.standin.records import iso
from tests.standin.server import Response

_APPS = WeakKeyDictionary()
_NOT_FOUND = Response(404, {"message": "Not Found"})


@dataclass
class App:
    manifest: dict
    code: str | None = field(default_factory=lambda: secrets.token_hex(20))
    client_id: str = field(default_factory=lambda: f"Iv23li{secrets.token_hex(7)}")
    key: object = field(default_factory=lambda: rsa.generate_private_key(65537, 2048))
    installed: bool = False

    @property
    def slug(self):
        return self.manifest["name"].lower()

    @property
    def pem(self):
        return self.key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()).decode()


def apps_of(github):
    return _APPS.setdefault(github, [])


def answer(github, request):
    """Returns None for a request that is not about an App."""
    for line, handle in _ROUTES.items():
        if match := re.fullmatch(line, request.line):
            return handle(github, request, *match.groups())
    return None


def _register(github, request):
    """The user confirms at once."""
    manifest = json.loads(parse_qs(request.data.decode())["manifest"][0])
    if "url" not in manifest or "url" not in manifest.get("hook_attributes", {"url": ""}) or len(manifest["name"]) > 34:
        return Response(422, {"message": "Invalid GitHub App configuration"})
    app = App(manifest)
    apps_of(github).append(app)
    query = urlencode({"code": app.code, "state": request.query.get("state", "")})
    return Response(302, b"", {"Location": f"{manifest['redirect_url']}?{query}"})


def _convert(github, request, code):
    for app in apps_of(github):
        if app.code == code:
            app.code = None
            return Response(
                201, {"id": github.app.user.app_id, "slug": app.slug, "client_id": app.client_id, "pem": app.pem}
            )
    return _NOT_FOUND


def _install(github, request, slug):
    """The user installs it as soon as they open the page."""
    for app in apps_of(github):
        if app.slug == slug:
            app.installed = True
            return Response(200, b"Installed")
    return _NOT_FOUND


def _signer(github, request):
    for app in apps_of(github):
        try:
            jwt.decode(request.token or "", app.key.public_key(), ["RS256"], issuer=app.client_id)
        except jwt.InvalidTokenError:
            continue
        return app
    return None


def _installation(github, request):
    app = _signer(github, request)
    if not app:
        return Response(401, {"message": "A JSON web token could not be decoded"})
    return Response(200, {"id": 1, "app_slug": app.slug}) if app.installed else _NOT_FOUND


def _mint(github, request):
    app = _signer(github, request)
    if not app or not app.installed:
        return _NOT_FOUND
    granted = app.manifest["default_permissions"]
    wanted = request.body.get("permissions") or granted
    if any(granted.get(name) not in (level, "write") for name, level in wanted.items()):
        return Response(422, {"message": "The permissions requested are not granted to this installation."})
    github.permissions["app"] = {name.replace("_", "-"): level for name, level in wanted.items()}
    return Response(201, {"token": "app", "expires_at": iso(github.now() + 3600), "permissions": wanted})


_ROUTES = {
    r"POST (?:/organizations/[^/]+)?/settings/apps/new": _register,
    r"POST /app-manifests/(\w+)/conversions": _convert,
    r"GET /(?:github-)?apps/([\w-]+)/installations/new": _install,
    r"GET /repos/[^/]+/[^/]+/installation": _installation,
    r"POST /app/installations/\d+/access_tokens": _mint,
    r"DELETE /installation/token": lambda github, request: Response(204),
}
