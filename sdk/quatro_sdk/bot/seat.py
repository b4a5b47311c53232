"""Plays one seat through one game."""

import itertools
import logging
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from typing import Any

from quatro_sdk.bot.strategy import AnyChooser, Context, Resignation, Strategy, strategy_of
from quatro_sdk.client import Quatro
from quatro_sdk.errors import Conflict, InvalidRequest
from quatro_sdk.models import Game

# The game moved on while the bot was thinking. Any other refusal is the bot's own mistake.
_OVERTAKEN = ("stale_version", "not_your_turn", "game_over")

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
    """Play the client's seat until the game is over or the seat is out, one request a move.

    Once it has the game, it sits out any outage. What `choose` raises, and an illegal move's
    Conflict, reach the caller.
    """
    if isinstance(game, str):
        game = client.games.get(game)  # with the client's own retries, in case the URL is wrong
    return SeatRunner(strategy_of(choose), client.with_token(None, retries=math.inf), game).play()


class ChoiceLimiter:
    """Lets so many games choose at once. The earliest deadline goes first, and none goes last."""

    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._queue: list[tuple[float, int]] = []
        self._arrivals = itertools.count()
        self._changed = threading.Condition()

    @contextmanager
    def acquire(self, deadline: datetime | None) -> Iterator[None]:
        with self._changed:
            place = (deadline.timestamp() if deadline else math.inf, next(self._arrivals))
            self._queue.append(place)
            try:
                self._changed.wait_for(lambda: self._free > 0 and place == min(self._queue))
            finally:
                self._queue.remove(place)
                self._changed.notify_all()
            self._free -= 1
        try:
            yield
        finally:
            with self._changed:
                self._free += 1
                self._changed.notify_all()


class SeatRunner:
    def __init__(
        self,
        strategy: Strategy,
        me: Quatro,
        game: Game,
        throttle: ChoiceLimiter | None = None,
        *,
        resigns: bool = False,
    ) -> None:
        """If it `resigns`, what the bot does wrong costs this game, and is not raised."""
        if game.you is None:
            raise ValueError("This client has no seat in the game; give it the Seating's token")
        self._strategy, self._me, self._game = strategy, me, game
        self._throttle = throttle or ChoiceLimiter(1)
        self._context, self._resigns = Context(), resigns

    def play(self) -> Game:
        try:
            if self._strategy.wants_events:
                self._follow_the_stream()
            else:
                self._wait_for_each_turn()
        finally:
            self._strategy.end_game(self._game, self._context)
        return self._game

    def _wait_for_each_turn(self) -> None:
        while not self._is_done():
            moved = self._move(wait="turn") if self._game.legal_moves else None
            self._game = moved or self._me.games.get(self._game.id, wait="turn")

    def _follow_the_stream(self) -> None:
        """A move's answer has no events, so they come by one request for the whole game."""
        updates: Any = self._me.games.stream(self._game.id, restart=True)
        with closing(updates):
            for update in updates:
                self._game = update.game
                self._context.catch_up(update.events)
                if self._is_done():
                    return
                if self._game.legal_moves:
                    self._move(wait=None)

    def _move(self, wait: str | None) -> Game | None:
        """None if the game has moved on in another way."""
        game_id, version, deadline = self._game.id, self._game.version, self._game.deadline
        try:
            with self._throttle.acquire(deadline):
                self._context.seconds = self._seconds_until(deadline)
                move = self._strategy.choose(self._game, self._context)
        except Resignation:
            return self._resign()
        except Exception:
            if not self._resigns:
                raise
            log.exception("In game %s, the bot failed. It resigns that game, and goes on.", game_id)
            return self._resign()
        try:
            return self._me.moves.play(game_id, move, version=version, wait=wait)
        except (Conflict, InvalidRequest, TypeError, ValueError) as refusal:
            if isinstance(refusal, Conflict) and refusal.code in _OVERTAKEN:
                return None
            if not self._resigns:
                raise
            log.error("In game %s, the bot's move is refused, so it resigns: %s", game_id, refusal)
            return self._resign()

    def _resign(self) -> Game | None:
        with suppress(Conflict):  # its clock has ended it already
            return self._me.games.leave(self._game.id)
        return None

    def _seconds_until(self, deadline: datetime | None) -> float | None:
        if deadline is None:
            return None
        return max(0.0, round(deadline.timestamp() - self._me.server_time(), 3))

    def _is_done(self) -> bool:
        game = self._game
        return bool(game.result) or any(seat.out for seat in game.seats if seat.seat == game.you)
