"""What every request to an endpoint goes through before its view."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from wsgiref.types import WSGIEnvironment

from quatro.api.http import body as bodies
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.flask_app import App
from quatro.api.http.inputs import Input, schema_of
from quatro.api.http.lasting import Held
from quatro.api.http.receiving import receive
from quatro.api.http.resource import Endpoint
from quatro.api.http.web_service import WebService
from quatro.errors import Code, Refusal

SHORT = 100  # bytes; moves are this short and few, so their validation is remembered
LONG = 2048  # a longer body can be slow to parse


def add_route(app: App, service: WebService, endpoint: Endpoint) -> None:
    route = _Route(service, endpoint)
    rule = re.sub(r"{(\w+)}", r"<\1>", endpoint.path)
    app.add_endpoint(endpoint.method, rule, endpoint.name, route.handle)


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

    def handle(self, environ: WSGIEnvironment, path: Mapping[str, str]) -> Answer[Any]:
        call = Call(self._service, environ, path)
        try:
            answer = self._answer_in_turn(call, self._read(call))
        except BaseException:
            call.end()
            raise
        if self._endpoint.status != 200:
            answer.status = self._endpoint.status
        if answer.outlives_view:
            return answer
        if call.is_costly:  # it counts for as long as its client leaves the answer unread
            return Held(call, lambda: answer)
        call.end()
        return answer

    def _read(self, call: Call) -> dict[str, Any]:
        """Programs rely on the order of the refusals here, and then in `_answer`."""
        endpoint, environ = self._endpoint, call.environ
        credential = endpoint.credential
        environ["quatro.route"] = endpoint.path
        if credential and credential.required and "HTTP_AUTHORIZATION" not in environ:
            detail = "Send your token as `Authorization: Bearer TOKEN`"
            raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "missing"})
        query = environ["quatro.query"] = self._read_query(environ.get("QUERY_STRING", ""))
        given: dict[str, Any] = {"call": call, "query": query, **call.path}
        if endpoint.method == "POST":
            raw, content_type = receive(environ), environ.get("CONTENT_TYPE", "")
            read = self._read_short_body if len(raw) <= SHORT else self._parse_body
            if len(raw) <= LONG:
                given["body"], call.fingerprint = read(raw, content_type)
            else:
                with call.costly_turn():
                    given["body"], call.fingerprint = read(raw, content_type)
                call.end_costly()
        return given

    def _answer_in_turn(self, call: Call, given: dict[str, Any]) -> Answer[Any]:
        if self._endpoint.costly:
            with call.costly_turn() as given["pause"]:
                return self._answer(call, given)
        if "call" not in self._endpoint.takes and not self._endpoint.credential:
            return self._answer(call, given)  # it needs no Redis, so it waits for none
        gate = self._service.turns.ordinary
        queued = gate.enter(call.client)
        try:
            if queued:
                call.fail_behind_silence()
            return self._answer(call, given)
        finally:
            gate.leave(call.client)

    def _answer(self, call: Call, given: dict[str, Any]) -> Answer[Any]:
        endpoint = self._endpoint
        if endpoint.limit:
            call.spend(endpoint.limit)
        if endpoint.credential:
            given["who"] = endpoint.credential.verify(call)
        return endpoint.view(**{name: given[name] for name in endpoint.takes})

    def _parse_body(self, raw: bytes, content_type: str) -> tuple[Input, bytes]:
        body = self._body_schema.read(bodies.parse(raw, content_type, self._body_schema))
        return body, body.fingerprint()

    def _parse_query(self, query: str) -> Input:
        pairs = bodies.split(query.encode("latin-1").decode(errors="replace"), Code.INVALID_REQUEST)
        # Names that start with _ are cache busters.
        wanted = [(name, text) for name, text in pairs if text and not name.startswith("_")]
        return self._query_schema.read(bodies.from_pairs(wanted, self._query_schema))
