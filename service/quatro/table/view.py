"""The one projection: a game and its events as a seat, or a spectator (None), may see them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from random import Random
from typing import Any, TypeAlias

import orjson

from quatro.rules import EMPTY, EXCHANGES, PLACES, SWAPS, TILES, Draws, Event, Round, Sight
from quatro.table.events import TILE, seen_by, shown, timestamp
from quatro.table.table import Table

View: TypeAlias = dict[str, Any]
"""Ready for `orjson.dumps`. Parts of it are JSON already: `plain` makes them readable."""
Entry: TypeAlias = tuple[int, int, Sequence[Event]]
"""A version, its time and its events."""


def _ready(value: object) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(value))


_TILE = [_ready(tile) for tile in TILE]
_PLACES = [[_ready(move.to_dict()) for move in moves] for moves in PLACES]
_EXCHANGES = [_ready(move.to_dict()) for move in EXCHANGES]
_SWAPS = [_ready(move.to_dict()) for move in SWAPS]
_created = lru_cache(maxsize=1024)(timestamp)


@lru_cache(maxsize=4096)
def _column(stack: bytes) -> orjson.Fragment:
    return _ready([_TILE[tile] for tile in stack])


def game(table: Table, viewer: int | None, stream_key: str | None = None) -> View:
    match, header, turn, result = table.match, table.header, table.turn, table.result
    state = match.round if match else None
    stream = f"/v1/games/{table.id}/stream"
    return {
        "id": table.id,
        "version": table.version,
        "status": table.status,
        "round": match.number if match else None,
        "turn": turn,
        "phase": state.phase if state and turn is not None else None,
        "board": [_column(stack) for stack in (state.board if state else EMPTY).columns],
        "bag": state.bag_size if state else len(TILES),
        "seats": [
            {
                "seat": number,
                "name": seat.name,
                "bot": seat.bot,
                "player": seat.player,
                "tiles": len(state.hands[number]) if state else 0,
                "score": match.scores[number] if match else 0,
                "out": number in state.out if state else False,
            }
            for number, seat in header.taken
        ],
        "you": viewer,
        "hand": [_TILE[t] for t in state.hands[viewer]] if state and viewer is not None else [],
        "legal_moves": _legal_moves(state) if state and turn is not None and turn == viewer else [],
        "deadline": timestamp(table.deadline),
        "rounds": orjson.Fragment(table.rounds),
        "result": result and result._asdict(),
        "rematch": header.rematch,
        "rematch_of": header.rematch_of,
        "options": header.options,
        "custom": header.custom,
        "rated": header.rated,
        "commitment": header.commitment,
        "created_at": _created(header.created_at),
        "stream_url": f"{stream}?key={stream_key}" if stream_key else stream,
    }


def events(log: Iterable[Entry], viewer: int | None) -> list[View]:
    return [shown(event, version, at, viewer) for version, at, entry in log for event in entry]


def plain(view: View) -> View:
    readable: View = orjson.loads(orjson.dumps(view))
    return readable


def _legal_moves(state: Round) -> list[orjson.Fragment]:
    if state.owes_swap:
        return _SWAPS
    hand, fits = state.hands[state.turn], state.board.fits
    places = [_PLACES[tile][column] for tile in hand for column in fits(tile)]
    return places or [_EXCHANGES[tile] for tile in hand]


def sight(table: Table, log: Iterable[Entry]) -> tuple[Sight, Random]:
    """For the bot whose turn it is: what it may know, and its own repeatable source of chance.

    `log` goes back at least to `table.round_version`.
    """
    assert table.match
    state, seat = table.match.round, table.match.round.turn
    seen = [seen_by(event, seat) for _, _, entry in log for event in entry]
    start = max(index for index, event in enumerate(seen) if event[0] == "round_started")
    known = Sight(
        *(seat, seat, state.board, tuple(state.hands[seat]), tuple(map(len, state.hands))),
        *(state.out, state.owes_swap, seen[start:]),
    )
    # Not by version: joins and restarted clocks must not change how a seeded game goes.
    moment = f"bots:{table.match.number}:{state.turns}:{state.phase}"
    return known, Random(Draws(table.header.seed, label=moment)(1 << 48))
