"""One primary Redis: a pool of connections to it, and waiting for its replicas."""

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
WAIT_MILLISECONDS = 700

# A URL that other programs share may ask for replies in another form.
_PLAIN_REPLIES = {"protocol": 2, "decode_responses": False}

TOPOLOGY_CHECK_SECONDS = 1.0  # between looks at whether it has a replica
REPLICA_GRACE_SECONDS = 10.0  # for which a replica whose link has dropped still counts as one

_ONLINE_OFFSET = re.compile(r"state=online,offset=(\d+)")

# WAIT covers only what its own connection has written. After this, that is all that came before.
_BARRIER = "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], 1) redis.call('UNLINK', KEYS[1])"


class NoReplica(StorageUnavailable):
    def __init__(self) -> None:
        super().__init__("NoReplica", "has too few replicas to keep a change safe")


def key_of(command: Command) -> str:
    return str(command[3 if command[0] in ("EVAL", "EVALSHA") else 1])


def parse_info(info: bytes) -> dict[str, str]:
    return dict(re.findall(r"(\w+):(.*)\r", info.decode(errors="replace")))


class Node:
    """It uses redis-py's connections alone, since the `Redis` client costs more than a move."""

    def __init__(
        self, options: Mapping[str, Any], replicas: int | None, address: Address | None = None
    ) -> None:
        """With `replicas` None, it waits for one while it has one."""
        self._options: dict[str, Any] = {**_TIMEOUTS, **options, **_PLAIN_REPLIES}
        if address:
            self._options["host"], self._options["port"] = address
        self._kind = self._options.pop("connection_class", Connection)
        self._idle: list[AbstractConnection] = []
        self._replicas = replicas
        self.has_listed_replica = False  # its cluster could promote one, linked or not
        self._look_at = self._has_replica_until = 0.0
        self._history = ""  # its replication id, which a failover changes
        self._has_linked_replica = False
        self._offset_to_reach = 1  # A replica counts once it has confirmed this much.
        self._is_short = False
        self._probing = threading.Lock()

    def open(self) -> AbstractConnection:
        return self._kind(**self._options)  # type: ignore[no-any-return]

    def exchange(self, commands: Sequence[Command], durably: bool = False) -> list[Any]:
        """`durably`, it returns only once replicas have all that the commands wrote or read."""
        if not durably or not (replicas := self.replicas_wanted()):
            return self._send(commands)
        barrier: list[Command] = [
            ("EVAL", _BARRIER, 1, keys.barrier_beside(key_of(commands[0]))),
            ("WAIT", replicas, WAIT_MILLISECONDS),
        ]
        if self._is_short and not self._probe(barrier, replicas):
            raise NoReplica
        *replies, _, reached = self._send([*commands, *barrier])
        if reached < replicas:
            self._is_short = True
            raise NoReplica
        return replies

    def replicas_wanted(self) -> int:
        """Return how many replicas must have a change before it is acknowledged."""
        if self._replicas is not None:
            return self._replicas
        if (now := monotonic()) >= self._look_at:
            with suppress(ResponseError):  # the check at startup warns of a forbidden INFO
                self._check_replicas(now)
            self._look_at = now + TOPOLOGY_CHECK_SECONDS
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
            if info.get("master_replid") != self._history:
                self._has_replica_until = 0
        self._history = info.get("master_replid", "")
        self._has_linked_replica = info.get("connected_slaves", "0") != "0"

    def _probe(self, barrier: Sequence[Command], replicas: int) -> bool:
        """One caller at a time waits for them to come back, so that reads find a connection."""
        if self._probing.acquire(blocking=False):
            try:
                self._is_short = self._send(barrier)[-1] < replicas
            finally:
                self._probing.release()
        return not self._is_short

    def _send(self, commands: Sequence[Command]) -> list[Any]:
        try:
            connection: Any = self._idle.pop()
        except IndexError:
            connection = self.open()
        try:
            packed = b"".join(map(hiredis.pack_command, commands))  # type: ignore[arg-type]
            connection.send_packed_command((packed,), check_health=False)
            replies = [connection.read_response() for _ in commands]
        except BaseException as error:
            connection.disconnect()  # unread replies must not reach its next user
            if isinstance(error, ConnectionError | ReadOnlyError | TimeoutError):
                self._idle.clear()  # they lead to the same dead or demoted server
                self._look_at = 0
            raise
        self._idle.append(connection)
        return replies
