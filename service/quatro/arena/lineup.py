"""Who takes part in a run: the entrants' labels, and which of them cannot start."""

import os
import re
from dataclasses import replace
from multiprocessing.pool import ThreadPool

from quatro.arena.entrants import CannotStart, EntrantOptions, entrant_named, level_named
from quatro.arena.model import ArenaConfig, Skipped
from quatro.views.text.layout import escape_unprintable

_LABELLED = re.compile(r"([^=:/]+)=(.*)", re.S)  # a command or a URL has a colon before any =


def split_label(argument: str) -> tuple[str | None, str]:
    found = _LABELLED.fullmatch(argument)
    if not found or os.path.isfile(argument.partition(":")[0]):  # such as depth=2.py
        return None, argument
    return escape_unprintable(found[1]), found[2]


def without_the_broken(plan: ArenaConfig, jobs: int) -> ArenaConfig:
    """Starts each entrant once. Those that cannot start move to the plan's `skipped`."""

    terms = EntrantOptions(plan.start_seconds, repeatable=True, debugging=plan.debugging)

    def trouble_with(bot: str) -> str | None:
        try:
            if not level_named(bot):
                entrant_named(bot, terms).try_out()
        except CannotStart as error:
            return str(error)
        return None

    # An executor would make Ctrl-C wait for a bot that hangs.
    with ThreadPool(1 if plan.debugging else jobs) as threads:
        troubles = threads.map(trouble_with, plan.entrants, chunksize=1)
    sound = [place for place, why in enumerate(troubles) if not why]
    return replace(
        plan,
        entrants=tuple(plan.entrants[place] for place in sound),
        labels={new: plan.labels[old] for new, old in enumerate(sound) if old in plan.labels},
        skipped=tuple(
            Skipped(place, plan.name_of(place), why) for place, why in enumerate(troubles) if why
        ),
    )
