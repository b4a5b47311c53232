"""A random bot for a tournament, which follows its notices over one light connection."""

import random
from collections import Counter
from typing import Any

import orjson

from benchmarks.load import Connection, request


class RandomEntrant:
    def __init__(self, port: int, token: str) -> None:
        self.port, self.token = port, token
        self.games: list[str] = []  # in the order of their notices
        self.moves = Counter[str]()  # those that were answered, by game
        self.connection: Connection | None = None

    async def follow(self) -> None:
        """To the tournament's end."""
        after = 0
        try:
            while True:
                for notice in (await self.ask(f"/v1/me/notices?after={after}&wait=change"))[
                    "items"
                ]:
                    after = notice["id"]
                    if notice["type"] == "tournament_finished":
                        return
                    if notice["type"] == "game_started":
                        self.games.append(notice["game"])
                        await self.play(notice["game"])
        finally:
            self.hang_up()

    async def play(self, game_id: str) -> None:
        path = f"/v1/games/{game_id}"
        game = await self.ask(f"{path}?wait=turn")
        while game["status"] == "playing":
            if game["legal_moves"]:
                move = random.choice(game["legal_moves"])
                game = await self.ask(f"{path}/moves/{move['type']}?wait=turn", move)
                self.moves[game_id] += 1
            else:
                game = await self.ask(f"{path}?wait=turn")

    async def ask(self, path: str, body: object = None) -> Any:
        return orjson.loads(await self.send(request(path, self.token, body)))

    async def send(self, message: bytes) -> bytes:
        self.connection = self.connection or await Connection.open(self.port)
        return await self.connection.send(message)

    def hang_up(self) -> None:
        if self.connection:
            self.connection.writer.close()
        self.connection = None
