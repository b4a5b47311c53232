"""A random bot that plays in a tournament, for the benchmark and for the fault tests."""

import random
from collections import Counter
from typing import Any

import orjson

from benchmarks.load import HttpConnection, build_request


class RandomEntrant:
    """A registered player who follows their notices and plays at random, on one connection."""

    def __init__(self, port: int, token: str) -> None:
        self.port, self.token = port, token
        self.games: list[str] = []  # These ids are in the order of their notices.
        self.moves = Counter[str]()  # This counts each game's acknowledged moves.
        self.connection: HttpConnection | None = None

    async def follow(self) -> None:
        """Play each game that the player's notices announce, until the tournament finishes."""
        after = 0
        try:
            while True:
                page = await self.request_json(f"/v1/me/notices?after={after}&wait=change")
                for notice in page["items"]:
                    after = notice["id"]
                    if notice["type"] == "tournament_finished":
                        return
                    if notice["type"] == "game_started":
                        self.games.append(notice["game"])
                        await self.play(notice["game"])
        finally:
            self.hang_up()

    async def play(self, game_id: str) -> None:
        """Make random legal moves in the game until it ends."""
        path = f"/v1/games/{game_id}"
        game = await self.request_json(f"{path}?wait=turn")
        while game["status"] == "playing":
            if game["legal_moves"]:
                move = random.choice(game["legal_moves"])
                game = await self.request_json(f"{path}/moves/{move['type']}?wait=turn", move)
                self.moves[game_id] += 1
            else:
                game = await self.request_json(f"{path}?wait=turn")

    async def request_json(self, path: str, body: object = None) -> Any:
        """GET the path as this player, or POST `body` to it, and return the parsed response."""
        return orjson.loads(await self.send(build_request(path, self.token, body)))

    async def send(self, message: bytes) -> bytes:
        """Send an HTTP request, connecting first if need be, and return the response's body."""
        self.connection = self.connection or await HttpConnection.open(self.port)
        return await self.connection.send(message)

    def hang_up(self) -> None:
        """Close the connection, if there is one. The next request opens another."""
        if self.connection:
            self.connection.writer.close()
        self.connection = None
