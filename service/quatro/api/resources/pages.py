"""The browser client at `/`, the reference at `/docs`, and the spec. Nothing is from a CDN."""

import re
from collections.abc import Callable
from functools import cache, partial
from importlib.resources import files
from io import BytesIO

import orjson
import yaml
from flask import Blueprint, Response, send_file, send_from_directory
from werkzeug.exceptions import PreconditionFailed
from werkzeug.http import generate_etag

from quatro.api.context import request
from quatro.api.responses import JSON

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

_WEB = str(files("quatro") / "web")
_SWAGGER_UI = str(files("flask_swagger_ui") / "dist")
# Not left to the machine's table of types: a browser refuses a module that has the wrong one.
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_RELATIVE_LINK = re.compile(r'\b(href|src)="(?=css/|js/|docs/)')

blueprint = Blueprint("pages", __name__)


def _send(folder: str, name: str) -> Response:
    return _guarded(
        partial(send_from_directory, folder, name, mimetype=_TYPES.get(name.rpartition(".")[2]))
    )


def _page(name: str) -> Response:
    """Its links are relative on disk, and here they lead to the same files from any address."""
    text = files("quatro").joinpath("web", name).read_text("utf-8")
    page = _RELATIVE_LINK.sub(rf"\g<0>{request.script_root}/", text).encode()
    return _guarded(partial(send_file, BytesIO(page), "text/html", etag=generate_etag(page)))


def _guarded(send: Callable[[], Response]) -> Response:
    if request.environ.get("HTTP_IF_MATCH") == "*":  # which werkzeug takes for a mismatch
        del request.environ["HTTP_IF_MATCH"]
    response = send()
    if response.status_code == 412:  # werkzeug would send the file with it
        response.close()
        raise PreconditionFailed
    response.headers["Content-Security-Policy"] = POLICY
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@blueprint.get("/")
def client() -> Response:
    return _page("index.html")


@blueprint.get("/<any(css, js):folder>/<path:name>")
def client_file(folder: str, name: str) -> Response:
    return _send(_WEB, f"{folder}/{name}")


@blueprint.get("/docs")
def reference() -> Response:
    return _page("docs.html")


@blueprint.get("/docs/<any('swagger-ui.css', 'swagger-ui-bundle.js'):name>")
def reference_file(name: str) -> Response:
    return _send(_SWAGGER_UI, name)


@blueprint.get("/openapi.yaml")
def spec_as_yaml() -> Response:
    servers = b"\nservers:\n- url: %s\n"
    spec = _yaml().replace(servers % b"/", servers % (request.script_root or "/").encode())
    return Response(spec, content_type="application/yaml; charset=utf-8")


@blueprint.get("/openapi.json")
def spec_as_json() -> Response:
    servers = b'"servers":[{"url":"%s"}]'
    spec = _json().replace(servers % b"/", servers % (request.script_root or "/").encode())
    return Response(spec, content_type=JSON)


@cache
def _yaml() -> bytes:
    return files("quatro.api").joinpath("openapi.yaml").read_bytes()


@cache
def _json() -> bytes:
    return orjson.dumps(yaml.load(_yaml(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
