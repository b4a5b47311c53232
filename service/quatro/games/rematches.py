"""Offering, taking and declining a rematch.

The two games may be in different buckets, so each step here can safely be repeated.
"""

import hashlib
from dataclasses import replace

from quatro.errors import Code, Refusal, Unreadable
from quatro.games import webhooks
from quatro.games.playing import require_seat
from quatro.games.repository import GameRepository
from quatro.games.seating import Applicant, Seating, new_header
from quatro.model import Game, GameHeader, refusals
from quatro.players.attempts import Receipt
from quatro.players.credentials import Caller, derive_token
from quatro.players.registry import PlayerRegistry
from quatro.store import keys

MAX_REMATCH_OFFERS = 3


def offer_or_accept(
    games: GameRepository, players: PlayerRegistry, who: Applicant, game_id: str, *, again: bool
) -> Seating:
    caller, old = who.caller, games.get(game_id)
    header, number = old.header.without_ages(), require_seat(caller, old.header)
    old.check_finished("a rematch")
    if old.abandoned:
        raise refusals.never_began("rematch")
    replaces = bool(header.rematch) and has_lapsed(games, old)
    past = header.past_offers + replaces
    for offer in range(past):
        if game := _seated_by_first_copy(games, who, _id_of(header, offer)):
            return Seating(caller=_holder(caller, game.id), seat=number, game=game)
    if past >= MAX_REMATCH_OFFERS:
        detail = f"A game has at most {MAX_REMATCH_OFFERS} offers of a rematch; create a new game"
        raise Refusal(Code.GAME_OVER, detail, params={"reason": "no_more_offers"})
    if replaces and not again:
        detail = 'The rematch lapsed or was left; to offer a new one, ask with "again": true'
        raise Refusal(Code.GAME_OVER, detail, params={"reason": "lapsed"})

    new_id = header.rematch if header.rematch and not replaces else _id_of(header, past)
    holder = _holder(caller, new_id)
    seat = replace(dict(header.occupied_seats)[number], occupant=holder.occupant, bots_at=None)
    seat = webhooks.carry_over(seat, caller, holder, who.client)

    def announce(game: Game, now: int) -> int:
        if (game.header.rematch, game.header.past_offers) == (header.rematch, header.past_offers):
            game.offer_rematch(new_id, now)
        return number

    def sit(game: Game, now: int) -> int:
        players.note_game(caller, new_id, game.header.created_at)
        if holder.occupant not in game.header.seat_by_occupant:
            # An offer that release 1.1 stored does not say who is youngest.
            game.header = replace(game.header, youngest=header.youngest)
            game.fill_seats({number: seat}, now)
        return number

    if new_id != header.rematch:
        now = games.clock.now()
        players.note_game(caller, new_id, created_at=now)
        bots = [other if other and other.bot else None for other in header.seats]
        new = new_header(now=now, options=header.options, seats=bots, client=who.client)
        new = replace(new, reserved=True, rematch_of=game_id, youngest=header.youngest)
        first = Game.open(new_id, new.with_seat(number, replace(seat, since=now)), now)
        games.create(first, who.attempt.dump_receipt(Receipt(at=now, seat=number)))
        games.change(game_id, announce)
    return Seating(caller=holder, seat=number, game=games.change(new_id, sit, who.attempt).game)


def decline(games: GameRepository, caller: Caller, game_id: str) -> Game:
    """Returns the old game. A rematch that has begun is no longer on offer."""
    old = games.get(game_id)
    number, offered = require_seat(caller, old.header), old.header.rematch

    def call_off(game: Game, now: int) -> int:
        if game.status == "waiting":
            game.abandon(now)
        return number

    def announce(game: Game, now: int) -> int:
        if game.header.rematch == offered:
            game.decline_rematch(number, now)
        return number

    if (
        not offered
        or not games.get_many([offered])[0]
        or games.change(offered, call_off).game.match
    ):
        return old
    return games.change(game_id, announce).game


def get_offered_game(games: GameRepository, old: Game) -> Game | None:
    """None if there is none, or it has expired."""
    found = games.get_many([old.header.rematch])[0] if old.header.rematch else None
    if isinstance(found, Unreadable):
        raise found
    return found


def has_lapsed(games: GameRepository, old: Game) -> bool:
    offered = get_offered_game(games, old)
    return offered is not None and offered.abandoned


def _id_of(old: GameHeader, offer: int) -> str:
    """Everyone who asks comes to the same id. Stored games depend on these labels."""
    label = f"rematch:{old.salt}:{offer}" if offer else f"rematch:{old.salt}"
    return keys.make_game_id(hashlib.sha256(label.encode()).digest())


def _holder(caller: Caller, game_id: str) -> Caller:
    return caller if caller.player else Caller.guest(derive_token(caller.token or "", game_id))


def _seated_by_first_copy(games: GameRepository, who: Applicant, game_id: str) -> Game | None:
    """A retry that comes after its offer is over must not make another."""
    if who.attempt.receipt_name and games.get_many([game_id])[0]:
        snapshot, receipt = games.read(game_id, who.attempt)
        return snapshot.game if receipt else None
    return None
