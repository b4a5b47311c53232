"""An entrant is a user's bot: a Python function, a program or a URL.

The arena, `quatro bot` and `quatro replay --bot` all ask a bot for moves through this package.
"""

import os
import re
import zlib

from quatro.arena.entrants.entrant import (
    CannotStart,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
    TimedMove,
)
from quatro.arena.entrants.function import FunctionEntrant
from quatro.arena.entrants.program import ProgramEntrant
from quatro.bots.levels import LEVELS, Level

__all__ = [
    "CannotStart",
    "Entrant",
    "EntrantOptions",
    "Forfeit",
    "Question",
    "TimedMove",
    "builtin_level",
    "create_entrant",
    "is_endpoint",
    "is_program",
    "seat_name",
]


def builtin_level(name: str) -> Level | None:
    """Return the built-in bot's level with this name, in any letter case, or None."""
    return next((level for level in LEVELS if level == name.lower()), None)


def is_program(name: str) -> bool:
    """Return True if a bot's name has the form `exec:COMMAND`."""
    return name.lower().startswith("exec:")


def is_endpoint(name: str) -> bool:
    """Return True if a bot's name is an HTTP or HTTPS URL."""
    return name.lower().startswith(("http://", "https://"))


def seat_name(name: str) -> str:
    """Return the name under which a bot appears to the other entrants and in replays.

    A URL may hold a secret, so only its host and a hash are shown.
    """
    if not is_endpoint(name):
        return name
    host = re.split("[/?#]", name)[2].rpartition("@")[2]
    return f"{host} {zlib.crc32(name.encode()) % 0x10000:04x}"


def create_entrant(name: str, options: EntrantOptions) -> Entrant:
    """Create the entrant for a bot's name, without starting the bot.

    The name is a URL, `exec:COMMAND`, `FILE.py:FUNCTION` or `MODULE:FUNCTION`. `FILE.py` alone
    means that file's `choose`. Raises CannotStart for any other name, or for a missing file.
    """
    if is_endpoint(name):
        # This is imported late, because its HTTP client would slow the start of every other run.
        from quatro.arena.entrants.endpoint import EndpointEntrant

        return EndpointEntrant(name, options)
    if is_program(name):
        return ProgramEntrant(name[len("exec:") :], options)
    if name.endswith(".py"):
        source, function = name, ""
    else:
        source, _, function = name.rpartition(":")
    is_file = source.endswith(".py")
    if not is_file and not (function and all(map(str.isidentifier, source.split(".")))):
        kinds = f"FILE.py:FUNCTION, 'exec:COMMAND', a URL or one of {', '.join(LEVELS)}"
        raise CannotStart(f"There is no bot {name!r}; give {kinds}")
    source = os.path.expanduser(source)
    if is_file and not os.path.isfile(source):
        raise CannotStart(f"There is no file {source}")
    return FunctionEntrant(source, function or "choose", options)
