"""What the API shows of a tournament."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias, TypedDict

from quatro.levels import Level
from quatro.table.table import Status
from quatro.table.views import Timestamp
from quatro.words import System, TournamentStatus

Ending: TypeAlias = Literal["win", "draw", "no_show", "walkover", "bye", "aborted"]


class TournamentOptions(TypedDict):
    """The tournament's options, with their defaults filled in."""

    system: Annotated[System, "In a `round_robin` every two meet. A `swiss` pairs equal scores."]
    rounds: Annotated[int | None, "The rounds that were asked for in a Swiss, if any were."]
    games: Annotated[int, "How many games each pairing has."]
    turn_seconds: Annotated[int, "The seconds for each turn."]
    pause_seconds: Annotated[int, "The seconds of rest between two rounds."]
    bots: Annotated[Sequence[Level], "The service's bots that were entered."]
    invite: Annotated[Sequence[str] | None, "The only players who may enter. Null lets anyone."]
    public: Annotated[bool, "Whether it and its games are listed."]


class Standing(TypedDict):
    """One entrant's place in a tournament."""

    rank: Annotated[int, "From 1, by points and then by the tie-break. Ties share a rank."]
    name: Annotated[str, "A registered player's name, or a bot's, such as `Careful bot`."]
    bot: Annotated[Level | None, "The level, if this is one of the service's bots."]
    points: Annotated[float, "A win is 1 and a draw a half. A Swiss bye is half of `games`."]
    games: Annotated[int, "The sum of `wins`, `draws` and `losses`."]
    wins: Annotated[int, "The games won, with walkovers."]
    draws: Annotated[int, "The games that were drawn."]
    losses: Annotated[int, "The games lost, with walkovers."]
    tiebreak: Annotated[float, "It is Sonneborn-Berger in a round robin, and Buchholz in a Swiss."]
    withdrawn: Annotated[bool, "Whether they have been withdrawn since the start."]


class Tournament(TypedDict):
    """An event of two-seat games, which runs itself once it is started."""

    id: Annotated[str, "The tournament's id. In a private one, it is also the invitation."]
    version: Annotated[int, "It starts at 1, and rises with each change."]
    name: Annotated[str, "What its organiser called it. Show it as text, never as markup."]
    organiser: Annotated[str, "The player who created it."]
    status: Annotated[TournamentStatus, "It is `open` for entries until it is started."]
    options: Annotated[TournamentOptions, "The terms that it is played on."]
    round: Annotated[int | None, "The present round, from 1. It is null before the start."]
    rounds: Annotated[int | None, "How many rounds it has. It is null before the start."]
    entrants: Annotated[int, "How many entrants it has."]
    standings: Annotated[list[Standing], "The entrants, the best first. In a list it is empty."]
    created_at: Annotated[Timestamp, "When the tournament was created."]


class TournamentGame(TypedDict):
    """One game of a tournament, or a bye or a walkover in place of one."""

    round: Annotated[int, "The round that it belongs to."]
    game: Annotated[str | None, "The game's id. It is null for a bye or a walkover."]
    names: Annotated[list[str], "The entrants, by seat. Seat 0 opens, and a bye has one name."]
    status: Annotated[Status, "It is `playing` until the tournament has its result."]
    winner: Annotated[int | None, "The seat that won, if one did."]
    ending: Annotated[Ending | None, "How it ended. It is null while it is being played."]
    counts: Annotated[
        bool, "Whether it is in the standings: not if it was aborted, or ended after a cancel."
    ]
