"""Telling a tournament how one of its games ended."""

import orjson

from quatro.games.playing import moves_made
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.tournaments.repository import TOURNAMENT_STEP, TournamentRepository
from quatro.tournaments.rounds import GameReport


class Reporter:
    """It needs no mark: a tournament takes a report only for a game that it has in play."""

    def __init__(self, games: GameRepository, tournaments: TournamentRepository) -> None:
        self._games = games
        self._tournaments = tournaments

    def receive(self, game: Game) -> None:
        assert game.result and game.header.tournament
        aborted = game.result.reason == "abandoned"
        moves = moves_made(self._games, game)
        seats = range(len(game.header.seats))
        report = GameReport(
            winner=next(iter(game.result.winners), None),
            aborted=aborted,
            moved=[seat for seat in seats if moves[seat]],
            no_shows=[seat for seat in seats if game.is_out(seat) and not moves[seat]],
        )
        self.send(game.header.tournament, game.id, report)

    def forget(self, game_id: str) -> None:
        """There is no mark to retire."""

    def send(self, tournament_id: str, game_id: str, report: GameReport) -> None:
        job = TOURNAMENT_STEP.job(tournament_id).index_change(self._tournaments.clock.now())
        self._tournaments.store.add_report(
            tournament_id, game_id, orjson.dumps(list(report)).decode(), job
        )

    def waiting_for(self, tournament_id: str) -> dict[str, GameReport]:
        stored = self._tournaments.store.read("reports", tournament_id)
        return {
            game_id: GameReport._make(orjson.loads(text)[: len(GameReport._fields)])
            for game_id, text in stored.items()
        }
