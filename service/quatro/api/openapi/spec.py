"""Generate openapi.yaml from the blueprints' operations and their schemas."""

from importlib.resources import files
from typing import Any, get_args, get_origin, get_type_hints

import yaml
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

import quatro
from quatro.api.app import RESOURCES
from quatro.api.blueprint import all_operations
from quatro.api.inputs import InputSchema
from quatro.api.openapi import rewriting, shapes, sharing, webhooks
from quatro.api.openapi.operations import describe, response_type
from quatro.api.responses import Response
from quatro.errors import REASONS, Code, ProblemParams
from quatro.views.schemas import Delivery


def build() -> dict[str, Any]:
    """Return the whole OpenAPI document as a dict."""
    plugin: Any = MarshmallowPlugin(schema_name_resolver=_schema_name)
    introduction = files("quatro.api.openapi").joinpath("introduction.md").read_text("utf-8")
    info = {"description": introduction}
    spec = APISpec(
        "Quatro", quatro.__version__, "3.1.0", [plugin], info=info, servers=[{"url": "/"}]
    )
    plugin.converter.add_attribute_function(_union_reference)
    spec.components.security_scheme(
        "token",
        {
            "type": "http",
            "scheme": "bearer",
            "description": "A seat's or a player's token, or an app's key.",
        },
    )
    for union in shapes.UNIONS:
        for variant in shapes.variants_of(union).values():
            plugin.converter.resolve_nested_schema(variant)
        # An empty schema holds the union's place until its variants are complete.
        spec.components.schema(union, {})
    for resource in RESOURCES:
        if resource.about:
            spec.tag({"name": resource.tag, "description": resource.about})
    for operation in all_operations(RESOURCES):
        spec.path(operation.path, operations={operation.method.lower(): describe(operation)})
        if get_origin(operation.returns) is not Response:  # apispec does not follow `x-message`.
            plugin.converter.resolve_nested_schema(shapes.shape_of(response_type(operation)))
    plugin.converter.resolve_nested_schema(shapes.shape_of(Delivery))
    document: dict[str, Any] = {**spec.to_dict(), "webhooks": webhooks.describe()}
    _describe_schemas(document, plugin)
    _rewrite_for_generators(document["components"]["schemas"], plugin)
    _remove_null_from_parameters(document)
    _leave_optional_parameters_blank(document)
    sharing.share_repeats(document)
    order = ("openapi", "info", "servers", "tags", "paths", "webhooks", "components")
    return {**{key: document[key] for key in order}, "x-problems": _problem_catalogue()}


def _schema_name(schema: Any) -> str:
    """Return the name of a marshmallow schema's class, given the class or an instance."""
    return (schema if isinstance(schema, type) else type(schema)).__name__


def _union_reference(self: Any, field: Any, **kwargs: Any) -> dict[str, Any]:
    """Return the JSON Schema that refers a union's field to its union, and {} for other fields.

    apispec calls this for every field, with its converter as `self`.
    """
    if not hasattr(field, "union"):
        return {}
    kwargs["ret"].pop("type", None)
    reference = {"$ref": f"#/components/schemas/{field.union}"}
    return {"anyOf": [reference, {"type": "null"}]} if field.allow_none else reference


def _describe_schemas(document: dict[str, Any], plugin: Any) -> None:
    """Give each schema in the document its class's docstring as its description."""
    for (schema, *_), name in plugin.converter.refs.items():
        component = document["components"]["schemas"][name]
        component = {"description": " ".join(schema.__doc__.split()), **component}
        document["components"]["schemas"][name] = component


def _rewrite_for_generators(schemas: dict[str, Any], plugin: Any) -> None:
    """Rewrite the enums, tile codes and unions in the schemas to suit client generators."""
    classes = {name: schema for (schema, *_), name in plugin.converter.refs.items()}
    requests = {name for name, schema in classes.items() if issubclass(schema, InputSchema)}
    rewriting.rewrite_enums(schemas, requests)
    rewriting.allow_objects_for_codes(schemas, requests)
    for union in shapes.UNIONS:
        variants = {kind: _schema_name(shape) for kind, shape in shapes.variants_of(union).items()}
        rewriting.declare_union(schemas, union, variants)
    # Without this property, TypeScript would refuse `{ ...move, version }` as a body.
    version = schemas["PlayRequest"]["properties"]["version"]
    schemas["UnknownMove"]["properties"]["version"] = version


def _remove_null_from_parameters(document: dict[str, Any]) -> None:
    """Remove null from every parameter's types and values, since a URL cannot hold a null."""
    for operations in document["paths"].values():
        for operation in operations.values():
            for parameter in operation["parameters"]:
                schema = parameter["schema"]
                if isinstance(schema["type"], list):
                    schema["type"] = schema["type"][0]
                if "enum" in schema:
                    schema["enum"] = [value for value in schema["enum"] if value is not None]


def _leave_optional_parameters_blank(document: dict[str, Any]) -> None:
    """Give each optional parameter an empty set of examples.

    Postman sends every parameter, and makes up a value for one that says nothing of examples. These
    it sends blank, which the service takes as left out.
    """
    for operations in document["paths"].values():
        for operation in operations.values():
            for parameter in operation["parameters"]:
                if not parameter.get("required"):
                    parameter["examples"] = {}


class _Dumper(yaml.SafeDumper):
    """A YAML dumper that writes the spec for people to read."""

    def ignore_aliases(self, data: Any) -> bool:
        """Return True, so that a repeated object is written out in full and not as an alias."""
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Represent a string, as a literal block if it has several lines."""
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)

    def represent_items(self, items: list[Any]) -> yaml.SequenceNode:
        """Represent a list, in brackets if it holds only scalars."""
        flat = not any(isinstance(item, dict | list) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flat)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_items)


def render() -> str:
    """Return the text of openapi.yaml."""
    text = yaml.dump(build(), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return f"# Generated by `make generate` from service/quatro/api. Do not edit.\n{text}"


def _problem_catalogue() -> dict[str, Any]:
    """Return the spec's `x-problems`: each error code with its status, title and params."""
    return {
        str(code): {
            "status": code.status,
            "title": code.title,
            "params": {name: _describe_param(code, name) for name in code.params},
        }
        for code in Code
    }


def _describe_param(code: Code, name: str) -> str:
    """Return the description of one of an error code's params."""
    if name == "reason":
        return " ".join(f"`{reason}`: {cause}." for reason, cause in REASONS[code].items())
    (annotated,) = get_args(get_type_hints(ProblemParams, include_extras=True)[name])
    return str(get_args(annotated)[1])
