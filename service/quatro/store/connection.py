"""Commands to Redis, with short timeouts and no retry that a caller did not ask for."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from importlib.resources import files
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeAlias, TypeVar

from redis.connection import AbstractConnection
from redis.exceptions import NoScriptError, RedisError

from quatro.store import durability, keys
from quatro.store.billing import current_payer, footprint
from quatro.store.failures import Dropped, Silent, StorageUnavailable, WrongType, unavailable
from quatro.store.node import Argument, Command, Node, parse_info

Reply = TypeVar("Reply")

QUEUE_SECONDS = 5.0  # for a connection, while Redis is answering others

_ADDING = frozenset(("SET", "HSET", "HINCRBY", "RPUSH", "ZADD"))


class Source(NamedTuple):
    text: bytes
    sha: str

    @staticmethod
    def of(text: bytes) -> Source:
        return Source(text, hashlib.sha1(text, usedforsecurity=False).hexdigest())


class Script:
    """One of the Lua scripts in `lua/`. With the flag `allow-oom`, it adds nothing that stays."""

    def __init__(self, name: str) -> None:
        text = files("quatro.store").joinpath("lua", f"{name}.lua").read_bytes()
        self.source = Source.of(text)
        self.for_a_full_redis = Source.of(text.replace(b"#!lua\n", b"#!lua flags=allow-oom\n"))
        self.adds = self.source != self.for_a_full_redis


CommandThrottle: TypeAlias = Callable[[], AbstractContextManager[object]]
"""Returns a context that is entered around each command, and that may make the command queue."""


class Connection(ABC):
    def __init__(self, size: int, throttle: CommandThrottle) -> None:
        self.timeouts = 0
        self._throttle = throttle
        self.generation = 0  # it rises when connections made earlier lead to the wrong server
        self._permits: SimpleQueue[None] = SimpleQueue()
        for _ in range(size):
            self._permits.put(None)

    @abstractmethod
    def _nodes(self) -> list[Node]:
        """The primaries that hold our keys."""

    @abstractmethod
    def _exchange(self, commands: Sequence[Command], is_durable: bool) -> list[Any]: ...

    @abstractmethod
    def open(self) -> AbstractConnection:
        """A new connection of the caller's own, for subscribing."""

    def is_total_outage(self, error: StorageUnavailable) -> bool:
        """If so, a request that went on to its next command would only wait as long again."""
        return isinstance(error, Silent)

    def key_on_each_node(self) -> list[str]:
        return [keys.HEARTBEAT]

    def info(self, section: str) -> list[dict[str, str]]:
        """Each primary's."""
        return [*map(parse_info, self._on_each_node("INFO", section))]

    def config(self, name: str) -> list[str]:
        """Its value on each primary that shows it."""
        return [reply[1].decode() for reply in self._on_each_node("CONFIG", "GET", name) if reply]

    def try_waiting_for_replicas(self) -> None:
        """Send a WAIT to each primary whose changes may need one. A refusal raises Rejected."""

        def send_waits() -> None:
            for node in self._nodes():
                if node.may_wait_for_replicas():
                    node.exchange([("WAIT", 0, 1)])

        self._twice(send_waits)

    def _on_each_node(self, *command: Argument) -> list[Any]:
        return self._twice(lambda: [node.exchange([command])[0] for node in self._nodes()])

    def _once(self, talk: Callable[[], Reply]) -> Reply:
        """One try, among at most `size` at once. Raises NoScriptError or Unavailable."""
        timeouts = self.timeouts
        with self._throttle():
            try:
                self._permits.get(timeout=QUEUE_SECONDS)
            except Empty:
                raise StorageUnavailable("PoolExhausted") from None
            try:
                # A burst may queue. A queue behind a silent Redis fails with its head, all at once.
                if self.timeouts != timeouts:
                    raise Silent("TimeoutError")
                return talk()
            except NoScriptError:
                raise
            except (RedisError, OSError) as error:
                failure = unavailable(error)
                self.timeouts += isinstance(failure, Silent)
                raise failure from None
            finally:
                self._permits.put(None)

    def _twice(self, talk: Callable[[], Reply]) -> Reply:
        """An idle connection can turn out to be dead."""
        try:
            return self._once(talk)
        except Dropped:
            return self._once(talk)

    def _send(self, commands: Sequence[Command], *, retry: bool) -> list[Any]:
        """Send commands and return their replies. `retry` tries again if the connection drops."""
        exchange = partial(self._exchange, commands, durability.is_durable())
        return self._twice(exchange) if retry else self._once(exchange)

    def batch(self, commands: Sequence[Command]) -> list[Any]:
        """Reads and deletions, which may safely run twice."""
        if not _ADDING.isdisjoint(command[0] for command in commands):
            raise ValueError("Add to Redis with a Plan or a script, so that it is charged")
        return self._send(commands, retry=True)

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
        replies = self.batch([("HGETALL", key) for key in names]) if names else []
        return [dict(zip(reply[::2], reply[1::2], strict=True)) for reply in replies]

    def run(
        self,
        script: Script,
        names: Sequence[str],
        *arguments: Argument,
        again: bool = True,
        adds: int | None = None,
    ) -> Any:
        """A script returns 0 if it wrote nothing. Otherwise the payer is charged.

        `adds` is by how many bytes Redis grows. By default, all that is sent counts as staying.
        """
        payer = current_payer()
        if adds is None:
            adds = sum(map(footprint, (*names, *arguments))) if script.adds else 0
        if payer and adds:
            payer.admit()
        source = script.for_a_full_redis if payer and payer.is_exempt else script.source
        rest = (len(names), *names, *arguments)
        try:
            (reply,) = self._send([("EVALSHA", source.sha, *rest)], retry=again)
        except NoScriptError:
            (reply,) = self._send([("EVAL", source.text, *rest)], retry=again)
        if payer and adds and reply:
            payer.charge(adds)
        return reply


class StandaloneConnection(Connection):
    """To a lone address."""

    def __init__(self, node: Node, size: int, throttle: CommandThrottle) -> None:
        super().__init__(size, throttle)
        self._node = node

    def open(self) -> AbstractConnection:
        return self._node.open()

    def _nodes(self) -> list[Node]:
        return [self._node]

    def _exchange(self, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        return self._node.exchange(commands, is_durable)
