"""Many games through the batch route."""

import random
from collections import Counter

import pytest

import quatro_sdk
from quatro.rules import Sight, parse_move
from quatro_sdk import play_many
from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.proxy import Relay


def any_move(game):
    return random.choice(game.legal_moves)


def test_it_plays_so_many_games_and_no_more_at_once(stack):
    going, most = set(), 0

    def choose(game):
        nonlocal most
        going.add(game.id)
        most = max(most, len(going))
        return parse_move(any_move(game))

    ended = []
    for game in play_many(choose, 12, stack.url, at_once=5, opponent="random"):
        going.remove(game.id)
        ended.append(game)
    assert len({game.id for game in ended}) == 12 and 1 < most <= 5
    assert {(game.status, game.you, game.seats[1].bot) for game in ended} == {
        ("finished", 0, "random")
    }


def test_two_functions_play_each_other_with_their_own_events(stack, api):
    seats_seen, player = Counter(), Player(api)

    def remembering(game, context):
        assert Sight.of(game, context.events).seat == game.you
        assert context.events[-1].version == game.version and 0 < context.seconds <= 600
        assert context.memory.setdefault("seat", (game.id, game.you)) == (game.id, game.you)
        seats_seen[game.you] += 1
        return any_move(game)

    options = {"token": player.token, "players": 4, "bots": ["casual"], "turn_seconds": 600}
    for game in play_many(any_move, 3, stack.url, opponent=remembering, **options):
        assert [(seat.player, seat.bot) for seat in game.seats] == [
            (player.name, None),
            (None, None),
            (None, None),
            (None, "casual"),
        ]
    assert seats_seen.keys() == {1, 2}


def test_more_games_than_a_request_can_carry_take_turns(stack, monkeypatch):
    monkeypatch.setattr("quatro_sdk.bot.many.MAX_ENTRIES", 5)
    assert len(list(play_many(any_move, 8, stack.url, opponent=any_move))) == 8
    assert len(list(play_many(any_move, 2, stack.url, at_once=1, opponent=any_move))) == 2


def test_an_illegal_move_and_a_wrong_count_reach_the_caller(stack):
    with pytest.raises(quatro_sdk.Conflict, match="wrong_phase"):
        list(play_many(lambda game: {"type": "swap", "columns": [0, 1]}, 1, stack.url))
    with pytest.raises(ValueError, match="at_once"):
        list(play_many(any_move, 1, stack.url, at_once=0))


def test_lost_answers_double_no_move(stack, api, monkeypatch):
    monkeypatch.setattr("quatro_sdk._transport.MAX_BACKOFF_SECONDS", 0.01)
    chosen = Counter()

    def choose(game):
        chosen[game.id] += 1
        return any_move(game)

    with Relay(stack.server.port) as relay:
        relay.drops_reply_to = lambda request: b'"move"' in request and random.random() < 0.4
        games = list(play_many(choose, 6, f"http://127.0.0.1:{relay.port}", opponent="random"))
        assert relay.dropped
    for game in games:
        moves = ok(api.get(f"/v1/games/{game.id}/replay"))["moves"]
        assert sum(move["seat"] == 0 for move in moves) == chosen[game.id]
