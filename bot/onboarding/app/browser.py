"""The two pages that take the user's browser to GitHub and back. They are served on this machine only."""

import json
import secrets
import threading
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, Queue
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

from bot.model.errors import UsageError

_PAGE = '<!doctype html><html lang="en"><meta charset="utf-8"><title>morph</title>{}</html>'
_FORM = """<form method="post" action="{action}">
<input type="hidden" name="manifest" value="{manifest}">
<p>morph asks GitHub to register an App. You confirm that on the next page.</p>
<button>Continue to GitHub</button>
</form>
<script>document.forms[0].submit()</script>"""
_BACK = "<p>The App is registered. Go back to the terminal.</p>"


class RegistrationPages(ThreadingHTTPServer):
    """The pages' address holds a random token, so no other page or local user can start the flow or finish it."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _PageHandler)
        self.state = secrets.token_urlsafe(24)
        self.form = ""
        self.codes: Queue[str] = Queue()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def redirect_url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/registered"

    def offer(self, registration_url: str, manifest: dict[str, Any]) -> str:
        """Returns the address of a page that posts the manifest to GitHub."""
        action = f"{registration_url}?state={self.state}"
        self.form = _FORM.format(action=escape(action), manifest=escape(json.dumps(manifest)))
        return f"http://127.0.0.1:{self.server_port}/?state={self.state}"

    def wait_for_code(self, seconds: float) -> str:
        try:
            return self.codes.get(timeout=seconds)
        except Empty:
            raise UsageError("The App was not confirmed in the browser in time. Run this again.") from None


class _PageHandler(BaseHTTPRequestHandler):
    server: RegistrationPages

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        if not secrets.compare_digest(query.get("state", "").encode(), self.server.state.encode()):
            self.send_error(HTTPStatus.NOT_FOUND)
        elif "code" in query:
            self._send_page(_BACK)
            self.server.codes.put(query["code"])
        else:
            self._send_page(self.server.form)

    def log_message(self, format: str, *args: Any) -> None:
        """Logs nothing, because an address can hold the code that GitHub exchanges for the key."""

    def _send_page(self, content: str) -> None:
        body = _PAGE.format(content).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
