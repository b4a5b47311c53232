"""Matchmaking seats players who seek a rated game.

For each number of seats, the ladder points at one open game, and seekers take its seats by the
game's own compare-and-set. So no game is overfilled, and a player who is already in the game keeps
their seat. A seeker who is to meet a bot gets a game that the ladder does not point at.
"""

from dataclasses import replace
from statistics import fmean

from quatro.bots.levels import levels_nearest_to
from quatro.errors import Code, Refusal, Unreadable
from quatro.games.repository import GameRepository
from quatro.games.seating import Applicant, Seating, new_header
from quatro.ladder.no_shows import NoShowPolicy
from quatro.model import Game, GameOptions, refusals
from quatro.players.attempts import Attempt, Receipt
from quatro.players.credentials import Caller
from quatro.players.registry import PRESENCE_WRITES_PER_SEEK, PlayerRegistry
from quatro.store import keys
from quatro.store.failures import StorageUnavailable
from quatro.store.ladder import LadderStore
from quatro.store.players import Account, Seek
from quatro.store.standing import LadderStanding

TURN_SECONDS = 60
MAX_ATTEMPTS = 50


class Matchmaker:
    """Seats seekers in rated games, drops those who have gone, and fills empty seats with bots."""

    def __init__(
        self,
        games: GameRepository,
        players: PlayerRegistry,
        ladder: LadderStore,
        no_shows: NoShowPolicy,
    ) -> None:
        self.games = games
        self.players = players
        self._ladder = ladder
        self._no_shows = no_shows

    def seek(self, applicant: Applicant, *, size: int, bot_after: float | None) -> Seating:
        """Seat a player in a rated game of `size` seats, or return the seat that they wait in.

        Bots fill the empty seats after `bot_after` seconds, unless that is None. Raises a Refusal
        if the player must wait because of no-shows.
        """
        store, name, attempt = self.players.store, applicant.caller.player or "", applicant.attempt
        failed: set[Seek] = set()  # These seeks' games turned out to be full, over or gone.
        for _ in range(MAX_ATTEMPTS):
            # Read the account before the receipt, because a concurrent copy of this request writes
            # both at once.
            account = self.players.get(name)
            seek = Seek.load(store.receipt(attempt.receipt_name).decode())
            if not seek or seek in failed:
                seek = self._existing_seek(applicant.caller, account)
            if not seek or seek in failed:
                seek = self._new_seek(
                    applicant, account.standing, size, allows_bots=bot_after is not None
                )
                if seek in failed:
                    self._ladder.replace_open_game(size, old=seek.game_id)
                    continue
            if self._was_seated(attempt, seek):
                return self._take_seat(applicant, seek, bot_after)
            pending = replace(seek, pending=True)
            receipt = attempt.receipt_holding(seek.dump().encode())
            # The seek is stored first, as pending, so that concurrent requests choose one game.
            if not store.set_seek(name, old=account.stored_seek, new=pending, receipt=receipt):
                continue
            try:
                seating = self._take_seat(applicant, seek, bot_after)
            except Refusal as refusal:
                if refusal.code not in (Code.GAME_FULL, Code.GAME_OVER, Code.NOT_FOUND):
                    raise
                failed.add(seek)
                continue
            if seating.game.match:
                self.close_to_seekers(seating.game)
            store.set_seek(name, old=pending.dump(), new=seek)
            return seating
        raise StorageUnavailable("Contention", "is busy with seekers")

    def cancel(self, caller: Caller) -> None:
        """Cancel the player's seek and free their seat, or raise a Refusal if play has begun."""
        name = caller.player or ""
        account = self.players.get(name)

        def withdraw(game: Game, now: int) -> int:
            seat = game.header.seat_by_occupant.get(caller.occupant)
            if seat is not None and game.status == "playing" and not game.is_out(seat):
                raise refusals.already_started(game.id)
            if seat is not None and game.status == "waiting":
                game.leave(seat, now)
            return 0

        if account.seek and isinstance(self._find_game(account.seek.game_id), Game):
            self.games.change(account.seek.game_id, withdraw)
        self.players.store.set_seek(name, old=account.stored_seek, new=None)

    def close_to_seekers(self, game: Game) -> None:
        """Send no more seekers to this game, by pointing the ladder at a new game id."""
        self._ladder.replace_open_game(game.header.options.players, old=game.id)

    def seeker_deadlines(self, game: Game) -> dict[int, int]:
        """Return when each seeker will count as gone, outages aside, keyed by seat."""
        occupied = game.header.occupied_seats
        accounts = self.players.store.accounts([seat.player or "" for _, seat in occupied])
        patience_ms = int(
            self.games.settings.seek_seconds * 1000 * (1 + 1 / PRESENCE_WRITES_PER_SEEK)
        )
        deadlines = {}
        for (number, seat), account in zip(occupied, accounts, strict=True):
            seen_at = max(seat.since, account.seen if isinstance(account, Account) else 0)
            deadlines[number] = self.games.downtime.postpone(seen_at + patience_ms, since=seen_at)
        return deadlines

    def drop_absent_seeker(self, game: Game, now: int) -> bool:
        """Unseat one seeker whose deadline has passed, and return True if there was one.

        The game is changed in place, and is not committed.
        """
        for seat, deadline in self.seeker_deadlines(game).items():
            if deadline <= now:
                game.leave(seat, now, reason="away")
                return True
        return False

    def fill_with_bots(self, game: Game, now: int) -> None:
        """Fill the game's free seats, in place, with the bots nearest to the seekers' mean rating.

        No two of the bots have the same level, since each level has only one standing on the
        ladder.
        """
        accounts = self.players.store.accounts(game.header.player_names)
        rating = fmean(
            (each.standing if isinstance(each, Account) else LadderStanding(name="")).capped_rating
            for each in accounts
        )
        game.seat_bots(dict(zip(game.free_seats(), levels_nearest_to(rating), strict=False)), now)

    def _new_seek(
        self, applicant: Applicant, standing: LadderStanding, size: int, *, allows_bots: bool
    ) -> Seek:
        """Choose the game for a new seek: the ladder's open game, or a new one against a bot.

        A two-seat seeker who allows bots gets one if they need bot games, or are waiting out
        no-shows. Any other seeker who is waiting out no-shows gets a Refusal.
        """
        refusal = self._no_shows.refusal_for(
            standing.name, applicant.client, self.games.clock.now()
        )
        if allows_bots and size == 2 and (standing.needs_bot_games or refusal):
            return Seek(game_id=keys.make_game_id(), size=size, against_bot=True)
        if refusal:
            raise refusal
        return Seek(game_id=self._open_game_id(size), size=size)

    def _find_game(self, game_id: str) -> Game | Unreadable | None:
        """Return the game, None if it is missing or expired, or its error if it is unreadable."""
        return self.games.get_many([game_id])[0]

    def _existing_seek(self, caller: Caller, account: Account) -> Seek | None:
        """Return the player's seek if they are in its waiting game or about to be, or None."""
        if not (seek := account.seek):
            return None
        game = self._find_game(seek.game_id)
        if isinstance(game, Game):
            seated = caller.occupant in game.header.seat_by_occupant
            is_live = game.status == "waiting" and (seek.pending or seated)
        else:
            # A concurrent copy of this request may be about to create the game.
            is_live = game is None and seek.pending
        return replace(seek, pending=False) if is_live else None

    def _open_game_id(self, size: int) -> str:
        """Return the id of the game that seekers for this many seats should join.

        That game is waiting, or does not exist yet. A pointer to any other game is replaced.
        """
        for _ in range(MAX_ATTEMPTS):
            game_id = self._ladder.open_game_id(size)
            if game_id:
                game = self._find_game(game_id)
                if game is None or (isinstance(game, Game) and game.status == "waiting"):
                    return game_id
            self._ladder.replace_open_game(size, old=game_id)
        raise StorageUnavailable("Contention", "is busy with seekers")

    def _was_seated(self, attempt: Attempt, seek: Seek) -> bool:
        """Return True if an earlier copy of this request has taken a seat in the seek's game."""
        return bool(
            attempt.receipt_name and self.games.store.read(seek.game_id, attempt.receipt_name)[1]
        )

    def _take_seat(self, applicant: Applicant, seek: Seek, bot_after: float | None) -> Seating:
        """Seat the player in the seek's game, creating the game if it does not exist yet.

        Absent seekers are dropped first. Raises a Refusal if the game has filled up, ended or
        expired.
        """
        games, caller, now = self.games, applicant.caller, self.games.clock.now()
        if seek.against_bot:
            bot_after = 0
        bots_at = None if bot_after is None else now + int(bot_after * 1000)
        seat = replace(applicant.make_seat(caller, now), bots_at=bots_at, client=applicant.client)

        while (draft := games.load_draft(seek.game_id)) and draft.game.status == "waiting":
            if not self.drop_absent_seeker(draft.game, now):
                break
            games.commit(draft)
        if draft is None:
            header = new_header(
                now=now,
                options=GameOptions(players=seek.size, public=True, turn_seconds=TURN_SECONDS),
                seats=[seat, *[None] * (seek.size - 1)],
                client=applicant.client,
            )
            self.players.add_to_own_games(caller, seek.game_id, created_at=now)
            new_game = Game.open(seek.game_id, replace(header, reserved=True, rated=True), now)
            if games.create(new_game, applicant.attempt.dump_receipt(Receipt(at=now, seat=0))):
                return Seating(caller=caller, seat=0, game=new_game)

        def sit(game: Game, now: int) -> int:
            if caller.occupant not in game.header.seat_by_occupant:
                game.check_waiting()
                applicant.count_join(game.id)
                self.players.add_to_own_games(caller, game.id, game.header.created_at)
                game.fill_seats({game.free_seats()[0]: seat}, now)
            return game.header.seat_by_occupant[caller.occupant]

        result = games.change(seek.game_id, sit, applicant.attempt)
        return Seating(caller=caller, seat=result.receipt.seat, game=result.game)
