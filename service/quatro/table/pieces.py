"""An Update or a replay as pieces of JSON, made from a log that is read a stretch at a time.

A long game has tens of thousands of events. As one list they would hold a process for too long.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from quatro.table import event_views, projection, replay, views
from quatro.table.events import Entry
from quatro.table.rounds import encode
from quatro.table.table import Table


def update(game: views.Game, log: Iterable[Sequence[Entry]]) -> list[bytes]:
    events = [encode(projection.events(stretch, game["you"])) for stretch in log]
    rest: event_views.Update = {"events": [], "game": game}
    return [*_filled(rest, events=events)]


def whole_replay(table: Table, log: Iterable[Sequence[Entry]]) -> list[bytes]:
    moves, events, started = [], [], False
    for stretch in log:
        shown = replay.events_in(stretch)
        events.append(encode(shown))
        moves.append(encode([*replay.steps_in(shown, started)]))
        started = started or any(event["type"] == "round_started" for event in shown)
    return [*_filled(replay.build(table, []), moves=moves, events=events)]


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
