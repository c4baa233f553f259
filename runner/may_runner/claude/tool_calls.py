"""A typed function as a model sees and calls it."""

import inspect
import weakref
from typing import Any, cast

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from may_runner.claude.run import Tool


class _TerseSchema(GenerateJsonSchema):
    """Titles and empty defaults would add nothing to every request but bytes."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Any:
        return {
            name: value
            for name, value in super().default_schema(schema).items()
            if value or name != "default"
        }


# Making the schemas of a run's tools takes longer than all else that comes before its first request.
_schemas: weakref.WeakKeyDictionary[object, dict[str, Any]] = weakref.WeakKeyDictionary()


class ToolCall:
    def __init__(self, tool: Tool) -> None:
        self._tool = cast(Any, tool)
        self.name = tool.__name__
        self.description = " ".join((inspect.getdoc(tool) or "").split())
        if (function := getattr(tool, "__func__", tool)) not in _schemas:
            _schemas[function] = TypeAdapter(self._tool).json_schema(schema_generator=_TerseSchema)
        self.schema = _schemas[function]

    async def __call__(self, arguments: dict[str, Any]) -> str:
        return str(await TypeAdapter(self._tool).validate_python(arguments))
