"""Plays one seat through one game."""

import itertools
import logging
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from typing import Any

from quatro_sdk.bot.strategy import AnyChooser, Context, Resignation, Strategy, as_strategy
from quatro_sdk.client import Quatro
from quatro_sdk.errors import Conflict, InvalidRequest
from quatro_sdk.models import Game

# These codes mean that the game moved on while the bot was thinking. Any other refusal is the bot's
# own mistake.
GAME_MOVED_ON_CODES = ("stale_version", "not_your_turn", "game_over")

log = logging.getLogger("quatro_sdk")


def run_bot(
    choose: AnyChooser,
    url: str | None = None,
    game_id: str | None = None,
    *,
    token: str | None = None,
    **options: Any,
) -> Game:
    """Create a game, or join `game_id`, and play it out. Returns the last Game.

    `options` are those of `games.create` or `games.join`. A new game is against the `careful` bot,
    unless they name `bots`, `players` or `public`. With a registered player's `token`, it plays as
    that player. If the token has a seat in `game_id` already, it plays that seat.
    """
    with Quatro(url, token, retries=8) as client:
        if game_id and token and (game := client.games.get(game_id)).you is not None:
            return play_seat(choose, client, game)
        if game_id:
            seating = client.games.join(game_id, **options)
        else:
            if not options.keys() & {"bots", "players", "public"}:
                options["bots"] = ["careful"]
            seating = client.games.create(**options)
            if seating.game.status == "waiting":
                log.warning("Waiting for others to join game %s.", seating.game.id)
        return play_seat(choose, client.with_token(seating.token), seating.game)


def play_seat(choose: AnyChooser, client: Quatro, game: Game | str) -> Game:
    """Play the client's seat until the game is over or the seat is out, and return the last Game.

    `game` is a Game or its id. Each move takes one request, and once the game has been fetched, any
    outage is waited out. What `choose` raises, and an illegal move's Conflict, reach the caller.
    """
    if isinstance(game, str):
        # This uses the client's own limited retries, in case the URL is wrong.
        game = client.games.get(game)
    return SeatRunner(as_strategy(choose), client.with_token(None, retries=math.inf), game).play()


class ChoiceLimiter:
    """Limits how many games may choose a move at once.

    The game with the earliest deadline goes first, and games with no deadline go last.
    """

    def __init__(self, slots: int) -> None:
        self._free_slots = slots
        self._queue: list[tuple[float, int]] = []
        self._arrivals = itertools.count()
        self._changed = threading.Condition()

    @contextmanager
    def acquire(self, deadline: datetime | None) -> Iterator[None]:
        """Return a context manager that waits for a free slot, and holds it during the block."""
        with self._changed:
            ticket = (deadline.timestamp() if deadline else math.inf, next(self._arrivals))
            self._queue.append(ticket)
            try:
                self._changed.wait_for(lambda: self._free_slots > 0 and ticket == min(self._queue))
            finally:
                self._queue.remove(ticket)
                self._changed.notify_all()
            self._free_slots -= 1
        try:
            yield
        finally:
            with self._changed:
                self._free_slots += 1
                self._changed.notify_all()


class SeatRunner:
    """Plays one seat of one game with a Strategy."""

    def __init__(
        self,
        strategy: Strategy,
        me: Quatro,
        game: Game,
        limiter: ChoiceLimiter | None = None,
        *,
        resign_on_error: bool = False,
    ) -> None:
        """Prepare to play the seat that `me` has in the game, or raise ValueError if it has none.

        With `resign_on_error`, the bot's exception or illegal move resigns this game and is not
        raised.
        """
        if game.you is None:
            raise ValueError("This client has no seat in the game; give it the Seating's token")
        self._strategy, self._me, self._game = strategy, me, game
        self._limiter = limiter or ChoiceLimiter(1)
        self._context, self._resign_on_error = Context(), resign_on_error

    def play(self) -> Game:
        """Play until the game is over or the seat is out, and return the last Game."""
        try:
            if self._strategy.wants_events:
                self._play_by_stream()
            else:
                self._play_by_polling()
        finally:
            self._strategy.end_game(self._game, self._context)
        return self._game

    def _play_by_polling(self) -> None:
        """Play the game by long polling, with each move's request waiting for the next turn."""
        while not is_done(self._game):
            moved = self._play_move(wait="turn") if self._game.legal_moves else None
            self._game = moved or self._me.games.get(self._game.id, wait="turn")

    def _play_by_stream(self) -> None:
        """Play the game by following its event stream, for a bot that wants the events.

        A move's response has no events, so one streaming request brings them for the whole game.
        """
        updates: Any = self._me.games.stream(self._game.id, restart=True)
        with closing(updates):
            for update in updates:
                self._game = update.game
                self._context.catch_up(update.events)
                if is_done(self._game):
                    return
                if self._game.legal_moves:
                    self._play_move(wait=None)

    def _play_move(self, wait: str | None) -> Game | None:
        """Ask the bot for a move and send it, or resign if it gives up, and return the new Game.

        The result is None if the game has moved on in another way. `wait` is passed to the API.
        """
        game_id, version, deadline = self._game.id, self._game.version, self._game.deadline
        try:
            with self._limiter.acquire(deadline):
                self._context.seconds = seconds_until(deadline, self._me)
                move = self._strategy.choose(self._game, self._context)
        except Resignation:
            return self._resign()
        except Exception:
            if not self._resign_on_error:
                raise
            log.exception("In game %s, the bot failed. It resigns that game, and goes on.", game_id)
            return self._resign()
        try:
            return self._me.moves.play(game_id, move, version=version, wait=wait)
        except (Conflict, InvalidRequest, TypeError, ValueError) as refusal:
            if isinstance(refusal, Conflict) and refusal.code in GAME_MOVED_ON_CODES:
                return None
            if not self._resign_on_error:
                raise
            log.error("In game %s, the bot's move is refused, so it resigns: %s", game_id, refusal)
            return self._resign()

    def _resign(self) -> Game | None:
        """Leave the game and return its new state, or None if the seat was already out."""
        with suppress(Conflict):  # The clock may have put the seat out already.
            return self._me.games.leave(self._game.id)
        return None


def seconds_until(deadline: datetime | None, client: Quatro) -> float | None:
    """Return the seconds until a deadline by the service's clock, or None with no deadline."""
    if deadline is None:
        return None
    return max(0.0, round(deadline.timestamp() - client.server_time(), 3))


def is_done(game: Game) -> bool:
    """Return True if the game is over, or if the seat that sees it is out."""
    return bool(game.result) or any(seat.out for seat in game.seats if seat.seat == game.you)
