"""Move what several operations repeat into the spec's components, so that it is said once."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson

from quatro.api.openapi.rewriting import Node


class _Use(NamedTuple):
    """One place where an operation has a parameter or a response."""

    operation_id: str
    holder: Any  # This is the operation's list of parameters, or its dict of responses.
    key: int | str

    @property
    def value(self) -> Node:
        """The parameter or the response itself."""
        return dict(self.holder[self.key])


def share_repeats(document: Node) -> None:
    """Replace each repeated parameter and response with a `$ref` to one component."""
    for section, name_of in (("parameters", _parameter_name), ("responses", _response_name)):
        uses_by_value = defaultdict(list)
        for use in _uses(document, section):
            uses_by_value[orjson.dumps(use.value)].append(use)
        repeats = [uses for uses in uses_by_value.values() if len(uses) > 1]
        names = _distinct_names([uses[0] for uses in repeats], name_of)
        shared = document["components"][section] = {}
        for name, uses in sorted(zip(names, repeats, strict=True), key=lambda pair: pair[0]):
            shared[name] = uses[0].value
            for use in uses:
                use.holder[use.key] = {"$ref": f"#/components/{section}/{name}"}


def _uses(document: Node, section: str) -> Iterator[_Use]:
    """Yield the place of each entry in every operation's `parameters` or `responses`."""
    for operations in document["paths"].values():
        for operation in operations.values():
            holder = operation[section]
            for key in range(len(holder)) if isinstance(holder, list) else holder:
                yield _Use(operation["operationId"], holder, key)


def _distinct_names(uses: list[_Use], name_of: Callable[[_Use], str]) -> list[str]:
    """Return a component's name for each use. Names that would clash start with the operation's."""
    names = [name_of(use) for use in uses]
    return [
        _pascal_case(name if names.count(name) == 1 else f"{use.operation_id} {name}")
        for use, name in zip(uses, names, strict=True)
    ]


def _parameter_name(use: _Use) -> str:
    """Return the words that name a parameter's component, such as "cursor parameter"."""
    # Some generators put all components in one namespace, so the last word keeps them apart.
    return f"{use.value['name']} parameter"


def _response_name(use: _Use) -> str:
    """Return the words that name a response's component: its codes, its schema or its status."""
    schema = use.value.get("content", {}).get("application/json", {}).get("schema", {})
    subject = (
        " or ".join(use.value.get("x-codes", ()))
        or schema.get("$ref", "").rpartition("/")[2]
        or HTTPStatus(int(use.key)).phrase
    )
    return f"{subject} response"


def _pascal_case(words: str) -> str:
    """Join words into one name, so that "not_found response" becomes NotFoundResponse."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", words))
