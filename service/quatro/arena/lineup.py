"""Reads the entrants' labels, and finds the entrants that cannot start."""

import os
import re
from dataclasses import replace
from multiprocessing.pool import ThreadPool

from quatro.arena.entrants import (
    CannotStart,
    EntrantOptions,
    builtin_level,
    create_entrant,
    is_program,
)
from quatro.arena.model import ArenaConfig, SkippedEntrant
from quatro.views.text.layout import escape_unprintable

# A command or a URL has a colon before any =, so neither is taken for a label.
_LABELLED = re.compile(r"([^=:/]+)=(.*)", re.S)


def split_label(argument: str) -> tuple[str | None, str]:
    """Split a `[LABEL=]BOT` argument into its label, which may be None, and the bot's name."""
    match = _LABELLED.fullmatch(argument)
    # A file's own name may hold an =, as in depth=2.py.
    if not match or os.path.isfile(argument.partition(":")[0]):
        return None, argument
    return escape_unprintable(match[1]), match[2]


def needs_trial_start(config: ArenaConfig) -> bool:
    """Return True if a broken bot could go unnoticed until after the first game has begun.

    A program shows that it works only by reading its input. Any other bot shows that as it starts.
    """
    return any(map(is_program, config.entrants))


def skip_broken(config: ArenaConfig, jobs: int, failure: CannotStart | None = None) -> ArenaConfig:
    """Start each user's bot once, and return a config in which those that fail are `skipped`.

    Up to `jobs` bots are tried at once. The remaining entrants are renumbered from 0. A bot that
    has already had this `failure` is not tried again, because it may have taken long to fail.
    """

    options = EntrantOptions(config.start_seconds, repeatable=True, debugging=config.debugging)

    def start_error(index: int) -> str | None:
        """Return the reason why this bot cannot start, or None if it can."""
        if failure and failure.entrant == index:
            return str(failure)
        try:
            if not builtin_level(bot := config.entrants[index]):
                create_entrant(bot, options).check_can_start()
        except CannotStart as error:
            return str(error)
        return None

    # An executor would make Ctrl-C wait for a bot that hangs.
    with ThreadPool(1 if config.debugging else jobs) as threads:
        errors = threads.map(start_error, range(len(config.entrants)), chunksize=1)
    working = [index for index, why in enumerate(errors) if not why]
    return replace(
        config,
        entrants=tuple(config.entrants[index] for index in working),
        labels={new: config.labels[old] for new, old in enumerate(working) if old in config.labels},
        skipped=tuple(
            SkippedEntrant(index, config.name_of(index), why)
            for index, why in enumerate(errors)
            if why
        ),
    )
