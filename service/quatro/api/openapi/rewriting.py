"""Rewrite the spec's schemas in forms that client generators handle, and that survive additions.

tests/clients runs the generators, and shows what each of these forms is for.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

Node: TypeAlias = dict[str, Any]

# These keys of a schema describe its field, rather than the field's value.
_NOTES = ("description", "examples")


def reference(name: str) -> Node:
    """Return a `$ref` to the schema component of this name."""
    return {"$ref": f"#/components/schemas/{name}"}


def replace_with_choice(node: Node, alternatives: list[Node], keyword: str = "anyOf") -> None:
    """Change a schema, in place, into a choice among the given alternatives.

    The schema keeps its description and examples, and still allows null if it did before.
    """
    if isinstance(node["type"], list) and "null" in node["type"]:
        alternatives = [*alternatives, {"type": "null"}]
    notes = {key: value for key, value in node.items() if key in _NOTES}
    node.clear()
    node.update(
        {**notes, **({keyword: alternatives} if len(alternatives) > 1 else alternatives[0])}
    )


def walk_schema(node: Node) -> Iterator[Node]:
    """Yield a field's schema, and then those of its items or values at any depth."""
    yield node
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            yield from walk_schema(node[key])


def rewrite_enums(schemas: Node, requests: set[str]) -> None:
    """Rewrite each enum: a response's is open to new values, and a request's stays closed.

    `requests` has the names of the objects that are request bodies. No enum gets a schema of its
    own. Generators would put its name beside the language's own, such as Java's `System`, and its
    values beside those of every other enum.
    """
    for owner, schema in schemas.items():
        for name, field in schema.get("properties", {}).items():
            for node in [node for node in walk_schema(field) if "enum" in node]:
                values = [value for value in node["enum"] if value is not None]
                if name == "type" and len(values) == 1:  # This is the tag of a union's member.
                    replace_with_choice(node, [{"type": "string", "const": values[0]}])
                elif owner in requests:
                    # Without the title, openapi-python-client would name the enum by a number.
                    title = name.title().replace("_", "")
                    replace_with_choice(node, [{"title": title, "type": "string", "enum": values}])
                else:
                    del node["enum"]
                    node.update({"x-extensible-enum": values, "examples": values[:1]})
                    # Most tools ignore the extension, but all of them show the description.
                    listed = ", ".join(f"`{value}`" for value in values)
                    field["description"] += f" Known values: {listed}."


def allow_objects_for_codes(schemas: Node, requests: set[str]) -> None:
    """Let each request field that takes an object's code also take the object itself.

    Such a field is marked with `x-code-of`.
    """
    for owner in sorted(requests):
        for field in schemas[owner]["properties"].values():
            *_, innermost = walk_schema(field)
            if kind := innermost.get("x-code-of"):
                # Given `anyOf`, typescript-fetch would keep the object and drop the code.
                alternatives = [_declare_code(schemas, innermost), reference(kind)]
                replace_with_choice(innermost, alternatives, "oneOf")


def _declare_code(schemas: Node, code: Node) -> Node:
    """Add a named schema for an object's code, such as TileCode, and return a reference to it."""
    kind = code["x-code-of"]
    schemas[f"{kind}Code"] = {
        "description": f"The `code` of a {kind}.",
        "type": "string",
        "pattern": code["pattern"],
        "x-code-of": kind,
    }
    return reference(f"{kind}Code")


def declare_union(schemas: Node, union: str, variants: dict[str, str]) -> None:
    """Add a union's schema: one of its variants, or an unknown one from a later release.

    `variants` has the name of the schema for each `type`.
    """
    unknown = f"Unknown{union}"
    schemas[unknown] = _unknown_variant(
        union, list(variants), [schemas[v] for v in variants.values()]
    )
    mapping = {kind: reference(name)["$ref"] for kind, name in variants.items()}
    kind = {"description": "Which kind this is.", "type": "string"}
    schemas[union] = {
        # Some generators merge the variants into one class. Unless the union has fields of its own,
        # that class would require the fields of every variant at once.
        "type": "object",
        "properties": {**schemas[unknown]["properties"], "type": kind},
        "required": schemas[unknown]["required"],
        # Many generators ignore `const` and `not`. With `oneOf`, they would find that a value fits
        # several variants, and refuse it. With `anyOf` they take the first, so the unknown is last.
        "anyOf": [reference(name) for name in (*variants.values(), unknown)],
        "discriminator": {"propertyName": "type", "mapping": mapping},
        # This gives the unknown variant, and the union's own fields, a `type` of their own in
        # openapi-typescript. A plain string would keep a `switch` from narrowing to the others.
        "x-fallback": {
            "oneOf": [reference(unknown), reference(union)],
            "discriminator": {
                "propertyName": "type",
                "mapping": {unknown: reference(union)["$ref"]},
            },
        },
    }


def _unknown_variant(union: str, kinds: list[str], variants: list[Node]) -> Node:
    """Return the schema for a union's member from a later release.

    It has a `type` that no known variant has. It requires the fields that they all share, and may
    have any of their others, so a client that merges a union into one class can hold every kind.
    """
    shared = {
        name: field
        for name, field in variants[0]["properties"].items()
        if all(name in each["required"] and each["properties"][name] == field for each in variants)
    }
    others: Node = {}
    for variant in variants:
        for name, field in variant["properties"].items():
            if name in (*shared, "type"):
                continue
            loose = {"description": "Only some kinds have this.", **_nullable_type(field)}
            if others.setdefault(name, loose) != loose:
                raise TypeError(f"`{name}` must have the same type in every kind of {union}")
    kind = {"description": "A kind that is not listed here.", "type": "string"}
    return {
        "description": f"A kind of {union.lower()} from a later release. Pass over it.",
        "type": "object",
        "properties": {**shared, "type": {**kind, "not": {"enum": kinds}}, **others},
        "required": sorted({*shared, "type"}),
        "additionalProperties": True,
    }


def _nullable_type(field: Node) -> Node:
    """Return a schema for a field's type or null, without the field's notes, values or limits."""
    field = field.get("anyOf", [field])[0]
    if "$ref" in field:
        return {"anyOf": [{"$ref": field["$ref"]}, {"type": "null"}]}
    kind = field["type"][0] if isinstance(field["type"], list) else field["type"]
    details = {key: field[key] for key in ("format", "items") if key in field}
    return {"type": [kind, "null"], **details}
