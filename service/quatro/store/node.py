"""Talks to one primary Redis through a pool of connections, and waits for its replicas."""

import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, TypeAlias

import hiredis
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection, Connection
from redis.exceptions import ConnectionError, ReadOnlyError, ResponseError, TimeoutError
from redis.retry import Retry

from quatro.store import keys
from quatro.store.failures import StorageUnavailable

Argument: TypeAlias = str | bytes | int
Command: TypeAlias = tuple[Argument, ...]
Address: TypeAlias = tuple[str, int]

# Together these keep a 503 within two seconds.
_TIMEOUTS = {"socket_connect_timeout": 0.5, "socket_timeout": 1.0, "retry": Retry(NoBackoff(), 0)}
REPLICA_WAIT_MS = 700

# These override the URL, which other programs may share, and which may ask for other replies.
_PLAIN_REPLIES = {"protocol": 2, "decode_responses": False}

TOPOLOGY_CHECK_SECONDS = 1.0  # The replicas, and a cluster's slots, are checked this often.
REPLICA_GRACE_SECONDS = 10.0  # A replica whose link has dropped still counts for this long.

_ONLINE_OFFSET = re.compile(r"state=online,offset=(\d+)")

# WAIT covers only what its own connection has written. After this dummy write, it covers everything
# that came before, on any connection.
_BARRIER = "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], 1) redis.call('UNLINK', KEYS[1])"


class NoReplica(StorageUnavailable):
    """Too few replicas confirmed a change in time."""

    def __init__(self) -> None:
        super().__init__("NoReplica", "has too few replicas to keep a change safe")


def routing_key(command: Command) -> str:
    """Return the first key of a command, which decides the node that the command goes to."""
    return str(command[3 if command[0] in ("EVAL", "EVALSHA") else 1])


def parse_info(info: bytes) -> dict[str, str]:
    """Parse the reply to Redis's INFO command into a dict of its fields."""
    return dict(re.findall(r"(\w+):(.*)\r", info.decode(errors="replace")))


class Node:
    """One Redis server, and a pool of idle connections to it.

    Only redis-py's connections are used, because its `Redis` client costs more than a whole move.
    """

    def __init__(
        self, options: Mapping[str, Any], replicas: int | None, address: Address | None = None
    ) -> None:
        """Set up the pool, without connecting.

        `replicas` is how many replicas must confirm a durable change. None means one for as long as
        the server has one.
        """
        self._options: dict[str, Any] = {**_TIMEOUTS, **options, **_PLAIN_REPLIES}
        if address:
            self._options["host"], self._options["port"] = address
        self._connection_class = self._options.pop("connection_class", Connection)
        self._idle: list[AbstractConnection] = []
        self._replicas = replicas
        # This is True if the cluster lists a replica that it could promote, linked or not.
        self.has_listed_replica = False
        self._next_check_at = self._has_replica_until = 0.0
        self._replication_id = ""  # A failover changes the replication id.
        self._has_linked_replica = False
        self._offset_to_reach = 1  # A replica counts once it has confirmed this much.
        self._lacks_replicas = False
        self._probe_lock = threading.Lock()

    def open(self) -> AbstractConnection:
        """Return a new connection to this server, which connects when it is first used."""
        return self._connection_class(**self._options)  # type: ignore[no-any-return]

    def exchange(self, commands: Sequence[Command], is_durable: bool = False) -> list[Any]:
        """Send commands in one pipeline, and return their replies.

        With `is_durable`, return only once the replicas have all that the commands wrote or read,
        or else raise NoReplica.
        """
        if not is_durable or not (replicas := self.replicas_wanted()):
            return self._send(commands)
        barrier: list[Command] = [
            ("EVAL", _BARRIER, 1, keys.barrier_key_for(routing_key(commands[0]))),
            ("WAIT", replicas, REPLICA_WAIT_MS),
        ]
        if self._lacks_replicas and not self._probe_replicas(barrier, replicas):
            raise NoReplica
        *replies, _, reached = self._send([*commands, *barrier])
        if reached < replicas:
            self._lacks_replicas = True
            raise NoReplica
        return replies

    def replicas_wanted(self) -> int:
        """Return how many replicas must have a change before it is acknowledged."""
        if self._replicas is not None:
            return self._replicas
        if (now := monotonic()) >= self._next_check_at:
            with suppress(ResponseError):  # The check at startup warns if INFO is forbidden.
                self._check_replicas(now)
            self._next_check_at = now + TOPOLOGY_CHECK_SECONDS
        return int(self.has_listed_replica or now < self._has_replica_until)

    def may_wait_for_replicas(self) -> bool:
        """Return True if changes wait for a replica, or will once a linked one has caught up."""
        return bool(self.replicas_wanted()) or self._has_linked_replica

    def _check_replicas(self, now: float) -> None:
        """Ask the primary about its replicas, and note whether one of them has caught up.

        Redis calls a replica online while it still loads its copy, but until then the replica has
        confirmed no offset. It has caught up once it confirms all that the primary had written at
        the previous check. From then on it counts however far it falls behind.
        """
        info = parse_info(*self._send([("INFO", "replication")]))
        confirmed = max(map(int, _ONLINE_OFFSET.findall(" ".join(info.values()))), default=0)
        if confirmed >= self._offset_to_reach:
            self._has_replica_until = now + REPLICA_GRACE_SECONDS
            self._offset_to_reach = 1
        else:
            self._offset_to_reach = max(1, int(info.get("master_repl_offset", 0)))
            if info.get("master_replid") != self._replication_id:
                self._has_replica_until = 0
        self._replication_id = info.get("master_replid", "")
        self._has_linked_replica = info.get("connected_slaves", "0") != "0"

    def _probe_replicas(self, barrier: Sequence[Command], replicas: int) -> bool:
        """Test whether enough replicas are back after a WAIT fell short, and return True if so.

        Only one caller at a time waits for them, so that reads still find a free connection.
        """
        if self._probe_lock.acquire(blocking=False):
            try:
                self._lacks_replicas = self._send(barrier)[-1] < replicas
            finally:
                self._probe_lock.release()
        return not self._lacks_replicas

    def _send(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands on a pooled connection, and return their replies."""
        try:
            connection: Any = self._idle.pop()
        except IndexError:
            connection = self.open()
        try:
            packed = b"".join(map(hiredis.pack_command, commands))  # type: ignore[arg-type]
            connection.send_packed_command((packed,), check_health=False)
            replies = [connection.read_response() for _ in commands]
        except BaseException as error:
            connection.disconnect()  # Unread replies must not reach the connection's next user.
            if isinstance(error, ConnectionError | ReadOnlyError | TimeoutError):
                # The idle connections lead to the same dead or demoted server.
                self._idle.clear()
                self._next_check_at = 0
            raise
        self._idle.append(connection)
        return replies
