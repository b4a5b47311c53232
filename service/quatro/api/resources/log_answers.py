"""Answers that are made from a game's log, which can be very long."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias

from quatro.api.http import answers, caching
from quatro.api.http.answers import Answer, Shown
from quatro.api.http.call import Call
from quatro.api.http.lasting import Held, Lines
from quatro.api.http.turns import Pause
from quatro.api.resources.game_answers import tag_if_finished
from quatro.errors import Code, Refusal, TooNew
from quatro.games.waiting import Seen
from quatro.model import Table
from quatro.model.events import Entry
from quatro.players.credentials import Caller
from quatro.views import replay
from quatro.views.schemas import Replay
from quatro.views.text.story import replay_text

Build: TypeAlias = Callable[[Iterator[Sequence[Entry]]], list[bytes]]

REST_SECONDS = 0.001  # between the replays of a download, so that the loop comes round
STRETCH = 48  # versions; so many take about a millisecond, and a one-round game mostly has fewer


def is_long(table: Table, after: int) -> bool:
    return table.version - after > STRETCH


def stretches(
    call: Call, table: Table, after: int, pause: Pause = lambda: None
) -> Iterator[Sequence[Entry]]:
    for start in range(after, table.version, STRETCH):
        yield call.service.games.log(table, after=start, most=STRETCH)
        pause()


def answer_from_log(
    call: Call, caller: Caller, seen: Seen, after: int, build: Build
) -> Answer[Any]:
    environ, table = call.environ, seen.table
    tag = None if answers.asks_for_text(environ) else tag_if_finished(call, caller, seen, after)
    if tag and (same := caching.unchanged(environ, tag)):
        return same

    def answer(pause: Pause) -> Answer[Any]:
        parts = build(stretches(call, table, after, pause))
        if answers.asks_for_text(environ):
            return answers.text_in_pieces(parts)
        made = answers.json_in_pieces(parts)
        return caching.cacheable(environ, made, tag, pause) if tag else made

    return in_turn_if_long(call, table, after, answer)


def in_turn_if_long(
    call: Call, table: Table, after: int, answer: Callable[[Pause], Answer[Shown]]
) -> Answer[Shown]:
    """Not within the view, which would keep its address's moves waiting meanwhile."""

    def in_its_turn() -> Answer[Shown]:
        with call.costly_turn() as pause:
            return answer(pause)

    return Held(call, in_its_turn) if is_long(table, after) else answer(lambda: None)


def answer_replays(
    call: Call, pages: Iterator[list[str]], most: int | None = None
) -> Lines[Replay]:
    """Of the finished games among these. No turn is held while the client reads."""
    call.begin_costly()
    return Lines(call, chain.from_iterable(islice(_replays(call, pages), most)))


def _replays(call: Call, pages: Iterator[list[str]]) -> Iterator[Iterator[bytes]]:
    build = replay_text if answers.asks_for_text(call.environ) else replay.whole_replay
    while True:
        with call.costly_turn(refusable=False):
            game_ids = next(pages, None)
        if game_ids is None:
            return
        for game_id in game_ids:
            if call.service.turns.stopping:
                raise Refusal(Code.UNAVAILABLE, "This server is stopping; try again")
            with call.costly_turn(refusable=False) as pause:
                (table,) = call.service.games.find([game_id])
                if isinstance(table, TooNew):
                    raise table
                if not isinstance(table, Table) or not table.result or table.header.deleted:
                    continue
                parts = build(table, stretches(call, table, 0, pause))
            yield answers.in_packets([*parts, b"\n"])
            time.sleep(REST_SECONDS)
