"""What the API shows of those who sit at tables."""

from typing import Annotated, TypedDict

from quatro.levels import Level
from quatro.rules.events import Reason
from quatro.table.views import Added, Timestamp
from quatro.words import NoticeType, Outcome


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
    provisional: Annotated[bool, "Whether they have had fewer than 10 rated games.", Added(False)]
    rank: Annotated[
        int | None, "Their place from 1, among those who are not provisional.", Added(None)
    ]
    online: Annotated[bool, "Whether their token was used in about the last minute.", Added(False)]


class Registration(TypedDict):
    """A player and their token."""

    player: Annotated[Player, "The player's record on the ladder."]
    token: Annotated[str, "It opens all of this player's seats. Keep it: it is shown only now."]


class RecordedSeat(TypedDict):
    """Who sat in a seat."""

    name: Annotated[str, "The name that they chose. Show it as text, never as markup."]
    player: Annotated[str | None, "A registered player's name. It is null for a guest or a bot."]
    bot: Annotated[Level | None, "The level, if it was one of the service's bots."]


class Record(TypedDict):
    """One finished game of one player. It outlives the game."""

    id: Annotated[str, "The id of the game."]
    finished_at: Annotated[Timestamp, "When the game ended."]
    seat: Annotated[int, "The seat that this player had."]
    seats: Annotated[list[RecordedSeat], "Everyone in the game, by seat."]
    outcome: Annotated[Outcome, "How it went for this player. An `aborted` game did not count."]
    reason: Annotated[Reason, "How the game ended. It is `abandoned` if it was deleted."]
    custom: Annotated[bool, "Whether its creator gave a `seed` or a `setup`."]
    rated: Annotated[bool, "Whether it came from matchmaking."]
    rating_before: Annotated[float | None, "This player's rating before it, if it was counted."]
    rating_after: Annotated[float | None, "Their rating after it, if it was counted."]
    tournament: Annotated[str | None, "The id of its tournament, if it had one."]
    replay: Annotated[bool, "Whether the game and its replay are still there."]


class Versus(TypedDict):
    """How one player has done against another."""

    games: Annotated[int, "How many of their games count."]
    wins: Annotated[int, "How many of those the first player won."]
    draws: Annotated[int, "How many of those were draws."]
    losses: Annotated[int, "How many of those the first player lost."]


class Notice(TypedDict):
    """Something that a player should know of."""

    id: Annotated[int, "It starts at 1, and rises by 1 with each of this player's notices."]
    at: Annotated[Timestamp, "When it happened."]
    type: Annotated[NoticeType, "What has happened."]
    game: Annotated[str | None, "The id of the game that it is about, if any."]
    tournament: Annotated[str | None, "The id of the tournament that it is about, if any."]


class Notices(TypedDict):
    """The notices that you asked for."""

    items: Annotated[list[Notice], "They come oldest first."]
