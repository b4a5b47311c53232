"""Seeking a rated game.

For each size, the ladder points at one open game, and seekers take its seats by the game's own
compare-and-set. So no game is overfilled, and a player who is already in it keeps their seat.
A seeker who is to meet a bot gets a game that the ladder does not point at.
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
from quatro.players.registry import PRESENCE_STEPS, PlayerRegistry
from quatro.store import keys
from quatro.store.failures import StorageUnavailable
from quatro.store.ladder import LadderStore
from quatro.store.players import Account, Seek
from quatro.store.standing import LadderStanding

TURN_SECONDS = 60
MOST_TRIES = 50


class Matchmaker:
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

    def seek(self, who: Applicant, *, size: int, bot_after: float | None) -> Seating:
        store, name, attempt = self.players.store, who.caller.player or "", who.attempt
        failed: set[Seek] = set()
        for _ in range(MOST_TRIES):
            # In this order: a twin of this request writes both at once.
            account = self.players.get(name)
            sought = Seek.load(store.receipt(attempt.receipt_name).decode())
            if not sought or sought in failed:
                sought = self._standing_seek(who.caller, account)
            if not sought or sought in failed:
                sought = self._new_seek(
                    who, account.standing, size, allows_bots=bot_after is not None
                )
                if sought in failed:
                    self._ladder.replace_open_game(size, old=sought.game_id)
                    continue
            if self._was_seated(attempt, sought):
                return self._sit(who, sought, bot_after)
            pending, receipt = (
                replace(sought, pending=True),
                attempt.keeping(sought.dump().encode()),
            )
            if not store.set_seek(name, old=account.stored_seek, new=pending, receipt=receipt):
                continue
            try:
                seating = self._sit(who, sought, bot_after)
            except Refusal as refusal:
                if refusal.code not in (Code.GAME_FULL, Code.GAME_OVER, Code.NOT_FOUND):
                    raise
                failed.add(sought)
                continue
            if seating.game.match:
                self.close(seating.game)
            store.set_seek(name, old=pending.dump(), new=sought)
            return seating
        raise StorageUnavailable("Contention", "is busy with seekers")

    def cancel(self, caller: Caller) -> None:
        name = caller.player or ""
        account = self.players.get(name)

        def withdraw(game: Game, now: int) -> int:
            seat = game.header.seat_by_occupant.get(caller.occupant)
            if seat is not None and game.status == "playing" and not game.is_out(seat):
                raise refusals.already_started(game.id)
            if seat is not None and game.status == "waiting":
                game.leave(seat, now)
            return 0

        if account.seek and isinstance(self._find(account.seek.game_id), Game):
            self.games.change(account.seek.game_id, withdraw)
        self.players.store.set_seek(name, old=account.stored_seek, new=None)

    def close(self, game: Game) -> None:
        """Send no more seekers to this game."""
        self._ladder.replace_open_game(game.header.options.players, old=game.id)

    def lapses(self, game: Game) -> dict[int, int]:
        """When each seeker counts as gone."""
        taken = game.header.occupied_seats
        accounts = self.players.store.accounts([seat.player or "" for _, seat in taken])
        lapse = int(self.games.settings.seek_seconds * 1000 * (1 + 1 / PRESENCE_STEPS))
        return {
            number: max(seat.since, account.seen if isinstance(account, Account) else 0) + lapse
            for (number, seat), account in zip(taken, accounts, strict=True)
        }

    def drop_one_who_left(self, game: Game, now: int) -> bool:
        for seat, lapse in self.lapses(game).items():
            if lapse <= now:
                game.leave(seat, now, reason="away")
                return True
        return False

    def fill_with_bots(self, game: Game, now: int) -> None:
        """With those nearest to the seekers' rating. They differ, since each has one standing."""
        accounts = self.players.store.accounts(game.header.player_names)
        rating = fmean(
            (each.standing if isinstance(each, Account) else LadderStanding(name="")).capped_rating
            for each in accounts
        )
        game.seat_bots(dict(zip(game.free_seats(), levels_nearest_to(rating), strict=False)), now)

    def _new_seek(
        self, who: Applicant, standing: LadderStanding, size: int, *, allows_bots: bool
    ) -> Seek:
        refusal = self._no_shows.refusal(standing.name, who.client, self.games.clock.now())
        if allows_bots and size == 2 and (standing.needs_bot_games or refusal):
            return Seek(game_id=keys.make_game_id(), size=size, against_bot=True)
        if refusal:
            raise refusal
        return Seek(game_id=self._open_game(size), size=size)

    def _find(self, game_id: str) -> Game | Unreadable | None:
        return self.games.get_many([game_id])[0]

    def _standing_seek(self, caller: Caller, account: Account) -> Seek | None:
        if not (seek := account.seek):
            return None
        game = self._find(seek.game_id)
        if isinstance(game, Game):
            seated = caller.occupant in game.header.seat_by_occupant
            stands = game.status == "waiting" and (seek.pending or seated)
        else:
            stands = game is None and seek.pending  # a twin of this request is about to create it
        return replace(seek, pending=False) if stands else None

    def _open_game(self, size: int) -> str:
        """An id whose game is waiting, or does not exist yet."""
        for _ in range(MOST_TRIES):
            game_id = self._ladder.open_game_id(size)
            if game_id:
                game = self._find(game_id)
                if game is None or (isinstance(game, Game) and game.status == "waiting"):
                    return game_id
            self._ladder.replace_open_game(size, old=game_id)
        raise StorageUnavailable("Contention", "is busy with seekers")

    def _was_seated(self, attempt: Attempt, sought: Seek) -> bool:
        return bool(
            attempt.receipt_name and self.games.store.read(sought.game_id, attempt.receipt_name)[1]
        )

    def _sit(self, who: Applicant, sought: Seek, bot_after: float | None) -> Seating:
        games, caller, now = self.games, who.caller, self.games.clock.now()
        if sought.against_bot:
            bot_after = 0
        bots_at = None if bot_after is None else now + int(bot_after * 1000)
        seat = replace(who.seat(caller, now), bots_at=bots_at, client=who.client)

        while (draft := games.load_draft(sought.game_id)) and draft.game.status == "waiting":
            if not self.drop_one_who_left(draft.game, now):
                break
            games.commit(draft)
        if draft is None:
            header = new_header(
                now=now,
                options=GameOptions(players=sought.size, public=True, turn_seconds=TURN_SECONDS),
                seats=[seat, *[None] * (sought.size - 1)],
                client=who.client,
            )
            self.players.note_game(caller, sought.game_id, created_at=now)
            first = Game.open(sought.game_id, replace(header, reserved=True, rated=True), now)
            if games.create(first, who.attempt.dump_receipt(Receipt(at=now, seat=0))):
                return Seating(caller=caller, seat=0, game=first)

        def sit(game: Game, now: int) -> int:
            if caller.occupant not in game.header.seat_by_occupant:
                game.check_waiting()
                who.count_join(game.id)
                self.players.note_game(caller, game.id, game.header.created_at)
                game.fill_seats({game.free_seats()[0]: seat}, now)
            return game.header.seat_by_occupant[caller.occupant]

        outcome = games.change(sought.game_id, sit, who.attempt)
        return Seating(caller=caller, seat=outcome.receipt.seat, game=outcome.game)
