import pytest

from tests.support.api import refused
from tests.support.ladder import Player


@pytest.mark.parametrize("wrong", ["no key", "another game's", "another player's"])
def test_a_players_stream_opens_only_with_their_key_for_that_game(api, wrong):
    ada, bo = Player(api), Player(api)
    seat, elsewhere = api.create(ada.token), api.create(ada.token)
    rival = api.join(seat.id, bo.token)
    rival.act("leave")  # so that a stream which opens also ends

    def key_of(holder):
        return holder.get()["stream_url"].rpartition(".")[2]

    keys = {"no key": "", "another game's": key_of(elsewhere), "another player's": key_of(rival)}
    with api.stream(f"{seat.path}/stream?key={ada.name}.{key_of(seat)}") as updates:
        assert next(filter(None, updates))["game"]["you"] == seat.number
    refused(api.get(f"{seat.path}/stream", key=f"{ada.name}.{keys[wrong]}"), 401, "unauthorized")
