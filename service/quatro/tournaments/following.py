"""This module lets a request wait for a tournament to change, and lists a tournament's games."""

from collections.abc import Iterator
from typing import NamedTuple

from quatro.store import keys
from quatro.tournaments.pairings import UNPLAYED, Pairing
from quatro.tournaments.repository import TournamentRepository
from quatro.tournaments.rounds import TournamentRounds
from quatro.tournaments.tournament import Tournament


class WatchedTournament:
    """A tournament in the form that a waiting request can subscribe to."""

    __slots__ = ("_id", "_tournaments")

    def __init__(self, tournaments: TournamentRepository, known: Tournament) -> None:
        self._tournaments, self._id = tournaments, known.id

    def channels(self) -> list[str]:
        """Return the pub/sub channel that announces the tournament's changes."""
        return [keys.tournament_channel(self._id)]

    def state_from_news(self, news: bytes) -> None:
        """Return None, because a tournament's pub/sub message has no news, so a read is needed."""

    def fetch_state(self) -> Tournament:
        """Read the tournament, or raise a Refusal if it is gone."""
        return self._tournaments.get(self._id)


class TournamentFixture(NamedTuple):
    """One game of a pairing, or its bye, or a walkover.

    `serial` numbers all of a tournament's fixtures in the order that they were made.
    """

    serial: int
    pairing: Pairing
    number: int  # This is the game's index within its pairing.

    @property
    def score(self) -> str:
        """Return this game's Score letter, or an empty string while the game is being played."""
        return self.pairing.scores[self.number : self.number + 1]

    def game_id(self, rounds: TournamentRounds) -> str | None:
        """Return the game's id, or None for a bye or a walkover, which has no game."""
        return None if self.score in UNPLAYED else rounds.game_id(self.pairing, self.number)


def list_fixtures(
    rounds: TournamentRounds, *, after: int = 0, round: int | None = None, name: str | None = None
) -> Iterator[TournamentFixture]:
    """Return the fixtures whose serial is above `after`, in the order that they were made.

    `round` and `name` keep only one round's or one entrant's. The list stops before the first game
    that may not have been created yet.
    """
    entrant = name and rounds.tournament.find_entrant_name(name)
    uncreated = [each.serials[-1] for each in rounds.pairings if each.is_making]
    found = [
        TournamentFixture(serial, pairing, number)
        for pairing in rounds.pairings
        if round in (None, pairing.round)
        if name is None or entrant in pairing.names
        for number, serial in enumerate(pairing.serials)
        if after < serial and not (uncreated and serial >= min(uncreated))
    ]
    return iter(sorted(found, key=lambda fixture: fixture.serial))
