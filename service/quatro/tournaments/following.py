"""A tournament as something to wait on, and the list of its games."""

from collections.abc import Iterator
from typing import NamedTuple

from quatro.store import keys
from quatro.tournaments.pairings import UNPLAYED, Pairing
from quatro.tournaments.repository import TournamentRepository
from quatro.tournaments.rounds import TournamentRounds
from quatro.tournaments.tournament import Tournament


class WatchedTournament:
    __slots__ = ("_id", "_tournaments")

    def __init__(self, tournaments: TournamentRepository, known: Tournament) -> None:
        self._tournaments, self._id = tournaments, known.id

    def channels(self) -> list[str]:
        return [keys.tournament_channel(self._id)]

    def state_from_news(self, news: bytes) -> None:
        """A wake-up has no news."""

    def fetch_state(self) -> Tournament:
        return self._tournaments.get(self._id)


class TournamentFixture(NamedTuple):
    """One game of a pairing, or its bye, or a walkover."""

    serial: int
    pairing: Pairing
    number: int  # within the pairing

    @property
    def score(self) -> str:
        """Empty while it is being played."""
        return self.pairing.scores[self.number : self.number + 1]

    def game_id(self, rounds: TournamentRounds) -> str | None:
        return None if self.score in UNPLAYED else rounds.game_id(self.pairing, self.number)


def list_fixtures(
    rounds: TournamentRounds, *, after: int = 0, round: int | None = None, name: str | None = None
) -> Iterator[TournamentFixture]:
    """In the order made, and only as far as all of them exist."""
    entrant = name and rounds.tournament.name_of(name)
    unmade = [each.serials[-1] for each in rounds.pairings if each.is_making]
    found = [
        TournamentFixture(serial, pairing, number)
        for pairing in rounds.pairings
        if round in (None, pairing.round)
        if name is None or entrant in pairing.names
        for number, serial in enumerate(pairing.serials)
        if after < serial and not (unmade and serial >= min(unmade))
    ]
    return iter(sorted(found, key=lambda fixture: fixture.serial))
