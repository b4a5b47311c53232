"""The ways in which Redis fails us. To a client, each is a 503."""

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
    """Redis did not do it, or did not say so. `cause` is safe to log."""

    def __init__(self, cause: str, state: str = "is not answering") -> None:
        detail = f"The service's storage {state}; try again, with the same Idempotency-Key"
        super().__init__(Code.UNAVAILABLE, detail, retry_after=1)
        self.cause = cause


class Silent(StorageUnavailable):
    """No answer came in time."""


class Dropped(StorageUnavailable):
    """The connection broke or led to the wrong node, so the command may or may not have run."""


class StorageFull(StorageUnavailable):
    """There is no memory for this, at all or within its address's quota."""


class WrongType(StorageUnavailable):
    """A key does not hold the kind of value that we put there."""


class Rejected(StorageUnavailable):
    """Redis will not run this command, now or later."""


class Denied(Rejected):
    """The user lacks the right, or the host has taken the command away."""


_REFUSES_FOR_NOW = {
    "NOREPLICAS": "has too few replicas to take a write",
    "MISCONF": "cannot write to its disk",
    "BUSY": "is busy with a script",
}


def unavailable(error: Exception) -> StorageUnavailable:
    tls_reason, text = tls.failure_reason(error), str(error)
    cause = f"TLS: {tls_reason}" if tls_reason else type(error).__name__
    if isinstance(error, OutOfMemoryError):
        return StorageFull("OOM", "is full")
    if isinstance(error, ReadOnlyError):
        return StorageUnavailable("READONLY", "is a replica, which takes no writes")
    if isinstance(error, AuthenticationError):
        return StorageUnavailable(cause, "refuses its password")
    if isinstance(error, NoPermissionError) or "unknown command" in text:
        return Denied("NOPERM", "does not allow this")
    if "WRONGTYPE" in text:
        return WrongType("WRONGTYPE", "holds something that is not ours")
    if (word := text.partition(" ")[0]) in _REFUSES_FOR_NOW:
        return StorageUnavailable(word, _REFUSES_FOR_NOW[word])
    if type(error) is ResponseError:
        return Rejected(cause, "refuses a command")
    if isinstance(error, TimeoutError | MasterNotFoundError):
        return Silent(cause)
    return (
        Dropped(cause)
        if isinstance(error, ConnectionError | MovedError)
        else StorageUnavailable(cause)
    )
