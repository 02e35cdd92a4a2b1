"""The types from which the models of users' files are built. They accept a value as people really type it.

An error's message completes a sentence that names the key. It never repeats the value, which may be a pasted secret.
"""

from collections.abc import Iterable
from enum import Enum, EnumType
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    GetPydanticSchema,
    Tag,
    model_validator,
)
from pydantic_core import PydanticCustomError, core_schema

from bot.config.spelling import nearest
from bot.model.wording import listed

T = TypeVar("T")

_WORDS_FOR_NO = ("false", "off", "none", "never")
_SYNONYMS = {
    "yes": ("true",),
    "on": ("true",),
    "false": _WORDS_FOR_NO,
    "no": _WORDS_FOR_NO,
    "off": _WORDS_FOR_NO,
}


class Section(BaseModel):
    """A mapping with known keys. A key without a value keeps its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    shorthand: ClassVar[str | None] = None
    """The key that a bare value stands for, where one may replace the whole mapping."""

    def with_changes(self, **values: Any) -> Self:
        return self.model_copy(update=values)

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand_and_check_keys(cls, value: Any) -> Any:
        if value is None:
            return {}
        if isinstance(value, cls):
            return value
        if cls.shorthand and isinstance(value, str | bool):
            return {cls.shorthand: value}
        if not isinstance(value, dict):
            raise ValueError(f"must hold `key: value` pairs. Its keys are {_listed(cls.model_fields, 'and')}.")
        for key in value:
            if key not in cls.model_fields:
                raise mistake_at(key, f"is not a known key. {cls._advice_on(key)}")
        return {key: item for key, item in value.items() if item is not None}

    @classmethod
    def _advice_on(cls, unknown_key: str) -> str:
        sections = [
            name
            for name, field in cls.model_fields.items()
            if unknown_key in getattr(field.annotation, "model_fields", ())
        ]
        if sections:
            return f"Did you mean to indent it under {_listed(sections, 'or')}?"
        if meant := nearest(unknown_key, cls.model_fields):
            return f"Did you mean `{meant}`?"
        return f"The keys here are {_listed(cls.model_fields, 'and')}."


def mistake_at(key: str, problem: str) -> PydanticCustomError:
    """Returns an error about one key of the mapping that is being validated."""
    return PydanticCustomError("mistake_at_key", "{problem}", {"key": key, "problem": problem})


def refuse_empty(value: T) -> T:
    if not value:
        raise ValueError("must not be empty.")
    return value


def at_most(count: int) -> AfterValidator:
    def refuse_more(entries: tuple[T, ...]) -> tuple[T, ...]:
        if len(entries) > count:
            raise ValueError(f"has more than {count:,} entries. Use fewer.")
        return entries

    return AfterValidator(refuse_more)


def _listed(words: Iterable[str], conjunction: str) -> str:
    in_backticks = [f"`{word}`" for word in words]
    return listed(in_backticks, conjunction, most=len(in_backticks))


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _refuse_truth_value(value: Any) -> Any:
    if isinstance(value, bool):  # pydantic would count `true` as 1.
        raise ValueError("must be a whole number.")
    return value


def _percentage(value: Any) -> float:
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise ValueError("must be a percentage, such as `80`.") from None
    if 0 < number <= 1 and not text.endswith("%"):
        raise ValueError("is a percentage, not a fraction. Write `80` or `80%`.")
    if not 0 <= number <= 100:
        raise ValueError("must be a percentage from 0 to 100.")
    return number


def _choice_schema(source: Any, handler: Any) -> Any:
    """Lets a value of an enum or a Literal be typed in any case, and `no` or `off` for whichever choice says no."""
    if isinstance(source, EnumType):
        members: Iterable[Enum] = source
        choices = [member.value for member in members]
    else:
        choices = list(get_args(source))
    by_word = {str(choice).lower(): choice for choice in choices}

    def choose(value: Any) -> Any:
        word = str(value).strip().lower() if isinstance(value, str | int) else ""
        for meaning in (word, *_SYNONYMS.get(word, ())):
            if meaning in by_word:
                return by_word[meaning]
        meant = nearest(word, by_word)
        advice = f" Did you mean `{meant}`?" if meant else ""
        raise ValueError(f"must be {_listed(by_word, 'or')}.{advice}")

    return core_schema.no_info_before_validator_function(choose, handler(source))


def _form_of(value: Any) -> str:
    return "<per key>" if isinstance(value, dict | Section) else "<for all>"


ListOf = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
"""One item needs no list around it."""
Choice = Annotated[T, GetPydanticSchema(_choice_schema)]
WholeNumber = Annotated[T, BeforeValidator(_refuse_truth_value)]
Percentage = Annotated[float, BeforeValidator(_percentage, json_schema_input_type=float | str)]

ForAll = Annotated[T, Tag("<for all>")]
PerKey = Annotated[T, Tag("<per key>")]
BY_FORM = Discriminator(_form_of)
"""Tells the halves of `ForAll[...] | PerKey[...]` apart, so that a mistake is reported for the one that was meant."""
