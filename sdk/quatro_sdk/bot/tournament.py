"""Enters a bot in a tournament, and follows the tournament until it ends."""

import logging

from quatro_sdk.client import Quatro
from quatro_sdk.errors import NotFound
from quatro_sdk.models import Standing, Tournament

log = logging.getLogger("quatro_sdk")


class TournamentEntry:
    """A bot's entry in one tournament. `is_over` is True once there is nothing to wait for."""

    def __init__(self, me: Quatro, name: str, tournament_id: str) -> None:
        """Enter the tournament, unless an earlier run has done so."""
        self._me, self._name, self.id = me, name, tournament_id
        tournament = me.tournaments.get(tournament_id)
        if self._own_standing(tournament):
            log.info("Back in the tournament %r.", tournament.name)
        else:
            tournament = me.tournaments.enter(tournament_id)
            log.info("Entered the tournament %r. Waiting for its start.", tournament.name)
        self.is_over = False
        self._was_withdrawn = False

    def refresh(self) -> None:
        """Fetch the tournament, update `is_over`, and log an ending or the bot's withdrawal.

        Call this when a notice may have changed something, or may have been missed.
        """
        if self.is_over:
            return
        try:
            tournament = self._me.tournaments.get(self.id)
        except NotFound:
            self.is_over = True
            log.warning("The tournament has lapsed without starting.")
            return
        standing = self._own_standing(tournament)
        self.is_over = tournament.status in ("finished", "cancelled") or standing is None
        if standing is None:
            log.warning("%s was withdrawn before the start.", self._name)
        elif tournament.status == "cancelled":
            log.warning("The tournament was cancelled.")
        elif self.is_over:
            log.info("The tournament is over. %s", _describe_placing(standing, tournament))
        elif standing.withdrawn and not self._was_withdrawn:
            self._was_withdrawn = True
            log.warning("%s is withdrawn, and gets no more games in it.", self._name)

    def _own_standing(self, tournament: Tournament) -> Standing | None:
        """Return the bot's row in the tournament's standings, or None if it is not entered."""
        return next((each for each in tournament.standings if each.name == self._name), None)


def _describe_placing(standing: Standing, tournament: Tournament) -> str:
    """Return the log's sentence on how the bot placed in a finished tournament."""
    if standing.removed:
        return f"{standing.name} was removed by its organiser."
    if tournament.winners == []:
        return "It has no winner."
    points = f"{standing.points:g} point{'s' * (standing.points != 1)}"
    if standing.rank == 1 and tournament.winners and standing.name not in tournament.winners:
        return f"{standing.name} has {points}, but is not its winner."
    is_shared = sum(each.rank == standing.rank for each in tournament.standings) > 1
    place = f"{'shares' if is_shared else 'takes'} place {standing.rank} of {tournament.entrants}"
    return f"{standing.name} {place}, with {points}{', withdrawn' * standing.withdrawn}."
