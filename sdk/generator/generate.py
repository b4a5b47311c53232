"""Writes the SDK's models and operations from the spec: `generate.py openapi.yaml PACKAGE_DIR`."""

import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

Node: TypeAlias = dict[str, Any]
"""Any object of the spec."""

HERE = Path(__file__).resolve().parent
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}

# These become no argument: the transport sends its own, or the SDK has no use for them.
OMITTED = {
    ("header", "Idempotency-Key"),
    ("header", "Last-Event-ID"),
    ("query", "format"),  # text for a terminal
    ("query", "key"),  # stands in for the token, where a browser can send no header
}


class Unsupported(Exception):
    """The spec asks for something that the SDK would get wrong."""


@dataclass(frozen=True)
class Field:
    """A model's field, or a method's argument."""

    name: str
    annotation: str
    required: bool
    description: str
    place: str = "body"
    is_move: bool = False
    constant: str = ""  # the code of a value that is always sent

    @property
    def declaration(self) -> str:
        if self.required:
            return f"{self.name}: {self.annotation}"
        return f"{self.name}: {self.annotation.removesuffix(' | None')} | None = None"


MOVE = Field(
    name="move",
    annotation="AnyMove",
    required=True,
    description="An entry of `legal_moves`, a dict of that shape, or a move of `quatro.rules`.",
    is_move=True,
)


@dataclass(frozen=True)
class Model:
    name: str
    description: str
    fields: list[Field]
    members: list[str]
    """If it is a union."""
    extra: str | None
    """What pydantic does with fields that it does not know, if it is not to ignore them."""


@dataclass(frozen=True)
class Operation:
    name: str
    method: str
    path: str
    arguments: list[Field]
    reader: str
    """The transport's method that makes the request."""
    returns: str
    """The type of the answer, or of each of its items."""
    summary: str
    description: str
    conflict_codes: list[str]
    constants: list[Field]

    def as_csv(self) -> "Operation":
        return replace(
            self,
            name=f"{self.name}_csv",
            arguments=[each for each in self.arguments if each.name not in ("limit", "cursor")],
            returns="bytes",
            summary=f"{self.summary}, as a CSV file with every row",
            constants=[Field("format", "str", True, "", place="query", constant='"csv"')],
        )


def name_of(reference: Node) -> str:
    return str(reference["$ref"].rpartition("/")[2])


def references(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if "$ref" in node:
            yield name_of(node)
        node = list(node.values())
    if isinstance(node, list):
        for item in node:
            yield from references(item)


class Spec:
    def __init__(self, document: Node) -> None:
        self._paths: Node = document["paths"]
        self._webhooks: Node = document.get("webhooks", {})
        self._schemas: Node = document["components"]["schemas"]

    def models(self) -> list[Model]:
        """Those of the methods and of webhooks, each after the ones that it uses."""
        found: dict[str, Model] = {}

        def visit(node: Node) -> None:
            for name in references(node):
                schema = self._schemas[name]
                if name not in found and schema.get("type") != "string":
                    visit(schema)
                    found[name] = self._model(name, schema)

        for path_item in self._paths.values():
            for declared in path_item.values():
                visit(declared["responses"])
                visit(self._body(declared))  # its fields are arguments, so it needs no model
        visit(self._webhooks)
        return list(found.values())

    def operations(self) -> dict[str, list[Operation]]:
        """By group: `games.create` is in `games`."""
        groups: dict[str, list[Operation]] = {}
        for path, path_item in self._paths.items():
            for method, declared in path_item.items():
                group, name = declared["operationId"].split(".")
                try:
                    arguments = self._arguments(declared)
                    reader, returns = self._answer(declared)
                except Unsupported as error:
                    raise Unsupported(f"{group}.{name}: {error}") from None
                operation = Operation(
                    name=name,
                    method=method.upper(),
                    path=path,
                    arguments=arguments,
                    reader=reader,
                    returns=returns,
                    summary=declared["summary"],
                    description=declared.get("description", ""),
                    conflict_codes=declared["responses"].get("409", {}).get("x-codes", []),
                    constants=[],
                )
                groups.setdefault(group, []).append(operation)
                forms = declared["responses"].get("200", {}).get("content", {})
                if "application/json" in forms and "text/csv" in forms:
                    groups[group].append(operation.as_csv())
        return groups

    def _model(self, name: str, schema: Node) -> Model:
        fields, extra = self._fields(schema, is_argument=False), None
        if name.startswith("Unknown"):  # a later release's kind: expect nothing, and keep all
            fields, extra = [field for field in fields if field.name == "type"], "allow"
        elif name.endswith("Request"):
            extra = "forbid"
        members = [name_of(member) for member in schema.get("oneOf", ())]
        return Model(name, schema.get("description", ""), fields, members, extra)

    def _arguments(self, declared: Node) -> list[Field]:
        places: dict[str, list[Field]] = {"path": [], "body": [], "query": []}
        for parameter in declared.get("parameters", ()):
            place, name = parameter["in"], parameter["name"]
            if (place, name) in OMITTED:
                continue
            if place not in places:
                raise Unsupported(f"the SDK cannot send the {place} parameter `{name}`")
            annotation = self._annotation(parameter["schema"], is_argument=True)
            required = parameter.get("required", False)
            places[place].append(Field(name, annotation, required, parameter["description"], place))
        body = self._body(declared)
        if body and "properties" not in body:
            raise Unsupported("its body is not an object with `properties`")
        places["body"] = self._fields(body, is_argument=True)
        if "Move" in references(declared.get("requestBody")):  # one argument has a Move's fields
            kinds = [self._schemas[name] for name in references(self._schemas["Move"])]
            own = {name for kind in kinds for name in kind["required"]}
            rest = [field for field in places["body"] if field.name not in own]
            places["body"] = [MOVE, *rest]
        if declared["operationId"].startswith("moves."):  # the path names the type already
            places["body"] = [field for field in places["body"] if field.name != "type"]
        return [argument for arguments in places.values() for argument in arguments]

    def _body(self, declared: Node) -> Node:
        if "requestBody" not in declared:
            return {}
        schema = declared["requestBody"]["content"]["application/json"]["schema"]
        *_, request = references(schema)  # any before it are answers that fit it
        return dict(self._schemas[request])

    def _answer(self, declared: Node) -> tuple[str, str]:
        """The operation's reader, and what it returns."""
        success = min(status for status in declared["responses"] if status.startswith("2"))
        content = declared["responses"][success].get("content", {})
        if media := content.get("application/json"):
            return "request", f"models.{name_of(media['schema'])}"
        if media := content.get("application/x-ndjson"):
            return "lines", f"models.{name_of(media['x-message'])}"
        if media := content.get("text/event-stream"):
            if name_of(media["x-message"]) != "Update":
                raise Unsupported("the SDK can resume only a stream of a game's Updates")
            return "updates", "models.Update"
        if not content:
            return "request", "None"
        is_text = next(iter(content)).startswith(("text/", "image/svg"))
        return "request", "str" if is_text else "bytes"

    def _fields(self, schema: Node, *, is_argument: bool) -> list[Field]:
        return [
            Field(
                name=name,
                annotation=self._annotation(field, is_argument=is_argument),
                required=name in schema.get("required", ()),
                description=field.get("description", ""),
            )
            for name, field in schema.get("properties", {}).items()
        ]

    def _annotation(self, schema: Node, *, is_argument: bool) -> str:
        return " | ".join(dict.fromkeys(self._types(schema, is_argument)))

    def _types(self, schema: Node, is_argument: bool) -> Iterator[str]:
        """The members of its annotation. Limits are left to the service, which explains them."""
        kind = schema.get("type")
        if "$ref" in schema:
            yield from self._named_types(name_of(schema), is_argument)
        elif "anyOf" in schema:
            for part in schema["anyOf"]:
                yield from self._types(part, is_argument)
        elif isinstance(kind, list):
            for each in kind:
                yield from self._types({**schema, "type": each}, is_argument)
        elif kind == "array":
            item = self._annotation(schema["items"], is_argument=is_argument)
            yield f"Sequence[{item}]" if is_argument else f"list[{item}]"
        elif kind == "object" and "properties" not in schema:
            value = self._annotation(schema["additionalProperties"], is_argument=is_argument)
            yield f"dict[str, {value}]"
        elif "const" in schema:
            yield f"Literal[{schema['const']!r}]"
        elif kind == "string" and schema.get("format") == "date-time":
            yield "AwareDatetime"
        elif kind == "string" and "enum" in schema:
            yield f"Literal[{', '.join(map(repr, schema['enum']))}]"
            yield "str"  # a later release may add values
        elif kind in SCALARS:
            yield SCALARS[kind]
        else:
            raise Unsupported(f"no Python type is known for the schema {schema}")

    def _named_types(self, name: str, is_argument: bool) -> Iterator[str]:
        if self._schemas[name].get("type") == "string":
            yield from self._types(self._schemas[name], is_argument)
        elif is_argument:
            yield f"models.{name}"
            if name.endswith("Request"):
                yield "Mapping[str, Any]"
        else:
            yield name


def prose(text: str) -> str:
    """On one line, and safe inside a docstring."""
    return " ".join(text.split()).replace("\\", "\\\\").replace('"', r"\"")


def ruff(code: str, file_name: str, *command: str) -> str:
    options = [
        f"--stdin-filename={HERE.parent / 'quatro_sdk' / file_name}",
        f"--config={HERE.parents[1] / 'pyproject.toml'}",
    ]
    arguments = [sys.executable, "-m", "ruff", *command, "--quiet", *options]
    return subprocess.check_output(arguments, input=code, encoding="utf-8")


def render_files(document: Node) -> dict[str, str]:
    """The code of each generated file, by its name."""
    spec = Spec(document)
    templates = Environment(
        loader=FileSystemLoader(HERE), undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["prose"] = prose
    templates.filters["wrapped"] = lambda text: "\n        ".join(textwrap.wrap(text, 92))
    values = {
        "version": document["info"]["version"],
        "about": {tag["name"]: tag["description"] for tag in document["tags"]},
        "groups": spec.operations(),
        "models": spec.models(),
    }
    files = {}
    for name in ("models.py", "_operations.py"):
        code = templates.get_template(f"{name}.jinja").render(values)
        files[name] = ruff(ruff(code, name, "check", "--fix-only"), name, "format")
    return files


def main(spec_path: str, package: str) -> None:
    try:
        files = render_files(yaml.safe_load(Path(spec_path).read_text("utf-8")))
    except Unsupported as error:
        sys.exit(f"Cannot generate the SDK: {error}")
    for name, code in files.items():
        Path(package, name).write_text(code, "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
