"""Writes the SDK's models and operations from the spec: `generate.py openapi.yaml PACKAGE_DIR`."""

import re
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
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
    ("query", "format"),  # This asks for text for a terminal.
    ("query", "key"),  # This stands in for the token where a browser can send no header.
}


class Unsupported(Exception):
    """The spec asks for something that the SDK would get wrong."""


@dataclass(frozen=True)
class FieldSpec:
    """A field of a generated model, or an argument of a generated method."""

    name: str
    annotation: str
    required: bool
    description: str
    place: str = "body"
    is_move: bool = False
    constant: str = ""  # If set, this is the source code of a value that is always sent.
    default: str = ""  # If set, this is the source code of its value when a saved model lacks it.

    @property
    def declaration(self) -> str:
        """The Python source that declares this field, with a default of None if it is optional."""
        if self.default:
            return f"{self.name}: {self.annotation} = {self.default}"
        if self.required:
            return f"{self.name}: {self.annotation}"
        return f"{self.name}: {self.annotation.removesuffix(' | None')} | None = None"


MOVE = FieldSpec(
    name="move",
    annotation="AnyMove",
    required=True,
    description="An entry of `legal_moves`, a dict of that shape, or a move of `quatro.rules`.",
    is_move=True,
)


@dataclass(frozen=True)
class ModelSpec:
    """The description of one class or union in the generated `models.py`."""

    name: str
    description: str
    fields: list[FieldSpec]
    members: list[str]
    """The names of a union's members. The list is empty for a class."""
    extra: str | None
    """What pydantic does with fields that it does not know, if it is not to ignore them."""


@dataclass(frozen=True)
class OperationSpec:
    """The description of one method in the generated `_operations.py`."""

    name: str
    method: str
    path: str
    arguments: list[FieldSpec]
    reader: str
    """The transport's method that makes the request."""
    returns: str
    """The type of the answer, or of each of its items."""
    summary: str
    description: str
    conflict_codes: list[str]
    constants: list[FieldSpec]

    def without_csv_arguments(self) -> "OperationSpec":
        """Return this operation without `delimiter`, which only its `NAME_csv` variant can use."""
        return replace(
            self, arguments=[each for each in self.arguments if each.name != "delimiter"]
        )

    def as_csv(self) -> "OperationSpec":
        """Return the `NAME_csv` variant of this operation, which downloads every row as CSV."""
        return replace(
            self,
            name=f"{self.name}_csv",
            arguments=[each for each in self.arguments if each.name not in ("limit", "cursor")],
            returns="bytes",
            summary=f"{self.summary}, as a CSV file with every row",
            constants=[FieldSpec("format", "str", True, "", place="query", constant='"csv"')],
        )


def referenced_name(reference: Node) -> str:
    """Return the name of the schema that a `$ref` object points to."""
    return str(reference["$ref"].rpartition("/")[2])


def referenced_names(node: Any) -> Iterator[str]:
    """Yield the name of every schema that a part of the spec refers to, at any depth."""
    if isinstance(node, dict):
        if "$ref" in node:
            yield referenced_name(node)
        node = list(node.values())
    if isinstance(node, list):
        for item in node:
            yield from referenced_names(item)


def expand_shared(node: Any, components: Node) -> Any:
    """Return a part of the spec with each `$ref` to a parameter or a response written out."""
    if isinstance(node, list):
        return [expand_shared(item, components) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node and (section := node["$ref"].split("/")[2]) != "schemas":
        return components[section][referenced_name(node)]
    return {key: expand_shared(value, components) for key, value in node.items()}


class Spec:
    """Reads an OpenAPI document, and describes the models and methods to generate from it."""

    def __init__(self, document: Node) -> None:
        self._paths: Node = expand_shared(document["paths"], document["components"])
        self._webhooks: Node = document.get("webhooks", {})
        self._schemas: Node = document["components"]["schemas"]

    def models(self) -> list[ModelSpec]:
        """Return the models that operations and webhooks use, each after those that it needs."""
        found: dict[str, ModelSpec] = {}

        def visit(node: Node) -> None:
            """Add the models that a part of the spec refers to, with their dependencies first."""
            for name in referenced_names(node):
                schema = self._schemas[name]
                if name not in found and schema.get("type") != "string":
                    visit(schema.get("anyOf", schema))  # A union needs only its members.
                    found[name] = self._build_model(name, schema)

        for path_item in self._paths.values():
            for definition in path_item.values():
                visit(definition["responses"])
                # The body's fields become arguments, so the body itself needs no model.
                visit(self._body_schema(definition))
        visit(self._webhooks)
        return list(found.values())

    def operations(self) -> dict[str, list[OperationSpec]]:
        """Return the operations keyed by group, so that `games.create` is under `games`."""
        groups: dict[str, list[OperationSpec]] = {}
        for path, path_item in self._paths.items():
            for method, definition in path_item.items():
                group, name = definition["operationId"].split(".")
                try:
                    arguments = self._arguments(definition)
                    reader, returns = self._reader_and_return_type(definition)
                except Unsupported as error:
                    raise Unsupported(f"{group}.{name}: {error}") from None
                operation = OperationSpec(
                    name=name,
                    method=method.upper(),
                    path=path,
                    arguments=arguments,
                    reader=reader,
                    returns=returns,
                    summary=definition["summary"],
                    description=definition.get("description", ""),
                    conflict_codes=definition["responses"].get("409", {}).get("x-codes", []),
                    constants=[],
                )
                groups.setdefault(group, []).append(operation.without_csv_arguments())
                media_types = definition["responses"].get("200", {}).get("content", {})
                if "application/json" in media_types and "text/csv" in media_types:
                    groups[group].append(operation.as_csv())
        return groups

    def _build_model(self, name: str, schema: Node) -> ModelSpec:
        """Describe the class or union to generate for a named schema."""
        if members := [referenced_name(member) for member in schema.get("anyOf", ())]:
            return ModelSpec(name, schema.get("description", ""), [], members, None)
        fields, extra = self._fields(schema, is_argument=False), None
        # This is a kind from a later release, so the model requires only `type` and keeps all else.
        if name.startswith("Unknown"):
            fields, extra = [field for field in fields if field.name == "type"], "allow"
        elif name.endswith("Request"):
            extra = "forbid"
        return ModelSpec(name, schema.get("description", ""), fields, [], extra)

    def _arguments(self, definition: Node) -> list[FieldSpec]:
        """Return a method's arguments, in the order of path, body and query."""
        places: dict[str, list[FieldSpec]] = {"path": [], "body": [], "query": []}
        for parameter in definition.get("parameters", ()):
            place, name = parameter["in"], parameter["name"]
            if (place, name) in OMITTED:
                continue
            if place not in places:
                raise Unsupported(f"the SDK cannot send the {place} parameter `{name}`")
            annotation = self._annotation(parameter["schema"], is_argument=True)
            required = parameter.get("required", False)
            places[place].append(
                FieldSpec(name, annotation, required, parameter["description"], place)
            )
        body = self._body_schema(definition)
        if body and "properties" not in body:
            raise Unsupported("its body is not an object with `properties`")
        places["body"] = self._fields(body, is_argument=True)
        # The single argument `move` takes the place of a Move's fields.
        if "Move" in referenced_names(definition.get("requestBody")):
            members = referenced_names(self._schemas["Move"]["anyOf"])
            kinds = [self._schemas[name] for name in members]
            own = {name for kind in kinds for name in kind["required"]}
            rest = [field for field in places["body"] if field.name not in own]
            places["body"] = [MOVE, *rest]
        # The path already names the move's type.
        if definition["operationId"].startswith("moves."):
            places["body"] = [field for field in places["body"] if field.name != "type"]
        return [argument for arguments in places.values() for argument in arguments]

    def _body_schema(self, definition: Node) -> Node:
        """Return the schema of an operation's JSON body, or an empty dict if it has none."""
        if "requestBody" not in definition:
            return {}
        schema = definition["requestBody"]["content"]["application/json"]["schema"]
        # Any references before the last are responses that also fit as this request.
        *_, request = referenced_names(schema)
        return dict(self._schemas[request])

    def _reader_and_return_type(self, definition: Node) -> tuple[str, str]:
        """Return the name of the transport's method for an operation, and its result's type."""
        success = min(status for status in definition["responses"] if status.startswith("2"))
        content = definition["responses"][success].get("content", {})
        if media := content.get("application/json"):
            return "request", f"models.{referenced_name(media['schema'])}"
        if media := content.get("application/x-ndjson"):
            return "lines", f"models.{referenced_name(media['x-message'])}"
        if media := content.get("text/event-stream"):
            if referenced_name(media["x-message"]) != "Update":
                raise Unsupported("the SDK can resume only a stream of a game's Updates")
            return "updates", "models.Update"
        if not content:
            return "request", "None"
        is_text = next(iter(content)).startswith(("text/", "image/svg"))
        return "request", "str" if is_text else "bytes"

    def _fields(self, schema: Node, *, is_argument: bool) -> list[FieldSpec]:
        """Return a field for each property of an object's schema.

        With `is_argument`, the fields get the looser types that a method's arguments accept.
        """
        return [
            FieldSpec(
                name=name,
                annotation=self._annotation(field, is_argument=is_argument),
                required=name in schema.get("required", ()),
                description=field.get("description", ""),
            )
            for name, field in schema.get("properties", {}).items()
        ]

    def _annotation(self, schema: Node, *, is_argument: bool) -> str:
        """Return the Python type annotation for a schema, as source code."""
        return " | ".join(dict.fromkeys(self._types(schema, is_argument)))

    def _types(self, schema: Node, is_argument: bool) -> Iterator[str]:
        """Yield the members of the union that annotates a schema, or raise Unsupported.

        Limits such as a maximum are left to the service, which explains them.
        """
        kind = schema.get("type")
        if "$ref" in schema:
            yield from self._named_types(referenced_name(schema), is_argument)
        elif alternatives := schema.get("anyOf") or schema.get("oneOf"):
            for part in alternatives:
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
        elif kind == "string" and (values := schema.get("enum") or schema.get("x-extensible-enum")):
            yield f"Literal[{', '.join(map(repr, values))}]"
            yield "str"  # A later release may add values.
        elif kind in SCALARS:
            yield SCALARS[kind]
        else:
            raise Unsupported(f"no Python type is known for the schema {schema}")

    def _named_types(self, name: str, is_argument: bool) -> Iterator[str]:
        """Yield the members of the annotation for a reference to the schema with this name."""
        if self._schemas[name].get("type") == "string":
            yield from self._types(self._schemas[name], is_argument)
        elif is_argument:
            yield f"models.{name}"
            if name.endswith("Request"):
                yield "Mapping[str, Any]"
        else:
            yield name


def with_defaults_for_saved(models: list[ModelSpec]) -> list[ModelSpec]:
    """Return the models with a default for each field that one saved by an earlier release lacks.

    The fields keep their types. `saved_models.yaml` says which fields came later.
    """
    table = yaml.safe_load((HERE / "saved_models.yaml").read_text("utf-8"))
    saved, result = {"Game", "Update", "Replay"}, []
    # A model comes after those that it holds, so going backwards meets every holder first.
    for model in reversed(models):
        if model.name in saved:
            saved.update(model.members, *(re.findall(r"\w+", f.annotation) for f in model.fields))
            fields = [
                replace(field, default=saved_default(model, field, table)) for field in model.fields
            ]
            model = replace(model, fields=fields)
        result.append(model)
    return result[::-1]


def saved_default(model: ModelSpec, field: FieldSpec, table: Node) -> str:
    """Return the source code of a saved model's default for a field, or "" if it needs none."""
    if model.name not in table["first_fields"]:
        raise Unsupported(f"add {model.name} to `first_fields` in saved_models.yaml")
    if not field.required or field.name in table["first_fields"][model.name]:
        return ""
    if expression := table["defaults"].get(f"{model.name}.{field.name}"):
        return f"Field(default_factory=lambda fields: {expression})"
    if field.annotation.endswith(" | None"):
        return "None"
    if field.annotation.startswith("list["):
        return "Field(default_factory=list)"
    raise Unsupported(f"add {model.name}.{field.name} to `defaults` in saved_models.yaml")


def escape_docstring(text: str) -> str:
    """Return the text on one line, escaped so that it is safe inside a docstring."""
    return " ".join(text.split()).replace("\\", "\\\\").replace('"', r"\"")


def run_ruff(code: str, file_name: str, *command: str) -> str:
    """Pipe code through a ruff command as if it were this file of the SDK, and return it."""
    options = [
        f"--stdin-filename={HERE.parent / 'quatro_sdk' / file_name}",
        f"--config={HERE.parents[1] / 'pyproject.toml'}",
    ]
    arguments = [sys.executable, "-m", "ruff", *command, "--quiet", *options]
    return subprocess.check_output(arguments, input=code, encoding="utf-8")


def render_files(document: Node) -> dict[str, str]:
    """Return the formatted code of each generated file, keyed by the file's name."""
    spec = Spec(document)
    templates = Environment(
        loader=FileSystemLoader(HERE), undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["prose"] = escape_docstring
    templates.filters["wrapped"] = lambda text: "\n        ".join(textwrap.wrap(text, 92))
    values = {
        "version": document["info"]["version"],
        "about": {tag["name"]: tag["description"] for tag in document["tags"]},
        "groups": spec.operations(),
        "models": with_defaults_for_saved(spec.models()),
    }
    files = {}
    for name in ("models.py", "_operations.py"):
        code = templates.get_template(f"{name}.jinja").render(values)
        files[name] = run_ruff(run_ruff(code, name, "check", "--fix-only"), name, "format")
    return files


def write_files(render: Callable[[Node], dict[str, str]], spec_path: str, package: str) -> None:
    """Write the files that `render` makes of the spec at `spec_path`, into the folder `package`."""
    try:
        files = render(yaml.safe_load(Path(spec_path).read_text("utf-8")))
    except Unsupported as error:
        sys.exit(f"Cannot generate the SDK: {error}")
    for name, code in files.items():
        Path(package, name).write_text(code, "utf-8")


if __name__ == "__main__":
    write_files(render_files, *sys.argv[1:])
