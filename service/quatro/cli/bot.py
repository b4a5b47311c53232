"""`quatro bot`: leave a bot on the ladder."""

import argparse
import logging
import os
from contextlib import closing

from quatro.arena.entrants import CannotStart, level_named
from quatro.cli.bot_processes import BotFailed, Processes
from quatro.errors import CommandError
from quatro.views.text.layout import printable
from quatro_sdk import Quatro, QuatroError, climb


def run(arguments: argparse.Namespace) -> int:
    if level := level_named(arguments.bot):
        raise CommandError(f"{level} is the service's own; give your FILE.py or 'exec:COMMAND'")
    if arguments.no_seek and arguments.accept is None and arguments.tournament is None:
        raise CommandError("With --no-seek there is nothing to play; give --accept too")
    token = os.environ.get("QUATRO_TOKEN") or None
    try:
        Quatro(arguments.url, token).close()
    except ValueError as error:
        raise CommandError(str(error)) from None
    logging.basicConfig(format="%(message)s")
    logging.getLogger("quatro_sdk").setLevel(logging.INFO)
    try:
        bot = Processes(
            arguments.bot, start_seconds=arguments.start_seconds, most_idle=arguments.parallel
        )
        with closing(bot):
            climb(
                bot,
                arguments.name,
                arguments.url,
                token=token,
                players=arguments.players,
                bot_after=None if arguments.no_bots else arguments.bot_after,
                parallel=arguments.parallel,
                games=arguments.games,
                accept=arguments.accept,
                seek=not arguments.no_seek,
                tournament=arguments.tournament,
                code=arguments.code,
            )
    except (BotFailed, CannotStart) as error:
        raise CommandError("\n".join(map(printable, str(error).splitlines()))) from None
    except QuatroError as error:
        raise CommandError(
            printable(". ".join([str(error), *getattr(error, "__notes__", ())]))
        ) from None
    return 0
