"""Define the kinds of token that a route can ask for.

A view chooses one by the type of its parameter `who`, and runs only once the request's token has
been verified as that kind.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

from quatro.api.context import Request
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.waiting import SeenGame
from quatro.players import app_players
from quatro.players.attempts import Attempt
from quatro.players.credentials import SEAT_TOKEN, Caller
from quatro.players.registry import PlayerRegistry

# A collection that Postman has imported from the spec sends this until its user has a token.
_POSTMAN_PLACEHOLDER = "Bearer {{bearerToken}}"


class Credential(ABC):
    """The base of what a request's token proves. Each subclass is one way to check a token."""

    required: ClassVar[bool] = True  # If so, a request without a token is refused.
    needs_game: ClassVar[bool] = False  # If so, the route's path must hold a game's `id`.

    @classmethod
    def check_present(cls, request: Request) -> None:
        """Refuse the request with a 401 if a token is required and none was sent."""
        if cls.required and _authorization_header(request) is None:
            detail = "Send your token as `Authorization: Bearer TOKEN`"
            raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "missing"})

    @classmethod
    @abstractmethod
    def verify(cls, request: Request) -> Self:
        """Check the request's token and return what it proves, or raise a Refusal."""


@dataclass(repr=False)
class AuthenticatedPlayer(Credential):
    """A registered player who has sent their current token."""

    caller: Caller
    name: str

    @classmethod
    def verify(cls, request: Request) -> Self:
        """Identify the registered player who holds the request's token, or refuse with a 401."""
        caller = request.service.players.identify(_bearer_token(request) or "")
        return cls(caller=caller, name=caller.player or "")


@dataclass(repr=False)
class RotatingPlayer(Credential):
    """A registered player who is replacing their token.

    They must send their current token, except that a retry may send the token that its first
    attempt revoked.
    """

    token: str
    attempt: Attempt

    @classmethod
    def verify(cls, request: Request) -> Self:
        """Check that the request's token may be replaced, or refuse with a 401."""
        token = _bearer_token(request) or ""
        attempt = request.attempt_by(Caller.guest(token))
        request.service.players.check_may_rotate(token, attempt)
        return cls(token=token, attempt=attempt)


@dataclass(repr=False)
class AppBackend(Credential):
    """The backend of an app with users of its own, which sends the server's app key."""

    attempt: Attempt

    @classmethod
    def check_present(cls, request: Request) -> None:
        """Refuse with a 403 if the server has no app key, or with a 401 if no token was sent."""
        request.service.app_players.check_enabled()
        super().check_present(request)

    @classmethod
    def verify(cls, request: Request) -> Self:
        """Check that the request's token is the app key, or refuse with a 401."""
        key = _bearer_token(request) or ""
        request.service.app_players.check_key(key)
        return cls(request.attempt_by(Caller.guest(key)))


@dataclass(repr=False)
class PlayerOrGuest(Credential):
    """A registered player, or else a guest, who needs no token.

    A seat's token grants nothing on such a route, so its holder counts as a guest.
    """

    required = False

    caller: Caller

    @classmethod
    def verify(cls, request: Request) -> Self:
        """Identify the caller, who is anonymous if the request has no token."""
        return cls(identify_caller(request))


@dataclass(repr=False)
class Viewer(Credential):
    """Someone who looks at the path's game, from a seat in it or as a spectator.

    A spectator sends a registered player's token, or no token at all.
    """

    required = False
    needs_game = True

    caller: Caller
    seen: SeenGame

    @classmethod
    def verify(cls, request: Request) -> Self:
        """Load the path's game and find the caller's seat in it, if they have one.

        A seat token that does not belong to this game is refused.
        """
        caller, games = identify_caller(request), request.service.games
        game = games.get(game_id_in_path(request))
        return cls(caller=caller, seen=SeenGame(game, playing.mark_present(games, caller, game)))


@dataclass(repr=False)
class Seated(Credential):
    """The holder of a seat in the path's game, or a retry of a request made from that seat."""

    needs_game = True

    caller: Caller
    attempt: Attempt
    game_id: str

    @classmethod
    def verify(cls, request: Request) -> Self:
        """Check that the caller has a seat in the path's game, or is retrying from one."""
        caller, game_id = identify_caller(request), game_id_in_path(request)
        attempt = request.attempt_by(caller)
        playing.check_seated(request.service.games, caller, attempt, game_id)
        return cls(caller=caller, attempt=attempt, game_id=game_id)


def count_app_player_apart(request: Request) -> None:
    """Give the request an address of its own, if it has the valid token of an app's player.

    A backend that relays its users' requests would otherwise have them all share its limits.
    """
    token = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")[2].strip()
    # The prefix spares everyone else a read.
    if token.startswith(app_players.TOKEN_PREFIX) and (
        client := request.service.app_players.client_for(token)
    ):
        request.client, request.share = client, request.service.throttle.share_for(client)


def game_id_in_path(request: Request) -> str:
    """Return the `id` parameter of the request's path."""
    return str((request.view_args or {})["id"])


def _authorization_header(request: Request) -> str | None:
    """Return the Authorization header, or None if it is missing or only Postman's placeholder."""
    header: str | None = request.environ.get("HTTP_AUTHORIZATION")
    return None if header == _POSTMAN_PLACEHOLDER else header


def _bearer_token(request: Request) -> str | None:
    """Return the token in the Authorization header, or None if the client gave none.

    A malformed header is refused with a 401 that says how to mend it.
    """
    if (header := _authorization_header(request)) is None:
        return None
    scheme, _, token = header.partition(" ")
    token = token.strip()
    if scheme.lower() != "bearer" or not token:
        raise _malformed_header("Send the token as `Authorization: Bearer TOKEN`")
    if token.lower().startswith(("bearer ", "authorization:")):
        detail = (
            "The header says `Bearer` twice; where a tool asks for a token, as Authorize in /docs "
            "does, paste the token alone"
        )
        raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "doubled"})
    if token[0] in "\"'<":
        raise _malformed_header(
            "The token is in quotes or brackets; leave them out, as `jq -r` does"
        )
    return token


def _malformed_header(detail: str) -> Refusal:
    """Return the 401 refusal for an Authorization header that cannot be read."""
    return Refusal(Code.UNAUTHORIZED, detail, params={"reason": "malformed"})


def identify_caller(request: Request) -> Caller:
    """Return who sent the request: an anonymous caller, a guest or a registered player.

    A player's token is verified here. A seat token is checked later, against its game.
    """
    token = _bearer_token(request)
    if token is None:
        return Caller()
    if SEAT_TOKEN.fullmatch(token):
        return Caller.guest(token)
    if token.startswith("qp_"):
        return request.service.players.identify(token)
    raise _foreign_token()


def identify_tokens(players: PlayerRegistry, tokens: Iterable[str]) -> dict[str, Caller | Refusal]:
    """Return the caller or the Refusal for each token, as `identify_caller` would find them."""
    callers: dict[str, Caller | Refusal] = {}
    player_tokens = set()
    for token in tokens:
        if SEAT_TOKEN.fullmatch(token):
            callers[token] = Caller.guest(token)
        elif token.startswith("qp_"):
            player_tokens.add(token)
        else:
            callers[token] = _foreign_token()
    return callers | players.identify_many(player_tokens)


def _foreign_token() -> Refusal:
    """Return the 401 refusal for a text that has the form of none of our tokens."""
    detail = "This is not one of our tokens; copy it whole from the Seating"
    return Refusal(Code.UNAUTHORIZED, detail, params={"reason": "unknown"})
