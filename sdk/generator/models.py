"""The source of `models.py`."""

from collections.abc import Iterator
from typing import Any

import yaml

from generator.schemas import Node, name_of
from generator.tools import run

CODEGEN = """
    --input-file-type openapi --output-model-type pydantic_v2.BaseModel --target-python-version 3.11
    --base-class quatro_sdk._model.Model --open-enums responses --enum-field-as-literal all
    --strict-nullable --use-annotated --use-schema-description --use-field-description
    --use-single-line-docstring --disable-timestamp --formatters builtin
"""
LIMITS = ("pattern", "minItems", "maxItems", "minLength", "maxLength", "x-code-of")


def source(spec: Node) -> str:
    # A body's fields become a method's arguments, so it needs no model.
    uses = set(_references(spec))
    only_bodies = {name for name, _ in uses} - {name for name, is_body in uses if not is_body}
    schemas = {
        name: _with_defaults(_unconstrained(schema))
        for name, schema in spec["components"]["schemas"].items()
        if name not in only_bodies
    }
    unions = {name: schema["oneOf"] for name, schema in schemas.items() if "oneOf" in schema}
    for name in unions:
        schemas[name] = {
            "description": f"A kind of {name.lower()} that is newer than this SDK.",
            "properties": {"type": {"type": "string"}},
            "required": ["type"],
            "additionalProperties": True,
        }
    trimmed = yaml.safe_dump({**spec, "components": {"schemas": schemas}}, sort_keys=False)
    code = run(["datamodel_code_generator", *CODEGEN.split()], stdin=trimmed)
    code = code[code.index("from __future__") :]
    code = code.replace(
        "\nfrom pydantic import ", "\nfrom typing import Annotated\nfrom pydantic import Field, ", 1
    )
    for name, variants in unions.items():
        code = code.replace(f"class {name}(", f"class Unknown{name}(")
        members = " | ".join([*map(name_of, variants), f"Unknown{name}"])
        code += f'\n{name} = Annotated[{members}, Field(union_mode="left_to_right")]\n'
    return code


def _references(node: Any, *, in_body: bool = False) -> Iterator[tuple[str, bool]]:
    """Each name that is referred to, and whether it stands for a whole request body there."""
    if isinstance(node, list):
        for item in node:
            yield from _references(item, in_body=in_body)
    elif isinstance(node, dict):
        if "$ref" in node:
            yield name_of(node), in_body
        for key, value in node.items():
            is_body = key == "requestBody" or (in_body and key != "properties")
            yield from _references(value, in_body=is_body)


def _with_defaults(schema: Node) -> Node:
    """A field marked `x-added` is missing from an older service's answers."""
    fields = schema.get("properties", {})
    added = {name: field | field["x-added"] for name, field in fields.items() if "x-added" in field}
    if not added:
        return schema
    required = [name for name in schema.get("required", ()) if name not in added]
    return {**schema, "properties": fields | added, "required": required}


def _unconstrained(schema: Any) -> Any:
    """The service checks lengths and patterns, and says more about a fault than pydantic would."""
    if not isinstance(schema, dict):
        return schema
    kept = {key: _unconstrained(value) for key, value in schema.items() if key not in LIMITS}
    if "properties" in schema:  # a field may have the name of a limit
        fields = schema["properties"].items()
        kept["properties"] = {name: _unconstrained(field) for name, field in fields}
    return kept
