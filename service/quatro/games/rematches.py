"""Offering, taking and declining a rematch.

The two games may be in different buckets, so each step here can safely be repeated.
"""

import hashlib
from dataclasses import replace

from quatro.errors import Code, Refusal, Unreadable
from quatro.games import webhooks
from quatro.games.playing import own_seat_of
from quatro.games.repository import GameRepository
from quatro.games.seating import Applicant, Seating, new_header
from quatro.model import Header, Table, refusals
from quatro.players.attempts import Receipt
from quatro.players.credentials import Caller, derive_token
from quatro.players.registry import Registry
from quatro.store import keys

MOST_OFFERS = 3


def ask(
    games: GameRepository, players: Registry, who: Applicant, game_id: str, *, again: bool
) -> Seating:
    caller, old = who.caller, games.get(game_id)
    header, number = old.header.without_ages(), own_seat_of(caller, old.header)
    old.check_finished("a rematch")
    if old.abandoned:
        raise refusals.never_began("rematch")
    replaces = bool(header.rematch) and has_lapsed(games, old)
    past = header.past_offers + replaces
    for offer in range(past):
        if table := _seated_by_first_copy(games, who, _id_of(header, offer)):
            return Seating(caller=_holder(caller, table.id), seat=number, table=table)
    if past >= MOST_OFFERS:
        detail = f"A game has at most {MOST_OFFERS} offers of a rematch; create a new game"
        raise Refusal(Code.GAME_OVER, detail, params={"reason": "no_more_offers"})
    if replaces and not again:
        detail = 'The rematch lapsed or was left; to offer a new one, ask with "again": true'
        raise Refusal(Code.GAME_OVER, detail, params={"reason": "lapsed"})

    new_id = header.rematch if header.rematch and not replaces else _id_of(header, past)
    holder = _holder(caller, new_id)
    seat = replace(dict(header.taken)[number], occupant=holder.occupant, bots_at=None)
    seat = webhooks.carry_over(seat, caller, holder, who.client)

    def announce(table: Table, now: int) -> int:
        if (table.header.rematch, table.header.past_offers) == (header.rematch, header.past_offers):
            table.offer_rematch(new_id, now)
        return number

    def sit(table: Table, now: int) -> int:
        players.note_game(caller, new_id, table.header.created_at)
        if holder.occupant not in table.header.seat_of:
            # An offer that release 1.1 stored does not say who is youngest.
            table.header = replace(table.header, youngest=header.youngest)
            table.seat({number: seat}, now)
        return number

    if new_id != header.rematch:
        now = games.clock.now()
        players.note_game(caller, new_id, created_at=now)
        bots = [other if other and other.bot else None for other in header.seats]
        new = new_header(now=now, options=header.options, seats=bots, client=who.client)
        new = replace(new, reserved=True, rematch_of=game_id, youngest=header.youngest)
        first = Table.open(new_id, new.with_seat(number, replace(seat, since=now)), now)
        games.create(first, who.attempt.dump(Receipt(at=now, seat=number)))
        games.change(game_id, announce)
    return Seating(caller=holder, seat=number, table=games.change(new_id, sit, who.attempt).table)


def decline(games: GameRepository, caller: Caller, game_id: str) -> Table:
    """Returns the old game. A rematch that has begun is no longer on offer."""
    old = games.get(game_id)
    number, offered = own_seat_of(caller, old.header), old.header.rematch

    def call_off(table: Table, now: int) -> int:
        if table.status == "waiting":
            table.abandon(now)
        return number

    def announce(table: Table, now: int) -> int:
        if table.header.rematch == offered:
            table.decline_rematch(number, now)
        return number

    if not offered or not games.find([offered])[0] or games.change(offered, call_off).table.match:
        return old
    return games.change(game_id, announce).table


def offered_by(games: GameRepository, old: Table) -> Table | None:
    """None if there is none, or it has expired."""
    found = games.find([old.header.rematch])[0] if old.header.rematch else None
    if isinstance(found, Unreadable):
        raise found
    return found


def has_lapsed(games: GameRepository, old: Table) -> bool:
    offered = offered_by(games, old)
    return offered is not None and offered.abandoned


def _id_of(old: Header, offer: int) -> str:
    """Everyone who asks comes to the same id. Stored games depend on these labels."""
    label = f"rematch:{old.salt}:{offer}" if offer else f"rematch:{old.salt}"
    return keys.game_id(hashlib.sha256(label.encode()).digest())


def _holder(caller: Caller, game_id: str) -> Caller:
    return caller if caller.player else Caller.guest(derive_token(caller.token or "", game_id))


def _seated_by_first_copy(games: GameRepository, who: Applicant, game_id: str) -> Table | None:
    """A retry that comes after its offer is over must not make another."""
    if who.attempt.name and games.find([game_id])[0]:
        snapshot, receipt = games.read(game_id, who.attempt)
        return snapshot.table if receipt else None
    return None
