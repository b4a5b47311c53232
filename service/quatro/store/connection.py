"""Commands to Redis, with short timeouts and no retry that a caller did not ask for."""

from __future__ import annotations

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib.resources import files
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias

import hiredis
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection
from redis.connection import Connection as TcpConnection
from redis.exceptions import (
    AuthenticationError,
    ConnectionError,
    NoPermissionError,
    NoScriptError,
    OutOfMemoryError,
    ReadOnlyError,
    RedisClusterException,
    RedisError,
    TimeoutError,
)
from redis.retry import Retry
from redis.sentinel import MasterNotFoundError

from quatro.errors import Code, Refusal
from quatro.store import keys

Argument: TypeAlias = str | bytes | int
Command: TypeAlias = tuple[Argument, ...]

QUEUE_SECONDS = 5.0  # for a connection, while Redis is answering others

# Together these keep a 503 within two seconds.
CONNECTION_OPTIONS: dict[str, Any] = {
    "socket_connect_timeout": 0.5,
    "socket_timeout": 1.0,
    "retry": Retry(NoBackoff(), 0),
    "protocol": 2,
}


_SILENCE = (TimeoutError, MasterNotFoundError, RedisClusterException)


class Script:
    """One of the Lua scripts in `lua/`."""

    def __init__(self, name: str) -> None:
        self.source = files("quatro.store").joinpath("lua", f"{name}.lua").read_bytes()
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()


class Unavailable(Refusal):
    """Redis did not do it, or did not say so. `cause` is safe to log."""

    def __init__(self, cause: str, state: str = "is not answering") -> None:
        detail = f"The service's storage {state}; try again, with the same Idempotency-Key"
        super().__init__(Code.UNAVAILABLE, detail, retry_after=1)
        self.cause = cause


class Dropped(Unavailable):
    """The connection broke, so the command may or may not have run."""


class WrongType(Unavailable):
    """A key does not hold the kind of value that we put there."""


class Denied(Unavailable):
    """The user lacks the right, or the host has taken the command away."""


_REFUSES_WRITES = {
    "NOREPLICAS": "has too few replicas to take a write",
    "MISCONF": "cannot write to its disk",
}


def unavailable(error: Exception) -> Unavailable:
    cause, text = type(error).__name__, str(error)
    if isinstance(error, OutOfMemoryError):
        return Unavailable("OOM", "is full")
    if isinstance(error, ReadOnlyError):
        return Unavailable("READONLY", "is a replica, which takes no writes")
    if isinstance(error, AuthenticationError):
        return Unavailable(cause, "refuses its password")
    if isinstance(error, NoPermissionError) or "unknown command" in text:
        return Denied("NOPERM", "does not allow this")
    if "WRONGTYPE" in text:
        return WrongType("WRONGTYPE", "holds something that is not ours")
    for word, state in _REFUSES_WRITES.items():
        if text.startswith(word):
            return Unavailable(word, state)
    broke = isinstance(error, ConnectionError) and not isinstance(error, _SILENCE)
    return Dropped(cause) if broke else Unavailable(cause)


class Connection(ABC):
    def __init__(self, size: int) -> None:
        self.timeouts = 0
        # Around each command. A web worker holds each address to a share of the connections.
        self.throttle: Callable[[], AbstractContextManager[object]] = nullcontext
        self.generation = 0  # it rises when connections made earlier lead to the wrong server
        self._permits: SimpleQueue[None] = SimpleQueue()
        for _ in range(size):
            self._permits.put(None)

    @abstractmethod
    def _exchange(self, commands: Sequence[Command]) -> list[Any]: ...

    @abstractmethod
    def open(self) -> AbstractConnection:
        """A new connection of the caller's own, for subscribing."""

    def is_all_silent(self, error: Unavailable) -> bool:
        """If so, a request that went on to its next command would only wait as long again."""
        return error.cause in {kind.__name__ for kind in _SILENCE}

    def key_on_each_node(self) -> list[str]:
        return [keys.HEARTBEAT]

    def info(self, section: str) -> list[dict[str, str]]:
        """Each master's."""
        texts = [reply.decode(errors="replace") for reply in self._on_each_node("INFO", section)]
        return [dict(re.findall(r"(\w+):(.*)\r", text)) for text in texts]

    def config(self, *names: str) -> list[dict[str, str]]:
        """Each master's."""
        listings = [
            [*map(bytes.decode, reply)] for reply in self._on_each_node("CONFIG", "GET", *names)
        ]
        return [dict(zip(listed[::2], listed[1::2], strict=True)) for listed in listings]

    def _on_each_node(self, *command: Argument) -> list[Any]:
        return [self.call(*command)]

    def send(self, commands: Sequence[Command]) -> list[Any]:
        """One try, among at most `size` at once. Raises NoScriptError or Unavailable."""
        timeouts = self.timeouts
        with self.throttle():
            return self._send(commands, timeouts)

    def _send(self, commands: Sequence[Command], timeouts: int) -> list[Any]:
        try:
            self._permits.get(timeout=QUEUE_SECONDS)
        except Empty:
            raise Unavailable("PoolExhausted") from None
        try:
            # A burst may queue. A queue behind a silent Redis fails with its head, all at once.
            if self.timeouts != timeouts:
                raise Unavailable("TimeoutError")
            return self._exchange(commands)
        except NoScriptError:
            raise
        except (RedisError, RedisClusterException, OSError) as error:
            self.timeouts += isinstance(error, _SILENCE)
            raise unavailable(error) from None
        finally:
            self._permits.put(None)

    def batch(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands that may safely run twice: an idle connection can turn out to be dead."""
        try:
            return self.send(commands)
        except Dropped:
            return self.send(commands)

    def call(self, *command: Argument) -> Any:
        return self.batch((command,))[0]

    def read_hashes(self, names: Sequence[str], fields: Sequence[str]) -> list[list[bytes | None]]:
        """A key that is no hash gives nonsense in each field, and does not spoil the others."""
        try:
            return self.batch([("HMGET", key, *fields) for key in names]) if names else []
        except WrongType:
            if len(names) == 1:
                return [[b"?"] * len(fields)]
            return [self.read_hashes([key], fields)[0] for key in names]

    def read_whole_hashes(self, names: Sequence[str]) -> list[dict[bytes, bytes]]:
        return [
            # A cluster's client has made a dict of it already.
            reply if isinstance(reply, dict) else dict(zip(reply[::2], reply[1::2], strict=True))
            for reply in (self.batch([("HGETALL", key) for key in names]) if names else ())
        ]

    def run(
        self, script: Script, names: Sequence[str], *arguments: Argument, again: bool = True
    ) -> Any:
        send = self.batch if again else self.send
        try:
            return send((("EVALSHA", script.sha, len(names), *names, *arguments),))[0]
        except NoScriptError:
            return send((("EVAL", script.source, len(names), *names, *arguments),))[0]


class Direct(Connection):
    """A bounded pool of redis-py's connections. Its `Redis` client costs more than the move."""

    def __init__(
        self,
        options: Mapping[str, Any],
        size: int,
        locate: Callable[[], tuple[str, int]] | None = None,
    ) -> None:
        self._options = {**CONNECTION_OPTIONS, **options}
        self._kind: type[AbstractConnection] = self._options.pop("connection_class", TcpConnection)
        self._locate = locate
        self._idle: list[AbstractConnection] = []
        super().__init__(size)

    def open(self) -> AbstractConnection:
        options = self._options
        if self._locate:
            host, port = self._locate()
            options = {**options, "host": host, "port": port}
        return self._kind(**options)

    def leave_server(self) -> None:
        self.generation += 1
        self._idle = []

    def _exchange(self, commands: Sequence[Command]) -> list[Any]:
        idle = self._idle  # if the server is left meanwhile, this connection is left with it
        try:
            connection: Any = idle.pop()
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
            raise
        idle.append(connection)
        return replies
