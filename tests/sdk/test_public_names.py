"""What the docs of any release have shown stays where it is."""

from operator import attrgetter

import pytest

import quatro_sdk

NAMES = """
    Quatro AsyncQuatro Context Game Move Update run_bot play_seat climb
    QuatroError ApiError ConnectionFailed InvalidRequest Unauthorized Forbidden NotFound Conflict
    RateLimited Unavailable
    models.Game models.Seating models.Update models.Tile models.PlacedEvent models.UnknownEvent
    models.UnknownMove
"""
METHODS = {
    "games": """create join get list add_bot decline leave rematch decline_rematch events stream
        replay review picture png webhook set_webhook delete_webhook""",
    "moves": "play place swap exchange",
    "analysis": "run",
    "rules": "get",
    "players": "register get list leaderboard games replays versus",
    "me": "get games invitations notices rotate_token close webhook set_webhook delete_webhook",
    "matchmaking": "seek cancel",
    "tournaments": "create list get enter withdraw start cancel games replays",
    "health": "live ready",
}


def test_the_documented_names():
    attrgetter(*NAMES.split())(quatro_sdk)  # it raises for one that is missing


@pytest.mark.parametrize("kind", [quatro_sdk.Quatro, quatro_sdk.AsyncQuatro])
def test_the_documented_methods(kind):
    client = kind()
    for group, names in METHODS.items():
        assert set(names.split()) <= set(dir(getattr(client, group)))
