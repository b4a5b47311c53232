"""Writes openapi.yaml from the endpoints and their schemas."""

import inspect
import re
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

import quatro
from quatro.api.http import shapes
from quatro.api.http.call import KEY
from quatro.api.http.endpoint import Endpoint, View
from quatro.api.http.problems import PROBLEMS
from quatro.api.openapi import examples
from quatro.api.routes import ENDPOINTS

TAGS = {
    "games": "Create, join, follow and leave games.",
    "moves": "The three moves. With `?wait=turn`, a bot needs one request a move.",
    "analysis": "The rules' look-ahead, with no stored game.",
    "rules": "The game's constants.",
    "players": "Registered players and their ratings.",
    "me": "What a player token opens.",
    "matchmaking": "Rated games.",
    "health": "Probes.",
}
PATH_PARAMETERS = {"id": "The game's id.", "name": "The player's name, in any letter case."}
IDEMPOTENCY_KEY = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "Random and secret. For 24 hours, a repeat with it has no second effect.",
    "schema": {"type": "string", "pattern": f"^{KEY.pattern}$"},
}
LAST_EVENT_ID = {
    "in": "header",
    "name": "Last-Event-ID",
    "description": "The last version that you have seen. It overrides `after`.",
    "schema": {"type": "integer", "minimum": 0},
}
RETRY_AFTER = {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}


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
    for union, variants in shapes.UNIONS.items():
        mapping = {
            kind: plugin.converter.resolve_nested_schema(v)["$ref"] for kind, v in variants.items()
        }
        either = {
            "oneOf": [{"$ref": reference} for reference in mapping.values()],
            "discriminator": {"propertyName": "type", "mapping": mapping},
        }
        spec.components.schema(union, either)
    for tag, description in TAGS.items():
        members = [pair for pair in ENDPOINTS if pair[0].name.startswith(f"{tag}.")]
        if members:
            spec.tag({"name": tag, "description": description})
        for endpoint, view in members:
            spec.path(
                endpoint.path, operations={endpoint.method.lower(): _operation(endpoint, view)}
            )
    document: dict[str, Any] = spec.to_dict()
    _describe_schemas(document, plugin)
    _mend_parameters(document)
    order = ("openapi", "info", "servers", "tags", "paths", "components")
    return {key: document[key] for key in order}


def _name(schema: Any) -> str:
    return (schema if isinstance(schema, type) else type(schema)).__name__


def _union_reference(self: Any, field: Any, **kwargs: Any) -> dict[str, Any]:
    if not isinstance(field, shapes.Either):
        return {}
    kwargs["ret"].pop("type", None)
    reference = {"$ref": f"#/components/schemas/{field.union}"}
    return {"anyOf": [reference, {"type": "null"}]} if field.allow_none else reference


def _operation(endpoint: Endpoint, view: View) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(view) or "").partition("\n\n")
    parameters: list[dict[str, Any]] = [
        {
            "in": "path",
            "name": name,
            "description": PATH_PARAMETERS[name],
            "schema": {"type": "string"},
        }
        for name in re.findall(r"{(\w+)}", endpoint.path)
    ]
    parameters.append({"in": "query", "schema": endpoint.query})
    parameters += [IDEMPOTENCY_KEY] * (endpoint.method == "POST") + [
        LAST_EVENT_ID
    ] * endpoint.streams
    operation: dict[str, Any] = {
        "operationId": endpoint.name,
        "tags": [endpoint.name.partition(".")[0]],
        "summary": summary,
        "description": " ".join(description.split()) or f"{summary}.",
        "security": {"unused": [], "optional": [{"token": []}, {}], "required": [{"token": []}]}[
            endpoint.token
        ],
        "parameters": parameters,
    }
    if endpoint.body:
        operation["requestBody"] = {
            "required": any(field.required for field in endpoint.body().fields.values()),
            "content": {"application/json": {"schema": endpoint.body, "example": endpoint.example}},
        }
    return {**operation, "responses": {**_successes(endpoint), **_problems(endpoint)}}


def _successes(endpoint: Endpoint) -> dict[int, Any]:
    answer = endpoint.answer
    if answer is None:
        return {endpoint.status: {"description": "Done."}}
    description = " ".join((answer.__doc__ or "").split())
    if endpoint.streams:
        message = {"$ref": f"#/components/schemas/{_name(answer)}"}
        stream = {"text/event-stream": {"schema": {"type": "string"}, "x-message": message}}
        return {
            200: {"description": f"Each message's data is an {_name(answer)}.", "content": stream},
            204: {"description": "The game is over, and you have seen all of it."},
        }
    content: dict[str, Any] = {"application/json": {"schema": answer}}
    if example := examples.answer_to(endpoint):
        content["application/json"]["example"] = example
    if answer in (shapes.Game, shapes.Seating):
        content["text/plain"] = {"schema": {"type": "string"}}
    return {endpoint.status: {"description": description, "content": content}}


def _problems(endpoint: Endpoint) -> dict[int, Any]:
    codes = [*endpoint.errors, "invalid_request", "unavailable"]
    codes += ["unauthorized"] * (endpoint.token != "unused") + ["not_found"] * (
        "{" in endpoint.path
    )
    codes += ["rate_limited"] * bool(endpoint.limit)
    if endpoint.method == "POST":
        codes += ["malformed_body", "too_slow", "too_large", "idempotency_mismatch"]
    responses = {}
    for status in sorted({PROBLEMS[code].status for code in codes}):
        own = [code for code in codes if PROBLEMS[code].status == status]
        responses[status] = {
            "description": " ".join(f"`{code}`: {PROBLEMS[code].title}." for code in own),
            "x-codes": own,
            **({"headers": {"Retry-After": RETRY_AFTER}} if status in (429, 503) else {}),
            "content": {
                "application/problem+json": {
                    "schema": shapes.Problem,
                    "example": examples.problem_among(own),
                },
                "text/plain": {"schema": {"type": "string"}},
            },
        }
    return responses


def _describe_schemas(document: dict[str, Any], plugin: Any) -> None:
    for (schema, *_), name in plugin.converter.refs.items():
        component = document["components"]["schemas"][name]
        component = {"description": " ".join(schema.__doc__.split()), **component}
        document["components"]["schemas"][name] = component
        if component.get("additionalProperties") is True:
            del component[
                "additionalProperties"
            ]  # the default; saying so makes generated types loose
        for field in component["properties"].values():
            # apispec has JSON Schema's `enum` and `type` disagree about null.
            if "enum" in field and "null" in field["type"] and None not in field["enum"]:
                field["enum"].append(None)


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


if __name__ == "__main__":
    for target in sys.argv[1:]:
        Path(target).write_text(render(), "utf-8")
