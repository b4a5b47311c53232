"""`quatro admin`: what whoever runs a ladder may do. There is no route for it."""

import argparse
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from quatro.errors import CommandError, Refusal
from quatro.jobs.catalogue import delete_game
from quatro.players.attempts import ONCE
from quatro.players.registry import NAME
from quatro.server.embedded import data_folder, redis_server
from quatro.server.embedded.processes import say, settings_from
from quatro.service import Service
from quatro.settings import Settings
from quatro.store.connection import Unavailable
from quatro.views.text.layout import printable


def run(arguments: argparse.Namespace) -> int:
    action, subject = arguments.action, arguments.subject
    if action == "register" and not NAME.fullmatch(subject):
        raise CommandError("A name has 3 to 30 characters from A-Z, a-z, 0-9, - and _")
    with _reaching(settings_from(arguments)) as settings:
        service = Service(settings)
        try:
            service.check_redis()
            if action == "register":
                print(service.players.register(subject, ONCE, admit=lambda: None).token)
            elif action == "reset-token":
                print(service.players.reset_token(subject).token)
            elif action == "remove":
                service.closer.close(subject)
                say(f"{subject} is removed.")
            else:
                delete_game(service, subject)
                say(f"Game {subject} is deleted.")
        except Unavailable as error:
            raise CommandError(f"Redis did not do it ({error.cause}); try again") from None
        except Refusal as refusal:
            raise CommandError(printable(refusal.detail)) from None
    return 0


@contextmanager
def _reaching(settings: Settings) -> Iterator[Settings]:
    """The Redis of a running `quatro serve`, or else one started on its folder for the moment."""
    if settings.redis_url:
        yield settings
        return
    folder = data_folder.path_for(settings)
    if not (folder / "lock").exists():
        advice = "give the --data-dir or --redis-url of your `quatro serve`, once it has run"
        raise CommandError(f"There is no data in {folder}; {advice}")
    if data_folder.is_in_use(folder):
        yield replace(settings, redis_url=redis_server.url_in(folder), redis_mode="standalone")
        return
    with ExitStack() as cleanup:
        redis = redis_server.EmbeddedRedis(settings, folder, cleanup)
        redis.start(threading.Event())
        yield redis.settings
