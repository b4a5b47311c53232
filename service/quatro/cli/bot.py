"""`quatro bot`: leave a bot on the ladder."""

import argparse
import logging
import os

from quatro.arena import entrants
from quatro.cli import CommandError
from quatro.levels import LEVELS
from quatro.render.text import printable
from quatro_sdk import Quatro, QuatroError, climb


def run(arguments: argparse.Namespace) -> int:
    if arguments.bot in LEVELS:
        raise CommandError(f"{arguments.bot} is on the ladder already; give your FILE.py:FUNCTION")
    try:
        bot = entrants.Entrant(arguments.bot)
    except entrants.NoSuchBot as error:
        raise CommandError(str(error)) from None
    try:
        Quatro(arguments.url, os.environ.get("QUATRO_TOKEN") or None).close()
    except ValueError as error:  # later on, a ValueError is the bot's own and keeps its traceback
        raise CommandError(str(error)) from None
    logging.basicConfig(format="%(message)s")
    logging.getLogger("quatro_sdk").setLevel(logging.INFO)
    try:
        with bot.at_home():
            climb(
                bot.choose,
                arguments.name,
                arguments.url,
                token=os.environ.get("QUATRO_TOKEN") or None,
                players=arguments.players,
                bot_after=None if arguments.no_bots else arguments.bot_after,
                parallel=arguments.parallel,
                games=arguments.games,
            )
    except QuatroError as error:
        raise CommandError(
            printable(". ".join([str(error), *getattr(error, "__notes__", ())]))
        ) from None
    return 0
