"""Where things are on GitHub: a clone's repository, and the copy of morph that its workflows should use."""

import json
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bot.git.repo import Repo
from bot.model.errors import UsageError
from bot.model.regex import regex

PUBLIC_HOST = "github.com"

_ACTION = regex(r"[A-Za-z0-9][\w-]*/[\w.-]+(?:/[\w./-]+)?@\w[\w./+-]*", re.ASCII)
_REMOTE = regex(
    r"(?:[\w+]+://)?(?:[^/@]*@)?(?P<host>[\w.-]+)(?::\d+(?=/[^/]+/[^/]))?[:/](?P<name>[\w-]+/[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)
_ASK = "Push morph to a repository that you control, and pass --action OWNER/REPO@REF."


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    name: str
    """`owner/repository`."""


def address_of(url: str) -> Address | None:
    remote = _REMOTE.fullmatch(url)
    if not remote:
        return None
    return Address(remote["host"].lower().removeprefix("ssh."), remote["name"])


def origin_of(repo: Repo) -> Address | None:
    answer = repo.git.run("remote", "get-url", "origin", ok=None)
    return address_of(answer.output.decode(errors="replace").strip())


def default_branch(repo: Repo) -> str:
    """Returns the name of the default branch, as far as the clone knows it."""
    base = repo.default_base() or ""
    if base.endswith("/HEAD"):
        base = repo.run("symbolic-ref", base)
    if named := re.fullmatch("refs/(?:heads|remotes/origin)/(.+)", base):
        return named[1]
    return repo.branch() or "main"


def action_location(given: str | None, users_origin: Address | None) -> str:
    """Returns morph's `OWNER/REPO@REF`. It is never guessed: morph is not published, so a stranger could own it."""
    if given is not None:
        if not _ACTION.fullmatch(given):
            raise UsageError(f"--action takes OWNER/REPO@REF, where REF is best a full commit SHA, not {given!r}.")
        return given
    address, commit = _installed_from()
    users_host = users_origin.host if users_origin else PUBLIC_HOST
    # `uses:` names no host, so a name from another server would mean someone else's repository.
    if not address or address.host != users_host:
        raise UsageError(f"This copy of morph was not installed from a commit on your GitHub. {_ASK}")
    return f"{address.name}@{commit}"


def _installed_from() -> tuple[Address | None, str]:
    """Returns the repository and commit that morph was installed from, by the record that installers keep."""
    record = json.loads(metadata.distribution("morph-bot").read_text("direct_url.json") or "{}")
    if commit := record.get("vcs_info", {}).get("commit_id"):
        return address_of(record["url"]), commit
    folder = Path(unquote(urlsplit(record.get("url", "")).path))
    if "dir_info" not in record or not (folder / ".git").exists():
        return None, ""
    clone = Repo.open(folder)
    is_pushed = clone.find("HEAD") and clone.run("for-each-ref", "--contains", "HEAD", "refs/remotes/origin")
    if not is_pushed:
        return None, ""
    return origin_of(clone), clone.resolve("HEAD")
