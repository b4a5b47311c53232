"""The job that runs a tournament. Each step decides from what is stored, so it may die anywhere.

A game is first decided on, by a commit of the tournament, and only then made. Its id follows from
its pairing, so to make it a second time does nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from quatro.errors import Damaged, Refusal, Unreadable
from quatro.games.jobs import Stage
from quatro.games.repository import GameRepository
from quatro.games.seating import new_header
from quatro.model import Game, GameOptions, Seat
from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.store import keys, notices
from quatro.store.failures import StorageFull
from quatro.store.games import IndexChange
from quatro.store.ladder import LadderStore, OutboxMarkers
from quatro.store.players import Account
from quatro.store.queues import Lease
from quatro.store.quota import Purpose, Quota
from quatro.store.write_batch import WriteBatch
from quatro.tournaments.pairings import Pairing
from quatro.tournaments.reporting import Reporter
from quatro.tournaments.repository import TournamentDraft, TournamentRepository
from quatro.tournaments.rounds import GameReport, TournamentRounds
from quatro.tournaments.tournament import Tournament

MOST_TRIES = 10
STALL_MILLISECONDS = 3000
QUIET_MILLISECONDS = 10_000  # with no report for this long, its games are looked at


class Director:
    def __init__(
        self,
        *,
        tournaments: TournamentRepository,
        games: GameRepository,
        players: PlayerRegistry,
        ladder_store: LadderStore,
        quota: Quota,
        admit_game: Callable[[str], None],
    ) -> None:
        """`admit_game` counts one game against an address's rate limit, or raises a Refusal."""
        self._tournaments = tournaments
        self._games = games
        self._players = players
        self._ladder = ladder_store
        self._clock = tournaments.clock
        self._quota = quota
        self._admit_game = admit_game
        self._reporter = Reporter(games, tournaments)

    def step(self, lease: Lease) -> None:
        allowance = _Allowance(self._admit_game)
        for _ in range(MOST_TRIES):
            # First, so that the draft has every look that came before these games' ends.
            reports = self._reporter.waiting_for(lease.job.subject)
            draft = self._tournaments.load_draft(lease.job.subject, with_pairings=True)
            if draft is None:
                lease.finish()
                return
            tournament = draft.tournament
            purpose: Purpose = "running" if tournament.status == "playing" else "exempt"
            try:
                with self._quota.charging(tournament.client, purpose):
                    if self._try_step(draft, reports, allowance, lease):
                        return
            except StorageFull:
                self._stall(tournament.id)
                lease.postpone(STALL_MILLISECONDS)
                return
        lease.postpone(0)

    def _stall(self, tournament_id: str) -> None:
        with self._quota.charging("", "exempt"):
            if draft := self._tournaments.load_draft(tournament_id):
                draft.tournament.stalled = "storage_full"
                self._tournaments.commit(draft)

    def _try_step(
        self,
        draft: TournamentDraft,
        reports: dict[str, GameReport],
        allowance: "_Allowance",
        lease: Lease,
    ) -> bool:
        tournament, clock = draft.tournament, self._clock
        assert draft.pairings is not None
        rounds = TournamentRounds(tournament, draft.pairings)
        rounds.mark_attended(draft.stored.entrants_who_looked)
        if tournament.status == "open" and tournament.lapses_at <= clock.now():
            tournament.cancel(tournament.organiser, tournament.lapses_at)
        for game_id, pairing in rounds.active_pairings().items():
            if game_id in reports:
                rounds.record_result(pairing, reports[game_id])
        rounds.advance(clock.now())
        ready = rounds.ready_pairings()
        begun = ready[: allowance.for_games(tournament.client, len(ready))]
        tournament.stalled = "rate_limited" if len(begun) < len(ready) else None
        for pairing in begun:
            rounds.begin_game(pairing)
        if not self._tournaments.commit(draft, reports_used=list(reports)):
            return False
        allowance.use(len(begun))

        for game_id, pairing in rounds.active_pairings().items():
            if pairing.is_making:
                self._make(tournament, pairing, game_id)
                pairing.is_making = False
            if rounds.is_deserted(pairing):
                self._abort(game_id)
        if tournament.status == "open":
            self._tell(tournament, tournament.invitees, Stage.INVITED)
        if tournament.is_over and not tournament.told:
            self._tell(tournament, [tournament.organiser, *tournament.players], Stage.ENDED)
            tournament.told = True
        if not self._tournaments.commit(draft):
            return False
        if self._tournaments.has_expired(tournament):
            return self._tournaments.delete(draft)
        if not reports and not begun:
            self._look_for_lost_games(rounds)
        lease.postpone(max(0, self._next_step_at(rounds, allowance) - clock.now()))
        return True

    def _next_step_at(self, rounds: TournamentRounds, allowance: "_Allowance") -> int:
        """Unless a report or a request calls for one sooner."""
        tournament, now = rounds.tournament, self._clock.now()
        if rounds.ready_pairings():
            return now + 1000 * allowance.retry_after
        if rounds.active_pairings():
            return now + QUIET_MILLISECONDS
        return tournament.expires_at or tournament.rests_until or now

    def _make(self, tournament: Tournament, pairing: Pairing, game_id: str) -> bool:
        """False if it had been made before."""
        now, seats = self._clock.now(), list[Seat | None]()
        for name in pairing.seats(len(pairing.scores)):
            if level := tournament.entrants[name].bot:
                seats.append(Seat.for_bot(level))
            else:
                player = Caller(player=name)
                seat = Seat(name=name, occupant=player.occupant, player=name, since=now)
                seats.append(replace(seat, webhook=self._players.webhook_for_seat(name)))
                self._players.note_game(player, game_id, created_at=now)
        terms = tournament.terms
        options = GameOptions(public=terms.public, first_seat=0, turn_seconds=terms.turn_seconds)
        header = new_header(now=now, options=options, seats=seats, client=tournament.client)
        header = replace(header.with_bots_from_seats(), tournament=tournament.id)
        # The claim outlasts the game, if that is deleted at once.
        claim = IndexChange(keys.created(game_id[:2], game_id), game_id, change="claim")
        return self._games.create(Game.open(game_id, header, now), claims=[claim])

    def _abort(self, game_id: str) -> None:
        """Its report follows like any other. A damaged or lost game is looked for later."""
        with suppress(Unreadable):
            while (draft := self._games.load_draft(game_id)) and not draft.game.result:
                draft.game.abort(self._clock.now())
                self._games.commit(draft)

    def _look_for_lost_games(self, rounds: TournamentRounds) -> None:
        """A game can be damaged, or lost with its report when a primary and its replica die."""
        in_play, tournament = rounds.active_pairings(), rounds.tournament
        for game_id, game in zip(in_play, self._games.get_many(list(in_play)), strict=True):
            if isinstance(game, Game) and game.result:
                self._reporter.receive(game)
            elif isinstance(game, Damaged) or (
                game is None and not self._make(tournament, in_play[game_id], game_id)
            ):
                self._reporter.send(tournament.id, game_id, GameReport(winner=None, aborted=True))

    def _tell(self, tournament: Tournament, names: list[str], stage: Stage) -> None:
        notice = notices.Notice(
            at=tournament.ended_at or tournament.created_at,
            type="tournament_finished" if stage == Stage.ENDED else "tournament_invited",
            tournament=tournament.id,
        )
        while (marks := self._ladder.read_markers(tournament.id)).stage < stage:
            plan = WriteBatch()
            for account in self._players.accounts(list(dict.fromkeys(names))):
                if isinstance(account, Account) and not account.closed:
                    notices.send(plan, account.standing.name, notice)
            if stage == Stage.ENDED:  # so that unwanted invitations cannot pile up in a list
                for name in tournament.invitees:
                    if name not in tournament.entrants:
                        self._players.store.game_set("tournaments", name).remove_in_batch(
                            plan, tournament.id
                        )
            self._ladder.commit_with_markers(
                plan, tournament.id, old=marks, new=OutboxMarkers(False, stage)
            )
        self._ladder.expire_markers(tournament.id)


class _Allowance:
    """The games that an organiser has been allowed in this step, and that are not yet begun."""

    def __init__(self, admit_game: Callable[[str], None]) -> None:
        self._admit_game = admit_game
        self._paid_for = 0
        self.retry_after = 0

    def for_games(self, client: str, wanted: int) -> int:
        try:
            while self._paid_for < wanted:
                self._admit_game(client)
                self._paid_for += 1
        except Refusal as refusal:
            self.retry_after = refusal.retry_after or 1
        return min(wanted, self._paid_for)

    def use(self, games: int) -> None:
        self._paid_for -= games
