from quatro_sdk import Quatro
from quatro_sdk.bot import play_seat


def test_a_bot_chooses_again_if_the_game_moved_on_while_it_thought(api):
    ada, bo = api.position("R2 G1 / Y5", "R0|R4|R5", draws="B0 B1 B3 B5 Y1")
    versions = []

    def choose(game):
        versions.append(game.version)
        if len(versions) == 1:  # meanwhile, someone else plays with the bot's token
            ada.play("G1 5")
            bo.play("Y5 2")
        return {"type": "place", "tile": "R2", "column": 3}

    with Quatro(api.url, ada.token) as client:
        assert play_seat(choose, client, ada.id).result.winners == [0]
    assert versions == [versions[0], versions[0] + 2]
