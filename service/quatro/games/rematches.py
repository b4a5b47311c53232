"""This module offers, accepts and declines rematches.

The old game and its rematch may be in different buckets, so no one commit can change both. Each
step here is therefore safe to repeat.
"""

import hashlib
from dataclasses import replace

from quatro.errors import Code, Refusal, Unreadable
from quatro.games import webhooks
from quatro.games.playing import require_seat
from quatro.games.repository import GameRepository
from quatro.games.seating import Applicant, Seating, new_header
from quatro.model import Game, GameHeader, Seat, refusals
from quatro.players.attempts import Receipt
from quatro.players.credentials import Caller, derive_token
from quatro.players.registry import PlayerRegistry
from quatro.store import keys
from quatro.store.players import Account

MAX_REMATCH_OFFERS = 3


def offer_or_accept(
    games: GameRepository,
    players: PlayerRegistry,
    applicant: Applicant,
    game_id: str,
    *,
    again: bool,
) -> Seating:
    """Seat the applicant in a finished game's rematch, creating it if none is on offer.

    The applicant keeps their seat number. An offer that has lapsed is replaced only if `again` is
    True. Raises a Refusal if the game is unfinished, never began, has had all its offers, or has a
    player who has closed their account.
    """
    caller, old_game = applicant.caller, games.get(game_id)
    header, seat_number = old_game.header, require_seat(caller, old_game.header)
    old_game.check_finished("a rematch")
    if old_game.abandoned:
        raise refusals.never_began("rematch")
    has_lapsed = bool(header.rematch) and _offer_has_lapsed(games, old_game)
    past_offers = header.past_offers + has_lapsed
    for offer in range(past_offers):
        if game := _game_if_retry(games, applicant, _rematch_id(header, offer)):
            return Seating(caller=_caller_in_rematch(caller, game.id), seat=seat_number, game=game)
    if past_offers >= MAX_REMATCH_OFFERS:
        detail = f"A game has at most {MAX_REMATCH_OFFERS} offers of a rematch; create a new game"
        raise Refusal(Code.GAME_OVER, detail, params={"reason": "no_more_offers"})
    if has_lapsed and not again:
        detail = 'The rematch lapsed or was left; to offer a new one, ask with "again": true'
        raise Refusal(Code.GAME_OVER, detail, params={"reason": "lapsed"})

    new_id = (
        header.rematch if header.rematch and not has_lapsed else _rematch_id(header, past_offers)
    )
    if new_id != header.rematch:
        _check_accounts_are_open(players, header)
        _offer(games, players, applicant, old_game, new_id)
    return accept(games, players, applicant, old_game, new_id)


def accept(
    games: GameRepository,
    players: PlayerRegistry,
    applicant: Applicant,
    old_game: Game,
    rematch_id: str,
) -> Seating:
    """Seat the applicant in a rematch that exists, or raise a Refusal if it no longer waits."""
    caller, holder = applicant.caller, _caller_in_rematch(applicant.caller, rematch_id)
    seat_number = require_seat(caller, old_game.header)

    def sit(game: Game, now: int) -> int:
        players.add_to_own_games(caller, rematch_id, game.header.created_at)
        if holder.occupant not in game.header.seat_by_occupant:
            # An offer that release 1.1 stored does not say who is youngest.
            game.header = replace(game.header, youngest=old_game.header.without_ages().youngest)
            game.fill_seats({seat_number: _seat_in_rematch(applicant, old_game, holder, now)}, now)
        return seat_number

    game = games.change(rematch_id, sit, applicant.attempt).game
    return Seating(caller=holder, seat=seat_number, game=game)


def _check_accounts_are_open(players: PlayerRegistry, header: GameHeader) -> None:
    """Raise a Refusal if one of a game's players has closed their account, and so cannot accept."""
    accounts = players.get_many(list(header.player_names))
    if any(isinstance(each, Account) and each.closed for each in accounts):
        detail = "One of this game's players has closed their account; create a new game"
        raise Refusal(Code.GAME_OVER, detail, params={"reason": "account_closed"})


def _offer(
    games: GameRepository,
    players: PlayerRegistry,
    applicant: Applicant,
    old_game: Game,
    rematch_id: str,
) -> None:
    """Create a rematch with the applicant seated, unless it exists, and announce it."""
    caller, header, now = applicant.caller, old_game.header.without_ages(), games.clock.now()
    seat_number = require_seat(caller, header)

    def announce(game: Game, now: int) -> int:
        if (game.header.rematch, game.header.past_offers) == (header.rematch, header.past_offers):
            game.offer_rematch(rematch_id, now, by_seat=seat_number)
        return seat_number

    players.add_to_own_games(caller, rematch_id, created_at=now)
    bots = [other if other and other.bot else None for other in header.seats]
    new = new_header(now=now, options=header.options, seats=bots, client=applicant.client)
    new = replace(new, reserved=True, rematch_of=old_game.id, youngest=header.youngest)
    seat = _seat_in_rematch(applicant, old_game, _caller_in_rematch(caller, rematch_id), now)
    new_game = Game.open(rematch_id, new.with_seat(seat_number, seat), now)
    games.create(new_game, applicant.attempt.dump_receipt(Receipt(at=now, seat=seat_number)))
    games.change(old_game.id, announce)


def _seat_in_rematch(applicant: Applicant, old_game: Game, holder: Caller, now: int) -> Seat:
    """Return the applicant's seat from the old game, as `holder` is to have it in the rematch."""
    caller, header = applicant.caller, old_game.header.without_ages()
    seat = dict(header.occupied_seats)[require_seat(caller, header)]
    seat = replace(seat, occupant=holder.occupant, bots_at=None, since=now)
    if seat.has_display_name:  # They may have changed it since.
        seat = replace(seat, name=caller.display_name or caller.player or seat.name)
    return webhooks.carry_into_rematch(seat, caller, holder, client=applicant.client, now=now)


def decline(games: GameRepository, caller: Caller, game_id: str) -> Game:
    """Decline the rematch that a game has on offer, and return that old game.

    This does nothing if there is no offer, or if the rematch has already begun.
    """
    old_game = games.get(game_id)
    seat_number, rematch_id = require_seat(caller, old_game.header), old_game.header.rematch

    def call_off(game: Game, now: int) -> int:
        if game.status == "waiting":
            game.abandon(now)
        return seat_number

    def announce(game: Game, now: int) -> int:
        if game.header.rematch == rematch_id:
            game.decline_rematch(seat_number, now)
        return seat_number

    if (
        not rematch_id
        or not games.get_many([rematch_id])[0]
        or games.change(rematch_id, call_off).game.match
    ):
        return old_game
    return games.change(game_id, announce).game


def get_offered_game(games: GameRepository, old_game: Game) -> Game | None:
    """Return the rematch that a game has on offer, or None if it has none or that has expired."""
    found = games.get_many([old_game.header.rematch])[0] if old_game.header.rematch else None
    if isinstance(found, Unreadable):
        raise found
    return found


def _offer_has_lapsed(games: GameRepository, old_game: Game) -> bool:
    """Return True if the rematch that this game offers was abandoned before it began."""
    offered = get_offered_game(games, old_game)
    return offered is not None and offered.abandoned


def _rematch_id(old_header: GameHeader, offer_number: int) -> str:
    """Return the game id for one of a game's rematch offers, which are numbered from 0.

    The id is derived, so that everyone who asks gets the same one. Stored games depend on these
    labels.
    """
    label = (
        f"rematch:{old_header.salt}:{offer_number}"
        if offer_number
        else f"rematch:{old_header.salt}"
    )
    return keys.make_game_id(hashlib.sha256(label.encode()).digest())


def _caller_in_rematch(caller: Caller, game_id: str) -> Caller:
    """Return who the caller is in a rematch: the same player, or a guest with a new token."""
    return caller if caller.player else Caller.guest(derive_token(caller.token or "", game_id))


def _game_if_retry(games: GameRepository, applicant: Applicant, game_id: str) -> Game | None:
    """Return the game if an earlier copy of this request took a seat in it, or else None.

    A retry that comes after its offer is over must not make another offer.
    """
    if applicant.attempt.receipt_name and games.get_many([game_id])[0]:
        snapshot, receipt = games.read(game_id, applicant.attempt)
        return snapshot.game if receipt else None
    return None
