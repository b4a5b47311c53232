"""What a route asks of a token.

A view declares it by the type of its parameter `who`, and runs only once that has been verified.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from quatro.api.context import Request
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.waiting import SeenGame
from quatro.players.attempts import Attempt
from quatro.players.credentials import SEAT_TOKEN, Caller


class Credential(ABC):
    required: ClassVar[bool] = True
    needs_game: ClassVar[bool] = False

    @classmethod
    def check_present(cls, request: Request) -> None:
        if cls.required and "HTTP_AUTHORIZATION" not in request.environ:
            detail = "Send your token as `Authorization: Bearer TOKEN`"
            raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "missing"})

    @classmethod
    @abstractmethod
    def verify(cls, request: Request) -> Self: ...


@dataclass(repr=False)
class AuthenticatedPlayer(Credential):
    """A registered player's present token."""

    caller: Caller
    name: str

    @classmethod
    def verify(cls, request: Request) -> Self:
        caller = request.service.players.identify(_token(request) or "")
        return cls(caller=caller, name=caller.player or "")


@dataclass(repr=False)
class RotatingPlayer(Credential):
    """A player's present token, or in a retry the one that its first copy revoked."""

    token: str
    attempt: Attempt

    @classmethod
    def verify(cls, request: Request) -> Self:
        token = _token(request) or ""
        attempt = request.attempt_by(Caller.guest(token))
        request.service.players.check_may_rotate(token, attempt)
        return cls(token=token, attempt=attempt)


@dataclass(repr=False)
class PlayerOrGuest(Credential):
    """A player, or else a guest. A seat's token opens nothing here, so it counts as a guest's."""

    required = False

    caller: Caller

    @classmethod
    def verify(cls, request: Request) -> Self:
        return cls(caller_of(request))


@dataclass(repr=False)
class Viewer(Credential):
    """A seat in the path's game, a player who watches it, or no token at all."""

    required = False
    needs_game = True

    caller: Caller
    seen: SeenGame

    @classmethod
    def verify(cls, request: Request) -> Self:
        caller, games = caller_of(request), request.service.games
        game = games.get(game_in_path(request))
        return cls(caller=caller, seen=SeenGame(game, playing.mark_present(games, caller, game)))


@dataclass(repr=False)
class Seated(Credential):
    """A seat in the path's game, or a retry of a request that was made from one."""

    needs_game = True

    caller: Caller
    attempt: Attempt
    game_id: str

    @classmethod
    def verify(cls, request: Request) -> Self:
        caller, game_id = caller_of(request), game_in_path(request)
        attempt = request.attempt_by(caller)
        playing.check_seated(request.service.games, caller, attempt, game_id)
        return cls(caller=caller, attempt=attempt, game_id=game_id)


def game_in_path(request: Request) -> str:
    return str((request.view_args or {})["id"])


def _token(request: Request) -> str | None:
    header: str | None = request.environ.get("HTTP_AUTHORIZATION")
    if header is None:
        return None
    scheme, _, token = header.partition(" ")
    token = token.strip()
    if scheme.lower() != "bearer" or not token:
        raise _malformed("Send the token as `Authorization: Bearer TOKEN`")
    if token.lower().startswith(("bearer ", "authorization:")):
        detail = (
            "The header says `Bearer` twice; where a tool asks for a token, as Authorize in /docs "
            "does, paste the token alone"
        )
        raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "doubled"})
    if token[0] in "\"'<":
        raise _malformed("The token is in quotes or brackets; leave them out, as `jq -r` does")
    return token


def _malformed(detail: str) -> Refusal:
    return Refusal(Code.UNAUTHORIZED, detail, params={"reason": "malformed"})


def caller_of(request: Request) -> Caller:
    token = _token(request)
    if token is None:
        return Caller()
    if SEAT_TOKEN.fullmatch(token):
        return Caller.guest(token)
    if token.startswith("qp_"):
        return request.service.players.identify(token)
    detail = "This is not one of our tokens; copy it whole from the Seating"
    raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "unknown"})
