"""Builds a replay, which is a finished game with every secret in it.

A log can be long, so a Replay or an Update can also be encoded in chunks, from one batch of log
entries at a time.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

from quatro.model.events import LogEntry
from quatro.model.game import Game
from quatro.views import projection, schemas
from quatro.views.projection import EVERY_SEAT, encode_json

FORMAT = 1
EVENTS_AFTER_THE_END = ("rematch", "rematch_declined")  # A replay stops at `finished`.


def build_replay(game: Game, log: Iterable[LogEntry]) -> schemas.Replay:
    """Return the API's Replay of a game and its log. Raise a Refusal if the game is not over."""
    game.check_finished("its replay")
    header, view = game.header, projection.game_view(game, None)
    assert view["result"]
    events = replay_events(log)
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


def replay_events(log: Iterable[LogEntry]) -> list[schemas.Event]:
    """Return the log's events as a replay shows them: with every secret, and none after the end."""
    events = projection.event_views(log, EVERY_SEAT)
    return [event for event in events if event["type"] not in EVENTS_AFTER_THE_END]


def replay_steps(
    events: Iterable[schemas.Event], started: bool = False
) -> Iterator[schemas.ReplayStep]:
    """Yield a replay's step for each move, and for each seat that left during play.

    `started` says that the first round began before these events.
    """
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
    """Return the replay as chunks of JSON, reading the log one batch of entries at a time.

    Joined together, the chunks are what `build_replay` gives.
    """
    moves, events, started = [], [], False
    for batch in log:
        batch_events = replay_events(batch)
        events.append(encode_json(batch_events))
        moves.append(encode_json(list(replay_steps(batch_events, started))))
        started = started or any(event["type"] == "round_started" for event in batch_events)
    return list(_encode_in_chunks(build_replay(game, []), moves=moves, events=events))


def encode_update(game: schemas.Game, log: Iterable[Sequence[LogEntry]]) -> list[bytes]:
    """Return an Update, which is these log entries' events and then the game, as chunks of JSON."""
    events = [encode_json(projection.event_views(batch, game["you"])) for batch in log]
    view: schemas.Update = {"events": [], "game": game}
    return list(_encode_in_chunks(view, events=events))


def _encode_in_chunks(view: Mapping[str, object], **long_lists: list[bytes]) -> Iterator[bytes]:
    """Yield a view as chunks of one JSON object.

    Each keyword replaces the view's list of that name, and gives its items as several arrays that
    are already encoded.
    """
    separator = b"{"
    for name, value in view.items():
        yield separator + encode_json(name) + b":"
        if name in long_lists:
            yield from _join_json_arrays(long_lists[name])
        else:
            yield encode_json(value)
        separator = b","
    yield b"}"


def _join_json_arrays(arrays: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the chunks of one JSON array that has the items of all these encoded arrays."""
    yield b"["
    separator = b""
    for array in arrays:
        if items := array[1:-1]:
            yield separator + items
            separator = b","
    yield b"]"
