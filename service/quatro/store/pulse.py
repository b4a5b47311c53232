"""The heartbeats of the workers and of the API servers."""

from typing import Literal, NamedTuple

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.scripts import Script

_PULSE, _WRITABLE = Script("pulse"), Script("writable")


class Beats(NamedTuple):
    """The fields of the hash. Each is 0 until its first beat."""

    beat: int = 0  # a worker's last
    resumed: int = 0  # since when the workers' have had no gap
    api_beat: int = 0
    api_resumed: int = 0


def check_writable(link: Connection) -> None:
    """Raises Unavailable unless every node would take a move."""
    for key in link.key_on_each_node():
        link.run(_WRITABLE, [key])


def beat(link: Connection, whose: Literal["", "api_"], *, now: int, longest_silence: int) -> Beats:
    fields = (f"{whose}beat", f"{whose}resumed", *Beats._fields)
    found = link.run(_PULSE, [keys.PULSE], now, longest_silence, *fields)
    return Beats._make(int(value or 0) for value in found)


def last_beat(link: Connection) -> int:
    return int(link.call("HGET", keys.PULSE, "beat") or 0)
