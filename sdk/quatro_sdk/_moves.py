"""`moves.play`, which takes a move of any kind."""

from collections.abc import Mapping
from typing import Any, Literal, Protocol, TypeAlias

from pydantic import BaseModel

from quatro_sdk import _operations
from quatro_sdk._request import Request, segment
from quatro_sdk.models import Game, Move


class HasDict(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


AnyMove: TypeAlias = Move | Mapping[str, Any] | HasDict
"""An entry of `legal_moves`, a dict of that shape, or a move of `quatro.rules`."""


def as_dict(move: AnyMove) -> dict[str, Any]:
    plain: Any = move
    if isinstance(move, BaseModel):
        plain = move.model_dump()
    elif hasattr(move, "to_dict"):
        plain = move.to_dict()
    if not isinstance(plain, Mapping) or not isinstance(plain.get("type"), str):
        raise TypeError(f"{move!r:.100} is not a move; give one of game.legal_moves")
    return dict(plain)


def _request(
    id: str, move: AnyMove, *, version: int | None, query: dict[str, Any], key: str | None
) -> Request:
    body = as_dict(move)
    path = f"/v1/games/{segment(id)}/moves/{segment(body['type'])}"
    return Request(
        method="POST", path=path, query=query, body={"version": version, **body}, key=key
    )


class Moves(_operations.Moves):
    def play(
        self,
        id: str,
        move: AnyMove,
        *,
        version: int | None = None,
        wait: Literal["turn"] | str | None = None,
        timeout: float | None = None,
        idempotency_key: str | None = None,
    ) -> Game:
        """Make any move, such as one of `game.legal_moves`. The other arguments are `place`'s."""
        query = {"wait": wait, "timeout": timeout}
        request = _request(id, move, version=version, query=query, key=idempotency_key)
        return self._transport.fetch(request, Game)


class AsyncMoves(_operations.AsyncMoves):
    async def play(
        self,
        id: str,
        move: AnyMove,
        *,
        version: int | None = None,
        wait: Literal["turn"] | str | None = None,
        timeout: float | None = None,
        idempotency_key: str | None = None,
    ) -> Game:
        """Make any move, such as one of `game.legal_moves`. The other arguments are `place`'s."""
        query = {"wait": wait, "timeout": timeout}
        request = _request(id, move, version=version, query=query, key=idempotency_key)
        return await self._transport.fetch(request, Game)
