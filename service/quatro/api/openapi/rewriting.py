"""Rewrite the spec's schemas so that generated clients get good names and survive additions."""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, Literal, TypeAlias, get_args, get_origin

Node: TypeAlias = dict[str, Any]

# These keys of a schema describe its field, rather than the field's value.
_NOTES = ("description", "examples")


def reference(name: str) -> Node:
    """Return a `$ref` to the schema component of this name."""
    return {"$ref": f"#/components/schemas/{name}"}


def replace_with_any_of(node: Node, alternatives: list[Node]) -> None:
    """Change a schema, in place, into any of the given alternatives.

    The schema keeps its description and examples, and still allows null if it did before.
    """
    if isinstance(node["type"], list) and "null" in node["type"]:
        alternatives = [*alternatives, {"type": "null"}]
    notes = {key: value for key, value in node.items() if key in _NOTES}
    node.clear()
    node.update(
        {**notes, **({"anyOf": alternatives} if len(alternatives) > 1 else alternatives[0])}
    )


def walk_schema(node: Node) -> Iterator[Node]:
    """Yield a field's schema, and then those of its items or values at any depth."""
    yield node
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            yield from walk_schema(node[key])


# This key names an enum that comes from no Literal. It is removed before the spec is written.
ENUM_NAME = "x-enum-name"


def name_enums(schemas: Node, *, modules: Mapping[str, ModuleType], requests: set[str]) -> None:
    """Move each enum into a named schema, and leave those in responses open to new values.

    An enum is named after the alias of its Literal, such as `Level`, or else after its place, such
    as `LineMatch`. `modules` has the module that declares each object, and `requests` has the names
    of the objects that are request bodies.
    """
    all_aliases = [alias for module in modules.values() for alias in _literal_aliases(module)]
    for owner, module in modules.items():
        aliases = [*_literal_aliases(module), *all_aliases]
        for field, declared in schemas[owner]["properties"].items():
            for node in [node for node in walk_schema(declared) if "enum" in node]:
                values = [value for value in node["enum"] if value is not None]
                if field == "type" and len(values) == 1:  # This is the tag of a union's member.
                    alternatives = [{"type": "string", "const": values[0]}]
                else:
                    place = owner.removesuffix("Request") + field.title().replace("_", "")
                    matching = (alias for alias in aliases if set(alias[1]) == set(values))
                    name, values = next(matching, (node.pop(ENUM_NAME, place), values))
                    _declare_enum(schemas, name, values, used_by=f"{owner}.{field}")
                    alternatives = [reference(name)]
                    if owner not in requests:
                        alternatives.append({"type": "string"})
                replace_with_any_of(node, alternatives)


def _literal_aliases(module: ModuleType) -> Iterator[tuple[str, list[Any]]]:
    """Yield the name and the values of each Literal alias that a module can refer to.

    The module's own come first, and then those of the Quatro modules that it imports.
    """
    imported = [
        value
        for value in vars(module).values()
        if isinstance(value, ModuleType) and value.__name__.startswith("quatro.")
    ]
    for source in (module, *imported):
        for name, value in vars(source).items():
            if get_origin(value) is Literal:
                yield name.lstrip("_"), list(get_args(value))


def _declare_enum(schemas: Node, name: str, values: list[Any], *, used_by: str) -> None:
    """Add a named enum to the schemas, or raise TypeError if a different schema has the name."""
    enum = {"description": "Later releases may add values.", "type": "string", "enum": values}
    if schemas.setdefault(name, enum) != enum:
        raise TypeError(
            f"The enum of {used_by} would be named {name}, as another schema is. "
            "Give its Literal an alias with a name of its own"
        )


def allow_objects_for_codes(schemas: Node, requests: set[str]) -> None:
    """Let each request field that takes an object's code also take the object itself.

    Such a field is marked with `x-code-of`.
    """
    for owner in sorted(requests):
        for field in schemas[owner]["properties"].values():
            *_, innermost = walk_schema(field)
            if kind := innermost.get("x-code-of"):
                replace_with_any_of(innermost, [_declare_code(schemas, innermost), reference(kind)])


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
    # The mapping leaves the unknown one out. TypeScript's generators then give it a `type` of its
    # own, where a plain string would keep a `switch` from narrowing to the others.
    mapping = {kind: reference(name)["$ref"] for kind, name in variants.items()}
    schemas[union] = {
        "oneOf": [reference(name) for name in (*variants.values(), unknown)],
        "discriminator": {"propertyName": "type", "mapping": mapping},
    }


def _unknown_variant(union: str, kinds: list[str], variants: list[Node]) -> Node:
    """Return the schema for a union's member from a later release.

    It has the fields that all known variants share, and a `type` that is none of theirs.
    """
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
