"""Builds the objects that every process needs, be it a web worker, job worker or bot process."""

import logging
from contextlib import nullcontext

from quatro.games.repository import GameRepository
from quatro.ladder.closing import AccountCloser
from quatro.ladder.directory import PlayerDirectory
from quatro.ladder.matchmaking import Matchmaker
from quatro.ladder.no_shows import NoShowPolicy
from quatro.players import limits
from quatro.players.app_players import AppPlayers
from quatro.players.registry import PlayerRegistry
from quatro.settings import Settings
from quatro.store import preflight, topology
from quatro.store.clock import Clock
from quatro.store.connection import CommandThrottle
from quatro.store.downtime import Downtime
from quatro.store.failures import StorageUnavailable
from quatro.store.heartbeat import Heartbeat
from quatro.store.ladder import LadderStore
from quatro.store.listener import Listener
from quatro.store.queues import JobSchedule
from quatro.store.quota import Quota
from quatro.store.records import RecordStore
from quatro.tournaments.registration import TournamentRegistration
from quatro.tournaments.repository import TournamentRepository
from quatro.webhooks.player_jobs import PlayerWebhookJobs

log = logging.getLogger(__name__)


class Service:
    """One process's Redis connection, and the repositories and helpers that share it."""

    def __init__(self, settings: Settings, throttle: CommandThrottle = nullcontext) -> None:
        """Build every part of the service, without connecting to Redis yet.

        A web worker passes a `throttle`, to hold each address to a share of the connections.
        """
        self.settings = settings
        self.connection = topology.connect(settings, throttle)
        self.listener = Listener(self.connection)
        self.clock = Clock(self.connection)
        self.schedule = JobSchedule(self.connection, self.clock)
        self.heartbeat = Heartbeat(self.connection, self.clock, self.listener)
        self.downtime = Downtime(self.connection, self.clock)
        self.quota = Quota(self.connection, self.clock, settings)
        self.players = PlayerRegistry(self.connection, self.clock, settings)
        self.app_players = AppPlayers(self.players.store, settings.app_key)
        self.games = GameRepository(
            self.connection, self.clock, settings, self.downtime, self.quota
        )
        self.ladder = LadderStore(self.connection)
        self.records = RecordStore(self.connection)
        self.directory = PlayerDirectory(self.ladder, self.players, self.clock)
        self.tournaments = TournamentRepository(self.connection, self.clock, self.downtime)
        self.registration = TournamentRegistration(self.connection, self.tournaments, self.players)
        self.closer = AccountCloser(
            self.games,
            self.players,
            self.schedule,
            leave_tournaments=self.registration.withdraw_from_all,
        )
        self.player_webhooks = PlayerWebhookJobs(
            self.connection, self.games, self.players, self.schedule
        )
        no_shows = NoShowPolicy(self.ladder, self.records, by_address=settings.rate_limit)
        self.matchmaker = Matchmaker(self.games, self.players, self.ladder, no_shows)

    def spend_rate_limit(self, limit: limits.LimitName, client: str, count: int = 1) -> None:
        """Count requests against a client's rate limit, or raise a Refusal if it is over."""
        limits.spend(self.connection, self.settings, limit, client, self.clock.now(), count)

    def close(self) -> None:
        """Stop the heartbeat and pub/sub threads, for a process that outlives the service."""
        self.heartbeat.stop()
        self.listener.close()

    def check_redis(self) -> bool:
        """Run the startup checks on Redis and log any warnings. Return False if it is down.

        This raises SettingError if Redis answers, but is unfit to serve.
        """
        try:
            warnings = preflight.check(self.connection)
        except StorageUnavailable:
            return False
        for warning in warnings:
            log.warning(warning)
        return True
