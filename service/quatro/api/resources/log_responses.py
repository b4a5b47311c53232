"""Build responses from a game's log, which can be very long, without stalling the worker."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

from quatro.api import responses
from quatro.api.context import (
    admit_costly_request,
    costly_step,
    pace_costly_work,
    request,
    service,
    throttle_as_costly,
)
from quatro.api.resources.game_responses import cacheable_if_finished
from quatro.api.responses import Lines, Response
from quatro.errors import TooNew
from quatro.games.waiting import SeenGame
from quatro.model import Game
from quatro.model.events import LogEntry
from quatro.players.credentials import Caller
from quatro.views import replay
from quatro.views.schemas import Replay
from quatro.views.text.story import replay_text

# Such a function turns the chunks of a log into the encoded pieces of a response.
LogEncoder: TypeAlias = Callable[[Iterator[Sequence[LogEntry]]], list[bytes]]

# This many versions take about a millisecond to show, and a one-round game mostly has fewer.
CHUNK_VERSIONS = 48


def is_log_long(game: Game, after: int) -> bool:
    """Return True if the game's log after version `after` is more than one chunk, and so costly."""
    return game.version - after > CHUNK_VERSIONS


def log_chunks(game: Game, after: int) -> Iterator[Sequence[LogEntry]]:
    """Yield the game's log after version `after` in chunks, letting others run between them."""
    for start in range(after, game.version, CHUNK_VERSIONS):
        yield service.games.read_log(game, after=start, limit=CHUNK_VERSIONS)
        pace_costly_work()


def log_response(caller: Caller, seen: SeenGame, after: int, build: LogEncoder) -> Response[Any]:
    """Return the response that `build` encodes from the game's log after version `after`.

    A long log is throttled as costly work, and a finished game's JSON is cacheable.
    """

    def make() -> Response[Any]:
        """Read the log and encode the response, as costly work if the log is long."""
        with throttle_as_costly(is_log_long(seen.game, after)):
            return responses.from_pieces(build(log_chunks(seen.game, after)))

    return cacheable_if_finished(caller, seen, make, after)


def replays_response(pages: Iterator[list[str]], limit: int | None = None) -> Lines[Replay]:
    """Stream the replays of the finished games among these pages of game ids, up to `limit`.

    Each replay is made in a costly step of its own, so nothing queues behind the download while its
    client reads.
    """
    admit_costly_request()
    return responses.lines(islice(_encoded_replays(pages), limit))


def _encoded_replays(pages: Iterator[list[str]]) -> Iterator[bytes]:
    """Yield the encoded replay of each finished game among these pages of game ids.

    A game that is missing, damaged or deleted is skipped. One from a newer release raises.
    """
    build = replay_text if request.wants_text else replay.encode_replay
    while True:
        with costly_step():
            game_ids = next(pages, None)
        if game_ids is None:
            return
        for game_id in game_ids:
            with costly_step():
                (game,) = service.games.get_many([game_id])
                if isinstance(game, TooNew):
                    raise game
                if not isinstance(game, Game) or not game.result or game.header.deleted:
                    continue
                service.games.confirm_finished(game)
                pieces = build(game, log_chunks(game, 0))
            yield b"".join([*pieces, b"\n"])
