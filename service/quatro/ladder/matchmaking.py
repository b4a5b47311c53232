"""Seeking a rated game.

For each size, the ladder points at one open game, and seekers take its seats by the game's own
compare-and-set. So no game is overfilled, and a player who is already in it keeps their seat.
A seeker who is to meet a bot gets a game that the ladder does not point at.
"""

from dataclasses import replace
from statistics import fmean

from quatro.bots.levels import nearest_first
from quatro.errors import Code, Refusal, Unreadable
from quatro.games.repository import GameRepository
from quatro.games.seating import Applicant, Seating, new_header
from quatro.ladder.no_shows import NoShows
from quatro.model import Options, Table, refusals
from quatro.players.attempts import Attempt, Receipt
from quatro.players.credentials import Caller
from quatro.players.registry import PRESENCE_STEPS, Registry
from quatro.store import keys
from quatro.store.failures import Unavailable
from quatro.store.ladder import LadderStore
from quatro.store.players import Account, Seek
from quatro.store.standing import Standing

TURN_SECONDS = 60
MOST_TRIES = 50


class Matchmaker:
    def __init__(
        self, games: GameRepository, players: Registry, ladder: LadderStore, no_shows: NoShows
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
            sought = Seek.load(store.receipt(attempt.name).decode())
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
            if seating.table.match:
                self.close(seating.table)
            store.set_seek(name, old=pending.dump(), new=sought)
            return seating
        raise Unavailable("Contention", "is busy with seekers")

    def cancel(self, caller: Caller) -> None:
        name = caller.player or ""
        account = self.players.get(name)

        def withdraw(table: Table, now: int) -> int:
            seat = table.header.seat_of.get(caller.occupant)
            if seat is not None and table.status == "playing" and not table.is_out(seat):
                raise refusals.already_started(table.id)
            if seat is not None and table.status == "waiting":
                table.leave(seat, now)
            return 0

        if account.seek and isinstance(self._find(account.seek.game_id), Table):
            self.games.change(account.seek.game_id, withdraw)
        self.players.store.set_seek(name, old=account.stored_seek, new=None)

    def close(self, table: Table) -> None:
        """Send no more seekers to this game."""
        self._ladder.replace_open_game(table.header.options.players, old=table.id)

    def lapses(self, table: Table) -> dict[int, int]:
        """When each seeker counts as gone."""
        taken = table.header.taken
        accounts = self.players.store.accounts([seat.player or "" for _, seat in taken])
        lapse = int(self.games.settings.seek_seconds * 1000 * (1 + 1 / PRESENCE_STEPS))
        return {
            number: max(seat.since, account.seen if isinstance(account, Account) else 0) + lapse
            for (number, seat), account in zip(taken, accounts, strict=True)
        }

    def drop_one_who_left(self, table: Table, now: int) -> bool:
        for seat, lapse in self.lapses(table).items():
            if lapse <= now:
                table.leave(seat, now, reason="away")
                return True
        return False

    def fill_with_bots(self, table: Table, now: int) -> None:
        """With those nearest to the seekers' rating. They differ, since each has one standing."""
        accounts = self.players.store.accounts(table.header.player_names)
        rating = fmean(
            (each.standing if isinstance(each, Account) else Standing(name="")).capped_rating
            for each in accounts
        )
        table.seat_bots(dict(zip(table.free_seats(), nearest_first(rating), strict=False)), now)

    def _new_seek(
        self, who: Applicant, standing: Standing, size: int, *, allows_bots: bool
    ) -> Seek:
        refusal = self._no_shows.refusal(standing.name, who.client, self.games.clock.now())
        if allows_bots and size == 2 and (standing.needs_bot_games or refusal):
            return Seek(game_id=keys.game_id(), size=size, against_bot=True)
        if refusal:
            raise refusal
        return Seek(game_id=self._open_game(size), size=size)

    def _find(self, game_id: str) -> Table | Unreadable | None:
        return self.games.find([game_id])[0]

    def _standing_seek(self, caller: Caller, account: Account) -> Seek | None:
        if not (seek := account.seek):
            return None
        table = self._find(seek.game_id)
        if isinstance(table, Table):
            seated = caller.occupant in table.header.seat_of
            stands = table.status == "waiting" and (seek.pending or seated)
        else:
            stands = table is None and seek.pending  # a twin of this request is about to create it
        return replace(seek, pending=False) if stands else None

    def _open_game(self, size: int) -> str:
        """An id whose game is waiting, or does not exist yet."""
        for _ in range(MOST_TRIES):
            game_id = self._ladder.open_game(size)
            if game_id:
                table = self._find(game_id)
                if table is None or (isinstance(table, Table) and table.status == "waiting"):
                    return game_id
            self._ladder.replace_open_game(size, old=game_id)
        raise Unavailable("Contention", "is busy with seekers")

    def _was_seated(self, attempt: Attempt, sought: Seek) -> bool:
        return bool(attempt.name and self.games.store.read(sought.game_id, attempt.name)[1])

    def _sit(self, who: Applicant, sought: Seek, bot_after: float | None) -> Seating:
        games, caller, now = self.games, who.caller, self.games.clock.now()
        if sought.against_bot:
            bot_after = 0
        bots_at = None if bot_after is None else now + int(bot_after * 1000)
        seat = replace(who.seat(caller, now), bots_at=bots_at, client=who.client)

        while (draft := games.draft(sought.game_id)) and draft.table.status == "waiting":
            if not self.drop_one_who_left(draft.table, now):
                break
            games.commit(draft)
        if draft is None:
            header = new_header(
                now=now,
                options=Options(players=sought.size, public=True, turn_seconds=TURN_SECONDS),
                seats=[seat, *[None] * (sought.size - 1)],
                client=who.client,
            )
            self.players.note_game(caller, sought.game_id, created_at=now)
            first = Table.open(sought.game_id, replace(header, reserved=True, rated=True), now)
            if games.create(first, who.attempt.dump(Receipt(at=now, seat=0))):
                return Seating(caller=caller, seat=0, table=first)

        def sit(table: Table, now: int) -> int:
            if caller.occupant not in table.header.seat_of:
                table.check_open()
                who.count_join(table.id)
                self.players.note_game(caller, table.id, table.header.created_at)
                table.seat({table.free_seats()[0]: seat}, now)
            return table.header.seat_of[caller.occupant]

        outcome = games.change(sought.game_id, sit, who.attempt)
        return Seating(caller=caller, seat=outcome.receipt.seat, table=outcome.table)
