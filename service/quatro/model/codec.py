"""A table as stored bytes. Whatever any release wrote must open here, and be written back whole.

docs/storage.md describes the layouts.
"""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import lru_cache
from typing import Any, NamedTuple, cast

import orjson

from quatro.errors import Damaged, TooNew
from quatro.model.events import (
    Declined,
    Entry,
    Joined,
    Left,
    RematchDeclined,
    RematchOffered,
    TimedTurnStarted,
)
from quatro.model.header import Growing, Header, Options, Seat
from quatro.model.rounds import Rounds
from quatro.model.table import Table
from quatro.rules import COLUMNS, Board, Draws, Event, Line, Match, Result, Round, Setup
from quatro.rules.events import (
    Drew,
    Exchanged,
    Finished,
    Placed,
    RoundEnded,
    RoundStarted,
    Swapped,
    Taken,
)

FORMAT = 1

# Release 1.0 erases any other key of `roster`, so the header's other fields go into `more`.
_IN_ROSTER = (
    "created_at",
    "seed",
    "salt",
    "client",
    "custom",
    "reserved",
    "rated",
    "counted",
    "opener",
    "rematch",
    "rematch_of",
)
_NESTED = ("options", "setup", "seats")
_IN_MORE = {
    field.name: field.default
    for field in fields(Header)
    if field.name not in (*_IN_ROSTER, *_NESTED, "unknown", "unknown_more")
}

_EVENTS: dict[str, type[Event]] = {
    kind.type: kind
    for kind in (
        Joined,
        Left,
        RoundStarted,
        TimedTurnStarted,
        Placed,
        Swapped,
        Drew,
        Exchanged,
        Taken,
        RoundEnded,
        Finished,
        RematchOffered,
    )
}

_BETWEEN_PILES = b"\xff"  # no tile is 255
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError)


class _Play(NamedTuple):
    """Stored as a list, in this order."""

    version: int
    updated_at: int
    abandoned: bool
    deadline: int | None
    round_version: int
    match: list[Any] | None


class _Match(NamedTuple):
    """Stored as a list, in this order."""

    number: int
    opener: int
    scores: list[int]
    result: list[Any] | None
    piles: str  # in hex: the columns, the hands, the bag and a setup's draws
    draws: int
    turn: int
    out: list[int]
    owes_swap: bool
    turns: int
    over: bool
    winner: int | None


_PLAY_SIZE, _MATCH_SIZE = len(_Play._fields), len(_Match._fields)


def dump_header(header: Header) -> tuple[bytes, bytes]:
    """The fields `roster` and `more`."""
    roster = {
        "format": FORMAT,
        **{name: getattr(header, name) for name in _IN_ROSTER},
        "options": _dump_growing(header.options),
        "setup": header.setup and header.setup.to_dict(),
        "seats": [seat and _dump_seat(seat) for seat in header.seats],
        **header.unknown,
    }
    more = dict(header.unknown_more)
    for name, default in _IN_MORE.items():
        if (value := getattr(header, name)) != default:
            more[name] = value
    return orjson.dumps(roster), orjson.dumps(more) if more else b""


def dump_play(table: Table) -> bytes:
    play = _Play(
        version=table.version,
        updated_at=table.updated_at,
        abandoned=table.abandoned,
        deadline=table.deadline,
        round_version=table.round_version,
        match=[*_dump_match(table.match), *table.unknown_match] if table.match else None,
    )
    return orjson.dumps([*play, *table.unknown_play])


def dump_entry(table: Table) -> bytes:
    events = table.events
    if table.header.declines or table.header.declined_by:
        # Release 1.0 fails at an event that it does not know, so the header keeps these two.
        events = [event for event in events if not isinstance(event, Declined | RematchDeclined)]
    return orjson.dumps((table.updated_at, events), default=list)


def load(game_id: str, *, roster: bytes, more: bytes, play: bytes, rounds: bytes) -> Table:
    """Raises Unreadable."""
    try:
        header = load_header(roster, more)
        stored = orjson.loads(play)
        state = _Play._make(stored[:_PLAY_SIZE])
        if not rounds.startswith(b"[") or not rounds.endswith(b"]"):
            raise ValueError("The rounds are no list")
        return Table(
            id=game_id,
            header=header,
            version=state.version,
            updated_at=state.updated_at,
            match=_load_match(header, state.match) if state.match else None,
            abandoned=state.abandoned,
            deadline=state.deadline,
            round_version=state.round_version,
            rounds=Rounds(rounds),
            unknown_play=stored[_PLAY_SIZE:],
            unknown_match=state.match[_MATCH_SIZE:] if state.match else (),
        )
    except _DAMAGE:
        raise Damaged("game") from None


def load_log(entries: Iterable[bytes], after: int, header: Header) -> list[Entry]:
    """Raises Unreadable."""
    try:
        log = [
            Entry(version=version, at=stored[0], events=[*map(_load_event, stored[1])])
            for version, stored in enumerate(map(orjson.loads, entries), after + 1)
        ]
        if header.declines or header.declined_by:
            return [_with_declines(entry, header) for entry in log]
        return log
    except _DAMAGE:
        raise Damaged("game") from None


@lru_cache(maxsize=1024)
def load_header(roster: bytes, more: bytes) -> Header:
    stored = orjson.loads(roster)
    if stored.pop("format") > FORMAT:
        raise TooNew("game")
    others = orjson.loads(more or b"{}")
    values = {name: stored.pop(name) for name in _IN_ROSTER}
    values |= {name: others.pop(name) for name in _IN_MORE if name in others}
    options, setup, seats = (stored.pop(name) for name in _NESTED)
    return Header(
        **values,
        options=Options(**_sorted_out(Options, {**options, "bots": tuple(options["bots"])})),
        setup=setup and Setup.from_dict(setup),
        seats=tuple(seat and Seat(**_sorted_out(Seat, seat)) for seat in seats),
        unknown=stored,
        unknown_more=others,
    )


def _with_declines(entry: Entry, header: Header) -> Entry:
    kept: list[Event] = [
        RematchDeclined(seat=seat) for version, seat in header.declines if version == entry.version
    ]
    if header.declined_by and any(isinstance(event, Finished) for event in entry.events):
        kept.append(Declined(name=header.declined_by))
    return entry._replace(events=[*kept, *entry.events])


def _sorted_out(kind: type[Growing], stored: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that make a `kind` of what was stored."""
    known = kind.__dataclass_fields__.keys() - {"unknown"}
    return {
        **{name: value for name, value in stored.items() if name in known},
        "unknown": {name: value for name, value in stored.items() if name not in known},
    }


def _dump_growing(value: Growing) -> dict[str, Any]:
    known = {name: inner for name, inner in vars(value).items() if name != "unknown"}
    return {**known, **value.unknown}


def _dump_seat(seat: Seat) -> dict[str, Any]:
    stored = _dump_growing(seat).items()
    return {name: value for name, value in stored if value is not None or name in seat.unknown}


def _dump_match(match: Match) -> _Match:
    state = match.round
    piles = (*state.board.columns, *map(bytes, (*state.hands, state.bag, state.stacked)))
    return _Match(
        number=match.number,
        opener=match.opener,
        scores=match.scores,
        result=list(match.result) if match.result else None,
        piles=_BETWEEN_PILES.join(piles).hex(),
        draws=cast(Draws, state.chance).count,
        turn=state.turn,
        out=sorted(state.out),
        owes_swap=state.owes_swap,
        turns=state.turns,
        over=state.over,
        winner=state.winner,
    )


def _load_match(header: Header, values: list[Any]) -> Match:
    stored = _Match._make(values[:_MATCH_SIZE])
    piles = bytes.fromhex(stored.piles).split(_BETWEEN_PILES)
    *hands, bag, stacked = map(list, piles[COLUMNS:])
    state = Round(
        board=Board.of(piles[:COLUMNS]),
        hands=hands,
        bag=bag,
        turn=stored.turn,
        chance=Draws(header.seed, stored.draws),
        out=frozenset(stored.out),
        stacked=stacked,
        owes_swap=stored.owes_swap,
        turns=stored.turns,
        over=stored.over,
        winner=stored.winner,
    )
    return Match(
        terms=header.terms,
        round=state,
        opener=stored.opener,
        scores=stored.scores,
        number=stored.number,
        result=Result._make(stored.result) if stored.result else None,
    )


def _load_event(stored: list[Any]) -> Event:
    kind = _EVENTS.get(stored[0])
    if kind is None:
        raise TooNew("game")  # to leave it out would be a gap, and to show it might tell a secret
    event = kind.restore(stored)
    if isinstance(event, Finished):
        return Finished(result=Result._make(event.result))
    if isinstance(event, RoundEnded) and event.line:
        line = Line._make(event.line)
        return RoundEnded(winner=event.winner, points=event.points, line=line, board=event.board)
    return event
