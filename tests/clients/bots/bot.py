"""Plays a game through openapi-generator's Python client, and prints what the Java example does."""

import os

import openapi_client as quatro

config = quatro.Configuration(host=os.environ["QUATRO_URL"])
client = quatro.ApiClient(config)
games, moves = quatro.GamesApi(client), quatro.MovesApi(client)

seating = games.games_create(create_request=quatro.CreateRequest(name="Pia", bots=["random"]))
config.access_token, game = seating.token, seating.game
while game.status != "finished":
    if game.legal_moves:
        game = moves.moves_play(game.id, quatro.MovesPlayRequest(game.legal_moves[-1]), wait="turn")
    else:
        game = games.games_get(game.id, wait="turn")

for wrapper in games.games_events(game.id).events:
    match event := wrapper.actual_instance:
        case quatro.PlacedEvent():
            print("placed", event.tile.code, "in column", event.column)
        case quatro.SwappedEvent():
            print("swapped", event.columns)
        case quatro.RoundEndedEvent() if event.line:
            print("a line by", event.line.match)
        case quatro.UnknownEvent():
            print("unknown", event.type)
print("winners", game.result.winners, "by", game.result.reason)
print("the replay has", len(games.games_replay(game.id).moves), "moves")

try:
    moves.moves_swap(game.id, quatro.SwapRequest(columns=[0, 1]))
except quatro.ApiException as refusal:
    print("one more move is refused with", refusal.data.code)
