"""One game between entrants, on the same table and through the same projection as the service's."""

import random
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from itertools import permutations

import orjson

from quatro.arena import entrants
from quatro.bots import STRATEGIES
from quatro.levels import LEVELS
from quatro.refusal import Refusal
from quatro.rules import Move, parse_move
from quatro.table import Header, Options, Seat, Table, projection, replay
from quatro.table.events import Entry
from quatro.table.rounds import encode as encode_view
from quatro_sdk import Game
from quatro_sdk._moves import as_dict
from quatro_sdk._request import encode


@dataclass(frozen=True)
class Plan:
    entrants: tuple[str, ...]
    seed: str
    move_seconds: int = 10
    keep_losses: bool = False


@dataclass
class Fault:
    entrant: int
    game: int
    why: str
    traceback: str | None = None


@dataclass
class Played:
    """Lists are by entrant, not by seat."""

    number: int
    seconds: list[float]
    moves: list[int]
    winner: int | None = None
    faults: list[Fault] = field(default_factory=list)
    replay: bytes | None = None


class _TooSlow(BaseException):
    """Not an Exception, so that a bot's own `except Exception` does not swallow it."""


def seating(count: int, number: int) -> list[int]:
    """The entrant in each seat. Every order comes up: to follow a careless bot is worth a lot."""
    circles = [(0, *others) for others in permutations(range(1, count))]
    circle = circles[number // count % len(circles)]
    return [circle[(seat - number) % count] for seat in range(count)]


def play(plan: Plan, number: int) -> Played:
    count, seed = len(plan.entrants), f"{plan.seed}-{number}"
    in_seat = seating(count, number)
    seats = tuple(Seat(name=plan.entrants[entrant][-40:]) for entrant in in_seat)
    header = Header(
        options=Options(players=count, first_seat=0), seats=seats, seed=seed, custom=True
    )
    table = Table.open(f"arena-{number}", header, 0)
    log: list[Entry] = [table.last_entry]
    played = Played(number=number, seconds=[0.0] * count, moves=[0] * count)
    random.seed(f"entrants:{seed}")  # so that a bot that uses `random` is repeatable too
    while (seat := table.turn) is not None:
        entrant = in_seat[seat]
        try:
            move, seconds = _ask(plan, entrant, table, log)
            played.seconds[entrant] += seconds
            played.moves[entrant] += 1
            try:
                table.play(seat, move, 0)
            except Refusal as refusal:
                raise _Forfeit(f"tried to {move!r}: {refusal.detail} ({refusal.code})") from None
        except _Forfeit as forfeit:
            played.faults.append(Fault(entrant, number, *forfeit.args))
            table.leave(seat, 0)
        log.append(table.last_entry)
    assert table.result
    played.winner = next((in_seat[seat] for seat in table.result.winners), None)
    if plan.keep_losses and (played.winner or table.is_out(in_seat.index(0))):
        played.replay = encode_view(replay.build(table, log))
    return played


class _Forfeit(Exception):
    """Why, and perhaps a traceback."""


def _ask(plan: Plan, entrant: int, table: Table, log: list[Entry]) -> tuple[Move, float]:
    name = plan.entrants[entrant]
    if name in LEVELS:
        sight, chance = projection.sight(table, log)
        started = time.process_time()
        return STRATEGIES[name](sight, chance), time.process_time() - started
    game = Game.model_validate_json(encode_view(projection.game(table, table.turn)))
    bot = entrants.load(name, entrant)
    try:
        with bot.at_home(), _time_limit(plan.move_seconds), redirect_stdout(sys.stderr):
            started = time.process_time()
            chosen = bot.choose(game)
            seconds = time.process_time() - started
    except _TooSlow:
        raise _Forfeit(f"took more than {plan.move_seconds} s for a move") from None
    except (Exception, SystemExit) as error:
        own_frames = error.__traceback__ and error.__traceback__.tb_next
        trace = "".join(traceback.format_exception(type(error), error, own_frames))
        raise _Forfeit(f"raised {type(error).__name__}: {error}", trace) from None
    try:
        return parse_move(orjson.loads(encode(as_dict(chosen)))), seconds
    except (TypeError, ValueError) as error:
        raise _Forfeit(f"returned no move: {error}") from None


@contextmanager
def _time_limit(seconds: int) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise _TooSlow

    signal.signal(signal.SIGALRM, ring)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
