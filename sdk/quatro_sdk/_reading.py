"""Turns what arrives into models, and keeps a stream's place. The sync and async sides share it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import httpx2
from pydantic import TypeAdapter, ValidationError

from quatro_sdk._request import pause
from quatro_sdk._strangers import is_event_stream
from quatro_sdk.errors import ConnectionFailed, InvalidRequest, QuatroError
from quatro_sdk.models import Update

if TYPE_CHECKING:
    from typing_extensions import TypeForm  # unlike `type`, it admits a union such as Event

Answer = TypeVar("Answer")

RECONNECT_SECONDS = 0.2


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def read(content: bytes | str, model: TypeForm[Answer]) -> Answer:
    try:
        answer: Answer = _adapter(cast(Hashable, model)).validate_json(content)
    except ValidationError as error:
        # pydantic's own message would quote the answer, with any token in it.
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its start"
        expected = f"a {model.__name__}" if isinstance(model, type) else "of a known kind"
        detail = f"The answer is not {expected} (at {place}); is this a Quatro server?"
        raise QuatroError("unexpected_answer", detail) from None
    return answer


class Following(ABC, Generic[Answer]):
    """Where a stream of server-sent events has got to, across its connections."""

    def __init__(self, options: dict[str, Any], *, model: TypeForm[Answer], retries: float) -> None:
        self.options = options
        self.over = False
        self._model = model
        self._failures = 0
        self._retries = retries

    def opened(self, response: httpx2.Response) -> bool:
        # The address has proved right, so from now on an outage is sat out, however long.
        self._retries = math.inf
        if is_event_stream(response):  # a maintenance page is part of the outage
            self._failures = 0
        self.over = response.status_code == 204
        return not self.over

    @abstractmethod
    def take(self, message: httpx2.ServerSentEvent) -> Answer | None:
        """Notes where to resume, and returns the message's data if it has any."""

    def pause(self, error: QuatroError | None) -> float:
        self._failures += 1
        return pause(error, self._failures, self._retries) if error else RECONNECT_SECONDS


class FollowingIds(Following[Answer]):
    """Resumes as a browser does. Only a 204 ends it."""

    def take(self, message: httpx2.ServerSentEvent) -> Answer | None:
        if message.id:
            self.options["headers"]["Last-Event-ID"] = message.id
        return read(message.data, self._model) if message.data else None


class FollowingGame(Following[Update]):
    """Resumes by the game's version, and ends with the game."""

    def __init__(self, options: dict[str, Any], *, retries: float, restart: bool) -> None:
        super().__init__(options, model=Update, retries=retries)
        self._restart = restart

    def take(self, message: httpx2.ServerSentEvent) -> Update | None:
        if not message.data:
            return None
        update = read(message.data, self._model)
        self.options["params"]["after"] = update.game.version
        self.over = update.game.result is not None
        return update

    def pause(self, error: QuatroError | None) -> float:
        if self._restart and self._is_ahead_of_game(error):
            self.options["params"]["after"] = 0
            return 0
        return super().pause(error)

    def _is_ahead_of_game(self, error: QuatroError | None) -> bool:
        if not isinstance(error, InvalidRequest) or error.status != 422:
            return False
        # Only a positive version can be ahead. Any other is the caller's mistake, or would loop.
        after = self.options["params"].get("after")
        return set(error.errors) == {"after"} and isinstance(after, int) and after > 0


class Lines(Generic[Answer]):
    """An answer of one JSON value a line. It has no way to resume."""

    def __init__(self, *, model: TypeForm[Answer], retries: float) -> None:
        self._model = model
        self._retries = retries
        self._failures = 0
        self._has_given = False
        self._unfinished = b""

    def take(self, chunk: bytes) -> Iterator[Answer]:
        # Not httpx2's iter_lines, which also splits at characters that a JSON string may hold.
        *lines, self._unfinished = (self._unfinished + chunk).split(b"\n")
        for line in filter(bytes.strip, lines):
            self._has_given = True
            yield read(line, self._model)

    def fault_at_end(self) -> QuatroError | None:
        if self._unfinished.strip():
            return ConnectionFailed("connection_failed", "The answer ends in the middle of a line")
        return None

    def pause(self, error: QuatroError) -> float:
        if self._has_given:  # another try would repeat items
            detail = "The answer broke off before its last item; ask for all of it again"
            raise ConnectionFailed("connection_failed", detail) from None
        self._failures += 1
        self._unfinished = b""
        return pause(error, self._failures, self._retries)
