"""Turns a Document into a dataclass: shorthand is written out, pydantic validates, and its complaint is worded."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from bot.config.settings import Syntax
from bot.config.spelling import _name, nearest
from bot.formats.data import Document, Key
from bot.model.errors import FileError

T = TypeVar("T")
Keys = tuple[Key, ...]

_YES_OR_NO = {**dict.fromkeys(("true", "yes", "on"), True), **dict.fromkeys(("false", "no", "off"), False)}
_NAMES_FOR_NO = ("off", "none", "never")
_PROBLEMS = {
    "missing": "is missing. Add it.",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number."),
    **dict.fromkeys(("tuple_type", "list_type"), "must be a list."),
    "string_type": "must be text. Put it in quotes.",
    "dict_type": "must hold `key: value` pairs.",
    "greater_than_equal": "must be at least {ge}.",
    "less_than_equal": "must be at most {le}.",
}


def shaped(cls: type[T], document: Document) -> T:
    value = _Longhand(document).of(document.value, cls, ())
    try:
        return TypeAdapter(cls).validate_python(value)
    except ValidationError as error:
        raise _first_mistake(error, value, document) from None


@cache
def hints_of(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls, include_extras=True)
    return {name: hint for name, hint in hints.items() if not name.startswith("_")}


def _choices(hint: Any) -> list[Any]:
    """Every value that the type allows, if they can be listed."""
    if hint is bool:
        return [True, False]
    if isinstance(hint, type) and issubclass(hint, Enum):
        return [member.value for member in hint]
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    options = [_choices(option) for option in _options(hint)]
    return [choice for option in options for choice in option] if all(options) else []


def _options(hint: Any) -> list[Any]:
    union = get_origin(hint) in (Union, UnionType)
    return [option for option in get_args(hint) if option is not NoneType] if union else []


def _is_keyed(hint: Any) -> bool:
    return is_dataclass(hint) or get_origin(hint) in (Mapping, dict)


class _Longhand:
    """Walks a value beside its type, writing out what the user meant and refusing what has no meaning."""

    def __init__(self, document: Document) -> None:
        self._error = document.error

    def of(self, value: Any, hint: Any, keys: Keys) -> Any:
        origin, arguments = get_origin(hint), get_args(hint)
        if choices := _choices(hint):
            return self._choice(value, choices, keys)
        if options := _options(hint):
            fitting = (option for option in options if _is_keyed(option) == isinstance(value, dict))
            return self.of(value, next(fitting, options[0]), keys)
        if origin is Annotated:
            return self._spelled(self.of(value, arguments[0], keys), arguments[1], keys)
        if is_dataclass(hint):
            return self._section(value, hint, keys)
        if origin in (tuple, list) and not (isinstance(value, dict) and not _is_keyed(arguments[0])):
            items = value if isinstance(value, list) else [value]
            return [self.of(item, arguments[0], (*keys, index)) for index, item in enumerate(items)]
        if origin in (Mapping, dict) and isinstance(value, dict):
            return self._mapping(value, arguments, keys)
        if hint is str and type(value) in (int, float):
            return str(value)
        # pydantic would count `true` as 1.
        return str(value) if hint in (int, float) and isinstance(value, bool) else value

    def _section(self, value: Any, cls: Any, keys: Keys) -> Any:
        hints = hints_of(cls)
        if value is None:
            return {}
        if isinstance(value, str | bool) and (name := getattr(cls, "_shorthand", None)):
            return {name: self.of(value, hints[name], keys)}
        if not isinstance(value, dict):
            raise self._error(keys, f"must hold `key: value` pairs. Its keys are {_listed(list(hints), 'and')}.")
        for key in value:
            if key not in hints:
                raise self._error((*keys, key), f"is not a known key. {_key_hint(key, hints)}")
        return {key: self.of(item, hints[key], (*keys, key)) for key, item in value.items() if item is not None}

    def _mapping(self, value: dict[str, Any], hints: tuple[Any, ...], keys: Keys) -> dict[str, Any]:
        result = {}
        for key, item in value.items():
            if (name := self.of(key, hints[0], (*keys, key))) in result:
                raise self._error((*keys, key), "is already set in another spelling. Keep one of the two.")
            result[name] = self.of(item, hints[1], (*keys, key))
        return result

    def _choice(self, value: Any, choices: list[Any], keys: Keys) -> Any:
        word = str(value).strip().lower() if isinstance(value, str | int) else ""
        by_word = {str(choice).lower(): choice for choice in choices}
        meanings = {True: ("true",), False: ("false", *_NAMES_FOR_NO), None: ()}[_YES_OR_NO.get(word)]
        for meaning in (word, *meanings):
            if meaning in by_word:
                return by_word[meaning]
        meant = nearest(word, by_word)
        hint = f" Did you mean `{meant}`?" if meant else ""
        raise self._error(keys, f"must be {_listed(list(by_word), 'or')}.{hint}")

    def _spelled(self, value: Any, marker: object, keys: Keys) -> Any:
        try:
            return _name(value) if isinstance(marker, Syntax) and isinstance(value, str) else value
        except ValueError as error:
            raise self._error(keys, str(error)) from None


def _key_hint(key: str, hints: dict[str, Any]) -> str:
    homes = [name for name, hint in hints.items() if is_dataclass(hint) and key in get_type_hints(hint)]
    if homes:
        return f"Did you mean to indent it under {_listed(homes, 'or')}?"
    meant = nearest(key, hints)
    return f"Did you mean `{meant}`?" if meant else f"The keys here are {_listed(list(hints), 'and')}."


def _listed(words: list[str], conjunction: str) -> str:
    *rest, last = (f"`{word}`" for word in words)
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def _first_mistake(error: ValidationError, value: Any, document: Document) -> FileError:
    # A union complains once for each alternative; the one that got furthest is the one that was meant.
    mistakes = [(_keys_of(each["loc"], value, each["type"] == "missing"), each) for each in error.errors()]
    first = mistakes[0][0]
    keys, mistake = max((pair for pair in mistakes if pair[0][: len(first)] == first), key=lambda pair: len(pair[0]))
    problem = _PROBLEMS.get(mistake["type"], "").format_map(mistake.get("ctx", {}))
    return document.error(keys, problem or f"is not valid: {mistake['msg']}.")


def _keys_of(location: Keys, value: Any, missing: bool) -> Keys:
    """pydantic's location without the names that it gives to a union's alternatives."""
    keys = []
    for key in location:
        if (isinstance(value, dict) and key in value) or (isinstance(value, list) and isinstance(key, int)):
            keys.append(key)
            value = value[key]  # type: ignore[index]
    return (*keys, location[-1]) if missing else tuple(keys)
