"""Serve the browser client at `/`, the reference at `/docs`, the introduction and the spec.

A client that does not ask for HTML gets the introduction in place of either page. Nothing comes
from a CDN. `web/sdk` is a link to the JavaScript package, which is served under `/sdk`.
"""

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

from quatro.api import responses
from quatro.api.context import request
from quatro.api.responses import JSON, TEXT

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

_WEB_FOLDER = str(files("quatro") / "web")
_SWAGGER_UI_FOLDER = str(files("flask_swagger_ui") / "dist")
# The machine's own table of types may be wrong, and a browser refuses a module of the wrong type.
_MIME_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_RELATIVE_LINK = re.compile(r'\b(href|src)="(?=bundles/|css/|js/|docs/)')
_STYLE_SHEETS = re.compile(r'(?:<link rel="stylesheet" href="[^"]*">\s*)+')

blueprint = Blueprint("pages", __name__)


def _file_response(folder: str, name: str) -> Response:
    """Return a static file from the folder, with the security headers."""
    return _send_securely(
        partial(
            send_from_directory, folder, name, mimetype=_MIME_TYPES.get(name.rpartition(".")[2])
        )
    )


def _page_response(name: str) -> Response:
    """Return one of our HTML pages, with its links made absolute under the path prefix.

    The links are relative on disk. Made absolute, they lead to the same files from any address.
    """
    text = files("quatro").joinpath("web", name).read_text("utf-8")
    if name == "index.html":
        text = _with_bundles(text)
    page = _RELATIVE_LINK.sub(rf"\g<0>{request.script_root}/", text).encode()
    return _send_securely(partial(send_file, BytesIO(page), "text/html", etag=generate_etag(page)))


def _with_bundles(page: str) -> str:
    """Return the client's page with its two bundles in place of its hundred source files.

    On disk the page names the sources, so that a copy of the site can be changed with no build.
    """
    page = _STYLE_SHEETS.sub('<link rel="stylesheet" href="bundles/site.css">', page)
    return page.replace('src="js/main.js"', 'src="bundles/site.js"')


def _bundle_response(path: str) -> Response:
    """Return a bundle from the web folder, compressed and with an ETag."""
    content, fingerprint = _bundle(path)
    mimetype = _MIME_TYPES[path.rpartition(".")[2]]
    return responses.cacheable(
        (fingerprint,), lambda: responses.Response(content, mimetype=mimetype)
    )


def _entrance_response(page: str | None = None) -> Response:
    """Return the HTML page to a client that asks for HTML, and otherwise the introduction.

    Either has a link to the spec, as in RFC 8631.
    """
    if page and _wants_html():
        response = _page_response(page)
    else:
        text = _introduction().replace("{url}", request.service_url)
        response = Response(text, content_type=TEXT)
    response.headers["Link"] = f'<{request.script_root}/openapi.json>; rel="service-desc"'
    if page:
        response.vary.add("Accept")
    return response


def _wants_html() -> bool:
    """Return True if `Accept` names HTML and does not prefer plain text, and nor does `format`.

    A wildcard does not count, because that is what curl sends.
    """
    qualities = {kind.partition(";")[0].lower(): q for kind, q in request.accept_mimetypes}
    html, plain = qualities.get("text/html", 0), qualities.get("text/plain", 0)
    return html > 0 and html >= plain and request.args.get("format", "").lower() != "text"


def _send_securely(send: Callable[[], Response]) -> Response:
    """Call `send` for a file's response, add the security headers, and honour `If-Match`."""
    if request.environ.get("HTTP_IF_MATCH") == "*":  # Werkzeug would take this for a mismatch.
        del request.environ["HTTP_IF_MATCH"]
    response = send()
    if response.status_code == 412:  # Werkzeug would send the file along with the 412.
        response.close()
        raise PreconditionFailed
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@blueprint.get("/")
def client() -> Response:
    """Serve the browser client's HTML page, or the introduction."""
    return _entrance_response("index.html")


@blueprint.get("/llms.txt")
@blueprint.get("/v1")
def introduction() -> Response:
    """Serve the plain text from which a person or a program can play a first game."""
    return _entrance_response()


@blueprint.get("/<any(css, js):folder>/<path:name>")
def client_file(folder: str, name: str) -> Response:
    """Serve one of the browser client's style sheets or scripts."""
    return _file_response(_WEB_FOLDER, f"{folder}/{name}")


@blueprint.get("/bundles/<any('site.js', 'site.css'):name>")
def client_bundle(name: str) -> Response:
    """Serve all the browser client's scripts, or all its style sheets, as one compressed file."""
    return _bundle_response(f"bundles/{name}")


@blueprint.get("/sdk/src/<path:name>")
def package_source(name: str) -> Response:
    """Serve one of the JavaScript package's source files, which the browser client imports."""
    return _file_response(_WEB_FOLDER, f"sdk/src/{name}")


@blueprint.get("/sdk/<any('quatro.js', 'quatro-game.js'):name>")
def package_bundle(name: str) -> Response:
    """Serve the JavaScript client or the element as one compressed file, to any origin."""
    response = _bundle_response(f"sdk/bundles/{name}")
    # The script is public, whichever origins may call the API.
    response.headers["Access-Control-Allow-Origin"] = "*"
    return response


@blueprint.get("/docs")
def reference() -> Response:
    """Serve the HTML page of the API reference, or the introduction."""
    return _entrance_response("docs.html")


@blueprint.get("/docs/<any('swagger-ui.css', 'swagger-ui-bundle.js'):name>")
def reference_file(name: str) -> Response:
    """Serve Swagger UI's style sheet or script, for the API reference."""
    return _file_response(_SWAGGER_UI_FOLDER, name)


@blueprint.get("/openapi.yaml")
def spec_as_yaml() -> Response:
    """Serve the OpenAPI spec as YAML, with the path prefix as its server's URL."""
    servers = b"\nservers:\n- url: %s\n"
    spec = _spec_yaml().replace(servers % b"/", servers % (request.script_root or "/").encode())
    return Response(spec, content_type="application/yaml; charset=utf-8")


@blueprint.get("/openapi.json")
def spec_as_json() -> Response:
    """Serve the OpenAPI spec as JSON, with the path prefix as its server's URL."""
    servers = b'"servers":[{"url":"%s"}]'
    spec = _spec_json().replace(servers % b"/", servers % (request.script_root or "/").encode())
    return Response(spec, content_type=JSON)


@cache
def _introduction() -> str:
    """Return the packaged introduction, with `{url}` for the service's URL. It is read once."""
    return files("quatro.api.resources").joinpath("llms.txt").read_text("utf-8")


@cache
def _bundle(path: str) -> tuple[bytes, str]:
    """Return the bundle at this path in the web folder, and a hash of it. It is read once."""
    content = files("quatro").joinpath("web", *path.split("/")).read_bytes()
    return content, generate_etag(content)


@cache
def _spec_yaml() -> bytes:
    """Return the packaged openapi.yaml, which is read once."""
    return files("quatro.api").joinpath("openapi.yaml").read_bytes()


@cache
def _spec_json() -> bytes:
    """Return the packaged spec as JSON, which is converted once."""
    return orjson.dumps(yaml.load(_spec_yaml(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
