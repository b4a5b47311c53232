"""Seeking a rated game.

For each size, the ladder points at one open game, and seekers take its seats by the game's own
compare-and-set. So no game is overfilled, and a player who is already in it keeps their seat.
A player's `seek` names that game; it starts with `?` until the seat is theirs.
"""

from dataclasses import replace
from random import SystemRandom

from quatro.bots import LEVELS
from quatro.games.seating import Seating, new_header
from quatro.players.credentials import Attempt, Caller, Receipt
from quatro.players.registry import PRESENCE_STEPS, Players
from quatro.refusal import Refusal
from quatro.store import keys
from quatro.store.link import Unavailable
from quatro.table import Options, Seat, Table

TURN_SECONDS = 60
MOST_TRIES = 50


def seek(
    players: Players,
    caller: Caller,
    attempt: Attempt,
    client: str,
    size: int,
    bot_after: float | None,
) -> Seating:
    store, name = players.store, caller.player or ""
    failed = set()
    for _ in range(MOST_TRIES):
        # In this order: a twin of this request writes both at once.
        old = players.get(name).seek
        sought = store.receipt(attempt.name)
        if not sought or sought in failed:
            sought = old.lstrip("?") if _still_stands(players, caller, old) else ""
        if not sought or sought in failed:
            sought = f"{_open_game(players, size)} {size}"
            if sought in failed:
                store.replace_open_game(size, sought.split()[0], keys.game_id())
                continue
        receipt = (attempt.name, sought) if attempt.name else None
        game_id, seats = sought.split()
        if _was_seated(players, attempt, game_id):
            return _sit(players, caller, attempt, client, game_id, int(seats), bot_after)
        if not store.set_seek(name, old, f"?{sought}", receipt):
            continue
        players.index(caller, game_id)
        try:
            seating = _sit(players, caller, attempt, client, game_id, int(seats), bot_after)
        except Refusal as refusal:
            if refusal.code not in ("game_full", "game_over", "not_found"):
                raise
            failed.add(sought)
            continue
        if seating.table.match:
            store.replace_open_game(int(seats), game_id, keys.game_id())
        store.set_seek(name, f"?{sought}", sought)
        return seating
    raise Unavailable("Contention", "is busy with seekers")


def cancel(players: Players, caller: Caller) -> None:
    name = caller.player or ""
    old = players.get(name).seek

    def withdraw(table: Table, now: int) -> int:
        seat = table.header.seat_of.get(caller.occupant)
        if seat is not None and table.status == "playing" and not table.is_out(seat):
            raise Refusal(
                "already_started", f"Your game {table.id} has started; play it, or leave it"
            )
        if seat is not None and table.status == "waiting":
            table.leave(seat, now)
        return 0

    if old and (table := _find(players, old)):
        players.tables.change(table.id, withdraw)
    players.store.set_seek(name, old, "")


def lapses(players: Players, table: Table) -> dict[int, int]:
    """When each seeker counts as gone."""
    taken = table.header.taken
    accounts = players.store.accounts([seat.player or "" for _, seat in taken])
    lapse = int(players.tables.settings.seek_seconds * 1000 * (1 + 1 / PRESENCE_STEPS))
    return {
        number: max(seat.since, account.seen if account else 0) + lapse
        for (number, seat), account in zip(taken, accounts, strict=True)
    }


def drop_one_who_left(players: Players, table: Table, now: int) -> bool:
    for seat, lapse in lapses(players, table).items():
        if lapse <= now:
            table.leave(seat, now, "away")
            return True
    return False


def fill_with_bots(table: Table, now: int) -> None:
    free = table.free_seats()
    levels = SystemRandom().sample(LEVELS, len(free))  # all different: each has one record
    table.header = replace(table.header, options=replace(table.header.options, bots=tuple(levels)))
    table.seat(dict(zip(free, map(Seat.for_bot, levels), strict=True)), now)


def _find(players: Players, seek: str) -> Table | None:
    return players.tables.find([seek.lstrip("?").split()[0]])[0]


def _still_stands(players: Players, caller: Caller, seek: str) -> bool:
    if not seek:
        return False
    table = _find(players, seek)
    if table is None:
        return seek.startswith("?")
    return table.status == "waiting" and (
        seek.startswith("?") or caller.occupant in table.header.seat_of
    )


def _open_game(players: Players, size: int) -> str:
    """An id whose game is waiting, or does not exist yet."""
    for _ in range(MOST_TRIES):
        game_id = players.store.open_game(size)
        draft = players.tables.draft(game_id) if game_id else None
        if game_id and (draft is None or draft.table.status == "waiting"):
            return game_id
        players.store.replace_open_game(size, game_id, keys.game_id())
    raise Unavailable("Contention", "is busy with seekers")


def _was_seated(players: Players, attempt: Attempt, game_id: str) -> bool:
    return bool(attempt.name and players.tables.store.read(game_id, attempt.name)[1])


def _sit(
    players: Players,
    caller: Caller,
    attempt: Attempt,
    client: str,
    game_id: str,
    size: int,
    bot_after: float | None,
) -> Seating:
    tables, now = players.tables, players.tables.clock.now()
    bots_at = None if bot_after is None else now + int(bot_after * 1000)
    seat = Seat(
        caller.player or "", caller.occupant, player=caller.player, since=now, bots_at=bots_at
    )

    while (draft := tables.draft(game_id)) and draft.table.status == "waiting":
        if not drop_one_who_left(players, draft.table, now):
            break
        tables.commit(draft)
    if draft is None:
        options = Options(size, public=True, turn_seconds=TURN_SECONDS)
        header = new_header(now, options, [seat, *[None] * (size - 1)], client)
        first = Table.open(game_id, replace(header, reserved=True, rated=True), now)
        if tables.create(first, attempt.dump(Receipt(now, 0))):
            return Seating(caller, 0, first)

    def sit(table: Table, now: int) -> int:
        if caller.occupant not in table.header.seat_of:
            table.check_open()
            table.seat({table.free_seats()[0]: seat}, now)
        return table.header.seat_of[caller.occupant]

    table, receipt, _ = tables.change(game_id, sit, attempt)
    return Seating(caller, receipt.seat, table)
