"""Enters a game on the ladder: its Notices, its ratings and its Records, each exactly once."""

from collections import Counter
from collections.abc import Iterator

from quatro.bots.levels import RATED_LEVELS
from quatro.errors import TooNew
from quatro.games.challenges import address_of
from quatro.games.jobs import Stage, awaits_count, predates_notices, stage_of
from quatro.games.playing import moves_made
from quatro.games.repository import GameRepository
from quatro.ladder import ratings
from quatro.ladder.ratings import Finish
from quatro.model import Seat, Table
from quatro.model.enums import NoticeType, Outcome
from quatro.players.registry import Registry
from quatro.store import ladder, notices, records
from quatro.store.clock import DAY
from quatro.store.ladder import LadderStore, Marks
from quatro.store.notices import Notice
from quatro.store.plans import Plan
from quatro.store.players import Account
from quatro.store.records import Record, RecordedSeat
from quatro.store.standing import Standing

FORGIVEN_NO_SHOWS = 3  # in a day


class Results:
    """Receives a game's outbox entry for the ladder. All of it is one compare-and-set."""

    def __init__(self, games: GameRepository, players: Registry, store: LadderStore) -> None:
        self._games = games
        self._players = players
        self._store = store

    def receive(self, table: Table) -> None:
        header, stage = table.header, stage_of(table)
        while True:
            marks = self._store.marks(table.id)
            told = max(marks.stage, header.told)
            counts = bool(table.result) and awaits_count(table) and not marks.counted
            if told >= stage and not counts:
                return
            plan, accounts = Plan(), self._accounts(table)
            changes = self._rate(plan, table, accounts) if counts else None
            if told < stage:
                self._tell(plan, table, accounts, told)
                if stage is Stage.ENDED and table.match:
                    _record(plan, table, accounts, changes)
            new = Marks(counted=counts, stage=max(stage, told))
            if self._store.enter(plan, table.id, old=marks, new=new):
                return

    def forget(self, game_id: str) -> None:
        self._store.retire_marks(game_id)

    def _accounts(self, table: Table) -> dict[str, Account]:
        """Without those that are damaged or gone."""
        header = table.header
        seated = [_name_of(seat, header.rated) for _, seat in header.taken]
        names = [*dict.fromkeys(filter(None, [*seated, *header.invited, header.host]))]
        found = {}
        for name, account in zip(names, self._players.accounts(names), strict=True):
            if isinstance(account, TooNew):
                raise account
            if isinstance(account, Account):
                found[name] = account
        return found

    def _rate(
        self, plan: Plan, table: Table, accounts: dict[str, Account]
    ) -> list[Standing | None]:
        """The new standings, by seat. A player with no account is rated as a newcomer."""
        finishes = _finishes(table, self._moves_in(table))
        seated = [accounts.get(_name_of(seat, True) or "") for _, seat in table.header.taken]
        before = [account.standing if account else Standing(name="") for account in seated]
        changes: list[Standing | None]
        if table.header.edition == 1:
            changes = [*ratings.as_played(finishes, before)]
        else:
            forgiven = [
                seat
                for seat, account in enumerate(seated)
                if account
                and finishes[seat].is_no_show
                and _forgive(plan, account, table.updated_at)
            ]
            changes = ratings.after(finishes, before, forgiven)
            _note_no_shows(plan, table, finishes)
        bots = [seat.bot for _, seat in table.header.taken]
        changes = [
            new and ratings.with_bot_game(new, bots, outcome)
            for new, outcome in zip(changes, ratings.outcomes(finishes), strict=True)
        ]
        for account, new in zip(seated, changes, strict=True):
            if account and new and not account.closed:
                ladder.set_standing(plan, account, new)
        return changes

    def _moves_in(self, table: Table) -> Counter[int]:
        if not table.match or not table.match.round.out:
            return Counter()  # they matter only for a seat that went out
        return moves_made(self._games, table)

    def _tell(self, plan: Plan, table: Table, accounts: dict[str, Account], told: int) -> None:
        header, set_of = table.header, self._players.store.set_of
        there = {name for name, account in accounts.items() if not account.closed}
        for account in accounts.values():
            ladder.check_unchanged(plan, account)
        for kind, at, names in _news(table, told):
            notice = Notice(at=at, type=kind, game=table.id, tournament=header.tournament)
            for name in there.intersection(names):
                notices.send(plan, name, notice)
        if header.host and not table.awaited:
            set_of("challenges", header.host).forget_in(plan, table.id)
            for name in header.invited:
                set_of("invitations", name).forget_in(plan, table.id)
                set_of("invitations", name, address_of(header.client)).forget_in(plan, table.id)
        for name in there.intersection(header.player_names):
            if table.result:
                set_of("games", name).forget_in(plan, table.id)
            if (seek := accounts[name].seek) and seek.game_id == table.id:
                ladder.set_matched(plan, name, table.id)


def _name_of(seat: Seat, rated: bool) -> str | None:
    """The service's bots are on the ladder only for rated games."""
    return seat.player or (seat.bot if rated and seat.bot in RATED_LEVELS else None)


def _finishes(table: Table, moves: Counter[int]) -> list[Finish]:
    winners = table.result.winners if table.result else []
    return [
        Finish(won=seat in winners, out=table.is_out(seat), moves=moves[seat])
        for seat, _ in table.header.taken
    ]


def _forgive(plan: Plan, account: Account, now: int) -> bool:
    recent = [at for at in account.no_shows if at > now - DAY]
    if len(recent) >= FORGIVEN_NO_SHOWS:
        return False
    ladder.set_no_shows(plan, account, [*recent, now])
    return True


def _note_no_shows(plan: Plan, table: Table, finishes: list[Finish]) -> None:
    """Any early drop-out spoils a game for the other players. A bot does not mind."""
    if len(table.header.player_names) > 1:
        for number, seat in table.header.taken:
            if seat.player and finishes[number].is_early:
                # An earlier release's seat has no address.
                ladder.add_no_show(plan, seat.player, seat.client or "", table.updated_at)


def _news(table: Table, told: int) -> Iterator[tuple[NoticeType, int, list[str]]]:
    """What has happened since that stage, when, and who is to hear of it."""
    header = table.header
    if table.result and predates_notices(header):
        return
    if told < Stage.INVITED:
        yield "invited", header.created_at, list(header.invited)
    if told < Stage.STARTED and table.match:
        started_at = max(header.created_at, *(seat.since for _, seat in header.taken))
        yield "game_started", started_at, header.player_names
    if table.result and table.match:
        yield "game_finished", table.updated_at, header.player_names
    elif table.result:
        yield "invitation_ended", table.updated_at, [header.host or "", *header.invited]


def _record(
    plan: Plan, table: Table, accounts: dict[str, Account], changes: list[Standing | None] | None
) -> None:
    """`changes` is None unless the game is being counted now."""
    assert table.result
    header = table.header
    names = [_name_of(seat, header.rated) for _, seat in header.taken]
    outcomes: list[Outcome] = [
        "aborted" if table.result.reason == "abandoned" or (changes and not changes[seat]) else own
        for seat, own in enumerate(ratings.outcomes(_finishes(table, Counter())))
    ]
    there = [
        account if (account := accounts.get(name or "")) and not account.closed else None
        for name in names
    ]
    for seat, account in enumerate(there):
        if account:
            new = changes[seat] if changes else None
            record = Record(
                game=table.id,
                finished_at=table.updated_at,
                seat=seat,
                seats=[RecordedSeat(each.name, each.player, each.bot) for _, each in header.taken],
                outcome=outcomes[seat],
                reason=table.result.reason,
                custom=header.custom,
                rated=header.rated,
                rating_before=account.standing.rating if new else None,
                rating_after=new.rating if new else None,
                tournament=header.tournament,
            )
            records.add(plan, account.standing.name, record, public=header.options.public)
            if header.rated and changes is None:  # release 1.0 counted it, and had no bot rating
                bots = [each.bot for each in record.seats]
                counted = ratings.with_bot_game(account.standing, bots, record.outcome)
                ladder.set_standing(plan, account, counted)
    is_fair = header.options.public and not header.custom and "aborted" not in outcomes
    if is_fair and len(there) == 2 and there[0] and there[1]:
        records.count_meeting(plan, there[0].standing.name, there[1].standing.name, outcomes[0])
