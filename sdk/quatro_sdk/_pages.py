"""A player's whole lists of games."""

from collections.abc import Callable

from quatro_sdk.models import Game, GamePage


def every_game(listing: Callable[..., GamePage]) -> list[Game]:
    """Oldest first, from `me.games` or `me.invitations`."""
    page = listing(limit=100)
    games = list(page.items)
    while page.next_cursor:
        page = listing(limit=100, cursor=page.next_cursor)
        games += page.items
    return games[::-1]
