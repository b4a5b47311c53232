"""`run_bot` and `play_seat`, and the Context that a bot gets."""

import os
import time
from random import Random

import httpx2
import pytest

from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.rules import Sight
from quatro.views import projection
from quatro.views.projection import encode_json
from quatro_sdk import Quatro, Update, play_seat, run_bot
from tests.support.ladder import Player


def test_a_bot_chooses_again_if_the_game_moved_on_while_it_thought(stack, api):
    ada, bo = api.position("R2 G1 / Y5", "R0|R4|R5", draws="B0 B1 B3 B5 Y1")
    versions = []

    def choose(game):
        versions.append(game.version)
        if len(versions) == 1:  # meanwhile, someone else plays with the bot's token
            ada.play("G1 5")
            bo.play("Y5 2")
        return {"type": "place", "tile": "R2", "column": 3}

    with Quatro(stack.url, ada.token) as client:
        assert play_seat(choose, client, ada.id).result.winners == [0]
    assert versions == [versions[0], versions[0] + 2]


@pytest.mark.parametrize("takes_context", [False, True])
def test_a_move_takes_one_request(stack, api, takes_context):
    host, requests, moves = api.create(bots=["random"], rounds=2, first_seat=0), [], []

    def choose(game, context):
        assert [event.model_dump(mode="json")["version"] for event in context.events] == [
            event["version"] for event in host.events()
        ]
        assert context.seconds is None
        context.memory.setdefault("moves", []).append(game.version)
        assert context.memory["moves"][:-1] == moves
        return plain(game)

    def plain(game):
        moves.append(game.version)
        return game.legal_moves[0]

    with httpx2.Client(event_hooks={"request": [requests.append]}, trust_env=False) as http:
        client = Quatro(stack.url, host.token, http=http)
        assert play_seat(choose if takes_context else plain, client, host.id).result
    assert len(requests) == 1 + len(moves) + takes_context


@pytest.mark.parametrize("skew", [0, 3600, -3600])
def test_the_time_left_is_by_the_services_clock(stack, api, monkeypatch, skew):
    now, left = time.time, []
    monkeypatch.setattr(time, "time", lambda: now() + skew)

    async def choose(game, context):
        left.append(context.seconds)
        return game.legal_moves[0]

    run_bot(choose, stack.url, bots=["random"], turn_seconds=600)
    assert left and all(500 < seconds <= 601 for seconds in left)


def test_run_bot_plays_as_a_player_in_this_process(stack, api):
    player, seen = Player(api), set()

    def choose(game, context):
        seen.add((os.getpid(), game.seats[game.you].player, context.events[0].version))
        return game.legal_moves[0]

    run_bot(choose, stack.url, token=player.token, bots=["random"])
    begun = api.create(player.token, bots=["random"])
    assert run_bot(choose, stack.url, begun.id, token=player.token).id == begun.id
    assert seen == {(os.getpid(), player.name, 1)}


@pytest.mark.parametrize("seed", range(2))
def test_a_sight_made_from_the_api_is_the_one_that_expert_gets(seed):
    seats = (Seat(name="x"),) * 3
    header = GameHeader(options=GameOptions(players=3, rounds=2), seats=seats, seed=str(seed))
    game, chance = Game.open("x", header, 0), Random(seed)
    log = [game.last_entry]
    while (seat := game.turn) is not None:
        shown = {
            "game": projection.game_view(game, seat),
            "events": projection.event_views(log, seat),
        }
        update = Update.model_validate_json(encode_json(shown))
        made, own = Sight.of(update.game, update.events), projection.bot_sight(game, log)[0]
        # Only the deadline, which is last in a turn's start, is left out.
        events = [event[:2] if event.type == "turn_started" else event for event in own.events]
        assert vars(made) == {**vars(own), "events": events} == vars(Sight.of(**shown))
        game.play(seat, chance.choice(game.match.round.legal_moves()), 0)
        log.append(game.last_entry)
