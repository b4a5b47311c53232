"""Telling a tournament how one of its games ended."""

import orjson

from quatro.games.playing import moves_made
from quatro.games.repository import GameRepository
from quatro.model import Table
from quatro.tournaments.repository import STEP, TournamentRepository
from quatro.tournaments.rounds import Report


class Reporter:
    """It needs no mark: a tournament takes a report only for a game that it has in play."""

    def __init__(self, games: GameRepository, tournaments: TournamentRepository) -> None:
        self._games = games
        self._tournaments = tournaments

    def receive(self, table: Table) -> None:
        assert table.result and table.header.tournament
        aborted = table.result.reason == "abandoned"
        moves = moves_made(self._games, table)
        seats = range(len(table.header.seats))
        report = Report(
            winner=next(iter(table.result.winners), None),
            aborted=aborted,
            moved=[seat for seat in seats if moves[seat]],
            no_shows=[seat for seat in seats if table.is_out(seat) and not moves[seat]],
        )
        self.send(table.header.tournament, table.id, report)

    def forget(self, game_id: str) -> None:
        """There is no mark to retire."""

    def send(self, tournament_id: str, game_id: str, report: Report) -> None:
        job = STEP.job(tournament_id).due_at(self._tournaments.clock.now())
        self._tournaments.store.report(
            tournament_id, game_id, orjson.dumps(list(report)).decode(), job
        )

    def waiting_for(self, tournament_id: str) -> dict[str, Report]:
        stored = self._tournaments.store.read("reports", tournament_id)
        return {
            game_id: Report._make(orjson.loads(text)[: len(Report._fields)])
            for game_id, text in stored.items()
        }
