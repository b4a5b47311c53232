"""Gives each enum of a body or an answer a name, and leaves those of answers open to new values.

An enum is named after the alias of its Literal, such as `Level`. With no alias, it is named after
its place, such as `LineMatch`.
"""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, Literal, get_args, get_origin

from quatro.api.openapi.nodes import Node, reference, respell, within

NAME = "x-enum-name"  # for an enum that is no Literal; it does not reach the spec


def name_and_open(schemas: Node, *, homes: Mapping[str, ModuleType], requests: set[str]) -> None:
    """`homes` has the module that declares each object."""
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
                    name, values = next(matching, (node.pop(NAME, place), values))
                    _declare(schemas, name, values, user=f"{owner}.{field}")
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


def _declare(schemas: Node, name: str, values: list[Any], *, user: str) -> None:
    enum = {"description": "Later releases may add values.", "type": "string", "enum": values}
    if schemas.setdefault(name, enum) != enum:
        raise TypeError(
            f"The enum of {user} would be named {name}, as another schema is. "
            "Give its Literal an alias with a name of its own"
        )
