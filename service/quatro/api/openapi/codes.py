"""Says that a request which takes an object's code, marked `x-code-of`, also takes the object."""

from quatro.api.openapi.nodes import Node, reference, respell, within


def allow_objects(schemas: Node, requests: set[str]) -> None:
    for owner in sorted(requests):
        for field in schemas[owner]["properties"].values():
            *_, innermost = within(field)
            if kind := innermost.get("x-code-of"):
                respell(innermost, [_declare_code(schemas, innermost), reference(kind)])


def _declare_code(schemas: Node, code: Node) -> Node:
    kind = code["x-code-of"]
    schemas[f"{kind}Code"] = {
        "description": f"The `code` of a {kind}.",
        "type": "string",
        "pattern": code["pattern"],
        "x-code-of": kind,
    }
    return reference(f"{kind}Code")
