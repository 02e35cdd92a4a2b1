"""The `design-system` validator: holds colours, spacing and type to a project's tokens."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from bot.config.globs import matcher
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.findings import Finding
from bot.validators.source import SourceFile, suffix_of

SHEETS = frozenset({".css", ".scss", ".less", ".pcss"})
SCRIPTS = frozenset({".js", ".jsx", ".ts", ".tsx"})
MARKUP = frozenset(
    {".html", ".htm", ".razor", ".cshtml", ".vue", ".svelte", ".astro", ".jinja", ".jinja2", ".j2", ".njk", ".ejs"}
)


def needs(changed: Sequence[str], settings: Settings) -> Callable[[str], bool] | None:
    if not settings.design_system.tokens:
        return None
    kinds, is_tokens = PathKinds(settings), matcher(settings.design_system.tokens)
    styled = {
        path
        for path in changed
        if suffix_of(path) in SHEETS | SCRIPTS | MARKUP and not (kinds.is_generated(path) or kinds.is_vendored(path))
    }
    if not styled and not any(map(is_tokens, changed)):
        return None
    return lambda path: path in styled or is_tokens(path)


def check(files: Mapping[str, SourceFile], settings: Settings) -> Iterable[Finding]:
    from bot.validators.design_system.checks import findings_in  # It brings tinycss2 and coloraide.

    is_tokens = matcher(settings.design_system.tokens)
    token_files = [file for path, file in files.items() if is_tokens(path)]
    return findings_in([file for path, file in files.items() if not is_tokens(path)], token_files)
