"""The one projection: a game and its events as a seat, or a spectator (None), may see them."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from random import Random
from typing import cast

import orjson

from quatro import rules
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
from quatro.model.header import GameOptions
from quatro.model.rounds import RoundResults, summary_of
from quatro.rules import ACTION, CODE, COLOR, EMPTY, NUMBER, TILES, Draws, Event, Move, Sight
from quatro.rules.events import (
    Counted,
    Drew,
    Exchanged,
    Finished,
    HandChanged,
    Placed,
    RoundEnded,
    RoundStarted,
    Swapped,
    Taken,
)
from quatro.views import schemas

EVERY_SEAT = -1  # the viewer of a replay

# Every view shares these, so none may be changed.
TILE_VIEWS: list[schemas.Tile] = [
    {"code": CODE[tile], "color": COLOR[tile], "number": NUMBER[tile], "action": ACTION[tile]}
    for tile in TILES
]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=1024)
def to_timestamp(milliseconds: int) -> schemas.Timestamp:
    moment = _EPOCH + timedelta(milliseconds=milliseconds)
    return schemas.Timestamp(moment.isoformat(timespec="milliseconds")[:-6] + "Z")


@lru_cache(maxsize=512)
def move(legal: Move) -> schemas.Move:
    return cast(schemas.Move, legal.to_dict())


def game_view(
    game: Game, viewer: int | None, stream_key: str | None = None, prefix: str = ""
) -> schemas.Game:
    match, header, turn, result = game.match, game.header, game.turn, game.result
    state = match.round if match else None
    legal = state.legal_moves() if state and turn is not None and turn == viewer else []
    stream = f"{prefix}/v1/games/{game.id}/stream"
    return {
        "id": game.id,
        "version": game.version,
        "status": game.status,
        "round": match.round_number if match else None,
        "turn": turn,
        "phase": state.phase if state and turn is not None else None,
        "opener_chosen_by": header.opener_chosen_by if match else None,
        "board": list(map(_column, (state.board if state else EMPTY).columns)),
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
            for number, seat in header.occupied_seats
        ],
        "you": viewer,
        "hand": _tiles(state.hands[viewer]) if state and viewer is not None else [],
        "legal_moves": list(map(move, legal)),
        "deadline": None if game.deadline is None else to_timestamp(game.deadline),
        "rounds": game.rounds,
        "result": _result(result) if result else None,
        "rematch": header.rematch,
        "rematch_of": header.rematch_of,
        "options": _options(header.options),
        "custom": header.custom,
        "rated": header.rated,
        "commitment": header.commitment,
        "created_at": to_timestamp(header.created_at),
        "stream_url": f"{stream}?key={stream_key}" if stream_key else stream,
        "invited": game.pending_invitees,
        # A private tournament's id is its invitation. Its games are private too.
        "tournament": header.tournament if viewer is not None or header.options.public else None,
    }


def event_views(log: Iterable[LogEntry], viewer: int | None) -> list[schemas.Event]:
    shown = []
    for entry in log:
        # `type` only keeps its place among the keys. Each event fills it in.
        stamp = {"version": entry.version, "type": "", "at": to_timestamp(entry.at)}
        for event in entry.events:
            shown.append(_event(seen_by(event, viewer), cast(schemas.Stamp, stamp)))
    return shown


def seen_by(event: Event, viewer: int | None) -> Event:
    """The event with None for each tile that the viewer may not see."""
    if isinstance(event, HandChanged) and viewer not in (event.seat, EVERY_SEAT):
        return type(event)(seat=event.seat, tiles=[None] * len(event.tiles))
    return event


def bot_sight(game: Game, log: Iterable[LogEntry]) -> tuple[Sight, Random]:
    """For the bot whose turn it is: what it may know, and its own repeatable source of chance.

    `log` goes back at least to `game.round_version`.
    """
    return bot_sight_from_events(game, extend_seen_events([], log, game.turn))


def extend_seen_events(
    seen: list[Event], log: Iterable[LogEntry], viewer: int | None
) -> list[Event]:
    """Adds these versions to what the viewer has seen of the present round."""
    for entry in log:
        for event in entry.events:
            if isinstance(event, RoundStarted):
                seen.clear()
            seen.append(seen_by(event, viewer))
    return seen


def bot_sight_from_events(game: Game, seen: list[Event]) -> tuple[Sight, Random]:
    assert game.match
    state, seat = game.match.round, game.match.round.turn
    known = Sight(
        seat=seat,
        turn=seat,
        board=state.board,
        hand=tuple(state.hands[seat]),
        hand_sizes=tuple(map(len, state.hands)),
        out=state.out,
        owes_swap=state.owes_swap,
        events=seen,
    )
    # Not by version: joins and restarted clocks must not change how a seeded game goes.
    moment = f"bots:{game.match.round_number}:{state.turns_played}:{state.phase}"
    return known, Random(Draws(game.header.seed, label=moment)(1 << 48))


def _event(event: Event, stamp: schemas.Stamp) -> schemas.Event:
    match event:
        case Placed():
            return {
                **stamp,
                "type": "placed",
                "seat": event.seat,
                "tile": TILE_VIEWS[event.tile],
                "column": event.column,
                "row": event.row,
                "pushed_out": None if event.pushed_out is None else TILE_VIEWS[event.pushed_out],
            }
        case Drew():
            return {**_tiles_moved(event, stamp), "type": "drew"}
        case TimedTurnStarted():
            deadline = None if event.deadline is None else to_timestamp(event.deadline)
            return {**stamp, "type": "turn_started", "seat": event.seat, "deadline": deadline}
        case Swapped():
            return {**stamp, "type": "swapped", "seat": event.seat, "columns": event.columns}
        case Exchanged():
            return {**_tiles_moved(event, stamp), "type": "exchanged"}
        case Taken():
            return {**_tiles_moved(event, stamp), "type": "taken"}
        case Joined():
            return {**stamp, "type": "joined", "seat": event.seat, "name": event.name}
        case Left():
            return {**stamp, "type": "left", "seat": event.seat, "reason": event.reason}
        case RoundStarted():
            board = _board(event.board)
            return {**stamp, "type": "round_started", "round": event.number, "board": board}
        case Counted():
            return {
                **stamp,
                "type": "counted",
                "seat": event.seat,
                "tiles": _tiles(event.tiles),
                "points": event.points,
            }
        case RoundEnded():
            board = _board(event.board)
            return {**stamp, "type": "round_ended", **summary_of(event), "board": board}
        case Finished():
            return {**stamp, "type": "finished", "result": _result(event.result)}
        case Declined():
            return {**stamp, "type": "declined", "name": event.name}
        case RematchOffered():
            return {**stamp, "type": "rematch", "game": event.game}
        case RematchDeclined():
            return {**stamp, "type": "rematch_declined", "seat": event.seat}
    raise TypeError(f"A {event.type} event has no view")


def _tiles_moved(event: HandChanged, stamp: schemas.Stamp) -> schemas.TilesMoved:
    known = [TILE_VIEWS[tile] for tile in event.tiles if tile is not None]
    return {**stamp, "seat": event.seat, "count": len(event.tiles), "tiles": known or None}


def _tiles(tiles: Iterable[rules.Tile]) -> list[schemas.Tile]:
    return [TILE_VIEWS[tile] for tile in tiles]


@lru_cache(maxsize=4096)
def _column(stack: bytes) -> list[schemas.Tile]:
    return _tiles(stack)


def _board(columns: Iterable[Iterable[rules.Tile]]) -> schemas.Board:
    return list(map(_tiles, columns))


def _result(result: rules.Result) -> schemas.Result:
    return {"winners": result.winners, "reason": result.reason}


def _options(options: GameOptions) -> schemas.Options:
    return cast(schemas.Options, {**vars(options), "bots": list(options.bots)})


def encode_json(view: object) -> bytes:
    """Any view as JSON."""
    return orjson.dumps(view, default=_as_it_is, option=orjson.OPT_PASSTHROUGH_DATACLASS)


def _as_it_is(value: object) -> orjson.Fragment:
    if not isinstance(value, RoundResults):
        raise TypeError(f"A view cannot hold a {type(value).__name__}")
    return orjson.Fragment(value.json)
