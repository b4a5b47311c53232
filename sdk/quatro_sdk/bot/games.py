"""A bot's games in progress, each on a thread of its own, and what they do to its rating."""

import logging
import threading
import time
from queue import SimpleQueue

from quatro_sdk.bot.seat import ChoiceLimiter, SeatRunner
from quatro_sdk.bot.strategy import Strategy
from quatro_sdk.client import Quatro
from quatro_sdk.errors import NotFound
from quatro_sdk.models import Game, Player

RATING_SECONDS = 5  # the longest to wait for a game to be rated

log = logging.getLogger("quatro_sdk")


class Rating:
    """Follows the bot's rating, which the service changes a moment after a game's end."""

    def __init__(self, me: Quatro, player: Player) -> None:
        self.player = player
        self._me = me
        self._due: dict[str, float] = {}  # when to give up on each game

    @property
    def is_awaited(self) -> bool:
        return bool(self._due)

    def expect(self, game_id: str) -> None:
        self._due[game_id] = time.monotonic() + RATING_SECONDS

    def check(self) -> None:
        if not self._due:
            return
        for record in self._me.players.games(self.player.name, rated=True).items:
            if self._due.pop(record.id, None) and record.outcome == "aborted":
                log.info("Game %s counts as aborted, so it leaves the rating as it was.", record.id)
        # Read second, so that it includes every game that has a Record.
        before, self.player = self.player, self._me.me.get()
        if (games := self.player.games) > before.games:
            plural = "s" * (games > 1)
            rating, rank = self.player.rating, _rank_of(self.player)
            log.info("Rated %.0f after %d rated game%s. %s.", rating, games, plural, rank)
        now = time.monotonic()
        self._due = {game_id: due for game_id, due in self._due.items() if due > now}


def _rank_of(player: Player) -> str:
    if player.provisional:
        return f"No rank yet: that takes 10 games against bots, and it has had {player.bot_games}"
    return f"Rank {player.rank}" + ", held down by its games against bots" * player.held


class ActiveGames:
    """Its methods belong to one thread. `wake` is set when there is a game to `collect`."""

    def __init__(
        self,
        me: Quatro,
        strategy: Strategy,
        rating: Rating,
        parallel: int,
        wake: threading.Event,
        *,
        in_tournament: bool,
    ) -> None:
        self.games: dict[str, Game] = {}  # each as it was when it was begun
        self.rated_begun = 0
        self._me, self._strategy, self._rating, self._wake = me, strategy, rating, wake
        self._throttle, self._in_tournament = ChoiceLimiter(parallel), in_tournament
        self._begun: set[str] = set()
        self._ended: SimpleQueue[tuple[str, Game | BaseException]] = SimpleQueue()

    @property
    def rated_now(self) -> int:
        return sum(game.rated for game in self.games.values())

    def begin(self, game: Game) -> bool:
        """False if it has been begun before, or there is nothing to play."""
        if game.id in self._begun or game.status != "playing" or game.you is None:
            return False
        self._begun.add(game.id)
        self.games[game.id] = game
        self.rated_begun += game.rated
        threading.Thread(target=self._play, args=[game], daemon=True).start()
        return True

    def fetch_and_begin(self, game_id: str) -> bool:
        try:
            return game_id not in self._begun and self.begin(self._me.games.get(game_id))
        except NotFound:
            return False

    def collect(self) -> list[BaseException]:
        """Reports the games that have ended. Returns the errors that should end the run."""
        errors = []
        while not self._ended.empty():
            game_id, ended = self._ended.get()
            del self.games[game_id]
            if isinstance(ended, Game):
                log.info("%s", _story_of(ended))
                if ended.rated:
                    self._rating.expect(game_id)
            elif isinstance(ended, _Gone):
                log.warning("Game %s is no longer on the service, so it ends here.", game_id)
            else:
                again = "A new run resumes it, if its clock has not run out"
                log.error("Game %s stopped with an error. %s.", game_id, again)
                errors.append(ended)
        return errors

    def _play(self, game: Game) -> None:
        try:
            self._ended.put((game.id, self._play_out(game)))
        except BaseException as error:
            self._ended.put((game.id, error))
        self._wake.set()

    def _play_out(self, game: Game) -> Game:
        # To stop in a tournament would cost all its other games.
        resigns = self._in_tournament or game.tournament is not None
        try:
            return SeatRunner(
                self._strategy, self._me, game, self._throttle, resigns=resigns
            ).play()
        except NotFound:
            # It may be the bot's own, from a request that `choose` made.
            try:
                self._me.games.get(game.id)
            except NotFound:
                raise _Gone from None
            raise


class _Gone(Exception):
    """The game was deleted."""


def _story_of(game: Game) -> str:
    rivals = ", ".join(ascii(seat.name) for seat in game.seats if seat.seat != game.you)
    if game.result and game.result.reason == "abandoned":
        return f"Game {game.id} against {rivals} was called off."
    if game.result and game.you in game.result.winners:
        outcome = "Won"
    else:
        outcome = "Drew" if game.result and not game.result.winners else "Lost"
    is_out = any(seat.out for seat in game.seats if seat.seat == game.you)
    how = ", by running out of time or leaving" if is_out else ""
    return f"{outcome} game {game.id} against {rivals}{how}."
