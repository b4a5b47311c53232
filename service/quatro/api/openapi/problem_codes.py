"""The spec's `x-problems`: every code, with the params that it has."""

from typing import Any, get_args, get_type_hints

from quatro.errors import REASONS, Code, ProblemParams


def catalogue() -> dict[str, Any]:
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
