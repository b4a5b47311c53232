"""Leave a bot running on the ladder."""

import logging
import math
import signal
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from quatro_sdk._invitations import Welcome
from quatro_sdk._run import Plan, Run
from quatro_sdk._strategy import AnyChooser, Strategy, strategy_of
from quatro_sdk._tokens import as_player
from quatro_sdk.client import Quatro
from quatro_sdk.errors import Unauthorized
from quatro_sdk.models import Player

log = logging.getLogger("quatro_sdk")


def climb(
    choose: AnyChooser | Strategy,
    name: str,
    url: str | None = None,
    *,
    token: str | None = None,
    players: int = 2,
    bot_after: float | None = 10,
    parallel: int = 1,
    games: int | None = None,
    stop: threading.Event | None = None,
    accept: str | Collection[str] | None = None,
    seek: bool = True,
    code: str | None = None,
    tournament: str | None = None,
) -> Player:
    """Register `name` or reuse its saved token, resume its games, then seek and play until stopped.

    After Ctrl-C, `stop` or so many rated `games`, it finishes what it has begun and returns the
    record. `parallel` is the number of rated games at once, and the most calls of `choose` at once.
    If it raises, the other games are finished, and then the exception reaches the caller.

    With `accept`, which is "all" or some names, it takes their challenges and plays every game that
    starts for its player. With `seek=False` it does only that. `code` is for a ladder that asks for
    one to register, and is $QUATRO_REGISTRATION_CODE by default.

    With the id of a `tournament`, it enters that, seeks nothing, plays every game that starts for
    its player, and returns when the tournament ends.
    """
    plan = Plan(
        seeks=seek and tournament is None,
        players=players,
        bot_after=bot_after,
        parallel=parallel,
        games=games,
        welcome=None if accept is None else Welcome(accept),
        tournament=tournament,
    )
    if not plan.seeks and not plan.follows_notices:
        raise ValueError("With seek=False there is nothing to play; give `accept` too")
    if games and not plan.seeks:
        log.warning("Only rated games count towards the %d, and this run seeks none.", games)
    stop = stop or threading.Event()
    with Quatro(url, retries=8) as client:
        me, player = as_player(client, name, token=token, code=code)
        run = Run(me.with_token(None, retries=math.inf), player, strategy_of(choose), plan, stop)
        try:
            with _stopping_on_signals(stop):
                log.info("Playing as %s, rated %.0f. Ctrl-C stops.", player.name, player.rating)
                return run.play()
        except Unauthorized as refusal:
            refusal.add_note(
                f"{player.name}'s token was replaced during the run, or the account was closed. "
                "Start again with the new token in QUATRO_TOKEN, or as `token=`."
            )
            raise


@contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    def ask_to_stop(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()
        log.warning("Stopping after any game in progress. Press Ctrl-C again to stop at once.")

    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = [signal.signal(number, ask_to_stop) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
