"""Undoes what the spec spells out for other generators, since this SDK has its own ways.

Its enums are open Literals with no names, its unions get their own unknown member, and a code's
argument takes the object too.
"""

from typing import Any

from generator.schemas import Node, name_of


def simplified(spec: Node) -> Node:
    schemas = spec.get("components", {}).get("schemas", {})
    scalars = {name: schema for name, schema in schemas.items() if schema.get("type") == "string"}
    unknown = {f"Unknown{name}" for name, schema in schemas.items() if "oneOf" in schema}
    kept = {}
    for name, schema in schemas.items():
        if "oneOf" in schema:
            known = [member for member in schema["oneOf"] if name_of(member) not in unknown]
            kept[name] = {**schema, "oneOf": known}
        elif "properties" in schema and name not in unknown:
            fields = {key: _field(field, scalars) for key, field in schema["properties"].items()}
            kept[name] = {**schema, "properties": fields}
        elif name not in scalars and name not in unknown:
            kept[name] = schema
    return {**spec, "components": {**spec.get("components", {}), "schemas": kept}}


def _field(schema: Any, scalars: Node) -> Any:
    if not isinstance(schema, dict):
        return schema
    field = dict(schema)
    if "$ref" in field and name_of(field) in scalars:
        named = {key: v for key, v in scalars[name_of(field)].items() if key != "description"}
        del field["$ref"]
        field.update(named)
    if "const" in field:
        field["enum"] = [field.pop("const")]
    for key in field.keys() & {"items", "additionalProperties"}:
        field[key] = _field(field[key], scalars)
    # The spec puts the enum or the code first, and then the other ways to write it.
    first = _field(field["anyOf"][0], scalars) if "anyOf" in field else {}
    if "enum" in first or "x-code-of" in first:
        may_be_null = {"type": "null"} in field.pop("anyOf")
        field.update(_nullable(first) if may_be_null else first)
    if field.get("x-sdk-type") == "str":
        del field["enum"]
    return field


def _nullable(schema: Node) -> Node:
    values = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return {**schema, "type": [schema["type"], "null"], **values}
