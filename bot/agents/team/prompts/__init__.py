"""Each role's prompt: a Jinja template, which a team replaces with its own in `.morph/prompts/`."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bot.formats.text import text_of_blob
from bot.model.errors import FileError
from bot.model.files import Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.runs import Role
from bot.model.wording import listed

FOLDER = ".morph/prompts"
VALUES = (
    *("feature", "documents", "name", "focus", "squad", "mission", "standards", "tasks", "feedback"),
    *("decisions", "missing", "diff", "results", "alternatives", "minutes", "only_checks"),
)
"""What a template can use. Those that do not apply to a turn are empty."""

_SANDBOX = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)


class Prompts:
    """A team's mistakes are reported here, before any agent has been paid for."""

    def __init__(self, tree: Tree) -> None:
        self._own: dict[str, Template] = {}
        known = [_path(role) for role in Role]
        for path, blob in tree.read(tree.files(FOLDER), DOCUMENT_BYTES).items():
            if path.lower().endswith("/readme.md") or "/." in path:
                continue
            if path not in known:
                raise FileError(path, None, f"No role has this prompt. Name it {listed(known, 'or')}.")
            self._own[path] = _checked(path, text_of_blob(blob))

    def render(self, role: Role, values: Mapping[str, Any]) -> str:
        template = self._own.get(_path(role)) or _built_in(role)
        try:
            return template.render({**dict.fromkeys(VALUES, ""), **values})
        except Exception as error:  # A template is a small program, and can fail in any way that one can.
            raise FileError(_path(role), None, f"This prompt cannot be filled in: {error}") from None


def _path(role: Role) -> str:
    return f"{FOLDER}/{role}.md"


@cache
def _built_in(role: Role) -> Template:
    return _SANDBOX.from_string(files(__name__).joinpath(f"{role}.md").read_text(encoding="utf-8"))


def _checked(path: str, text: str) -> Template:
    if not text.strip():
        raise FileError(path, None, "This prompt is empty. Write it, or delete it to use the built-in one.")
    try:
        syntax = _SANDBOX.parse(text)
        if unknown := sorted(meta.find_undeclared_variables(syntax) - set(VALUES)):
            raise FileError(path, None, f"`{unknown[0]}` is no value that a prompt has. Use {', '.join(VALUES)}.")
        return _SANDBOX.from_string(syntax)
    except TemplateSyntaxError as error:
        raise FileError(path, error.lineno, f"This is not a valid Jinja template: {error.message}") from None
