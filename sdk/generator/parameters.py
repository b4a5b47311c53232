"""Turns an operation's parameters and body into a method's arguments."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass

from generator.answers import Answer
from generator.schemas import (
    Node,
    Unsupported,
    annotation,
    choices,
    is_nullable,
    is_scalar,
    naming,
    resolved,
)

PLACES = ("path", "body", "query", "header")  # in the order of a method's arguments
DEFAULT_STYLES = {"path": "simple", "query": "form", "header": "simple"}
OWN_HEADERS = ("accept", "authorization", "content-length", "content-type", "host")
TEMPLATE_NAMES = ("self", "request", "models", "segment", "as_text")  # used in a method's body


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """As the spec declares it. A body's field is one too."""

    name: str
    place: str
    schema: Node
    required: bool
    description: str

    @property
    def label(self) -> str:
        return f"{self.place} parameter `{self.name}`"


@dataclass(frozen=True, kw_only=True)
class Argument:
    name: str
    annotation: str
    parameter: Parameter


def parameters_of(operation: Node, *, path_item: Node, spec: Node) -> list[Parameter]:
    declared = [*path_item.get("parameters", ()), *operation.get("parameters", ())]
    listed = [_listed(resolved(item, spec)) for item in declared]
    # An operation's own parameter overrides its path's.
    parameters = list({(item.place, item.name): item for item in listed}.values())
    if "requestBody" in operation:
        parameters += _body_fields(resolved(operation["requestBody"], spec), spec)
    return sorted(parameters, key=lambda parameter: PLACES.index(parameter.place))


def _listed(item: Node) -> Parameter:
    parameter = Parameter(
        name=item["name"],
        place=item["in"],
        schema=item.get("schema", {}),
        required=item["in"] == "path" or item.get("required", False),
        description=item.get("description", ""),
    )
    with naming(parameter.label):
        if parameter.place not in DEFAULT_STYLES:
            raise Unsupported("the SDK sends nothing in that place")
        if parameter.place == "header" and parameter.name.lower() in OWN_HEADERS:
            raise Unsupported("the SDK sets that header itself")
        style = DEFAULT_STYLES[parameter.place]
        if item.get("style", style) != style:
            raise Unsupported(f"the SDK writes only the style `{style}` there")
        repeats = parameter.place == "query" and item.get("explode", True)
        value = parameter.schema.get("items", parameter.schema) if repeats else parameter.schema
        if not is_scalar(value):
            raise Unsupported("it must be a scalar, or in a query an exploded array of scalars")
    return parameter


def _body_fields(body: Node, spec: Node) -> Iterator[Parameter]:
    if "application/json" not in body["content"]:
        raise Unsupported(f"its body is {', '.join(body['content'])}, but the SDK sends only JSON")
    schema = resolved(body["content"]["application/json"].get("schema", {}), spec)
    if "properties" not in schema:
        raise Unsupported("its body is not an object with `properties`")
    for word in ("allOf", "anyOf", "oneOf", "additionalProperties", "patternProperties"):
        if schema.get(word, False) is not False:
            raise Unsupported(f"its body has `{word}`, whose fields would get no arguments")
    for name, field in schema["properties"].items():
        yield Parameter(
            name=name,
            place="body",
            schema=field,
            required=name in schema.get("required", ()),
            description=field.get("description", ""),
        )


def is_handled_by_hand(parameter: Parameter, *, group: str, method: str, answer: Answer) -> bool:
    """Whether the SDK fills this parameter in itself, or has no use for it."""
    name = parameter.name.lower() if parameter.place == "header" else parameter.name
    if (parameter.place, name) == ("header", "idempotency-key"):
        return method == "POST"
    if parameter.required:
        return False
    match parameter.place, name:
        case "query", "format":  # the choice of text for a terminal
            return set(choices(parameter.schema)) == {"json", "text"}
        case "query", "key":  # stands in for the token where a browser can send no header
            return answer.reader == "updates"
        case "header", "last-event-id":
            return answer.reader in ("updates", "messages")
        case "body", "type":  # repeats the end of the path
            return group == "moves" and len(choices(parameter.schema)) == 1
    return False


def arguments_for(parameters: list[Parameter], *, own_names: list[str]) -> list[Argument]:
    """`own_names` are the arguments that the SDK adds to this method."""
    owners = dict.fromkeys(own_names, "the SDK's own option")
    arguments = []
    for parameter in parameters:
        with naming(parameter.label):
            name = _python_name(parameter.name)
            if name in owners:
                raise Unsupported(f"the argument `{name}` is taken by {owners[name]}")
            if parameter.required and is_nullable(parameter.schema):
                raise Unsupported("it is required and may be null, but the SDK leaves out a None")
            owners[name] = f"the {parameter.label}"
            arguments.append(
                Argument(name=name, annotation=annotation(parameter.schema), parameter=parameter)
            )
    return arguments


def _python_name(name: str) -> str:
    plain = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_").lower()
    if not plain.isidentifier():
        raise Unsupported("no Python name can be made of it")
    return f"{plain}_" if keyword.iskeyword(plain) or plain in TEMPLATE_NAMES else plain
