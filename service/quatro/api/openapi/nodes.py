"""Small helpers for the JSON Schemas of the spec."""

from collections.abc import Iterator
from typing import Any, TypeAlias

Node: TypeAlias = dict[str, Any]

# What a schema says about its field, rather than about the value.
_NOTES = ("description", "examples", "x-sdk-type")


def reference(name: str) -> Node:
    return {"$ref": f"#/components/schemas/{name}"}


def respell(node: Node, ways: list[Node]) -> None:
    """Makes it any of these schemas. It keeps its notes, and may still be null if it could be."""
    if isinstance(node["type"], list) and "null" in node["type"]:
        ways = [*ways, {"type": "null"}]
    notes = {key: value for key, value in node.items() if key in _NOTES}
    node.clear()
    node.update({**notes, **({"anyOf": ways} if len(ways) > 1 else ways[0])})


def within(node: Node) -> Iterator[Node]:
    """A field's schema, and those of its items or values at any depth."""
    yield node
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            yield from within(node[key])
