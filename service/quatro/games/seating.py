"""Taking a seat: in a new game, in an open one, or in a rematch."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from quatro.games.repository import GameRepository
from quatro.players.credentials import Attempt, Caller, Receipt, derive_token
from quatro.refusal import Refusal
from quatro.rules import Setup
from quatro.store import keys
from quatro.store.games import IndexChange
from quatro.table import Header, Options, Seat, Table


class Seating(NamedTuple):
    caller: Caller  # with the new token, if a guest
    seat: int
    table: Table


@dataclass(frozen=True, repr=False)
class Applicant:
    caller: Caller
    attempt: Attempt
    client: str
    name: str | None = None
    age: int | None = None
    before_seating: Callable[[str], None] = lambda game_id: None

    def holder(self, salt: str, at: int) -> Caller:
        return self.caller if self.caller.player else Caller.guest(self.attempt.token(salt, at))

    def seat(self, holder: Caller, now: int) -> Seat:
        name = self.name or holder.player or "Guest"
        return Seat(name, holder.occupant, self.age, player=holder.player, since=now)


def new_header(now: int, options: Options, seats: list[Seat | None], client: str) -> Header:
    return Header(now, options, tuple(seats), secrets.token_hex(32), secrets.token_hex(16), client)


def create(
    tables: GameRepository, who: Applicant, options: Options, seed: str | None, setup: Setup | None
) -> Seating:
    attempt, now = who.attempt, tables.clock.now()
    # A retry must look in the same bucket as its first copy.
    bucket = (
        keys.game_id(hashlib.sha256(attempt.name.encode()).digest())[:2] if attempt.name else None
    )
    game_id = keys.game_id(bucket=bucket)
    empty = [None] * (options.players - len(options.bots))
    header = new_header(now, options, [*empty, *map(Seat.for_bot, options.bots)], who.client)
    if seed is not None or setup:
        header = replace(
            header, seed=header.seed if seed is None else seed, setup=setup, custom=True
        )
    holder = who.holder(header.salt, now)
    table = Table.open(game_id, header.with_seat(0, who.seat(holder, now)), now)
    claims = [IndexChange(keys.created(bucket, attempt.name), "claim", game_id)] if bucket else []
    who.before_seating(game_id)
    if tables.create(table, attempt.dump(Receipt(now, 0)), *claims):
        return Seating(holder, 0, table)
    first = tables.store.created_by(game_id[:2], attempt.name) or ""
    table, receipt, _ = tables.change(first, _key_just_lapsed, attempt)
    return Seating(who.holder(table.header.salt, receipt.at), 0, table)


def _key_just_lapsed(table: Table, now: int) -> int:
    raise Refusal("unavailable", "This Idempotency-Key is just lapsing; try again", retry_after=1)


def join(tables: GameRepository, who: Applicant, game_id: str) -> Seating:
    holders = {}

    def sit(table: Table, now: int) -> int:
        holder = holders[now] = who.holder(table.header.salt, now)
        if holder.occupant not in table.header.seat_of:
            table.join(who.seat(holder, now), now)
            who.before_seating(game_id)
        return table.header.seat_of[holder.occupant]

    table, (at, seat), _ = tables.change(game_id, sit, who.attempt)
    return Seating(holders.get(at) or who.holder(table.header.salt, at), seat, table)


def rematch(tables: GameRepository, who: Applicant, game_id: str) -> Seating:
    """The two games may be in different buckets, so each step here can safely be repeated."""
    caller, old = who.caller, tables.get(game_id)
    number = caller.own_seat_at(old)
    old.check_finished("a rematch")
    if old.abandoned:
        raise Refusal(
            "not_started", "This game never began, so it has no rematch; create a new one"
        )
    new_id = keys.game_id(hashlib.sha256(f"rematch:{old.header.salt}".encode()).digest())
    holder = caller if caller.player else Caller.guest(derive_token(caller.token or "", new_id))
    seat = replace(dict(old.header.taken)[number], occupant=holder.occupant, bots_at=None)
    who.before_seating(new_id)

    if not old.header.rematch:
        now = tables.clock.now()
        bots = [other if other and other.bot else None for other in old.header.seats]
        header = replace(
            new_header(now, old.header.options, bots, who.client), reserved=True, rematch_of=game_id
        )
        first = Table.open(new_id, header.with_seat(number, replace(seat, since=now)), now)
        tables.create(first, who.attempt.dump(Receipt(now, number)))

    def sit(table: Table, now: int) -> int:
        if holder.occupant not in table.header.seat_of:
            table.seat({number: seat}, now)
        return number

    def offer(table: Table, now: int) -> int:
        table.offer_rematch(new_id, now)
        return number

    tables.change(game_id, offer)
    return Seating(holder, number, tables.change(new_id, sit, who.attempt).table)
