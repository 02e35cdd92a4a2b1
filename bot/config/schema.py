"""The JSON Schema of `.morph/config.yml`. `python -m bot.config.schema > docs/config.schema.json` publishes it."""

import ast
import inspect
import json
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from bot.config.settings import Settings


class _SchemaWithShorthand(GenerateJsonSchema):
    """Lets editors accept the shorthand that `fields.py` writes out."""

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        listed = super().tuple_schema(schema)
        return {"anyOf": [listed, listed["items"]]}

    def tagged_union_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        model, section = schema["cls"], super().model_schema(schema)
        for name, description in _descriptions(model).items():
            section["properties"][name]["description"] = description
        if "required" not in section:
            section["type"] = ["object", "null"]
        if model.shorthand:
            return {"anyOf": [section, section["properties"][model.shorthand]]}
        return section

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _descriptions(model: type) -> dict[str, str]:
    """Returns the docstring of each field. pydantic can read them too, but would do so whenever morph starts."""
    definition: Any = ast.parse(inspect.getsource(model)).body[0]
    descriptions = {}
    for statements in pairwise(definition.body):
        match statements:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                descriptions[name] = inspect.cleandoc(text)
    return descriptions


def config_schema() -> str:
    schema = Settings.model_json_schema(schema_generator=_SchemaWithShorthand)
    return json.dumps({"$schema": _SchemaWithShorthand.schema_dialect, **schema, "title": "morph"}, indent=2)


if __name__ == "__main__":
    print(config_schema())
