"""A table as stored bytes. Whatever any release wrote must still open here."""

from functools import lru_cache
from typing import Any, cast

import orjson

from quatro.refusal import Refusal
from quatro.rules import Board, Draws, Match, Result, Round, Setup
from quatro.table.header import Header, Options, Seat
from quatro.table.table import Table
from quatro.table.view import Entry

FORMAT = 1

_HEADER = (
    *("created_at", "seed", "salt", "client", "custom", "reserved", "rated", "counted"),
    *("opener", "rematch", "rematch_of"),
)


def dump_header(header: Header) -> bytes:
    return orjson.dumps(
        {
            "format": FORMAT,
            **{name: getattr(header, name) for name in _HEADER},
            "options": header.options,
            "setup": header.setup and header.setup.to_dict(),
            "seats": [
                seat and {name: value for name, value in vars(seat).items() if value is not None}
                for seat in header.seats
            ],
        }
    )


def dump_play(table: Table) -> bytes:
    head = (table.version, table.updated_at, table.abandoned, table.deadline, table.round_version)
    return orjson.dumps((*head, table.match and _dump_match(table.match)))


def dump_entry(table: Table) -> bytes:
    return orjson.dumps((table.updated_at, table.events))


def load(game_id: str, header_bytes: bytes, play: bytes, rounds: bytes) -> Table:
    header = _load_header(header_bytes)
    version, updated_at, abandoned, deadline, round_version, stored = orjson.loads(play)
    match = stored and _load_match(header, stored)
    return Table(
        game_id, header, version, updated_at, match, abandoned, deadline, round_version, rounds
    )


def load_log(entries: list[bytes], after: int) -> list[Entry]:
    loaded = enumerate(map(orjson.loads, entries), after + 1)
    return [(version, at, events) for version, (at, events) in loaded]


@lru_cache(maxsize=1024)
def _load_header(stored: bytes) -> Header:
    record = orjson.loads(stored)
    if record["format"] > FORMAT:
        raise Refusal("unavailable", "A newer release wrote this game; try again", retry_after=5)
    return Header(
        **{name: record[name] for name in _HEADER},
        options=Options(**{**record["options"], "bots": tuple(record["options"]["bots"])}),
        setup=record["setup"] and Setup.from_dict(record["setup"]),
        seats=tuple(seat and Seat(**seat) for seat in record["seats"]),
    )


def _dump_match(match: Match) -> tuple[Any, ...]:
    state = match.round
    # No tile is 255, so that byte can part the columns, the hands, the bag and a setup's draws.
    piles = (*state.board.columns, *map(bytes, (*state.hands, state.bag, state.stacked)))
    return (
        *(match.number, match.opener, match.scores, match.result and [*match.result]),
        *(b"\xff".join(piles).hex(), cast(Draws, state.chance).count, state.turn),
        *(sorted(state.out), state.owes_swap, state.turns, state.over, state.winner),
    )


def _load_match(header: Header, stored: list[Any]) -> Match:
    number, opener, scores, result, tiles, draws, turn, out, owes_swap, turns, over, winner = stored
    piles = bytes.fromhex(tiles).split(b"\xff")
    *hands, bag, stacked = map(list, piles[7:])
    state = Round(
        *(Board.of(piles[:7]), hands, bag, turn, Draws(header.seed, draws), frozenset(out)),
        *(stacked, owes_swap, turns, over, winner),
    )
    return Match(header.terms, state, opener, scores, number, result and Result(*result))
