"""Users' bots, each in a process of its own. The arena and `quatro bot` both ask them this way."""

import os

from quatro.arena.entrants.endpoint import Endpoint, name_of
from quatro.arena.entrants.entrant import (
    Answer,
    CannotStart,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
)
from quatro.arena.entrants.function import Function
from quatro.arena.entrants.program import Program
from quatro.bots.levels import LEVELS, Level

__all__ = [
    "Answer",
    "CannotStart",
    "Entrant",
    "EntrantOptions",
    "Forfeit",
    "Question",
    "entrant_named",
    "is_endpoint",
    "is_program",
    "level_named",
    "seat_name",
]


def level_named(name: str) -> Level | None:
    return next((level for level in LEVELS if level == name.lower()), None)


def is_program(name: str) -> bool:
    return name.lower().startswith("exec:")


def is_endpoint(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def seat_name(name: str) -> str:
    """For the other entrants, and for replays."""
    return name_of(name) if is_endpoint(name) else name


def entrant_named(name: str, terms: EntrantOptions) -> Entrant:
    """A URL, `exec:COMMAND`, `FILE.py:FUNCTION` or `MODULE:FUNCTION`. Raises CannotStart."""
    if is_endpoint(name):
        return Endpoint(name, terms)
    if is_program(name):
        return Program(name[5:], terms)
    source, function = (name, "") if name.endswith(".py") else name.rpartition(":")[::2]
    is_file = source.endswith(".py")
    if not is_file and not (function and all(map(str.isidentifier, source.split(".")))):
        kinds = f"FILE.py:FUNCTION, 'exec:COMMAND', a URL or one of {', '.join(LEVELS)}"
        raise CannotStart(f"There is no bot {name!r}; give {kinds}")
    source = os.path.expanduser(source)
    if is_file and not os.path.isfile(source):
        raise CannotStart(f"There is no file {source}")
    return Function(source, function or "choose", terms)
