"""Responses that are made from a game's log, which can be very long."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

from quatro.api import responses
from quatro.api.context import admit_costly, costly, one_at_a_time, pace, request, service
from quatro.api.resources.game_responses import cached_if_finished
from quatro.api.responses import Lines, Response
from quatro.errors import TooNew
from quatro.games.waiting import SeenGame
from quatro.model import Game
from quatro.model.events import LogEntry
from quatro.players.credentials import Caller
from quatro.views import replay
from quatro.views.schemas import Replay
from quatro.views.text.story import replay_text

Build: TypeAlias = Callable[[Iterator[Sequence[LogEntry]]], list[bytes]]

STRETCH = 48  # versions; so many take about a millisecond, and a one-round game mostly has fewer


def is_long(game: Game, after: int) -> bool:
    return game.version - after > STRETCH


def stretches(game: Game, after: int) -> Iterator[Sequence[LogEntry]]:
    for start in range(after, game.version, STRETCH):
        yield service.games.read_log(game, after=start, limit=STRETCH)
        pace()


def log_response(caller: Caller, seen: SeenGame, after: int, build: Build) -> Response[Any]:
    def make() -> Response[Any]:
        with costly(is_long(seen.game, after)):
            return responses.encoded(build(stretches(seen.game, after)))

    return cached_if_finished(caller, seen, make, after)


def replays_response(pages: Iterator[list[str]], most: int | None = None) -> Lines[Replay]:
    """Of the finished games among these. Nothing queues behind it while its client reads."""
    admit_costly()
    return responses.lines(islice(_replays(pages), most))


def _replays(pages: Iterator[list[str]]) -> Iterator[bytes]:
    build = replay_text if request.wants_text else replay.encode_replay
    while True:
        with one_at_a_time():
            game_ids = next(pages, None)
        if game_ids is None:
            return
        for game_id in game_ids:
            with one_at_a_time():
                (game,) = service.games.get_many([game_id])
                if isinstance(game, TooNew):
                    raise game
                if not isinstance(game, Game) or not game.result or game.header.deleted:
                    continue
                service.games.confirm_finished(game)
                pieces = build(game, stretches(game, 0))
            yield b"".join([*pieces, b"\n"])
