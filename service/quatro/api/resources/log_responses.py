"""Responses that are made from a game's log, which can be very long."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

from quatro.api import responses
from quatro.api.context import admit_costly, costly, one_at_a_time, pace, request, service
from quatro.api.resources.game_responses import cached_if_finished
from quatro.api.responses import Lines, Response
from quatro.errors import TooNew
from quatro.games.waiting import Seen
from quatro.model import Table
from quatro.model.events import Entry
from quatro.players.credentials import Caller
from quatro.views import replay
from quatro.views.schemas import Replay
from quatro.views.text.story import replay_text

Build: TypeAlias = Callable[[Iterator[Sequence[Entry]]], list[bytes]]

STRETCH = 48  # versions; so many take about a millisecond, and a one-round game mostly has fewer


def is_long(table: Table, after: int) -> bool:
    return table.version - after > STRETCH


def stretches(table: Table, after: int) -> Iterator[Sequence[Entry]]:
    for start in range(after, table.version, STRETCH):
        yield service.games.log(table, after=start, most=STRETCH)
        pace()


def log_response(caller: Caller, seen: Seen, after: int, build: Build) -> Response[Any]:
    def make() -> Response[Any]:
        with costly(is_long(seen.table, after)):
            return responses.encoded(build(stretches(seen.table, after)))

    return cached_if_finished(caller, seen, make, after)


def replays_response(pages: Iterator[list[str]], most: int | None = None) -> Lines[Replay]:
    """Of the finished games among these. Nothing queues behind it while its client reads."""
    admit_costly()
    return responses.lines(islice(_replays(pages), most))


def _replays(pages: Iterator[list[str]]) -> Iterator[bytes]:
    build = replay_text if request.wants_text else replay.whole_replay
    while True:
        with one_at_a_time():
            game_ids = next(pages, None)
        if game_ids is None:
            return
        for game_id in game_ids:
            with one_at_a_time():
                (table,) = service.games.find([game_id])
                if isinstance(table, TooNew):
                    raise table
                if not isinstance(table, Table) or not table.result or table.header.deleted:
                    continue
                service.games.confirm_end(table)
                pieces = build(table, stretches(table, 0))
            yield b"".join([*pieces, b"\n"])
