"""Plays a bot's games, each on a thread of its own, and follows what they do to its rating."""

import logging
import threading
import time
from queue import SimpleQueue

from quatro_sdk.bot.seat import ChoiceLimiter, SeatRunner
from quatro_sdk.bot.strategy import Strategy
from quatro_sdk.client import Quatro
from quatro_sdk.errors import NotFound
from quatro_sdk.models import Game, Player

MAX_RATING_WAIT_SECONDS = 5

log = logging.getLogger("quatro_sdk")


class RatingTracker:
    """Follows the bot's rating, which the service changes a moment after a game's end."""

    def __init__(self, me: Quatro, player: Player) -> None:
        self.player = player
        self._me = me
        self._deadlines: dict[str, float] = {}  # This maps a game's id to when its wait ends.

    @property
    def is_pending(self) -> bool:
        """Whether a finished game has yet to be rated."""
        return bool(self._deadlines)

    def expect(self, game_id: str) -> None:
        """Note that a rated game has ended, so that `poll` watches briefly for its rating."""
        self._deadlines[game_id] = time.monotonic() + MAX_RATING_WAIT_SECONDS

    def poll(self) -> None:
        """If any game awaits its rating, fetch the player again and log any new rating.

        A game is no longer awaited once it is recorded, or once its wait has run out.
        """
        if not self._deadlines:
            return
        for record in self._me.players.games(self.player.name, rated=True).items:
            if self._deadlines.pop(record.id, None) and record.outcome == "aborted":
                log.info("Game %s counts as aborted, so it leaves the rating as it was.", record.id)
        # The player is read after the records, so that its rating includes every recorded game.
        before, self.player = self.player, self._me.me.get()
        if (games := self.player.games) > before.games:
            plural = "s" * (games > 1)
            rating, rank = self.player.rating, _describe_rank(self.player)
            log.info("Rated %.0f after %d rated game%s. %s.", rating, games, plural, rank)
        now = time.monotonic()
        self._deadlines = {
            game_id: deadline for game_id, deadline in self._deadlines.items() if deadline > now
        }


def _describe_rank(player: Player) -> str:
    """Return the log's words on a player's rank, or on why the player has none yet."""
    if player.provisional:
        return f"No rank yet: that takes 10 games against bots, and it has had {player.bot_games}"
    return f"Rank {player.rank}" + ", held down by its games against bots" * player.held


class ActiveGames:
    """The games that a bot is playing, each on a thread of its own.

    Call its methods from one thread only. `wake` is set when a game has ended and is ready for
    `collect_finished`.
    """

    def __init__(
        self,
        me: Quatro,
        strategy: Strategy,
        rating: RatingTracker,
        parallel: int,
        wake: threading.Event,
        *,
        in_tournament: bool,
    ) -> None:
        self.games: dict[str, Game] = {}  # Each Game is as it was when its thread started.
        self.rated_started = 0
        self._me, self._strategy, self._rating, self._wake = me, strategy, rating, wake
        self._limiter, self._in_tournament = ChoiceLimiter(parallel), in_tournament
        self._started_ids: set[str] = set()
        self._ended: SimpleQueue[tuple[str, Game | BaseException]] = SimpleQueue()

    @property
    def rated_in_progress(self) -> int:
        """The number of rated games that are being played."""
        return sum(game.rated for game in self.games.values())

    def start(self, game: Game) -> bool:
        """Start playing a game on a new thread, and return True if this call started it.

        Nothing is started if the game was started before, is not in play, or has no seat for the
        bot.
        """
        if game.id in self._started_ids or game.status != "playing" or game.you is None:
            return False
        self._started_ids.add(game.id)
        self.games[game.id] = game
        self.rated_started += game.rated
        threading.Thread(target=self._run_game_thread, args=[game], daemon=True).start()
        return True

    def fetch_and_start(self, game_id: str) -> bool:
        """Fetch a game by its id and start playing it, and return True if this call started it."""
        try:
            return game_id not in self._started_ids and self.start(self._me.games.get(game_id))
        except NotFound:
            return False

    def collect_finished(self) -> list[BaseException]:
        """Remove and log the games that have ended, and return any errors that must end the run."""
        errors = []
        while not self._ended.empty():
            game_id, ended = self._ended.get()
            del self.games[game_id]
            if isinstance(ended, Game):
                log.info("%s", _describe_outcome(ended))
                if ended.rated:
                    self._rating.expect(game_id)
            elif isinstance(ended, _GameDeleted):
                log.warning("Game %s is no longer on the service, so it ends here.", game_id)
            else:
                advice = "A new run resumes it, if its clock has not run out"
                log.error("Game %s stopped with an error. %s.", game_id, advice)
                errors.append(ended)
        return errors

    def _run_game_thread(self, game: Game) -> None:
        """Play a game on this thread, and queue its final state or error for the main thread."""
        try:
            self._ended.put((game.id, self._play_to_end(game)))
        except BaseException as error:
            self._ended.put((game.id, error))
        self._wake.set()

    def _play_to_end(self, game: Game) -> Game:
        """Play the bot's seat to the end and return the last Game, or raise _GameDeleted."""
        # To stop in a tournament would cost all its other games.
        resign_on_error = self._in_tournament or game.tournament is not None
        try:
            runner = SeatRunner(
                self._strategy, self._me, game, self._limiter, resign_on_error=resign_on_error
            )
            return runner.play()
        except NotFound:
            # The error may instead come from a request that the bot's `choose` made.
            try:
                self._me.games.get(game.id)
            except NotFound:
                raise _GameDeleted from None
            raise


class _GameDeleted(Exception):
    """The game was deleted from the service while the bot was playing it."""


def _describe_outcome(game: Game) -> str:
    """Return the log's sentence on how a game ended for the bot."""
    rivals = ", ".join(repr(seat.name) for seat in game.seats if seat.seat != game.you)
    if game.result and game.result.reason == "abandoned":
        return f"Game {game.id} against {rivals} was called off."
    if game.result and game.you in game.result.winners:
        outcome = "Won"
    else:
        outcome = "Drew" if game.result and not game.result.winners else "Lost"
    is_out = any(seat.out for seat in game.seats if seat.seat == game.you)
    how = ", by running out of time or leaving" if is_out else ""
    return f"{outcome} game {game.id} against {rivals}{how}."
