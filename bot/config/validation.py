"""Validates a Document against a model, and words pydantic's complaint as a message with a file and a line."""

from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bot.config.fields import Section
from bot.formats.document import Document, Key, Keys

Model = TypeVar("Model", bound=Section)

_PROBLEMS = {
    "missing": "is missing. Add it.",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number."),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be `true` or `false`."),
    "string_type": "must be text. Put it in quotes.",
    "dict_type": "must hold `key: value` pairs.",
    "greater_than_equal": "must be at least {ge}.",
    "less_than_equal": "must be at most {le}.",
    "value_error": "{error}",
    "mistake_at_key": "{problem}",
}


def validate(model: type[Model], document: Document) -> Model:
    """Returns the document as an instance of the model, or raises a FileError about its first mistake."""
    try:
        return model.model_validate(document.value)
    except ValidationError as error:
        mistakes = [document.error(_keys_of(details, document.value), _problem(details)) for details in error.errors()]
        raise min(mistakes, key=lambda mistake: mistake.line or 0) from None


def _problem(details: ErrorDetails) -> str:
    if details["type"] in _PROBLEMS:
        return _PROBLEMS[details["type"]].format_map(details.get("ctx", {}))
    return f"is not valid: {details['msg']}."


def _keys_of(details: ErrorDetails, value: Any) -> Keys:
    """Returns the part of pydantic's location that the user wrote, without unions' tags or written-out shorthand."""
    keys: list[Key] = []
    for key in details["loc"]:
        is_member = isinstance(value, dict) and key in value
        is_item = isinstance(value, list) and isinstance(key, int)
        if is_member or is_item:
            keys.append(key)
            value = value[key]
    if details["type"] == "missing":
        keys.append(details["loc"][-1])
    if details["type"] == "mistake_at_key":
        keys.append(details["ctx"]["key"])
    return tuple(keys)
