"""One request: who sent it, and how they want their answer."""

import re
from functools import partial
from socket import socket
from typing import Any

import orjson
from flask import Response
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from quatro.api.http import limits
from quatro.games.seating import Applicant, Seating
from quatro.players.credentials import SEAT_TOKEN, Attempt, Caller
from quatro.refusal import Refusal
from quatro.render import text
from quatro.service import Service
from quatro.table import Table, view

KEY = re.compile(r"[!-~]{16,128}")

_HOST = re.compile(r"[\w.:\[\]-]{1,100}", re.ASCII)
_FORMAT = re.compile(r"(?:^|&)format=(text|json)(?:&|$)")


def wants_text(environ: dict[str, Any]) -> bool:
    if (query := environ.get("QUERY_STRING")) and (asked := _FORMAT.search(query)):
        return asked[1] == "text"
    header = environ.get("HTTP_ACCEPT", "")
    if "text/" not in header.lower():
        return False
    accept = parse_accept_header(header, MIMEAccept)
    for_text = max(accept["text/plain"], accept["text/plain;charset=utf-8"])
    return for_text > accept["application/json"]


class Call:
    __slots__ = ("body", "environ", "fingerprint", "query", "service")

    def __init__(self, service: Service, environ: dict[str, Any]) -> None:
        self.service = service
        self.environ = environ
        self.query: dict[str, Any] = {}
        self.body: dict[str, Any] = {}  # shared between requests: never change it
        self.fingerprint = b"{}"

    @property
    def client(self) -> str:
        return limits.client_of(self.environ, self.service.settings)

    @property
    def socket(self) -> socket | None:
        return self.environ.get("gunicorn.socket")

    def spend(self, limit: limits.LimitName) -> None:
        limits.spend(self.service, limit, self.client)

    def token(self) -> str | None:
        header: str | None = self.environ.get("HTTP_AUTHORIZATION")
        if header is None:
            return None
        scheme, _, token = header.partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise Refusal("unauthorized", "Send the token as `Authorization: Bearer TOKEN`")
        return token.strip()

    def caller(self) -> Caller:
        token = self.token()
        if token is None:
            return Caller()
        if SEAT_TOKEN.fullmatch(token):
            return Caller.guest(token)
        if token.startswith("qp_"):
            return self.service.players.identify(token)
        raise Refusal(
            "unauthorized", "This is not one of our tokens; copy it whole from the Seating"
        )

    def player(self) -> Caller:
        return self.service.players.identify(self.token() or "")

    def attempt(self, caller: Caller) -> Attempt:
        key = self.environ.get("HTTP_IDEMPOTENCY_KEY")
        if key is not None and not KEY.fullmatch(key):
            wanted = "Give 16 to 128 random ASCII characters with no spaces, such as a UUID."
            raise Refusal.of_fields({"Idempotency-Key": [wanted]})
        scope = f"{self.environ['PATH_INFO'].rstrip('/')} {caller.proof or ''}"
        return Attempt.of(key, scope, self.fingerprint)

    def applicant(self) -> Applicant:
        caller, body = self.caller(), self.body
        index = partial(self.service.players.index, caller)
        return Applicant(
            caller, self.attempt(caller), self.client, body.get("name"), body.get("age"), index
        )

    def json(self, value: object, status: int = 200) -> Response:
        encoded = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
        return Response(encoded, status, content_type="application/json")

    def game(self, table: Table, caller: Caller, seat: int | None) -> Response:
        game = seen(table, caller, seat)
        if wants_text(self.environ):
            log = self.service.tables.log(table, max(0, table.version - text.NEWS_VERSIONS))
            page = text.game_text(view.plain(game), self._origin(), view.events(log, seat))
            return Response(page, mimetype="text/plain")
        return self.json(game)

    def seating(self, seating: Seating) -> Response:
        holder, table = seating.caller, seating.table
        # A retry can come after its seat was given up, and then sees what a spectator does.
        game = seen(table, holder, table.header.seat_of.get(holder.occupant))
        answer = {
            "token": None if holder.player else holder.token,
            "seat": seating.seat,
            "game": game,
        }
        if wants_text(self.environ):
            page = text.seating_text(view.plain(answer), self._origin())
            response = Response(page, 201, mimetype="text/plain")
        else:
            response = self.json(answer, 201)
        response.headers["Location"] = f"/v1/games/{table.id}"
        return response

    def _origin(self) -> str:
        host = self.environ.get("HTTP_HOST", "")
        return f"{self.environ['wsgi.url_scheme']}://{host if _HOST.fullmatch(host) else 'HOST'}"


def seen(table: Table, caller: Caller, seat: int | None) -> view.View:
    return view.game(table, seat, None if seat is None else caller.key_for(table.id))
