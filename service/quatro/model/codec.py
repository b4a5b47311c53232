"""Converts a game to and from its stored bytes.

Whatever an earlier release wrote must open here. What a newer one wrote is refused, so that no
write can drop a part of it. docs/internals/storage.md describes the layouts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar, cast

import orjson

from quatro.errors import Damaged, TooNew
from quatro.model.events import (
    Declined,
    Joined,
    Left,
    LogEntry,
    RematchDeclined,
    RematchOffered,
    TimedTurnStarted,
)
from quatro.model.game import Game
from quatro.model.header import GameHeader, GameOptions, Seat
from quatro.model.rounds import RoundResults
from quatro.model.webhook import Webhook
from quatro.rules import COLUMNS, Board, Draws, Event, Line, Match, Result, Round, Setup
from quatro.rules.events import (
    Counted,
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

Loaded = TypeVar("Loaded")

# The header's other fields go into `more`, and only when they differ from their defaults.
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
_MORE_DEFAULTS = {
    field.name: field.default
    for field in fields(GameHeader)
    if field.name not in (*_IN_ROSTER, *_NESTED)
}
_OPTION_DEFAULTS = vars(GameOptions())

_EVENT_CLASSES: dict[str, type[Event]] = {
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
        Counted,
        RoundEnded,
        Finished,
        Declined,
        RematchOffered,
        RematchDeclined,
    )
}

_PILE_SEPARATOR = b"\xff"  # No tile is 255.
_DAMAGE_ERRORS = (ValueError, TypeError, LookupError, AttributeError)


class _Play(NamedTuple):
    """The stored field `play`, which is what a move changes. It is a list, in this order."""

    version: int
    updated_at: int
    abandoned: bool
    deadline: int | None
    round_version: int
    match: list[Any] | None


class _Match(NamedTuple):
    """A match and its current round, as stored within `play`. It is a list, in this order."""

    number: int  # The round's number.
    opener: int
    scores: list[int]
    result: list[Any] | None
    piles: str  # The columns, the hands, the bag and a setup's draws, in hex.
    draws: int  # How many random numbers have been drawn from the seed.
    turn: int
    out: list[int]
    owes_swap: bool
    turns: int  # How many turns have been played in this round.
    over: bool
    winner: int | None


def dump_header(header: GameHeader) -> tuple[bytes, bytes]:
    """Serialise a header as the two stored fields `roster` and `more`."""
    roster = {
        "format": FORMAT,
        **{name: getattr(header, name) for name in _IN_ROSTER},
        "options": _without_defaults(header.options, _OPTION_DEFAULTS),
        "setup": header.setup and header.setup.to_dict(),
        "seats": [seat and _dump_seat(seat) for seat in header.seats],
    }
    more = _without_defaults(header, _MORE_DEFAULTS)
    return orjson.dumps(roster), orjson.dumps(more) if more else b""


def dump_play(game: Game) -> bytes:
    """Serialise what a move changes, such as the version and the match, as the field `play`."""
    play = _Play(
        version=game.version,
        updated_at=game.updated_at,
        abandoned=game.abandoned,
        deadline=game.deadline,
        round_version=game.round_version,
        match=list(_dump_match(game.match)) if game.match else None,
    )
    return orjson.dumps(list(play))


def dump_entry(game: Game) -> bytes:
    """Serialise the version that was just added, with its time and events, as a log entry."""
    return orjson.dumps((game.updated_at, game.events), default=list)


def load_game(game_id: str, *, roster: bytes, more: bytes, play: bytes, rounds: bytes) -> Game:
    """Build a game from its four stored fields.

    Raise Damaged if they are malformed, or TooNew if a newer release wrote them.
    """
    try:
        header = load_header(roster, more)
        state = _Play._make(_refuse_extra_values(orjson.loads(play), _Play._fields))
        if not rounds.startswith(b"[") or not rounds.endswith(b"]"):
            raise ValueError("The rounds are no list")
        return Game(
            id=game_id,
            header=header,
            version=state.version,
            updated_at=state.updated_at,
            match=_load_match(header, state.match) if state.match else None,
            abandoned=state.abandoned,
            deadline=state.deadline,
            round_version=state.round_version,
            rounds=RoundResults(rounds),
        )
    except _DAMAGE_ERRORS:
        raise Damaged("game") from None


def load_log(entries: Iterable[bytes], after: int, header: GameHeader) -> list[LogEntry]:
    """Parse stored log entries, the first of which is version `after` + 1.

    Raise Damaged if they are malformed, or TooNew if a newer release wrote them.
    """
    try:
        log = [
            LogEntry(version=version, at=stored[0], events=[*map(_load_event, stored[1])])
            for version, stored in enumerate(map(orjson.loads, entries), after + 1)
        ]
        if header.declines or header.declined_by:
            return [_with_declines(entry, header) for entry in log]
        return log
    except _DAMAGE_ERRORS:
        raise Damaged("game") from None


@lru_cache(maxsize=1024)
def load_header(roster: bytes, more: bytes) -> GameHeader:
    """Build a header from the stored fields `roster` and `more`. The result is cached.

    Raise TooNew if a newer release wrote them.
    """
    stored = orjson.loads(roster)
    if stored.pop("format") > FORMAT:
        raise TooNew("game")
    if missing := set(_IN_ROSTER) - stored.keys():
        raise KeyError(missing)
    stored |= orjson.loads(more or b"{}")
    options, setup, seats = (stored.pop(name) for name in _NESTED)
    return load_dataclass(
        GameHeader,
        {
            **stored,
            "options": load_dataclass(
                GameOptions, {**options, "bots": tuple(options.get("bots", ()))}
            ),
            "setup": setup and Setup.from_dict(setup),
            "seats": tuple(seat and _load_seat(seat) for seat in seats),
        },
    )


def load_dataclass(kind: type[Loaded], stored: dict[str, Any], record: str = "game") -> Loaded:
    """Build a dataclass from its stored fields. Raise TooNew at one that this release lacks.

    `record` names what is being loaded, for that error.
    """
    if not _field_names(cast(Any, kind)).issuperset(stored):
        raise TooNew(record)
    return kind(**stored)


@cache
def _field_names(kind: Any) -> frozenset[str]:
    """Return the names of a dataclass's fields."""
    return frozenset(field.name for field in fields(kind))


def _refuse_extra_values(values: list[Any], names: Sequence[str]) -> list[Any]:
    """Return `values`, or raise TooNew if there are more than this release has `names` for."""
    if len(values) > len(names):
        raise TooNew("game")
    return values


def _without_defaults(record: object, defaults: dict[str, Any]) -> dict[str, Any]:
    """Return those of a record's fields that `defaults` names and that differ from it."""
    return {
        name: value
        for name, default in defaults.items()
        if (value := getattr(record, name)) != default
    }


def _with_declines(entry: LogEntry, header: GameHeader) -> LogEntry:
    """Return a log entry with the declines that releases before 3.0.0 kept only in the header."""
    missing: list[Event] = [
        RematchDeclined(seat=seat) for version, seat in header.declines if version == entry.version
    ]
    types = {type(event) for event in entry.events}
    if header.declined_by and Finished in types and Declined not in types:
        missing.append(Declined(name=header.declined_by))
    return entry._replace(events=[*missing, *entry.events])


def _dump_seat(seat: Seat) -> dict[str, Any]:
    """Return a seat's fields for storing, leaving out those that are None."""
    stored = {**vars(seat), "webhook": seat.webhook and seat.webhook.to_stored()}
    return {name: value for name, value in stored.items() if value is not None}


def _load_seat(stored: dict[str, Any]) -> Seat:
    """Build a seat, and its webhook if it has one, from its stored fields."""
    if "webhook" in stored:
        webhook = Webhook.from_stored(stored["webhook"], "game")
        # Release 2.0 stored a whole copy of a player's webhook. A seat's own one is also sealed.
        is_copy = "player" in stored and "sealed_webhook" not in stored and not webhook.given_up
        stored["webhook"] = webhook.as_link() if is_copy else webhook
    return load_dataclass(Seat, stored)


def _dump_match(match: Match) -> _Match:
    """Convert a match and its current round to their stored form."""
    state = match.round
    piles = (*state.board.columns, *map(bytes, (*state.hands, state.bag, state.setup_draws)))
    return _Match(
        number=match.round_number,
        opener=match.opener,
        scores=match.scores,
        result=list(match.result) if match.result else None,
        piles=_PILE_SEPARATOR.join(piles).hex(),
        draws=cast(Draws, state.chance).count,
        turn=state.turn,
        out=sorted(state.out),
        owes_swap=state.owes_swap,
        turns=state.turns_played,
        over=state.over,
        winner=state.winner,
    )


def _load_match(header: GameHeader, values: list[Any]) -> Match:
    """Build a match from its stored list. The header supplies the seed and the options."""
    stored = _Match._make(_refuse_extra_values(values, _Match._fields))
    piles = bytes.fromhex(stored.piles).split(_PILE_SEPARATOR)
    *hands, bag, setup_draws = map(list, piles[COLUMNS:])
    state = Round(
        board=Board.from_columns(piles[:COLUMNS]),
        hands=hands,
        bag=bag,
        turn=stored.turn,
        chance=Draws(header.seed, stored.draws),
        out=frozenset(stored.out),
        setup_draws=setup_draws,
        owes_swap=stored.owes_swap,
        turns_played=stored.turns,
        over=stored.over,
        winner=stored.winner,
    )
    return Match(
        options=header.match_options,
        round=state,
        opener=stored.opener,
        scores=stored.scores,
        round_number=stored.number,
        result=Result._make(stored.result) if stored.result else None,
    )


def _load_event(stored: list[Any]) -> Event:
    """Build an event from its stored list. Raise TooNew if its type is unknown."""
    kind = _EVENT_CLASSES.get(stored[0])
    if kind is None:
        # Leaving the event out would make a gap, and showing it might reveal a secret.
        raise TooNew("game")
    event = kind.restore(stored)
    if isinstance(event, Finished):
        return Finished(result=Result._make(event.result))
    if isinstance(event, RoundEnded) and event.line:
        line = Line._make(event.line)
        return RoundEnded(winner=event.winner, points=event.points, line=line, board=event.board)
    return event
