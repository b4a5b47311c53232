"""Builds the views of a game and its events that a seat or a spectator may see.

This is the one place that decides what is hidden. A `viewer` is a seat's number, or None for a
spectator.
"""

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
from quatro.model.rounds import RoundResults, to_round_result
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

EVERY_SEAT = -1  # This viewer sees every hand, as a replay does.

# Every view shares these dicts, so none of them may be changed.
TILE_VIEWS: list[schemas.Tile] = [
    {"code": CODE[tile], "color": COLOR[tile], "number": NUMBER[tile], "action": ACTION[tile]}
    for tile in TILES
]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=1024)
def to_timestamp(milliseconds: int) -> schemas.Timestamp:
    """Format milliseconds since the epoch in ISO 8601, as in 2025-01-31T12:00:00.000Z."""
    moment = _EPOCH + timedelta(milliseconds=milliseconds)
    return schemas.Timestamp(moment.isoformat(timespec="milliseconds")[:-6] + "Z")


@lru_cache(maxsize=512)
def move_view(move: Move) -> schemas.Move:
    """Return a move as the API shows it. The dict is cached, so it must not be changed."""
    return cast(schemas.Move, move.to_dict())


def game_view(
    game: Game, viewer: int | None, stream_key: str | None = None, prefix: str = ""
) -> schemas.Game:
    """Return the API's Game as `viewer` may see it, with only that seat's hand and moves.

    `stream_key` and `prefix`, the path that the service is under, go into its `stream_url`.
    """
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
        "board": list(map(_column_view, (state.board if state else EMPTY).columns)),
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
        "hand": _tile_views(state.hands[viewer]) if state and viewer is not None else [],
        "legal_moves": list(map(move_view, legal)),
        "deadline": None if game.deadline is None else to_timestamp(game.deadline),
        "rounds": game.rounds,
        "result": _result_view(result) if result else None,
        "rematch": header.rematch,
        "rematch_of": header.rematch_of,
        "options": _options_view(header.options),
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
    """Return the events of these log entries as the API shows them to `viewer`."""
    views = []
    for entry in log:
        # The empty `type` only holds its place among the keys. Each event fills it in.
        stamp = {"version": entry.version, "type": "", "at": to_timestamp(entry.at)}
        for event in entry.events:
            views.append(_event_view(hide_secrets(event, viewer), cast(schemas.Stamp, stamp)))
    return views


def hide_secrets(event: Event, viewer: int | None) -> Event:
    """Return the event with None for each tile that the viewer may not see."""
    if isinstance(event, HandChanged) and viewer not in (event.seat, EVERY_SEAT):
        return type(event)(seat=event.seat, tiles=[None] * len(event.tiles))
    return event


def bot_sight(game: Game, log: Iterable[LogEntry]) -> tuple[Sight, Random]:
    """Return what the bot to move may know, and its own repeatable source of chance.

    `log` must go back at least to `game.round_version`.
    """
    return bot_sight_from_events(game, extend_seen_events([], log, game.turn))


def extend_seen_events(
    seen: list[Event], log: Iterable[LogEntry], viewer: int | None
) -> list[Event]:
    """Append the log's events to `seen`, as the viewer may see them, and return `seen`.

    The list is cleared when a round starts, so it holds only the current round.
    """
    for entry in log:
        for event in entry.events:
            if isinstance(event, RoundStarted):
                seen.clear()
            seen.append(hide_secrets(event, viewer))
    return seen


def bot_sight_from_events(game: Game, seen: list[Event]) -> tuple[Sight, Random]:
    """Return what the bot to move may know, and its own repeatable source of chance.

    `seen` has this round's events as that seat saw them, from `extend_seen_events`.
    """
    assert game.match
    state, seat = game.match.round, game.match.round.turn
    sight = Sight(
        seat=seat,
        turn=seat,
        board=state.board,
        hand=tuple(state.hands[seat]),
        hand_sizes=tuple(map(len, state.hands)),
        out=state.out,
        owes_swap=state.owes_swap,
        events=seen,
    )
    # The label leaves out the version, because joins and restarted clocks must not change how a
    # seeded game goes.
    label = f"bots:{game.match.round_number}:{state.turns_played}:{state.phase}"
    return sight, Random(Draws(game.header.seed, label=label)(1 << 48))


def _event_view(event: Event, stamp: schemas.Stamp) -> schemas.Event:
    """Return one event as the API shows it, with the version and time in `stamp`.

    Its secrets must already have been hidden.
    """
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
            return {**_tiles_moved_view(event, stamp), "type": "drew"}
        case TimedTurnStarted():
            deadline = None if event.deadline is None else to_timestamp(event.deadline)
            return {**stamp, "type": "turn_started", "seat": event.seat, "deadline": deadline}
        case Swapped():
            return {**stamp, "type": "swapped", "seat": event.seat, "columns": event.columns}
        case Exchanged():
            return {**_tiles_moved_view(event, stamp), "type": "exchanged"}
        case Taken():
            return {**_tiles_moved_view(event, stamp), "type": "taken"}
        case Joined():
            return {**stamp, "type": "joined", "seat": event.seat, "name": event.name}
        case Left():
            return {**stamp, "type": "left", "seat": event.seat, "reason": event.reason}
        case RoundStarted():
            board = _board_view(event.board)
            return {**stamp, "type": "round_started", "round": event.number, "board": board}
        case Counted():
            return {
                **stamp,
                "type": "counted",
                "seat": event.seat,
                "tiles": _tile_views(event.tiles),
                "points": event.points,
            }
        case RoundEnded():
            board = _board_view(event.board)
            return {**stamp, "type": "round_ended", **to_round_result(event), "board": board}
        case Finished():
            return {**stamp, "type": "finished", "result": _result_view(event.result)}
        case Declined():
            return {**stamp, "type": "declined", "name": event.name}
        case RematchOffered():
            return {**stamp, "type": "rematch", "game": event.game}
        case RematchDeclined():
            return {**stamp, "type": "rematch_declined", "seat": event.seat}
    raise TypeError(f"A {event.type} event has no view")


def _tiles_moved_view(event: HandChanged, stamp: schemas.Stamp) -> schemas.TilesMoved:
    """Return the fields that `drew`, `exchanged` and `taken` share. Hidden tiles give None."""
    visible = [TILE_VIEWS[tile] for tile in event.tiles if tile is not None]
    return {**stamp, "seat": event.seat, "count": len(event.tiles), "tiles": visible or None}


def _tile_views(tiles: Iterable[rules.Tile]) -> list[schemas.Tile]:
    """Return these tiles as the API shows them."""
    return [TILE_VIEWS[tile] for tile in tiles]


@lru_cache(maxsize=4096)
def _column_view(stack: bytes) -> list[schemas.Tile]:
    """Return one column's tiles as the API shows them. The list is cached and shared."""
    return _tile_views(stack)


def _board_view(columns: Iterable[Iterable[rules.Tile]]) -> schemas.Board:
    """Return a board's columns of tiles as the API shows them."""
    return list(map(_tile_views, columns))


def _result_view(result: rules.Result) -> schemas.Result:
    """Return a game's result as the API shows it."""
    return {"winners": result.winners, "reason": result.reason}


def _options_view(options: GameOptions) -> schemas.Options:
    """Return a game's options as the API shows them."""
    return cast(schemas.Options, {**vars(options), "bots": list(options.bots)})


def encode_json(view: object) -> bytes:
    """Serialise any view as JSON."""
    return orjson.dumps(view, default=_embed_round_results, option=orjson.OPT_PASSTHROUGH_DATACLASS)


def _embed_round_results(value: object) -> orjson.Fragment:
    """Give orjson the ready-made JSON of a RoundResults. Raise TypeError for any other value."""
    if not isinstance(value, RoundResults):
        raise TypeError(f"A view cannot hold a {type(value).__name__}")
    return orjson.Fragment(value.json)
