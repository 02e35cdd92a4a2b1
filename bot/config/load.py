"""Reads `.morph/config.yml`, and any other file whose shape is a strict dataclass."""

from typing import TypeVar

from bot.config.settings import CONFIG_PATH, Settings
from bot.config.spelling import nearest
from bot.formats.data import Document, read_data, too_large
from bot.model.errors import FileError
from bot.model.files import FileKind, Tree, text_of
from bot.model.limits import DOCUMENT_BYTES
from bot.model.rules import RULES

T = TypeVar("T")

_MISNAMED = (".morph/config.yaml", ".morph.yml", ".morph.yaml")


def load_settings(tree: Tree) -> Settings:
    found = tree.read((".morph", CONFIG_PATH, *_MISNAMED), DOCUMENT_BYTES)
    for path, blob in found.items():
        if path in _MISNAMED:
            raise FileError(path, None, f"morph reads only `{CONFIG_PATH}`. Move these settings there.")
        if blob.kind is not FileKind.FILE:
            raise FileError(path, None, f"This is a {blob.kind}, which morph does not follow. Commit the real thing.")
    if CONFIG_PATH not in found:
        return Settings()
    if (data := found[CONFIG_PATH].data) is None:
        raise too_large(CONFIG_PATH)
    return settings_from(data)


def settings_from(data: bytes) -> Settings:
    if all(line.lstrip()[:1] in ("", "#") for line in text_of(data).splitlines()):
        return Settings()
    from bot.config.shapes import shaped

    document = read_data(CONFIG_PATH, data)
    settings = shaped(Settings, document)
    _check_pattern_names(settings, document)
    _check_rule_ids(settings, document)
    return settings


def validated(cls: type[T], path: str, data: bytes) -> T:
    """The file as an instance of `cls`, or a FileError about its first mistake."""
    from bot.config.shapes import shaped

    return shaped(cls, read_data(path, data))


def _check_pattern_names(settings: Settings, document: Document) -> None:
    first: dict[str, int] = {}
    for index, pattern in enumerate(settings.patterns):
        if first.setdefault(pattern.name, index) != index:
            raise document.error(("patterns", index, "name"), "is the name of an earlier pattern. Rename one.")


def _check_rule_ids(settings: Settings, document: Document) -> None:
    ids = [*RULES, *(f"custom/{pattern.name}" for pattern in settings.patterns)]
    validators = sorted({"custom", *(rule.partition("/")[0] for rule in ids)})
    for name in settings.rules:
        from_a_linter = settings.sarif.artifacts and name.partition("/")[0] not in validators
        if name not in ids and name not in validators and not from_a_linter:
            meant = next((rule for rule in ids if rule.endswith(f"/{name}")), None) or nearest(name, ids + validators)
            hint = f"Did you mean `{meant}`?" if meant else "`morph rules` lists them."
            raise document.error(("rules", name), f"is not a rule or a validator. {hint}")
