"""This module seats a caller, either in a game that they create or in an open one."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from quatro.bots.levels import Level
from quatro.errors import Code, Refusal
from quatro.games import challenges
from quatro.games.playing import require_seat
from quatro.games.repository import GameRepository
from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.players.attempts import Attempt, Receipt
from quatro.players.credentials import Caller, digest
from quatro.players.limits import LimitName
from quatro.players.registry import PlayerRegistry
from quatro.rules import Setup
from quatro.store import keys
from quatro.store.games import IndexChange


class Seating(NamedTuple):
    """The result of taking a seat: who holds it, its number, and the game."""

    caller: Caller  # For a guest, this holds the new seat token.
    seat: int
    game: Game


@dataclass(frozen=True, kw_only=True, repr=False)
class Applicant:
    """One request for a seat: who sent it, from which address, and the name and age that it gave.

    `spend` counts one request against a rate limit, or raises a Refusal.
    """

    caller: Caller
    attempt: Attempt
    client: str
    spend: Callable[[LimitName, str], None]
    name: str | None = None
    age: int | None = None
    # A change runs again after a conflict, but its join must be counted only once.
    _counted: set[str] = field(default_factory=set)

    def count_join(self, game_id: str) -> None:
        """Count this request, once, against its address's `rejoin` rate limit for the game.

        Each join and leave lengthens the game's log. The limit is for each address, because a total
        for the game would let one address shut everyone out.
        """
        if game_id not in self._counted:
            self.spend("rejoin", self.client + digest(game_id, size=6))
            self._counted.add(game_id)

    def seat_holder(self, salt: str, at: int) -> Caller:
        """Return who will hold the seat: the registered player, or a guest with a new seat token.

        A retry that passes the same `salt` and `at` gets the same token.
        """
        return (
            self.caller if self.caller.player else Caller.guest(self.attempt.make_token(salt, at))
        )

    def make_seat(self, holder: Caller, now: int) -> Seat:
        """Return a Seat for `holder`, with the name and age that this request gave."""
        return new_seat(holder, now, name=self.name, age=self.age)


def new_seat(holder: Caller, now: int, *, name: str | None = None, age: int | None = None) -> Seat:
    """Return a Seat for `holder`. A player's is under their display name or handle by default."""
    name = name or holder.display_name or holder.player or "Guest"
    return Seat(
        name=name,
        occupant=holder.occupant,
        age=age,
        player=holder.player,
        has_display_name=name == holder.display_name or None,
        since=now,
        webhook=holder.webhook_link,
    )


def new_header(
    *, now: int, options: GameOptions, seats: list[Seat | None], client: str
) -> GameHeader:
    """Return the header of a new game, with a fresh random seed and salt."""
    return GameHeader(
        created_at=now,
        options=options,
        seats=tuple(seats),
        seed=secrets.token_hex(32),
        salt=secrets.token_hex(16),
        client=client,
    )


def create(
    games: GameRepository,
    players: PlayerRegistry,
    applicant: Applicant,
    *,
    options: GameOptions,
    seed: str | None,
    setup: Setup | None,
    invite: Sequence[str] = (),
) -> Seating:
    """Create a game with the applicant in seat 0. A retry gets the game that it first created."""
    if earlier := _find_earlier_seating(games, applicant):
        return earlier
    now = games.clock.now()
    header = _header_for_creator(applicant, now, options=options, seed=seed, setup=setup)
    if invite:
        invited = challenges.resolve_invitees(players, applicant.caller, invite)
        header = replace(header, reserved=True, host=applicant.caller.player, invited=invited)
    holder = applicant.seat_holder(header.salt, now)
    game_id, claims = _new_id_and_claims(applicant.attempt)
    game = Game.open(game_id, header.with_seat(0, applicant.make_seat(holder, now)), now)

    challenges.reserve_invitations(games, players, game)
    players.add_to_own_games(applicant.caller, game_id, created_at=now)
    if games.create(game, applicant.attempt.dump_receipt(Receipt(at=now, seat=0)), claims):
        return Seating(caller=holder, seat=0, game=game)

    # Another copy of this request has claimed the idempotency key in the meantime.
    challenges.release_invitations(players, game)
    if earlier := _find_earlier_seating(games, applicant):
        return earlier
    raise _lapsing_key_refusal()


def _header_for_creator(
    applicant: Applicant, now: int, *, options: GameOptions, seed: str | None, setup: Setup | None
) -> GameHeader:
    """Return a new game's header, with bots in the last seats and the other seats empty."""
    empty = [None] * (options.players - len(options.bots))
    seats = [*empty, *map(Seat.for_bot, options.bots)]
    header = new_header(now=now, options=options, seats=seats, client=applicant.client)
    if seed is None and not setup:
        return header
    return replace(header, seed=header.seed if seed is None else seed, setup=setup, custom=True)


def _new_id_and_claims(attempt: Attempt) -> tuple[str, list[IndexChange]]:
    """Return a new game's id, and the claim that ties the request's idempotency key to it.

    The key decides the id's bucket, so that one script can write both the game and the claim.
    """
    if not attempt.receipt_name:
        return keys.make_game_id(), []
    bucket = keys.bucket_for(attempt.receipt_name)
    game_id = keys.make_game_id(bucket=bucket)
    return game_id, [
        IndexChange(keys.created(bucket, attempt.receipt_name), game_id, change="claim")
    ]


def _find_earlier_seating(games: GameRepository, applicant: Applicant) -> Seating | None:
    """Return the seating that an earlier copy of this request created, if there was one."""
    name = applicant.attempt.receipt_name
    if not name or not (game_id := games.store.created_game_id(keys.bucket_for(name), name)):
        return None
    snapshot, receipt = games.read(game_id, applicant.attempt)
    if receipt is None:
        raise _lapsing_key_refusal()
    holder = applicant.seat_holder(snapshot.game.header.salt, receipt.at)
    return Seating(caller=holder, seat=0, game=snapshot.game)


def _lapsing_key_refusal() -> Refusal:
    """Return the refusal for the moment in which only one of a key's claim and receipt is left."""
    detail = "This Idempotency-Key is just lapsing; try again"
    return Refusal(Code.UNAVAILABLE, detail, retry_after=1)


def join(
    games: GameRepository, players: PlayerRegistry, applicant: Applicant, game_id: str
) -> Seating:
    """Seat the applicant in a waiting game, or return the seat that they already have.

    Raises a Refusal if the game is full, over, or reserved for other players.
    """
    # Without an idempotency key a guest's token is random, so each try's holder must be kept.
    holders_by_time = {}

    def sit(game: Game, now: int) -> int:
        holder = holders_by_time[now] = applicant.seat_holder(game.header.salt, now)
        if holder.occupant not in game.header.seat_by_occupant:
            game.join(applicant.make_seat(holder, now), now)
            applicant.count_join(game_id)
            players.add_to_own_games(applicant.caller, game_id, game.header.created_at)
            challenges.note_acceptance(players, game, applicant.caller)
        return game.header.seat_by_occupant[holder.occupant]

    game, receipt, _ = games.change(game_id, sit, applicant.attempt)
    holder = holders_by_time.get(receipt.at) or applicant.seat_holder(game.header.salt, receipt.at)
    return Seating(caller=holder, seat=receipt.seat, game=game)


def add_bot(games: GameRepository, applicant: Applicant, game_id: str, level: Level) -> Game:
    """Give a free seat to a built-in bot at a seated caller's request, and return the game."""

    def give_seat(game: Game, now: int) -> int:
        host = require_seat(applicant.caller, game.header)
        game.add_bot(level, now)
        applicant.count_join(game_id)
        return host

    return games.change(game_id, give_seat, applicant.attempt).game
