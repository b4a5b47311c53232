"""A finished game with every secret in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

from quatro.model.events import Entry
from quatro.model.table import Table
from quatro.views import projection, schemas
from quatro.views.projection import EVERY_SEAT, encode

FORMAT = 1
AFTER_THE_END = ("rematch", "rematch_declined")  # a replay stops at `finished`


def build(table: Table, log: Iterable[Entry]) -> schemas.Replay:
    table.check_finished("its replay")
    header, game = table.header, projection.game(table, None)
    assert game["result"]
    events = events_in(log)
    return {
        "format": FORMAT,
        "id": game["id"],
        "custom": game["custom"],
        "commitment": game["commitment"],
        "options": game["options"],
        "seats": game["seats"],
        "rounds": game["rounds"],
        "result": game["result"],
        "seed": header.seed,
        "setup": cast(schemas.Setup, header.setup.to_dict()) if header.setup else None,
        "opener": header.opener,
        "moves": list(steps_in(events)),
        "events": events,
    }


def events_in(log: Iterable[Entry]) -> list[schemas.Event]:
    events = projection.events(log, EVERY_SEAT)
    return [event for event in events if event["type"] not in AFTER_THE_END]


def steps_in(
    events: Iterable[schemas.Event], started: bool = False
) -> Iterator[schemas.ReplayStep]:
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


def update(game: schemas.Game, log: Iterable[Sequence[Entry]]) -> list[bytes]:
    events = [encode(projection.events(stretch, game["you"])) for stretch in log]
    rest: schemas.Update = {"events": [], "game": game}
    return [*_filled(rest, events=events)]


def whole_replay(table: Table, log: Iterable[Sequence[Entry]]) -> list[bytes]:
    moves, events, started = [], [], False
    for stretch in log:
        shown = events_in(stretch)
        events.append(encode(shown))
        moves.append(encode([*steps_in(shown, started)]))
        started = started or any(event["type"] == "round_started" for event in shown)
    return [*_filled(build(table, []), moves=moves, events=events)]


def _filled(view: Mapping[str, object], **lists: list[bytes]) -> Iterator[bytes]:
    """The view, with each of those lists made up of encoded lists."""
    for place, (name, value) in enumerate(view.items()):
        yield b'%s"%s":' % (b"," if place else b"{", name.encode())
        if name in lists:
            yield b"["
            for index, stretch in enumerate(each for each in lists[name] if each != b"[]"):
                yield b"," * bool(index) + stretch[1:-1]
            yield b"]"
        else:
            yield encode(value)
    yield b"}"
