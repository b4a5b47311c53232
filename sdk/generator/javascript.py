"""Writes the JavaScript package's methods and types from the spec.

Run it from the repository's root: `python -m sdk.generator.javascript openapi.yaml sdk/js`.
"""

import json
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .generate import HERE, ModelSpec, Node, Spec, Unsupported, referenced_name, write_files

FILES = ("src/operations.js", "types/methods.d.ts", "types/models.d.ts")
SCALARS = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "null": "null",
}
# For each Python type that is no model: how the transport reads the answer, and the type it gives.
PLAIN_ANSWERS = {
    "None": ("nothing", "void"),
    "str": ("text", "string"),
    "bytes": ("bytes", "Uint8Array"),
}


class TypeScriptSpec(Spec):
    """Describes the same methods as the Python SDK has, with TypeScript's types."""

    def models(self) -> list[ModelSpec]:
        """Return a model for each object and union of the spec.

        A union leaves out its unknown kind, which would keep a check of `type` from narrowing it.
        """
        return [
            ModelSpec(
                name,
                schema.get("description", ""),
                self._fields(schema, is_argument=False),
                [each for each in map(referenced_name, schema.get("anyOf", ())) if _is_known(each)],
                None,
            )
            for name, schema in self._schemas.items()
            if schema.get("type") != "string" and _is_known(name)
        ]

    def _types(self, schema: Node, is_argument: bool) -> Iterator[str]:
        """Yield the members of the union that is a schema's type, or raise Unsupported."""
        kind = schema.get("type")
        if "$ref" in schema or "anyOf" in schema or "oneOf" in schema or isinstance(kind, list):
            yield from super()._types(schema, is_argument)
        elif kind == "array":
            item = self._annotation(schema["items"], is_argument=is_argument)
            yield f"{'ReadonlyArray' if is_argument else 'Array'}<{item}>"
        elif kind == "object" and "properties" not in schema:
            value = self._annotation(schema["additionalProperties"], is_argument=is_argument)
            yield f"{{ [key: string]: {value} }}"
        elif "const" in schema:
            yield json.dumps(schema["const"])
        elif kind == "string" and "enum" in schema:
            yield from map(json.dumps, schema["enum"])
        elif kind == "string" and "x-extensible-enum" in schema:
            yield from map(json.dumps, schema["x-extensible-enum"])
            yield "(string & {})"  # A plain `string` would hide the known values from an editor.
        elif kind in SCALARS:
            yield SCALARS[kind]
        else:
            raise Unsupported(f"no TypeScript type is known for the schema {schema}")

    def _named_types(self, name: str, is_argument: bool) -> Iterator[str]:
        """Yield the members of the type for a reference to the schema with this name."""
        if self._schemas[name].get("type") == "string":
            yield from self._types(self._schemas[name], is_argument)
        else:
            yield f"models.{name}" if is_argument else name


def _is_known(name: str) -> bool:
    """Return False for a schema that stands for a kind of move or event from a later release."""
    return not name.startswith("Unknown")


def camel_case(name: str) -> str:
    """Return a Python name as JavaScript would spell it, such as `addBot` for `add_bot`."""
    return re.sub(r"_(\w)", lambda match: match[1].upper(), name)


def doc_comment(text: str, indent: int = 0) -> str:
    """Return the text as a JSDoc comment with a newline after it, or "" if there is no text."""
    lines = textwrap.wrap(text.replace("*/", r"*\/"), 92 - indent)
    if len(lines) > 1:
        lines = ["/**", *(f" * {line}" for line in lines), " */"]
    elif lines:
        lines = [f"/** {lines[0]} */"]
    return "".join(f"{' ' * indent}{line}\n" for line in lines)


def render_files(document: Node) -> dict[str, str]:
    """Return the code of each generated file, keyed by its path in the package."""
    spec = TypeScriptSpec(document)
    templates = Environment(
        loader=FileSystemLoader(HERE), undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters |= {"camel": camel_case, "doc": doc_comment}
    values = {
        "about": {tag["name"]: tag["description"] for tag in document["tags"]},
        "groups": spec.operations(),
        "models": spec.models(),
        "plain_answers": PLAIN_ANSWERS,
    }
    return {
        path: templates.get_template(f"{Path(path).name}.jinja").render(values).rstrip() + "\n"
        for path in FILES
    }


if __name__ == "__main__":
    write_files(render_files, *sys.argv[1:])
