"""Each player's last notices, in a list."""

from typing import NamedTuple, cast

from quatro.model.enums import NoticeType
from quatro.store import keys
from quatro.store.connection import Connection, Script
from quatro.store.write_batch import WriteBatch

MOST_KEPT = 1000

_NOTICES = Script("notices")
_NONE = "-"


class Notice(NamedTuple):
    at: int
    type: NoticeType
    game: str | None = None
    tournament: str | None = None


def send(plan: WriteBatch, name: str, notice: Notice) -> None:
    text = f"{notice.at} {notice.type} {notice.game or _NONE} {notice.tournament or _NONE}"
    plan.write("NOTICE", keys.notices(name), keys.notices_channel(name), MOST_KEPT, text)


def read(connection: Connection, name: str, after: int) -> tuple[int, dict[int, Notice]]:
    """The newest id, and those after that one by their ids."""
    newest, stored = connection.run(_NOTICES, [keys.notices(name)], after)
    found = {}
    for line in stored:
        number, at, kind, game, tournament, *_ = line.decode().split(" ")
        found[int(number)] = Notice(
            at=int(at),
            type=cast(NoticeType, kind),
            game=None if game == _NONE else game,
            tournament=None if tournament == _NONE else tournament,
        )
    return int(newest), found
