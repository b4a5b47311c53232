"""This module enters a game's Notices, ratings and Records on the ladder, each exactly once."""

from collections import Counter
from collections.abc import Iterator

from quatro.bots.levels import RATED_LEVELS
from quatro.errors import TooNew
from quatro.games.challenges import address_as_name
from quatro.games.jobs import NoticeStage, awaits_rating, notice_stage, predates_notices
from quatro.games.playing import count_moves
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

MAX_FORGIVEN_NO_SHOWS_PER_DAY = 3


class LadderRecorder:
    """Receives a game's outbox entry for the ladder, and applies it in one compare-and-set."""

    def __init__(self, games: GameRepository, players: PlayerRegistry, store: LadderStore) -> None:
        self._games = games
        self._players = players
        self._store = store

    def receive(self, game: Game) -> None:
        """Write the Notices, ratings and Records that the ladder does not yet have for this game.

        Markers under the game's id are written with them, so that a second call does nothing.
        """
        header, stage = game.header, notice_stage(game)
        while True:
            markers = self._store.read_markers(game.id)
            told_stage = max(markers.stage, header.told)
            should_rate = bool(game.result) and awaits_rating(game) and not markers.counted
            if told_stage >= stage and not should_rate:
                return
            batch, accounts = WriteBatch(), self._load_accounts(game)
            standings = self._add_ratings(batch, game, accounts) if should_rate else None
            if told_stage < stage:
                self._add_notices(batch, game, accounts, told_stage)
                if stage is NoticeStage.ENDED and game.match:
                    _add_records(batch, game, accounts, standings)
            new_markers = OutboxMarkers(counted=should_rate, stage=max(stage, told_stage))
            if self._store.commit_with_markers(batch, game.id, old=markers, new=new_markers):
                return

    def forget(self, game_id: str) -> None:
        """Let the game's markers expire, because the game itself now records the delivery."""
        self._store.expire_markers(game_id)

    def _load_accounts(self, game: Game) -> dict[str, Account]:
        """Return the accounts of the game's players, invitees, host and rated bots, keyed by name.

        Damaged and missing accounts are left out. One from a newer release raises TooNew.
        """
        header = game.header
        seated = [_ladder_name(seat, header.rated) for _, seat in header.occupied_seats]
        names = [*dict.fromkeys(filter(None, [*seated, *header.invited, header.host]))]
        accounts = {}
        for name, account in zip(names, self._players.get_many(names), strict=True):
            if isinstance(account, TooNew):
                raise account
            if isinstance(account, Account):
                accounts[name] = account
        return accounts

    def _add_ratings(
        self, batch: WriteBatch, game: Game, accounts: dict[str, Account]
    ) -> list[LadderStanding | None]:
        """Rate a finished game, add the writes to the batch, and return the new standings by seat.

        A seat has None if the game counts as aborted for it. No-shows are recorded too. A player
        with no account is rated as a newcomer.
        """
        results = _seat_results(game, self._count_moves_if_needed(game))
        seated = [
            accounts.get(_ladder_name(seat, True) or "") for _, seat in game.header.occupied_seats
        ]
        before = [account.standing if account else LadderStanding(name="") for account in seated]
        standings: list[LadderStanding | None]
        if game.header.edition == 1:
            standings = [*ratings.rate_as_played(results, before)]
        else:
            forgiven = [
                seat
                for seat, account in enumerate(seated)
                if account
                and results[seat].is_no_show
                and _forgive_no_show(batch, account, game.updated_at)
            ]
            standings = ratings.rate_game(results, before, forgiven)
            _add_no_shows(batch, game, results)
        bots = [seat.bot for _, seat in game.header.occupied_seats]
        standings = [
            new and ratings.with_bot_game(new, bots, outcome)
            for new, outcome in zip(standings, ratings.outcomes(results), strict=True)
        ]
        for account, new in zip(seated, standings, strict=True):
            if account and new and not account.closed:
                ladder.set_standing(batch, account, new)
        return standings

    def _count_moves_if_needed(self, game: Game) -> Counter[int]:
        """Return how many moves each seat made, or an empty Counter if no seat went out."""
        if not game.match or not game.match.round.out:
            return Counter()  # The counts matter only for a seat that went out.
        return count_moves(self._games, game)

    def _add_notices(
        self, batch: WriteBatch, game: Game, accounts: dict[str, Account], told_stage: int
    ) -> None:
        """Add to the batch the Notices for whatever has happened since `told_stage`.

        This also removes the game from the players' sets that it no longer belongs in, and marks
        their seeks for it as matched.
        """
        header, game_set = game.header, self._players.store.game_set
        open_names = {name for name, account in accounts.items() if not account.closed}
        for account in accounts.values():
            ladder.check_unchanged(batch, account)
        for kind, at, names in _notices_since(game, told_stage):
            notice = Notice(at=at, type=kind, game=game.id, tournament=header.tournament)
            for name in open_names.intersection(names):
                notices.send(batch, name, notice)
        if header.host and not game.pending_invitees:
            game_set("challenges", header.host).remove_in_batch(batch, game.id)
            for name in header.invited:
                game_set("invitations", name).remove_in_batch(batch, game.id)
                game_set("invitations", name, address_as_name(header.client)).remove_in_batch(
                    batch, game.id
                )
        for name in open_names.intersection(header.player_names):
            if game.result:
                game_set("games", name).remove_in_batch(batch, game.id)
            if (seek := accounts[name].seek) and seek.game_id == game.id:
                ladder.set_matched(batch, name, game.id)


def _ladder_name(seat: Seat, rated: bool) -> str | None:
    """Return the name under which a seat is on the ladder, or None if it is not, as for a guest.

    The built-in bots are on the ladder only for rated games.
    """
    return seat.player or (seat.bot if rated and seat.bot in RATED_LEVELS else None)


def _seat_results(game: Game, moves: Counter[int]) -> list[SeatResult]:
    """Return how each seat ended the game, given how many moves each one made."""
    winners = game.result.winners if game.result else []
    return [
        SeatResult(won=seat in winners, out=game.is_out(seat), moves=moves[seat])
        for seat, _ in game.header.occupied_seats
    ]


def _forgive_no_show(batch: WriteBatch, account: Account, now: int) -> bool:
    """Use up one of the player's forgiven no-shows for the day, or return False if none is left.

    The write is added to the batch.
    """
    recent = [at for at in account.no_shows if at > now - DAY_MS]
    if len(recent) >= MAX_FORGIVEN_NO_SHOWS_PER_DAY:
        return False
    ladder.set_no_shows(batch, account, [*recent, now])
    return True


def _add_no_shows(batch: WriteBatch, game: Game, results: list[SeatResult]) -> None:
    """Add to the batch a no-show for each player who left early, which can make them wait.

    Any early drop-out spoils a game for the other players. A bot does not mind, so a game with only
    one player adds none.
    """
    if len(game.header.player_names) > 1:
        for number, seat in game.header.occupied_seats:
            if seat.player and results[number].left_early:
                # A seat that an earlier release stored has no address.
                ladder.add_no_show(batch, seat.player, seat.client or "", game.updated_at)


def _notices_since(game: Game, told_stage: int) -> Iterator[tuple[NoticeType, int, list[str]]]:
    """Yield the type, time and recipients of each Notice that the game owes after `told_stage`."""
    header = game.header
    if game.result and predates_notices(header):
        return
    if told_stage < NoticeStage.INVITED:
        yield "invited", header.created_at, list(header.invited)
    if told_stage < NoticeStage.STARTED and game.match:
        started_at = max(header.created_at, *(seat.since for _, seat in header.occupied_seats))
        yield "game_started", started_at, header.player_names
    if game.result and game.match:
        yield "game_finished", game.updated_at, header.player_names
    elif game.result:
        yield "invitation_ended", game.updated_at, [header.host or "", *header.invited]


def _recorded_seat(seat: Seat) -> RecordedSeat:
    """Return a seat for a Record, which is kept for good and so never holds a display name."""
    name = (seat.has_display_name and seat.player) or seat.name
    return RecordedSeat(name, seat.player, seat.bot)


def _add_records(
    batch: WriteBatch,
    game: Game,
    accounts: dict[str, Account],
    standings: list[LadderStanding | None] | None,
) -> None:
    """Add to the batch a Record of the finished game for each player, and a head-to-head result.

    `standings` holds the new standings by seat, and is None unless the game is being rated now.
    Only a public two-seat game that is neither custom nor aborted counts head to head.
    """
    assert game.result
    header = game.header
    names = [_ladder_name(seat, header.rated) for _, seat in header.occupied_seats]
    outcomes: list[Outcome] = [
        "aborted"
        if game.result.reason == "abandoned" or (standings and not standings[seat])
        else outcome
        for seat, outcome in enumerate(ratings.outcomes(_seat_results(game, Counter())))
    ]
    open_accounts = [
        account if (account := accounts.get(name or "")) and not account.closed else None
        for name in names
    ]
    for seat, account in enumerate(open_accounts):
        if account:
            new = standings[seat] if standings else None
            record = Record(
                game=game.id,
                finished_at=game.updated_at,
                seat=seat,
                seats=[_recorded_seat(each) for _, each in header.occupied_seats],
                outcome=outcomes[seat],
                reason=game.result.reason,
                custom=header.custom,
                rated=header.rated,
                rating_before=account.standing.rating if new else None,
                rating_after=new.rating if new else None,
                tournament=header.tournament,
            )
            records.add(batch, account.standing.name, record, public=header.options.public)
            # Release 1.0 counted this game, but had no bot rating.
            if header.rated and standings is None:
                bots = [each.bot for each in record.seats]
                counted = ratings.with_bot_game(account.standing, bots, record.outcome)
                ladder.set_standing(batch, account, counted)
    is_fair = header.options.public and not header.custom and "aborted" not in outcomes
    if is_fair and len(open_accounts) == 2 and open_accounts[0] and open_accounts[1]:
        records.count_head_to_head(
            batch, open_accounts[0].standing.name, open_accounts[1].standing.name, outcomes[0]
        )
