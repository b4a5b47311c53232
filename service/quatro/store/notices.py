"""Stores each player's most recent notices in a list."""

from typing import NamedTuple, cast

from quatro.model.enums import NoticeType
from quatro.store import keys
from quatro.store.connection import Connection, Script
from quatro.store.write_batch import WriteBatch

MAX_NOTICES = 1000

_NOTICES = Script("notices")
_NONE = "-"


class Notice(NamedTuple):
    """One piece of news for a player, with the id of the game or tournament that it is about."""

    at: int
    type: NoticeType
    game: str | None = None
    tournament: str | None = None


def send(batch: WriteBatch, name: str, notice: Notice) -> None:
    """Queue a write that appends a notice to a player's list and wakes their waiting requests."""
    text = f"{notice.at} {notice.type} {notice.game or _NONE} {notice.tournament or _NONE}"
    batch.write("NOTICE", keys.notices(name), keys.notices_channel(name), MAX_NOTICES, text)


def read(connection: Connection, name: str, after: int) -> tuple[int, dict[int, Notice]]:
    """Return a player's newest notice id, and their notices after the id `after`, keyed by id."""
    newest, stored = connection.run(_NOTICES, [keys.notices(name)], after)
    notices = {}
    for line in stored:
        notice_id, at, kind, game, tournament, *_ = line.decode().split(" ")
        notices[int(notice_id)] = Notice(
            at=int(at),
            type=cast(NoticeType, kind),
            game=None if game == _NONE else game,
            tournament=None if tournament == _NONE else tournament,
        )
    return int(newest), notices
