"""Reads the spec's schemas as Python types."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

Node: TypeAlias = dict[str, Any]
"""Any object of the spec."""

SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


class Unsupported(Exception):
    """The spec asks for something that the SDK would get wrong."""


@contextmanager
def naming(subject: str) -> Iterator[None]:
    """Adds to a refusal what it is about."""
    try:
        yield
    except Unsupported as error:
        raise Unsupported(f"{subject}: {error}") from None


def name_of(reference: Node) -> str:
    return str(reference["$ref"].rpartition("/")[2])


def resolved(node: Node, spec: Node) -> Node:
    """What the node refers to, or else the node itself."""
    if "$ref" not in node:
        return node
    target = spec
    for step in node["$ref"].removeprefix("#/").split("/"):
        if step not in target:
            raise Unsupported(f"{node['$ref']} is not in the spec")
        target = target[step]
    return resolved(target, spec)


def alternatives(schema: Node) -> list[Node]:
    """One schema for each type that a value may have, null included."""
    if parts := schema.get("anyOf") or schema.get("oneOf"):
        return [alternative for part in parts for alternative in alternatives(part)]
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": kind} for kind in schema["type"]]
    return [schema]


def choices(schema: Node) -> list[Any]:
    return [value for value in schema.get("enum", ()) if value is not None]


def is_nullable(schema: Node) -> bool:
    return any(part.get("type") == "null" for part in alternatives(schema))


def is_scalar(schema: Node) -> bool:
    return all(part.get("type") in (*SCALARS, "null") for part in alternatives(schema))


def annotation(schema: Node) -> str:
    """The type of an argument, without None."""
    parts = [part for part in alternatives(schema) if part.get("type") != "null"]
    if not parts:
        raise Unsupported("it can only be null")
    return " | ".join(map(_annotation_of_one_type, parts))


def _annotation_of_one_type(schema: Node) -> str:
    kind = schema.get("type")
    if "$ref" in schema:
        return f"models.{name_of(schema)} | Mapping[str, Any]"
    if "x-code-of" in schema:
        return f"str | models.{schema['x-code-of']}"
    if kind == "array" and "items" in schema:
        return f"Sequence[{annotation(schema['items'])}]"
    if kind == "object":
        return "Mapping[str, Any]"
    if kind not in SCALARS:
        raise Unsupported(f"no Python type is known for the schema {schema}")
    if kind in ("string", "integer") and choices(schema):
        # Open, so that an older SDK can ask for what a newer service offers.
        return f"Literal[{', '.join(map(repr, choices(schema)))}] | {SCALARS[kind]}"
    return SCALARS[kind]
