"""Plays a game through a client from openapi-python-client.

pip install -r requirements.txt
openapi-python-client generate --path ../../openapi.yaml
PYTHONPATH=quatro-client python bot.py
"""

import os
from typing import TypeVar

import httpx
from quatro_client import AuthenticatedClient, models
from quatro_client.api.analysis import analysis_run
from quatro_client.api.games import games_create, games_events, games_get
from quatro_client.api.moves import moves_place, moves_play

URL = os.environ.get("QUATRO_URL", "http://127.0.0.1:8000")

Shown = TypeVar("Shown")


def answer(given: Shown | models.Problem | None) -> Shown:
    if given is None or isinstance(given, models.Problem):
        raise RuntimeError(given)
    return given


def best_placing(game: models.Game, client: AuthenticatedClient) -> models.PlaceRequest:
    # The copies are only for mypy, to which a list[Tile] is not a list[str | Tile].
    position = models.AnalysisRequest([[*column] for column in game.board], [*game.hand])
    turns = answer(analysis_run.sync(client=client, body=position)).moves
    best = min(turns, key=lambda turn: (not turn.wins, turn.risk))
    assert best.column is not None  # only a swap has none
    tile = next(tile for tile in game.hand if tile.code == best.tile)
    return models.PlaceRequest(tile=tile, column=best.column)


def play(game: models.Game, client: AuthenticatedClient) -> models.Game | models.Problem | None:
    if not game.legal_moves:
        return games_get.sync(game.id, client=client, wait=models.GamesGetWait.TURN)
    move = game.legal_moves[-1]
    if isinstance(move, models.PlaceMove):
        return moves_place.sync(game.id, client=client, body=best_placing(game, client))
    return moves_play.sync(game.id, client=client, body=move)


def main() -> None:
    terms = models.CreateRequest(name="Pia", bots=[models.CreateRequestBots.RANDOM])
    # The generator asks for a token wherever one is allowed. This client sends none.
    guest = AuthenticatedClient(URL, token="").set_httpx_client(httpx.Client(base_url=URL))
    seating = answer(games_create.sync(client=guest, body=terms))
    assert seating.token, "A guest always gets one"
    client, game = AuthenticatedClient(URL, seating.token), seating.game
    while game.status != "finished":
        game = answer(play(game, client))

    for event in answer(games_events.sync(game.id, client=client)).events:
        if isinstance(event, models.PlacedEvent):
            print(f"placed {event.tile.code} in column {event.column}")
        else:
            print(event.type_)
    if game.result:
        print(f"winners {game.result.winners} by {game.result.reason}")


if __name__ == "__main__":
    main()
