"""Reads `.morph/config.yml`."""

from bot.config.settings import CONFIG_PATH, Settings
from bot.config.spelling import nearest
from bot.config.validation import validate
from bot.formats.data import read_blob, read_data
from bot.formats.document import Document
from bot.formats.text import not_followed
from bot.model.errors import FileError
from bot.model.files import FileKind, Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.rules import RULES

_FOLDER = ".morph"
_MISNAMED = (".morph/config.yaml", ".morph.yml", ".morph.yaml")


def load_settings(tree: Tree) -> Settings:
    blobs = tree.read((_FOLDER, CONFIG_PATH, *_MISNAMED), DOCUMENT_BYTES)
    for path in _MISNAMED:
        if path in blobs:
            raise FileError(path, None, f"morph reads only `{CONFIG_PATH}`. Move these settings there.")
    if _FOLDER in blobs and blobs[_FOLDER].kind is not FileKind.FILE:
        raise not_followed(blobs[_FOLDER])
    if CONFIG_PATH not in blobs:
        return Settings()
    return _settings_in(read_blob(blobs[CONFIG_PATH]))


def settings_from(data: bytes) -> Settings:
    return _settings_in(read_data(CONFIG_PATH, data))


def _settings_in(document: Document) -> Settings:
    settings = validate(Settings, document)
    _check_pattern_names(settings, document)
    _check_rule_ids(settings, document)
    return settings


def _check_pattern_names(settings: Settings, document: Document) -> None:
    earlier_names = set()
    for index, pattern in enumerate(settings.patterns):
        if pattern.name in earlier_names:
            raise document.error(("patterns", index, "name"), "is the name of an earlier pattern. Rename one.")
        earlier_names.add(pattern.name)


def _check_rule_ids(settings: Settings, document: Document) -> None:
    ids = [*RULES, *(f"custom/{pattern.name}" for pattern in settings.patterns)]
    validators = sorted({"custom", *(rule.partition("/")[0] for rule in ids)})
    for name in settings.rules:
        is_from_a_linter = bool(settings.sarif.artifacts) and name.partition("/")[0] not in validators
        if name in ids or name in validators or is_from_a_linter:
            continue
        full_ids = [rule for rule in ids if rule.endswith(f"/{name}")]
        meant = full_ids[0] if full_ids else nearest(name, ids + validators)
        advice = f"Did you mean `{meant}`?" if meant else "`morph rules` lists them."
        raise document.error(("rules", name), f"is not a rule or a validator. {advice}")
