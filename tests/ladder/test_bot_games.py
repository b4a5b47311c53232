"""Games against the service's bots: who gets them, and how they cap a rating."""

import pytest

from quatro.games.jobs import SEATING, TO_LADDER
from quatro_sdk import climb
from tests.support.api import ok
from tests.support.ladder import Player, make_moves
from tests.support.stored import do_job, play_every_seat, service_on, set_standing


@pytest.fixture
def alone(own):
    return own(worker=False)


def with_bots(stack, player, **body):
    seat = player.seek(bot_after=0, **body)
    assert do_job(stack.redis, SEATING, seat.id)
    return seat


def bots_at(seat):
    return [each["bot"] for each in seat.get()["seats"] if each["bot"]]


def text_of(player):
    return player.api.get(f"/v1/players/{player.name}", format="text").text


def test_thrown_games_give_no_rank_and_cannot_lift_a_ranked_player_past_the_cap(alone):
    cheat = Player(alone.api)

    def win_a_thrown_game():
        seats = [cheat.seek(), Player(alone.api).seek()]
        make_moves(seats, by=seats[1], count=3)
        seats[1].act("leave")
        assert do_job(alone.redis, TO_LADDER.kind, seats[0].id)

    for _ in range(12):
        win_a_thrown_game()
    record = cheat.record()
    assert record["rating"] > 2060
    assert (record["rank"], record["bot_games"], record["bot_rating"]) == (None, 0, None)
    assert "A rank takes 10 two-seat games against the service's bots" in text_of(cheat)

    while cheat.record()["provisional"]:
        seat = with_bots(alone, cheat)
        ok(seat.act("leave"))
        assert do_job(alone.redis, TO_LADDER.kind, seat.id)
    before = cheat.record()
    assert (before["bot_games"], len(cheat.history())) == (10, 12 + 3 + 10)  # three are forgiven
    assert before["held"] and before["rank"] > 2
    assert before["rating"] == pytest.approx(before["bot_rating"] + 150)
    assert "held at 150 above that" in text_of(cheat)
    assert "held" in alone.api.get("/v1/leaderboard", format="text").text

    win_a_thrown_game()
    assert cheat.record()["rating"] == cheat.history()[0]["rating_after"] == before["rating"]


def test_only_a_game_of_two_seats_is_a_bot_game_and_no_game_moves_a_bots_rating(alone):
    ada = Player(alone.api)
    for players, bot_games in ((3, 0), (2, 1)):
        seat = with_bots(alone, ada, players=players)
        play_every_seat(alone.redis, seat.id)
        assert do_job(alone.redis, TO_LADDER.kind, seat.id)
        assert ada.record()["bot_games"] == bot_games
    bots = ok(alone.api.get("/v1/leaderboard", provisional=False))["items"]
    assert [bot["rating"] for bot in bots] == [2060, 1500, 270]
    assert sum(bot["games"] for bot in bots) == 3


@pytest.mark.parametrize(
    ("standing", "body", "gets_a_bot"),
    [
        ({"bot_games": 9}, {"bot_after": 60}, True),
        ({"bot_games": 10, "mu": 28}, {"bot_after": 60}, True),
        ({"bot_games": 10, "mu": 27}, {"bot_after": 60}, False),
        ({}, {}, False),
        ({}, {"bot_after": 60, "players": 3}, False),
    ],
)
def test_a_busy_ladder_gives_a_bot_to_whoever_allows_and_needs_one(
    alone, standing, body, gets_a_bot
):
    waiting = Player(alone.api).seek(players=body.get("players", 2))
    ada = Player(alone.api)
    set_standing(service_on(alone.redis), ada.name, **standing)
    seat = ada.seek(**body)
    assert (seat.id != waiting.id) == gets_a_bot
    if gets_a_bot:
        assert ada.seek().id == seat.id
        assert Player(alone.api).seek().id == waiting.id
        assert do_job(alone.redis, SEATING, seat.id)
        assert bots_at(seat) == ["careful"]


@pytest.mark.parametrize(
    ("standing", "players", "bots"),
    [
        ({"mu": 10}, 2, ["random"]),
        ({}, 2, ["careful"]),
        ({"mu": 33}, 2, ["expert"]),
        ({"mu": 33, "bot_mu": 8, "bot_games": 4}, 2, ["random"]),
        ({"mu": 10}, 3, ["random", "careful"]),
        ({"mu": 33}, 3, ["expert", "careful"]),
    ],
)
def test_bots_are_chosen_near_the_players_rating(alone, standing, players, bots):
    ada = Player(alone.api)
    set_standing(service_on(alone.redis), ada.name, **standing)
    assert bots_at(with_bots(alone, ada, players=players)) == bots


@pytest.mark.slow
def test_a_new_bot_is_ranked_after_ten_games_by_default_though_others_seek(own):
    stack = own()
    waiting, bot = Player(stack.api).seek(), Player(stack.api)
    player = climb(lambda game: game.legal_moves[0], bot.name, stack.url, token=bot.token, games=10)
    assert (player.bot_games, player.provisional) == (10, False) and player.rank
    assert waiting.get()["status"] == "waiting"
