"""The source of `_operations.py`."""

import keyword
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from generator.answers import Answer, answer_of
from generator.parameters import Argument, arguments_for, is_handled_by_hand, parameters_of
from generator.schemas import Node, Unsupported, naming

NOT_METHODS = ("parameters", "summary", "description")  # among a path's keys
# The SDK retries every request. These are idempotent, or are made so by a key.
METHODS = ("GET", "POST", "PUT", "DELETE")
PLACEHOLDER = re.compile(r"{([^}]*)}")


@dataclass(frozen=True, kw_only=True)
class Operation:
    group: str
    name: str
    method: str
    path: str  # as a Python expression
    arguments: list[Argument]
    answer: Answer
    summary: str
    description: str
    conflict_codes: list[str]


def source(spec: Node) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["wrapped"] = lambda text: "\n        ".join(textwrap.wrap(text, 92))
    templates.filters["prose"] = _prose
    templates.filters["repr"] = repr
    return templates.get_template("operations.py.jinja").render(
        version=spec["info"]["version"],
        groups=_groups_of(spec),
        about={tag["name"]: tag["description"] for tag in spec["tags"]},
    )


def _prose(text: str) -> str:
    """On one line, and safe inside a docstring."""
    return " ".join(text.split()).replace("\\", "\\\\").replace('"""', r"\"\"\"")


def _groups_of(spec: Node) -> dict[str, list[Operation]]:
    groups: dict[str, list[Operation]] = {tag["name"]: [] for tag in spec["tags"]}
    for path, path_item in spec["paths"].items():
        for method, declared in path_item.items():
            if method in NOT_METHODS or method.startswith("x-"):
                continue
            with naming(declared.get("operationId", f"{method} {path}")):
                operation = _operation(declared, method=method.upper(), path=path, spec=spec)
                if operation.group not in groups:
                    raise Unsupported(f"`{operation.group}` is not among the spec's tags")
            groups[operation.group].append(operation)
    return groups


def _operation(declared: Node, *, method: str, path: str, spec: Node) -> Operation:
    group, _, name = declared.get("operationId", "").partition(".")
    if not all(word.isidentifier() and not keyword.iskeyword(word) for word in (group, name)):
        raise Unsupported("its operationId must be two Python names with a dot between them")
    if method not in METHODS:
        raise Unsupported(f"the SDK sends only {', '.join(METHODS)}, not {method}")
    if method == "GET" and "requestBody" in declared:
        raise Unsupported("a GET cannot have a body")
    parameters = parameters_of(declared, path_item=spec["paths"][path], spec=spec)
    takes_after = any((item.place, item.name) == ("query", "after") for item in parameters)
    answer = answer_of(declared, takes_after=takes_after, spec=spec)
    for_caller = [
        parameter
        for parameter in parameters
        if not is_handled_by_hand(parameter, group=group, method=method, answer=answer)
    ]
    own_names = ["idempotency_key"] if method == "POST" else []
    if answer.reader == "updates":
        own_names.append("restart")
    arguments = arguments_for(for_caller, own_names=own_names)
    return Operation(
        group=group,
        name=name,
        method=method,
        path=_path_expression(path, arguments),
        arguments=arguments,
        answer=answer,
        summary=declared["summary"],
        description=declared.get("description", ""),
        conflict_codes=declared["responses"].get("409", {}).get("x-codes", []),
    )


def _path_expression(path: str, arguments: list[Argument]) -> str:
    in_path = {item.parameter.name: item for item in arguments if item.parameter.place == "path"}
    if unmatched := in_path.keys() ^ set(PLACEHOLDER.findall(path)):
        raise Unsupported(f"path parameter `{min(unmatched)}`: it must be declared and in the path")

    def filled(placeholder: re.Match[str]) -> str:
        argument = in_path[placeholder[1]]
        text = argument.name if argument.annotation == "str" else f"as_text({argument.name})"
        return f"{{segment({text})}}"

    return f"f{PLACEHOLDER.sub(filled, path)!r}" if in_path else repr(path)
