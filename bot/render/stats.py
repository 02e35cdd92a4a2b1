"""The old home of `json_values`."""

from pydantic_core import to_jsonable_python as json_values

__all__ = ["json_values"]
