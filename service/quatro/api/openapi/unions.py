"""A union of objects that are told apart by `type`, and that later releases may add to."""

from quatro.api.openapi.nodes import Node, reference


def declare(schemas: Node, union: str, variants: dict[str, str]) -> None:
    """`variants` has the name of the schema for each `type`."""
    unknown = f"Unknown{union}"
    schemas[unknown] = _unknown(union, list(variants), [schemas[v] for v in variants.values()])
    # The mapping leaves the unknown one out. TypeScript's generators then give it a `type` of its
    # own, where a plain string would keep a `switch` from narrowing to the others.
    mapping = {kind: reference(name)["$ref"] for kind, name in variants.items()}
    schemas[union] = {
        "oneOf": [reference(name) for name in (*variants.values(), unknown)],
        "discriminator": {"propertyName": "type", "mapping": mapping},
    }


def _unknown(union: str, kinds: list[str], variants: list[Node]) -> Node:
    shared = {
        name: field
        for name, field in variants[0]["properties"].items()
        if all(name in each["required"] and each["properties"][name] == field for each in variants)
    }
    kind = {"description": "A kind that is not listed here.", "type": "string"}
    return {
        "description": f"A kind of {union.lower()} from a later release. Pass over it.",
        "type": "object",
        "properties": {**shared, "type": {**kind, "not": {"enum": kinds}}},
        "required": sorted({*shared, "type"}),
    }
