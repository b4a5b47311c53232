"""This module is the job that runs a tournament.

Each step decides from what is stored, so it may die anywhere. A commit of the tournament first
decides on a game, and only then is the game created. The game's id follows from its pairing, so
creating it a second time does nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from quatro.errors import Damaged, Refusal, Unreadable
from quatro.games.jobs import NoticeStage
from quatro.games.repository import GameRepository
from quatro.games.seating import new_header, new_seat
from quatro.model import Game, GameOptions, Seat
from quatro.players.notices import notices_for_open_accounts
from quatro.players.registry import PlayerRegistry
from quatro.store import keys, notices
from quatro.store.failures import StorageFull
from quatro.store.games import IndexChange
from quatro.store.ladder import LadderStore, OutboxMarkers
from quatro.store.queues import Lease
from quatro.store.quota import Purpose, Quota
from quatro.tournaments.pairings import Pairing
from quatro.tournaments.reporting import Reporter
from quatro.tournaments.repository import TournamentDraft, TournamentRepository
from quatro.tournaments.rounds import GameReport, TournamentRounds
from quatro.tournaments.tournament import Tournament

MAX_ATTEMPTS = 10
STALL_RETRY_MS = 3000
LOST_GAME_CHECK_MS = 10_000  # After this long with no report, the games themselves are read.


class Director:
    """Runs tournaments: it records results, pairs rounds, creates games and sends Notices."""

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
        """Set up the director with the stores that it uses.

        `admit_game` counts one game against an address's rate limit, or raises a Refusal.
        """
        self._tournaments = tournaments
        self._games = games
        self._players = players
        self._ladder = ladder_store
        self._clock = tournaments.clock
        self._quota = quota
        self._admit_game = admit_game
        self._reporter = Reporter(games, tournaments)

    def step(self, lease: Lease) -> None:
        """Advance the job's tournament as far as it can go now, and schedule its next step.

        This is the job's handler. If Redis is full, the tournament is marked as stalled and tried
        again later.
        """
        allowance = _GameAllowance(self._admit_game)
        for _ in range(MAX_ATTEMPTS):
            # Read the reports first, so that the draft shows everyone who looked before those games
            # ended.
            reports = self._reporter.pending_reports(lease.job.subject)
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
                self._mark_stalled(tournament.id)
                lease.postpone(STALL_RETRY_MS)
                return
        lease.postpone(0)

    def _mark_stalled(self, tournament_id: str) -> None:
        """Record that the tournament cannot go on because storage is full."""
        with self._quota.charging("", "exempt"):
            if draft := self._tournaments.load_draft(tournament_id):
                draft.tournament.stalled = "storage_full"
                self._tournaments.commit(draft)

    def _try_step(
        self,
        draft: TournamentDraft,
        reports: dict[str, GameReport],
        allowance: "_GameAllowance",
        lease: Lease,
    ) -> bool:
        """Try once to record the reports, pair any new round, create games and send Notices.

        It then reschedules the job, or deletes a tournament that has expired. Returns False if
        someone else changed the tournament meanwhile, in which case the step must be tried again.
        """
        tournament, clock = draft.tournament, self._clock
        assert draft.pairings is not None
        rounds = TournamentRounds(tournament, draft.pairings)
        rounds.mark_attended(draft.stored.entrants_who_looked)
        if tournament.status == "open" and self._tournaments.has_expired(tournament):
            tournament.cancel(tournament.organiser, tournament.lapses_at)
        for game_id, pairing in rounds.active_pairings().items():
            if game_id in reports:
                rounds.record_result(pairing, reports[game_id])
        rounds.advance(clock.now())
        ready = rounds.ready_pairings()
        starting = ready[: allowance.request_games(tournament.client, len(ready))]
        tournament.stalled = "rate_limited" if len(starting) < len(ready) else None
        for pairing in starting:
            rounds.begin_game(pairing)
        if not self._tournaments.commit(draft, reports_used=list(reports)):
            return False
        allowance.use(len(starting))

        for game_id, pairing in rounds.active_pairings().items():
            if pairing.is_making:
                self._create_game(tournament, pairing, game_id)
                pairing.is_making = False
            if rounds.is_deserted(pairing):
                self._abort_game(game_id)
        if tournament.status == "open":
            self._send_notices(tournament, tournament.invitees, NoticeStage.INVITED)
        for name in tournament.untold_removals:
            self._send_removal_notice(tournament, name)
        tournament.untold_removals = ()
        if tournament.is_over and not tournament.told:
            self._send_notices(
                tournament, [tournament.organiser, *tournament.players], NoticeStage.ENDED
            )
            tournament.told = True
        if not self._tournaments.commit(draft):
            return False
        if self._tournaments.has_expired(tournament):
            return self._tournaments.delete(draft)
        if not reports and not starting:
            self._recover_lost_games(rounds)
        lease.postpone(max(0, self._next_step_at(rounds, allowance) - clock.now()))
        return True

    def _next_step_at(self, rounds: TournamentRounds, allowance: "_GameAllowance") -> int:
        """Return when the next step is due, unless a report or a request calls for one sooner."""
        tournament, now = rounds.tournament, self._clock.now()
        if rounds.ready_pairings():
            return now + 1000 * allowance.retry_after
        if rounds.active_pairings():
            return now + LOST_GAME_CHECK_MS
        return self._tournaments.expiry_time(tournament) or tournament.rests_until or now

    def _create_game(self, tournament: Tournament, pairing: Pairing, game_id: str) -> bool:
        """Create a pairing's next game with both seats filled. Return False if already made."""
        now, seats = self._clock.now(), list[Seat | None]()
        for name in pairing.seats(len(pairing.scores)):
            if level := tournament.entrants[name].bot:
                seats.append(Seat.for_bot(level))
            else:
                player = self._players.caller_named(name)
                seats.append(new_seat(player, now))
                self._players.add_to_own_games(player, game_id, created_at=now)
        tournament_options = tournament.terms
        options = GameOptions(
            public=tournament_options.public,
            first_seat=0,
            turn_seconds=tournament_options.turn_seconds,
        )
        header = new_header(now=now, options=options, seats=seats, client=tournament.client)
        header = replace(header.with_bots_from_seats(), tournament=tournament.id)
        # The claim outlasts the game, so a game that is deleted at once is not created again.
        claim = IndexChange(keys.created(game_id[:2], game_id), game_id, change="claim")
        return self._games.create(Game.open(game_id, header, now), claims=[claim])

    def _abort_game(self, game_id: str) -> None:
        """Abort a game unless it is over, so that its report follows like any other.

        A damaged or missing game is left for `_recover_lost_games`.
        """
        with suppress(Unreadable):
            while (draft := self._games.load_draft(game_id)) and not draft.game.result:
                draft.game.abort(self._clock.now())
                self._games.commit(draft)

    def _recover_lost_games(self, rounds: TournamentRounds) -> None:
        """Read the games in play, and deal with any that is finished, damaged or missing.

        A game can be lost with its report when a primary and its replica both die. A finished game
        is reported, and a missing one is created again. One that is damaged, or that was deleted,
        is reported as aborted.
        """
        active, tournament = rounds.active_pairings(), rounds.tournament
        for game_id, game in zip(active, self._games.get_many(list(active)), strict=True):
            if isinstance(game, Game) and game.result:
                self._reporter.receive(game)
            elif isinstance(game, Damaged) or (
                game is None and not self._create_game(tournament, active[game_id], game_id)
            ):
                self._reporter.send(tournament.id, game_id, GameReport(winner=None, aborted=True))

    def _send_removal_notice(self, tournament: Tournament, name: str) -> None:
        """Tell a player that the organiser removed them, only once however often this is called."""
        notice = notices.Notice(
            at=self._clock.now(), type="tournament_removed", tournament=tournament.id
        )
        marker_id = f"{tournament.id}:removed:{name}"
        while not (markers := self._ladder.read_markers(marker_id)).stage:
            batch = notices_for_open_accounts(self._players, [name], notice)
            told = OutboxMarkers(counted=False, stage=1)
            self._ladder.commit_with_markers(batch, marker_id, old=markers, new=told)
        self._ladder.expire_markers(marker_id)

    def _send_notices(self, tournament: Tournament, names: list[str], stage: NoticeStage) -> None:
        """Send these players the Notice of their invitation, or of the tournament's end, only once.

        At the end, the tournament also leaves the lists of invitees who never entered.
        """
        notice = notices.Notice(
            at=tournament.ended_at or tournament.created_at,
            type="tournament_finished" if stage == NoticeStage.ENDED else "tournament_invited",
            tournament=tournament.id,
        )
        while (markers := self._ladder.read_markers(tournament.id)).stage < stage:
            batch = notices_for_open_accounts(self._players, list(dict.fromkeys(names)), notice)
            # Unwanted invitations must not pile up in a player's list.
            if stage == NoticeStage.ENDED:
                for name in tournament.invitees:
                    if name not in tournament.entrants:
                        self._players.store.game_set("tournaments", name).remove_in_batch(
                            batch, tournament.id
                        )
            self._ladder.commit_with_markers(
                batch, tournament.id, old=markers, new=OutboxMarkers(False, stage)
            )
        self._ladder.expire_markers(tournament.id)


class _GameAllowance:
    """Counts the games that the organiser's rate limit has admitted but that have not yet begun.

    It lasts for one step, so that trying the step again does not count the same games twice.
    """

    def __init__(self, admit_game: Callable[[str], None]) -> None:
        self._admit_game = admit_game
        self._admitted = 0
        self.retry_after = 0

    def request_games(self, client: str, wanted: int) -> int:
        """Ask the address's rate limit for `wanted` games, and return how many of them may begin.

        If the limit refuses, `retry_after` says how many seconds to wait.
        """
        try:
            while self._admitted < wanted:
                self._admit_game(client)
                self._admitted += 1
        except Refusal as refusal:
            self.retry_after = refusal.retry_after or 1
        return min(wanted, self._admitted)

    def use(self, games: int) -> None:
        """Take this many games out of the allowance, because they have begun."""
        self._admitted -= games
