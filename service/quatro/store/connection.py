"""Sends commands to Redis, with short timeouts and no retry that a caller did not ask for."""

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
from quatro.store.billing import Payer, current_payer, footprint
from quatro.store.failures import (
    ConnectionDropped,
    StorageTimeout,
    StorageUnavailable,
    WrongType,
    to_storage_error,
)
from quatro.store.node import Argument, Command, Node, parse_info

Reply = TypeVar("Reply")

# A command waits this long for a free connection while Redis is answering others.
POOL_WAIT_SECONDS = 5.0

_ADDING_COMMANDS = frozenset(("SET", "HSET", "HINCRBY", "RPUSH", "ZADD"))


class ScriptSource(NamedTuple):
    """The text of a Lua script, and the SHA-1 by which Redis caches it."""

    text: bytes
    sha: str

    @staticmethod
    def from_text(text: bytes) -> ScriptSource:
        """Return the script's text together with its SHA-1."""
        return ScriptSource(text, hashlib.sha1(text, usedforsecurity=False).hexdigest())


class Script:
    """One of the Lua scripts in `lua/`, loaded by its file's name.

    A script with the flag `allow-oom` adds nothing that stays in Redis. Any other script gets a
    second form with that flag, which exempt payers run so that they can write to a full Redis.
    """

    def __init__(self, name: str) -> None:
        text = files("quatro.store").joinpath("lua", f"{name}.lua").read_bytes()
        self.source = ScriptSource.from_text(text)
        self.allow_oom_source = ScriptSource.from_text(
            text.replace(b"#!lua\n", b"#!lua flags=allow-oom\n")
        )
        self.adds_data = self.source != self.allow_oom_source


class ScriptCall(NamedTuple):
    """The input for one run of a script, and who pays for the bytes that it adds."""

    key_names: Sequence[str]
    arguments: Sequence[Argument]
    added_bytes: int = 0
    payer: Payer | None = None


CommandThrottle: TypeAlias = Callable[[], AbstractContextManager[object]]
"""Returns a context that is entered around each command, and that may make the command queue."""


class Connection(ABC):
    """The process's pooled access to Redis. Each subclass handles one topology.

    At most `pool_size` callers talk to Redis at once, and the others queue. Failures are raised as
    StorageUnavailable.
    """

    def __init__(self, pool_size: int, throttle: CommandThrottle) -> None:
        self.timeouts = 0
        self._throttle = throttle
        # The generation rises whenever earlier connections lead to the wrong server.
        self.generation = 0
        self._permits: SimpleQueue[None] = SimpleQueue()
        for _ in range(pool_size):
            self._permits.put(None)

    @abstractmethod
    def _nodes(self) -> list[Node]:
        """Return the primaries that hold our keys."""

    @abstractmethod
    def _exchange(self, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        """Send commands to their primaries, and return the replies in order.

        With `is_durable`, wait for the replicas as well.
        """

    @abstractmethod
    def open(self) -> AbstractConnection:
        """Return a new connection outside the pool, which the caller can use for pub/sub."""

    def is_total_outage(self, error: StorageUnavailable) -> bool:
        """Return True if this error means that all of Redis is silent.

        A request that went on to its next command would then only wait as long again.
        """
        return isinstance(error, StorageTimeout)

    def key_on_each_node(self) -> list[str]:
        """Return one key for each primary, by which a script can be routed to that primary."""
        return [keys.HEARTBEAT]

    def info(self, section: str) -> list[dict[str, str]]:
        """Return the fields of one section of INFO, as a dict for each primary."""
        return [*map(parse_info, self._on_each_node("INFO", section))]

    def config(self, name: str) -> list[str]:
        """Return the value of a Redis setting on each primary that reveals it."""
        return [reply[1].decode() for reply in self._on_each_node("CONFIG", "GET", name) if reply]

    def try_waiting_for_replicas(self) -> None:
        """Send a trial WAIT to each primary that may need one. Raise CommandRejected if refused."""

        def send_waits() -> None:
            """Send a WAIT that returns at once to each primary that may wait for replicas."""
            for node in self._nodes():
                if node.may_wait_for_replicas():
                    node.exchange([("WAIT", 0, 1)])

        self._retry_if_dropped(send_waits)

    def _on_each_node(self, *command: Argument) -> list[Any]:
        """Run one command on every primary, and return their replies."""
        return self._retry_if_dropped(
            lambda: [node.exchange([command])[0] for node in self._nodes()]
        )

    def _once(self, operation: Callable[[], Reply]) -> Reply:
        """Call `operation` once while holding one of the pool's permits, and return its result.

        NoScriptError passes through. Any other Redis or socket error becomes StorageUnavailable.
        """
        timeouts = self.timeouts
        with self._throttle():
            try:
                self._permits.get(timeout=POOL_WAIT_SECONDS)
            except Empty:
                raise StorageUnavailable("PoolExhausted") from None
            try:
                # If Redis timed out while this call was queued, fail at once. Otherwise each queued
                # call would wait out a timeout of its own.
                if self.timeouts != timeouts:
                    raise StorageTimeout("TimeoutError")
                return operation()
            except NoScriptError:
                raise
            except (RedisError, OSError) as error:
                failure = to_storage_error(error)
                self.timeouts += isinstance(failure, StorageTimeout)
                raise failure from None
            finally:
                self._permits.put(None)

    def _retry_if_dropped(self, operation: Callable[[], Reply]) -> Reply:
        """Call `operation`, and call it once more if the connection drops.

        An idle connection in the pool can turn out to be dead.
        """
        try:
            return self._once(operation)
        except ConnectionDropped:
            return self._once(operation)

    def _send(self, commands: Sequence[Command], *, retry: bool) -> list[Any]:
        """Send commands and return their replies. `retry` tries again if the connection drops."""
        exchange = partial(self._exchange, commands, durability.is_durable())
        return self._retry_if_dropped(exchange) if retry else self._once(exchange)

    def batch(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands in one pipeline, and return their replies.

        Use this only for reads and deletions, which may safely run twice. A command that adds data
        raises ValueError, because it would not be charged to any quota.
        """
        if not _ADDING_COMMANDS.isdisjoint(command[0] for command in commands):
            raise ValueError("Add to Redis with a WriteBatch or a script, so that it is charged")
        return self._send(commands, retry=True)

    def call(self, *command: Argument) -> Any:
        """Send one read or deletion to Redis, and return its reply."""
        return self.batch((command,))[0]

    def read_hashes(
        self, key_names: Sequence[str], fields: Sequence[str]
    ) -> list[list[bytes | None]]:
        """Return the values of the same fields in each of several hashes.

        A key that is not a hash gives `?` for every field, so that it does not spoil the others.
        """
        try:
            return self.batch([("HMGET", key, *fields) for key in key_names]) if key_names else []
        except WrongType:
            if len(key_names) == 1:
                return [[b"?"] * len(fields)]
            return [self.read_hashes([key], fields)[0] for key in key_names]

    def read_whole_hashes(self, key_names: Sequence[str]) -> list[dict[bytes, bytes]]:
        """Return all the fields of each of these hashes. A missing key gives an empty dict."""
        replies = self.batch([("HGETALL", key) for key in key_names]) if key_names else []
        return [dict(zip(reply[::2], reply[1::2], strict=True)) for reply in replies]

    def run(
        self,
        script: Script,
        key_names: Sequence[str],
        *arguments: Argument,
        retry: bool = True,
        added_bytes: int | None = None,
    ) -> Any:
        """Run a Lua script on these keys and arguments, and return its reply.

        The current payer must be admitted first, and is charged `added_bytes` unless the script
        returns 0, which says that it wrote nothing. By default, a script that can add data is
        charged for all that is sent to it. With `retry`, the script is sent again if the connection
        drops.
        """
        if added_bytes is None:
            added_bytes = sum(map(footprint, (*key_names, *arguments))) if script.adds_data else 0
        call = ScriptCall(key_names, arguments, added_bytes, current_payer())
        return self.run_many(script, [call], retry=retry)[0]

    def run_many(
        self, script: Script, calls: Sequence[ScriptCall], *, retry: bool = True
    ) -> list[Any]:
        """Run a script for each call in one pipeline, as `run` does, and return their replies.

        Some calls run twice if only a part of a cluster has the script, so that must be safe.
        """
        sources, commands = [], list[Command]()
        for key_names, arguments, added_bytes, payer in calls:
            if payer and added_bytes:
                payer.admit()
            sources.append(script.allow_oom_source if payer and payer.is_exempt else script.source)
            commands.append(("EVALSHA", sources[-1].sha, len(key_names), *key_names, *arguments))
        try:
            replies = self._send(commands, retry=retry) if commands else []
        except NoScriptError:
            pairs = zip(sources, commands, strict=True)
            replies = self._send([("EVAL", each.text, *c[2:]) for each, c in pairs], retry=retry)
        for call, reply in zip(calls, replies, strict=True):
            if call.payer and call.added_bytes and reply:
                call.payer.charge(call.added_bytes)
        return replies


class StandaloneConnection(Connection):
    """A connection to a single Redis address, with no Sentinel or cluster."""

    def __init__(self, node: Node, pool_size: int, throttle: CommandThrottle) -> None:
        super().__init__(pool_size, throttle)
        self._node = node

    def open(self) -> AbstractConnection:
        """Return a new connection to the server, outside the pool, for pub/sub."""
        return self._node.open()

    def _nodes(self) -> list[Node]:
        """Return a list of the one server."""
        return [self._node]

    def _exchange(self, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        """Send commands to the one server, and return their replies."""
        return self._node.exchange(commands, is_durable)
