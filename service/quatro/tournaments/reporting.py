"""This module tells a tournament how each of its games ended."""

import orjson

from quatro.games.playing import count_moves
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.tournaments.repository import TOURNAMENT_STEP, TournamentRepository
from quatro.tournaments.rounds import GameReport
from quatro.tournaments.tournament import Tournament

# A step reads and counts the whole tournament. With a step for each result, a large tournament
# would keep a core busy, so its results are gathered and share one step in each interval.
MIN_ENTRANTS_TO_GATHER = 64
GATHER_MS = 250


class Reporter:
    """Receives a game's outbox entry for its tournament, and leaves a report for the next step.

    It needs no marker against repeats, since a tournament takes a report only for a game that it
    has in play.
    """

    def __init__(self, games: GameRepository, tournaments: TournamentRepository) -> None:
        self._games = games
        self._tournaments = tournaments

    def receive(self, game: Game) -> None:
        """Send a finished game's tournament a report of who won, who moved and who did not show."""
        assert game.result and game.header.tournament
        aborted = game.result.reason == "abandoned"
        moves = count_moves(self._games, game)
        seats = range(len(game.header.seats))
        report = GameReport(
            winner=next(iter(game.result.winners), None),
            aborted=aborted,
            moved=[seat for seat in seats if moves[seat]],
            no_shows=[seat for seat in seats if game.is_out(seat) and not moves[seat]],
        )
        self.send(game.header.tournament, game.id, report)

    def forget(self, game_id: str) -> None:
        """Do nothing, because this receiver keeps no marker for a game."""

    def send(self, tournament_id: str, game_id: str, report: GameReport) -> None:
        """Store a game's report for its tournament, and schedule the step that will use it."""
        job = TOURNAMENT_STEP.job(tournament_id).index_change(self._step_time(tournament_id))
        self._tournaments.store.add_report(
            tournament_id, game_id, orjson.dumps(list(report)).decode(), job
        )

    def pending_reports(self, tournament_id: str) -> dict[str, GameReport]:
        """Return the reports that the tournament has not used yet, keyed by game id."""
        stored = self._tournaments.store.read("reports", tournament_id)
        return {
            game_id: GameReport._make(orjson.loads(text)[: len(GameReport._fields)])
            for game_id, text in stored.items()
        }

    def _step_time(self, tournament_id: str) -> int:
        """Return now, or for a large tournament the end of the present interval of GATHER_MS."""
        (tournament,) = self._tournaments.get_many([tournament_id])
        now = self._tournaments.clock.now()
        if isinstance(tournament, Tournament) and tournament.headcount >= MIN_ENTRANTS_TO_GATHER:
            return now + -now % GATHER_MS
        return now
