"""Plays many games at once, with the moves of many in each request."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from quatro_sdk.bot.seat import GAME_MOVED_ON_CODES, is_done, seconds_until
from quatro_sdk.bot.strategy import AnyChooser, Context, Strategy, as_strategy
from quatro_sdk.client import Quatro, move_fields
from quatro_sdk.errors import error_from_problem
from quatro_sdk.models import BatchItem, Game

MAX_ENTRIES = 200  # The service takes this many seats in one request.
GROUPS = 3  # While one chooses its moves, the service has the second, and its bots the third.
CREATING_THREADS = 4
RETRY_SECONDS = 1
BRIEF_WAIT_SECONDS = 0.1  # A new game's clock must not run for long while the others are awaited.
_TEMPORARY_CODES = ("unavailable", "rate_limited")


def play_many(
    choose: AnyChooser,
    games: int,
    url: str | None = None,
    at_once: int = 100,
    opponent: str | AnyChooser = "careful",
    *,
    token: str | None = None,
    **options: Any,
) -> Iterator[Game]:
    """Play this many games, `at_once` at a time, and yield each last Game as `choose` saw it.

    `opponent` is the level of a built-in bot, or another function, and takes all the free seats.
    `options` are those of `games.create`. With a registered player's `token`, `choose` plays as
    that player. Once the first game has been created, any outage is waited out. What a function
    raises, and an illegal move's Conflict, reach the caller.
    """
    if at_once < 1 or games < 0:
        raise ValueError("`games` must be 0 or more, and `at_once` must be 1 or more")
    with Quatro(url, retries=8) as guest:
        starter = _GameStarter(guest, token, as_strategy(choose), opponent, options)
        max_games = MAX_ENTRIES // starter.seats_in_a_game
        patient = guest.with_token(None, retries=math.inf)
        shares = [len(range(first, at_once, GROUPS)) for first in range(GROUPS)]
        groups = [_Group(patient, min(share, max_games), starter.wants_events) for share in shares]
        creating, asking = ThreadPoolExecutor(CREATING_THREADS), ThreadPoolExecutor(len(groups))
        try:
            yield from _play(games, groups, partial(creating.submit, starter.start_game), asking)
        finally:
            for pool in (creating, asking):
                pool.shutdown(wait=False, cancel_futures=True)


def _play(
    games: int,
    groups: list[_Group],
    start_game: Callable[[], Future[list[_Seat]]],
    pool: ThreadPoolExecutor,
) -> Iterator[Game]:
    """Keep the groups full until this many games have been played, and yield each as it ends.

    The requests are made in the background, so the service works on one group while this thread
    chooses the moves of another.
    """
    asked: dict[Future[list[BatchItem]], _Group] = {}
    while True:
        awaited: list[Future[Any]] = []
        for group in groups:
            if group in asked.values():
                continue
            games -= group.fill(start_game, games)
            if group.seats:
                asked[pool.submit(group.ask)] = group
            elif group.starting:
                awaited.append(group.starting[0])
        if not asked and not awaited:
            return
        for answer in wait([*asked, *awaited], return_when=FIRST_COMPLETED).done:
            if answer in asked:
                yield from asked.pop(answer).take(answer.result())


@dataclass(kw_only=True, repr=False)
class _Seat:
    """One seat that is being played, and what the next request says about it."""

    game_id: str
    token: str | None
    strategy: Strategy
    is_own: bool  # It is False for an opponent's seat.
    context: Context = field(default_factory=Context)
    version: int = 0
    move: dict[str, Any] | None = None
    is_done: bool = False

    def to_entry(self) -> dict[str, Any]:
        """Return the seat's entry for a batch request."""
        entry = {"id": self.game_id, "token": self.token, "version": self.version}
        return {**entry, "move": self.move} if self.move else entry


class _GameStarter:
    """Creates games, and takes each of their seats that is not a built-in bot's."""

    def __init__(
        self,
        guest: Quatro,
        token: str | None,
        strategy: Strategy,
        opponent: str | AnyChooser,
        options: dict[str, Any],
    ) -> None:
        """Work out who takes which seats. `guest` is a client with no token."""
        self._host = guest.with_token(token)
        self._guest = guest.with_token(None, retries=math.inf)
        self._strategy = strategy
        bots, setup = list(options.get("bots") or ()), options.get("setup")
        hands = setup["hands"] if isinstance(setup, Mapping) else getattr(setup, "hands", ())
        players = options.get("players") or max(2, len(hands), 1 + len(bots))
        free_seats = players - 1 - len(bots)
        self._rivals: list[Strategy] = []
        if isinstance(opponent, str):
            bots = [opponent] * free_seats + bots
        else:
            self._rivals = [as_strategy(opponent)] * free_seats
        self._options = {**options, "players": players, "bots": bots}
        self.wants_events = any(each.wants_events for each in (strategy, *self._rivals))
        self.seats_in_a_game = 1 + len(self._rivals)

    def start_game(self) -> list[_Seat]:
        """Create a game, and return the seats that are to be played in it."""
        seating = self._host.games.create(**self._options)
        # The address has proved right, so any later failure is an outage.
        self._host = self._host.with_token(None, retries=math.inf)
        game_id, token = seating.game.id, seating.token or self._host.token
        seats = [_Seat(game_id=game_id, token=token, strategy=self._strategy, is_own=True)]
        for rival in self._rivals:
            token = self._guest.games.join(game_id).token
            seats.append(_Seat(game_id=game_id, token=token, strategy=rival, is_own=False))
        return seats


class _Group:
    """The games whose seats go into one batch request."""

    def __init__(self, guest: Quatro, max_games: int, wants_events: bool) -> None:
        self._guest = guest
        self._max_games = max_games
        self._wants_events = wants_events
        self._pause = 0.0
        self.seats: list[_Seat] = []
        self.starting = deque[Future[list[_Seat]]]()

    def fill(self, start_game: Callable[[], Future[list[_Seat]]], games_left: int) -> int:
        """Take in the games that have started, start more if there is room, and return how many."""
        while self.starting and self.starting[0].done():
            self.seats += self.starting.popleft().result()
        going = len({seat.game_id for seat in self.seats}) + len(self.starting)
        count = min(games_left, self._max_games - going)
        self.starting += (start_game() for _ in range(count))
        return count

    def ask(self) -> list[BatchItem]:
        """Send the chosen moves, wait for news, and return it."""
        time.sleep(self._pause)
        return self._guest.games.batch(
            [seat.to_entry() for seat in self.seats],
            wait="turn",
            timeout=BRIEF_WAIT_SECONDS if self.starting else None,
            events=self._wants_events,
        ).items

    def take(self, items: list[BatchItem]) -> list[Game]:
        """Choose the moves that the news calls for, and return the games that are done."""
        refused = {item.index for item in items if _must_be_repeated(item)}
        for index, seat in enumerate(self.seats):
            if index not in refused:
                seat.move = None
        finished = []
        for item in items:
            seat = self.seats[item.index]
            if item.game and item.index not in refused:
                self._advance(seat, item, item.game)
                finished += [item.game] if seat.is_done and seat.is_own else []
        self.seats = [seat for seat in self.seats if not seat.is_done]
        self._pause = RETRY_SECONDS if refused and len(refused) == len(items) else 0
        return finished

    def _advance(self, seat: _Seat, item: BatchItem, game: Game) -> None:
        """Bring a seat up to date with its item, and choose its move if one is due."""
        if game.version < seat.version:  # A failover has taken moves back.
            seat.version = 0
            return
        seat.version, seat.is_done = game.version, is_done(game)
        seat.context.catch_up(item.events or ())
        if seat.is_done:
            seat.strategy.end_game(game, seat.context)
        elif game.legal_moves:
            seat.context.seconds = seconds_until(game.deadline, self._guest)
            seat.move = move_fields(seat.strategy.choose(game, seat.context))


def _must_be_repeated(item: BatchItem) -> bool:
    """Return True if an item's entry was refused for the moment. Raise if it was refused for good.

    A game that has moved on, or that a failover has taken back, is neither.
    """
    problem = item.problem
    if (
        problem is None
        or problem.code in GAME_MOVED_ON_CODES
        or "version" in (problem.errors or ())
    ):
        return False
    if problem.code in _TEMPORARY_CODES or (problem.code == "too_large" and item.game):
        return True
    raise error_from_problem(problem)
