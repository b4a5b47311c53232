"""A route is declared once. The same declaration validates its requests and writes its spec."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import orjson
from flask import Flask, Response, request
from marshmallow import Schema

from quatro.api.http import body as bodies
from quatro.api.http.call import Call
from quatro.api.http.fields import Choice, RequestSchema, described
from quatro.api.http.limits import LimitName
from quatro.refusal import Refusal
from quatro.service import Service

View: TypeAlias = Callable[..., Response]

SHORT = 100  # bytes; moves are this short and few, so their validation is remembered


class Query(RequestSchema):
    format = Choice("json", "text", **described("`text` is for a person at a terminal."))


class Nothing(RequestSchema):
    pass


@dataclass(frozen=True)
class Endpoint:
    """A decorator. The view's docstring is the operation's summary and description."""

    method: Literal["GET", "POST", "DELETE"]
    path: str
    name: str  # the operationId, which is also the SDK's method
    answer: type[Schema] | None
    status: int = 200
    body: type[RequestSchema] | None = None
    query: type[Query] = Query
    token: Literal["unused", "optional", "required"] = "unused"
    errors: tuple[str, ...] = ()
    limit: LimitName | None = None
    example: dict[str, Any] | None = None
    streams: bool = False

    def __call__(self, view: View) -> View:
        ENDPOINTS.append((self, view))
        return view

    def add_to(self, app: Flask, service: Service, view: View) -> None:
        body = self.body or Nothing
        body_schema = body(dict.fromkeys(self.query().fields, "the URL's query, after ?"))
        query_schema = self.query(dict.fromkeys(body().fields, "the body"))

        def read_body(raw: bytes, content_type: str) -> tuple[dict[str, Any], bytes]:
            loaded = body_schema.read(bodies.parse(raw, content_type, body_schema))
            return loaded, orjson.dumps(loaded, option=orjson.OPT_SORT_KEYS)

        @lru_cache(maxsize=256)
        def read_query(query: str) -> dict[str, Any]:
            pairs = bodies.split(
                query.encode("latin-1").decode(errors="replace"), "invalid_request"
            )
            # Names that start with _ are cache busters.
            wanted = [(name, text) for name, text in pairs if text and not name.startswith("_")]
            return query_schema.read(bodies.from_pairs(wanted, query_schema))

        read_short_body = lru_cache(maxsize=4096)(read_body)

        def handle(**path: str) -> Response:
            call = Call(service, environ := request.environ)
            environ["quatro.route"] = self.path
            if self.token == "required" and "HTTP_AUTHORIZATION" not in environ:
                raise Refusal("unauthorized", "Send your token as `Authorization: Bearer TOKEN`")
            if query := environ.get("QUERY_STRING"):
                call.query = read_query(query)
            if self.method == "POST":
                raw = bodies.receive(environ)
                read = read_short_body if len(raw) <= SHORT else read_body
                call.body, call.fingerprint = read(raw, environ.get("CONTENT_TYPE", ""))
            if self.limit:
                call.spend(self.limit)
            return view(call, *path.values())

        rule = re.sub(r"{(\w+)}", r"<\1>", self.path)
        app.add_url_rule(rule, self.name, handle, methods=[self.method])


ENDPOINTS: list[tuple[Endpoint, View]] = []
