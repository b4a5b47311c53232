"""Writes openapi.yaml from the blueprints' operations and their schemas."""

import sys
from importlib.resources import files
from typing import Any, get_args, get_origin, get_type_hints

import yaml
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

import quatro
from quatro.api.app import RESOURCES
from quatro.api.blueprint import all_operations
from quatro.api.inputs import InputSchema
from quatro.api.openapi import rewriting, shapes, webhooks
from quatro.api.openapi.operations import describe, shown_by
from quatro.api.responses import Response
from quatro.errors import REASONS, Code, ProblemParams
from quatro.views.schemas import Delivery


def build() -> dict[str, Any]:
    plugin: Any = MarshmallowPlugin(schema_name_resolver=_name)
    introduction = files("quatro.api.openapi").joinpath("introduction.md").read_text("utf-8")
    info = {"description": introduction}
    spec = APISpec(
        "Quatro", quatro.__version__, "3.1.0", [plugin], info=info, servers=[{"url": "/"}]
    )
    plugin.converter.add_attribute_function(_union_reference)
    spec.components.security_scheme(
        "token",
        {"type": "http", "scheme": "bearer", "description": "A seat's or a player's token."},
    )
    for union in shapes.UNIONS:
        for variant in shapes.variants_of(union).values():
            plugin.converter.resolve_nested_schema(variant)
        spec.components.schema(union, {})  # holds its place until its variants are complete
    for resource in RESOURCES:
        if resource.about:
            spec.tag({"name": resource.tag, "description": resource.about})
    for operation in all_operations(RESOURCES):
        spec.path(operation.path, operations={operation.method.lower(): describe(operation)})
        if get_origin(operation.returns) is not Response:  # apispec does not follow `x-message`
            plugin.converter.resolve_nested_schema(shapes.shape_of(shown_by(operation)))
    plugin.converter.resolve_nested_schema(shapes.shape_of(Delivery))
    document: dict[str, Any] = {**spec.to_dict(), "webhooks": webhooks.describe()}
    _describe_schemas(document, plugin)
    _spell_for_generators(document["components"]["schemas"], plugin)
    _mend_parameters(document)
    order = ("openapi", "info", "servers", "tags", "paths", "webhooks", "components")
    return {**{key: document[key] for key in order}, "x-problems": _problems()}


def _name(schema: Any) -> str:
    return (schema if isinstance(schema, type) else type(schema)).__name__


def _union_reference(self: Any, field: Any, **kwargs: Any) -> dict[str, Any]:
    if not isinstance(field, shapes.Either):
        return {}
    kwargs["ret"].pop("type", None)
    reference = {"$ref": f"#/components/schemas/{field.union}"}
    return {"anyOf": [reference, {"type": "null"}]} if field.allow_none else reference


def _describe_schemas(document: dict[str, Any], plugin: Any) -> None:
    for (schema, *_), name in plugin.converter.refs.items():
        component = document["components"]["schemas"][name]
        component = {"description": " ".join(schema.__doc__.split()), **component}
        document["components"]["schemas"][name] = component
        if component.get("additionalProperties") is True:
            # It is the default, and saying so makes generated types loose.
            del component["additionalProperties"]


def _spell_for_generators(schemas: dict[str, Any], plugin: Any) -> None:
    classes = {name: schema for (schema, *_), name in plugin.converter.refs.items()}
    requests = {name for name, schema in classes.items() if issubclass(schema, InputSchema)}
    homes = {name: sys.modules[schema.kind.__module__] for name, schema in classes.items()}
    rewriting.name_enums(schemas, homes=homes, requests=requests)
    rewriting.allow_objects(schemas, requests)
    for union in shapes.UNIONS:
        variants = {kind: _name(shape) for kind, shape in shapes.variants_of(union).items()}
        rewriting.declare_union(schemas, union, variants)
    # Or TypeScript would refuse `{ ...move, version }` as a body.
    version = schemas["PlayRequest"]["properties"]["version"]
    schemas["UnknownMove"]["properties"]["version"] = version


def _mend_parameters(document: dict[str, Any]) -> None:
    """A query has no null."""
    for operations in document["paths"].values():
        for operation in operations.values():
            for parameter in operation["parameters"]:
                schema = parameter["schema"]
                if isinstance(schema["type"], list):
                    schema["type"] = schema["type"][0]
                if "enum" in schema:
                    schema["enum"] = [value for value in schema["enum"] if value is not None]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)

    def represent_items(self, items: list[Any]) -> yaml.SequenceNode:
        flat = not any(isinstance(item, dict | list) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flat)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_items)


def render() -> str:
    text = yaml.dump(build(), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return f"# Generated by `make generate` from service/quatro/api. Do not edit.\n{text}"


def _problems() -> dict[str, Any]:
    """Every code, with the params that it has."""
    return {
        str(code): {
            "status": code.status,
            "title": code.title,
            "params": {name: _described(code, name) for name in code.params},
        }
        for code in Code
    }


def _described(code: Code, name: str) -> str:
    if name == "reason":
        return " ".join(f"`{reason}`: {cause}." for reason, cause in REASONS[code].items())
    (annotated,) = get_args(get_type_hints(ProblemParams, include_extras=True)[name])
    return str(get_args(annotated)[1])
