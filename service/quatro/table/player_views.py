"""What the API shows of those who sit at tables."""

from typing import Annotated, TypedDict


class Player(TypedDict):
    """A record on the ladder. It outlives its games."""

    name: Annotated[str, "The name, in the letter case that it was registered with."]
    bot: Annotated[bool, "Whether this is one of the service's own bots, there as a landmark."]
    rating: Annotated[float, "The player's estimated strength. Everyone starts at 1500."]
    uncertainty: Annotated[float, "The rating's standard deviation. It starts at 500."]
    games: Annotated[int, "How many rated games have been counted."]
    wins: Annotated[int, "How many of those games the player won."]
    draws: Annotated[int, "How many of those games were draws."]
    losses: Annotated[int, "How many of those games the player lost, left or ran out of time in."]


class Registration(TypedDict):
    """A player and their token."""

    player: Annotated[Player, "The player's record on the ladder."]
    token: Annotated[str, "It opens all of this player's seats. Keep it: it is shown only now."]
