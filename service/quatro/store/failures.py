"""Defines the ways in which Redis can fail. To a client, each of them is a 503."""

from redis.exceptions import (
    AuthenticationError,
    ConnectionError,
    MovedError,
    NoPermissionError,
    OutOfMemoryError,
    ReadOnlyError,
    ResponseError,
    TimeoutError,
)
from redis.sentinel import MasterNotFoundError

from quatro import tls
from quatro.errors import Code, Refusal


class StorageUnavailable(Refusal):
    """Redis did not carry out a command, or did not confirm it. `cause` is safe to log."""

    def __init__(self, cause: str, state: str = "is not answering") -> None:
        detail = f"The service's storage {state}; try again, with the same Idempotency-Key"
        super().__init__(Code.UNAVAILABLE, detail, retry_after=1)
        self.cause = cause


class StorageTimeout(StorageUnavailable):
    """Redis did not answer in time."""


class ConnectionDropped(StorageUnavailable):
    """The connection broke or led to the wrong node, so the command may or may not have run."""


class StorageFull(StorageUnavailable):
    """There is no memory for this write, either in Redis or in its address's quota."""


class WrongType(StorageUnavailable):
    """A key does not hold the kind of value that we put there."""


class CommandRejected(StorageUnavailable):
    """Redis will not run this command, now or later."""


class CommandDenied(CommandRejected):
    """The Redis user may not run this command, or the host has removed the command."""


_TEMPORARY_REFUSALS = {
    "NOREPLICAS": "has too few replicas to take a write",
    "MISCONF": "cannot write to its disk",
    "BUSY": "is busy with a script",
}


def to_storage_error(error: Exception) -> StorageUnavailable:
    """Return the StorageUnavailable that describes an error from redis-py or a socket."""
    tls_reason, text = tls.failure_reason(error), str(error)
    cause = f"TLS: {tls_reason}" if tls_reason else type(error).__name__
    if isinstance(error, OutOfMemoryError):
        return StorageFull("OOM", "is full")
    if isinstance(error, ReadOnlyError):
        return StorageUnavailable("READONLY", "is a replica, which takes no writes")
    if isinstance(error, AuthenticationError):
        return StorageUnavailable(cause, "refuses its password")
    if isinstance(error, NoPermissionError) or "unknown command" in text:
        return CommandDenied("NOPERM", "does not allow this")
    if "WRONGTYPE" in text:
        return WrongType("WRONGTYPE", "holds something that is not ours")
    if (error_code := text.partition(" ")[0]) in _TEMPORARY_REFUSALS:
        return StorageUnavailable(error_code, _TEMPORARY_REFUSALS[error_code])
    if type(error) is ResponseError:
        return CommandRejected(cause, "refuses a command")
    if isinstance(error, TimeoutError | MasterNotFoundError):
        return StorageTimeout(cause)
    return (
        ConnectionDropped(cause)
        if isinstance(error, ConnectionError | MovedError)
        else StorageUnavailable(cause)
    )
