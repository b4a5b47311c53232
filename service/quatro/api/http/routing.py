"""What every request to an endpoint goes through before its view."""

import re
from functools import lru_cache
from typing import Any

from flask import Flask, request

from quatro.api.http import body as bodies
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.inputs import Input, schema_of
from quatro.api.http.receiving import receive
from quatro.api.http.resource import Endpoint
from quatro.api.http.web_service import WebService
from quatro.refusal import Code, Refusal

SHORT = 100  # bytes; moves are this short and few, so their validation is remembered


def add_route(app: Flask, service: WebService, endpoint: Endpoint) -> None:
    route = _Route(service, endpoint)
    rule = re.sub(r"{(\w+)}", r"<\1>", endpoint.path)
    app.add_url_rule(rule, endpoint.name, route.handle, methods=[endpoint.method])


class _Route:
    def __init__(self, service: WebService, endpoint: Endpoint) -> None:
        self._service, self._endpoint = service, endpoint
        body, query = endpoint.body or Input, endpoint.query
        self._body_schema = schema_of(body)(
            dict.fromkeys(query.declared, "the URL's query, after ?")
        )
        self._query_schema = schema_of(query)(dict.fromkeys(body.declared, "the body"))
        self._read_query = lru_cache(maxsize=256)(self._parse_query)
        self._read_short_body = lru_cache(maxsize=4096)(self._parse_body)

    def handle(self, **path: str) -> Answer[Any]:
        call = Call(self._service, request.environ, path)
        try:
            answer = self._endpoint.view(**self._admit(call))
        except BaseException:
            call.end()
            raise
        if not answer.outlives_view:
            call.end()
        if self._endpoint.status != 200:
            answer.status = self._endpoint.status
        return answer

    def _admit(self, call: Call) -> dict[str, Any]:
        """The view's arguments. Programs rely on the order of these refusals."""
        endpoint, environ = self._endpoint, call.environ
        credential = endpoint.credential
        environ["quatro.route"] = endpoint.path
        if credential and credential.required and "HTTP_AUTHORIZATION" not in environ:
            raise Refusal(Code.UNAUTHORIZED, "Send your token as `Authorization: Bearer TOKEN`")
        query = environ["quatro.query"] = self._read_query(environ.get("QUERY_STRING", ""))
        given: dict[str, Any] = {"call": call, "query": query, **call.path}
        if endpoint.method == "POST":
            raw = receive(environ)
            read = self._read_short_body if len(raw) <= SHORT else self._parse_body
            given["body"], call.fingerprint = read(raw, environ.get("CONTENT_TYPE", ""))
        if endpoint.limit:
            call.spend(endpoint.limit)
        if credential:
            given["who"] = credential.verify(call)
        return {name: given[name] for name in endpoint.takes}

    def _parse_body(self, raw: bytes, content_type: str) -> tuple[Input, bytes]:
        body = self._body_schema.read(bodies.parse(raw, content_type, self._body_schema))
        return body, body.fingerprint()

    def _parse_query(self, query: str) -> Input:
        pairs = bodies.split(query.encode("latin-1").decode(errors="replace"), Code.INVALID_REQUEST)
        # Names that start with _ are cache busters.
        wanted = [(name, text) for name, text in pairs if text and not name.startswith("_")]
        return self._query_schema.read(bodies.from_pairs(wanted, self._query_schema))
