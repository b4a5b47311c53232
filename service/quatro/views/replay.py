"""A finished game with every secret in it.

A log can be long, so a Replay or an Update is also made in pieces, from a stretch at a time.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

from quatro.model.events import LogEntry
from quatro.model.game import Game
from quatro.views import projection, schemas
from quatro.views.projection import EVERY_SEAT, encode_json

FORMAT = 1
AFTER_THE_END = ("rematch", "rematch_declined")  # a replay stops at `finished`


def build_replay(game: Game, log: Iterable[LogEntry]) -> schemas.Replay:
    game.check_finished("its replay")
    header, view = game.header, projection.game_view(game, None)
    assert view["result"]
    events = events_in(log)
    return {
        "format": FORMAT,
        "id": view["id"],
        "custom": view["custom"],
        "commitment": view["commitment"],
        "options": view["options"],
        "seats": view["seats"],
        "rounds": view["rounds"],
        "result": view["result"],
        "seed": header.seed,
        "setup": cast(schemas.Setup, header.setup.to_dict()) if header.setup else None,
        "opener": header.opener,
        "moves": list(replay_steps(events)),
        "events": events,
        "opener_chosen_by": view["opener_chosen_by"],
        "rated": view["rated"],
        "rematch_of": view["rematch_of"],
        "tournament": view["tournament"],
    }


def events_in(log: Iterable[LogEntry]) -> list[schemas.Event]:
    events = projection.event_views(log, EVERY_SEAT)
    return [event for event in events if event["type"] not in AFTER_THE_END]


def replay_steps(
    events: Iterable[schemas.Event], started: bool = False
) -> Iterator[schemas.ReplayStep]:
    """`started` says that the first round began before these events."""
    for event in events:
        move: schemas.Move
        if event["type"] == "placed":
            move = {"type": "place", "tile": event["tile"]["code"], "column": event["column"]}
        elif event["type"] == "swapped":
            move = {"type": "swap", "columns": event["columns"]}
        elif event["type"] == "exchanged" and event["tiles"]:
            move = {"type": "exchange", "tile": event["tiles"][0]["code"]}
        elif event["type"] == "left" and started:
            reason = event["reason"]
            yield {"version": event["version"], "seat": event["seat"], "move": None, "left": reason}
            continue
        else:
            started = started or event["type"] == "round_started"
            continue
        yield {"version": event["version"], "seat": event["seat"], "move": move, "left": None}


def encode_replay(game: Game, log: Iterable[Sequence[LogEntry]]) -> list[bytes]:
    """What `build_replay` gives, as pieces of JSON."""
    moves, events, started = [], [], False
    for stretch in log:
        shown = events_in(stretch)
        events.append(encode_json(shown))
        moves.append(encode_json(list(replay_steps(shown, started))))
        started = started or any(event["type"] == "round_started" for event in shown)
    return list(_in_pieces(build_replay(game, []), moves=moves, events=events))


def encode_update(game: schemas.Game, log: Iterable[Sequence[LogEntry]]) -> list[bytes]:
    """An Update, as pieces of JSON."""
    events = [encode_json(projection.event_views(stretch, game["you"])) for stretch in log]
    view: schemas.Update = {"events": [], "game": game}
    return list(_in_pieces(view, events=events))


def _in_pieces(view: Mapping[str, object], **long_lists: list[bytes]) -> Iterator[bytes]:
    """The view as JSON. Each of its long lists is given apart, as several JSON arrays."""
    separator = b"{"
    for name, value in view.items():
        yield separator + encode_json(name) + b":"
        if name in long_lists:
            yield from _as_one_array(long_lists[name])
        else:
            yield encode_json(value)
        separator = b","
    yield b"}"


def _as_one_array(arrays: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    separator = b""
    for array in arrays:
        if items := array[1:-1]:
            yield separator + items
            separator = b","
    yield b"]"
