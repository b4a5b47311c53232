"""Spells the schemas so that a generated client has good names, and outlives later additions."""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, Literal, TypeAlias, get_args, get_origin

Node: TypeAlias = dict[str, Any]

# What a schema says about its field, rather than about the value.
_NOTES = ("description", "examples")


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


ENUM_NAME = "x-enum-name"  # for an enum that is no Literal; it does not reach the spec


def name_enums(schemas: Node, *, homes: Mapping[str, ModuleType], requests: set[str]) -> None:
    """Gives each enum a name, and leaves those of answers open to new values.

    An enum is named after the alias of its Literal, such as `Level`, or else after its place, such
    as `LineMatch`. `homes` has the module that declares each object.
    """
    everywhere = [alias for module in homes.values() for alias in _aliases(module)]
    for owner, module in homes.items():
        aliases = [*_aliases(module), *everywhere]
        for field, declared in schemas[owner]["properties"].items():
            for node in [node for node in within(declared) if "enum" in node]:
                values = [value for value in node["enum"] if value is not None]
                if field == "type" and len(values) == 1:  # a tag, which says what the object is
                    ways = [{"type": "string", "const": values[0]}]
                else:
                    place = owner.removesuffix("Request") + field.title().replace("_", "")
                    matching = (alias for alias in aliases if set(alias[1]) == set(values))
                    name, values = next(matching, (node.pop(ENUM_NAME, place), values))
                    _declare_enum(schemas, name, values, user=f"{owner}.{field}")
                    ways = [reference(name)] + [{"type": "string"}] * (owner not in requests)
                respell(node, ways)


def _aliases(module: ModuleType) -> Iterator[tuple[str, list[Any]]]:
    """The Literals that the module can name, its own first."""
    imported = [
        value
        for value in vars(module).values()
        if isinstance(value, ModuleType) and value.__name__.startswith("quatro.")
    ]
    for source in (module, *imported):
        for name, value in vars(source).items():
            if get_origin(value) is Literal:
                yield name.lstrip("_"), list(get_args(value))


def _declare_enum(schemas: Node, name: str, values: list[Any], *, user: str) -> None:
    enum = {"description": "Later releases may add values.", "type": "string", "enum": values}
    if schemas.setdefault(name, enum) != enum:
        raise TypeError(
            f"The enum of {user} would be named {name}, as another schema is. "
            "Give its Literal an alias with a name of its own"
        )


def allow_objects(schemas: Node, requests: set[str]) -> None:
    """A request that takes an object's code, marked `x-code-of`, also takes the object."""
    for owner in sorted(requests):
        for field in schemas[owner]["properties"].values():
            *_, innermost = within(field)
            if kind := innermost.get("x-code-of"):
                respell(innermost, [_declare_code(schemas, innermost), reference(kind)])


def _declare_code(schemas: Node, code: Node) -> Node:
    kind = code["x-code-of"]
    schemas[f"{kind}Code"] = {
        "description": f"The `code` of a {kind}.",
        "type": "string",
        "pattern": code["pattern"],
        "x-code-of": kind,
    }
    return reference(f"{kind}Code")


def declare_union(schemas: Node, union: str, variants: dict[str, str]) -> None:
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
