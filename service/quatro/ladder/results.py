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
from quatro.ladder.ratings import SeatResult
from quatro.model import Game, Seat
from quatro.model.enums import NoticeType, Outcome
from quatro.players.registry import PlayerRegistry
from quatro.store import ladder, notices, records
from quatro.store.clock import DAY_MS
from quatro.store.ladder import LadderStore, OutboxMarkers
from quatro.store.notices import Notice
from quatro.store.players import Account
from quatro.store.records import Record, RecordedSeat
from quatro.store.standing import LadderStanding
from quatro.store.write_batch import WriteBatch

FORGIVEN_NO_SHOWS = 3  # in a day


class LadderRecorder:
    """Receives a game's outbox entry for the ladder. All of it is one compare-and-set."""

    def __init__(self, games: GameRepository, players: PlayerRegistry, store: LadderStore) -> None:
        self._games = games
        self._players = players
        self._store = store

    def receive(self, game: Game) -> None:
        header, stage = game.header, stage_of(game)
        while True:
            marks = self._store.read_markers(game.id)
            told = max(marks.stage, header.told)
            counts = bool(game.result) and awaits_count(game) and not marks.counted
            if told >= stage and not counts:
                return
            plan, accounts = WriteBatch(), self._accounts(game)
            changes = self._rate(plan, game, accounts) if counts else None
            if told < stage:
                self._tell(plan, game, accounts, told)
                if stage is Stage.ENDED and game.match:
                    _record(plan, game, accounts, changes)
            new = OutboxMarkers(counted=counts, stage=max(stage, told))
            if self._store.commit_with_markers(plan, game.id, old=marks, new=new):
                return

    def forget(self, game_id: str) -> None:
        self._store.expire_markers(game_id)

    def _accounts(self, game: Game) -> dict[str, Account]:
        """Without those that are damaged or gone."""
        header = game.header
        seated = [_name_of(seat, header.rated) for _, seat in header.occupied_seats]
        names = [*dict.fromkeys(filter(None, [*seated, *header.invited, header.host]))]
        found = {}
        for name, account in zip(names, self._players.accounts(names), strict=True):
            if isinstance(account, TooNew):
                raise account
            if isinstance(account, Account):
                found[name] = account
        return found

    def _rate(
        self, plan: WriteBatch, game: Game, accounts: dict[str, Account]
    ) -> list[LadderStanding | None]:
        """The new standings, by seat. A player with no account is rated as a newcomer."""
        finishes = _finishes(game, self._moves_in(game))
        seated = [
            accounts.get(_name_of(seat, True) or "") for _, seat in game.header.occupied_seats
        ]
        before = [account.standing if account else LadderStanding(name="") for account in seated]
        changes: list[LadderStanding | None]
        if game.header.edition == 1:
            changes = [*ratings.rate_as_played(finishes, before)]
        else:
            forgiven = [
                seat
                for seat, account in enumerate(seated)
                if account
                and finishes[seat].is_no_show
                and _forgive(plan, account, game.updated_at)
            ]
            changes = ratings.rate_game(finishes, before, forgiven)
            _note_no_shows(plan, game, finishes)
        bots = [seat.bot for _, seat in game.header.occupied_seats]
        changes = [
            new and ratings.with_bot_game(new, bots, outcome)
            for new, outcome in zip(changes, ratings.outcomes(finishes), strict=True)
        ]
        for account, new in zip(seated, changes, strict=True):
            if account and new and not account.closed:
                ladder.set_standing(plan, account, new)
        return changes

    def _moves_in(self, game: Game) -> Counter[int]:
        if not game.match or not game.match.round.out:
            return Counter()  # they matter only for a seat that went out
        return moves_made(self._games, game)

    def _tell(self, plan: WriteBatch, game: Game, accounts: dict[str, Account], told: int) -> None:
        header, game_set = game.header, self._players.store.game_set
        there = {name for name, account in accounts.items() if not account.closed}
        for account in accounts.values():
            ladder.check_unchanged(plan, account)
        for kind, at, names in _news(game, told):
            notice = Notice(at=at, type=kind, game=game.id, tournament=header.tournament)
            for name in there.intersection(names):
                notices.send(plan, name, notice)
        if header.host and not game.pending_invitees:
            game_set("challenges", header.host).remove_in_batch(plan, game.id)
            for name in header.invited:
                game_set("invitations", name).remove_in_batch(plan, game.id)
                game_set("invitations", name, address_of(header.client)).remove_in_batch(
                    plan, game.id
                )
        for name in there.intersection(header.player_names):
            if game.result:
                game_set("games", name).remove_in_batch(plan, game.id)
            if (seek := accounts[name].seek) and seek.game_id == game.id:
                ladder.set_matched(plan, name, game.id)


def _name_of(seat: Seat, rated: bool) -> str | None:
    """The service's bots are on the ladder only for rated games."""
    return seat.player or (seat.bot if rated and seat.bot in RATED_LEVELS else None)


def _finishes(game: Game, moves: Counter[int]) -> list[SeatResult]:
    winners = game.result.winners if game.result else []
    return [
        SeatResult(won=seat in winners, out=game.is_out(seat), moves=moves[seat])
        for seat, _ in game.header.occupied_seats
    ]


def _forgive(plan: WriteBatch, account: Account, now: int) -> bool:
    recent = [at for at in account.no_shows if at > now - DAY_MS]
    if len(recent) >= FORGIVEN_NO_SHOWS:
        return False
    ladder.set_no_shows(plan, account, [*recent, now])
    return True


def _note_no_shows(plan: WriteBatch, game: Game, finishes: list[SeatResult]) -> None:
    """Any early drop-out spoils a game for the other players. A bot does not mind."""
    if len(game.header.player_names) > 1:
        for number, seat in game.header.occupied_seats:
            if seat.player and finishes[number].is_early:
                # An earlier release's seat has no address.
                ladder.add_no_show(plan, seat.player, seat.client or "", game.updated_at)


def _news(game: Game, told: int) -> Iterator[tuple[NoticeType, int, list[str]]]:
    """What has happened since that stage, when, and who is to hear of it."""
    header = game.header
    if game.result and predates_notices(header):
        return
    if told < Stage.INVITED:
        yield "invited", header.created_at, list(header.invited)
    if told < Stage.STARTED and game.match:
        started_at = max(header.created_at, *(seat.since for _, seat in header.occupied_seats))
        yield "game_started", started_at, header.player_names
    if game.result and game.match:
        yield "game_finished", game.updated_at, header.player_names
    elif game.result:
        yield "invitation_ended", game.updated_at, [header.host or "", *header.invited]


def _record(
    plan: WriteBatch,
    game: Game,
    accounts: dict[str, Account],
    changes: list[LadderStanding | None] | None,
) -> None:
    """`changes` is None unless the game is being counted now."""
    assert game.result
    header = game.header
    names = [_name_of(seat, header.rated) for _, seat in header.occupied_seats]
    outcomes: list[Outcome] = [
        "aborted" if game.result.reason == "abandoned" or (changes and not changes[seat]) else own
        for seat, own in enumerate(ratings.outcomes(_finishes(game, Counter())))
    ]
    there = [
        account if (account := accounts.get(name or "")) and not account.closed else None
        for name in names
    ]
    for seat, account in enumerate(there):
        if account:
            new = changes[seat] if changes else None
            record = Record(
                game=game.id,
                finished_at=game.updated_at,
                seat=seat,
                seats=[
                    RecordedSeat(each.name, each.player, each.bot)
                    for _, each in header.occupied_seats
                ],
                outcome=outcomes[seat],
                reason=game.result.reason,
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
        records.count_head_to_head(
            plan, there[0].standing.name, there[1].standing.name, outcomes[0]
        )
