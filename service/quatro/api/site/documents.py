"""The spec, served as it was committed."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import orjson
from flask import Blueprint, Response, request

from quatro.api.http.answers import JSON
from quatro.api.http.prefix import prefix_of
from quatro.api.http.resource import BadRoute, Endpoint

blueprint = Blueprint("documents", __name__)


@cache
def _yaml() -> bytes:
    return files("quatro.api").joinpath("openapi.yaml").read_bytes()


def _yaml_under(prefix: str) -> bytes:
    return _yaml().replace(
        b"\nservers:\n- url: /\n", f"\nservers:\n- url: {prefix or '/'}\n".encode()
    )


@cache
def _json() -> bytes:
    import yaml  # only now: most workers never need it

    return orjson.dumps(yaml.load(_yaml(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


def check_in_spec(endpoints: Iterable[Endpoint]) -> None:
    spec = _yaml()
    for endpoint in endpoints:
        if f"operationId: {endpoint.name}\n".encode() not in spec:
            raise BadRoute(f"{endpoint.name} is not in openapi.yaml; run `make generate`")


@blueprint.get("/openapi.yaml")
def as_yaml() -> Response:
    return Response(
        _yaml_under(prefix_of(request.environ)), content_type="application/yaml; charset=utf-8"
    )


@blueprint.get("/openapi.json")
def as_json() -> Response:
    servers = b'"servers":[{"url":"%s"}]'
    here = servers % (prefix_of(request.environ) or "/").encode()
    return Response(_json().replace(servers % b"/", here), content_type=JSON)
