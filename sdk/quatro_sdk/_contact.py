"""Whether the service has ever answered, which decides what a failure means.

Until it has, the address is in doubt, and what cannot heal is raised at once. After that, the same
failure is an outage.
"""

from __future__ import annotations

import time
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

import httpx2

from quatro_sdk import _address, _strangers, _unanswered
from quatro_sdk._probe import probe
from quatro_sdk._proxy import Proxy
from quatro_sdk._reading import Answer, read
from quatro_sdk._request import PASSING, log
from quatro_sdk.errors import ApiError, ConnectionFailed, QuatroError, from_response

if TYPE_CHECKING:
    from typing_extensions import TypeForm

_STRANGERS_CODE = "unexpected_answer"
# The service's 404 has one code for a missing game and a missing route.
_NO_ROUTE = ("There is no such route", "The path has /v1 twice")


class Contact:
    """The clients that `with_token` makes share one."""

    def __init__(self, base: str, *, proxy: Proxy | None, is_direct: bool) -> None:
        self.is_made = False
        self._base, self._url = base, httpx2.URL(base)
        self._proxy = proxy
        self._is_direct = is_direct  # never assumed of a caller's own client
        self._has_warned = False
        self._dated = ("", 0.0)  # the last answer's Date, and our own time then

    def now(self) -> float:
        """The service's time. Ours is taken as right while it agrees with the Date's second."""
        date, ours = self._dated
        try:
            behind = parsedate_to_datetime(date).timestamp() - ours
        except ValueError:
            return time.time()
        return time.time() + min(max(0, behind), behind + 1)

    def failure(self, error: httpx2.RequestError, *, timeout: float) -> ConnectionFailed:
        """The error to retry on. Raises one that is not worth it. It may block, for a probe."""
        if not self.is_made and (fault := self._lasting_fault(error, timeout)):
            raise ConnectionFailed("connection_failed", fault) from None
        silence = f"No answer from {self._url.netloc.decode()} ({type(error).__name__})"
        if self._proxy:
            detail = f"{silence} through {self._proxy}; are both of them running?"
        else:
            detail = f"{silence}; is the service running there?"
        return ConnectionFailed("connection_failed", detail)

    def refusal(self, response: httpx2.Response) -> ApiError:
        error = from_response(response)
        if error.code == _STRANGERS_CODE:
            cause = _strangers.about_refusal(response, self._url, self._proxy)
            detail = cause or self._advised(error.detail, "Check the base URL's host and port")
        elif error.status == 405 or error.detail.startswith(_NO_ROUTE):
            detail = self._advised(error.detail)
        else:
            self.is_made |= not isinstance(error, PASSING)  # a gateway may have sent those
            return error
        error.detail, error.args = detail, (error.code, detail)
        return error

    def read(self, response: httpx2.Response, model: TypeForm[Answer]) -> Answer:
        try:
            answer = read(response.content, model)
        except QuatroError as error:
            self.refuse_page(response)
            raise QuatroError(error.code, self._advised(error.detail)) from None
        self.is_made, self._dated = True, (response.headers.get("date", ""), time.time())
        return answer

    def note_success(self, response: httpx2.Response) -> None:
        """For an answer that has no model to be checked against."""
        self.is_made |= not _strangers.is_page(response)

    def refuse_page(self, response: httpx2.Response) -> None:
        if not self.is_made and _strangers.is_page(response):
            raise self._not_the_api(response) from None

    def expect_events(self, response: httpx2.Response) -> None:
        if response.status_code == 204 or _strangers.is_event_stream(response):
            self.is_made = True
        elif not self.is_made:
            raise self._not_the_api(response)

    def note_retry(self, error: QuatroError | None) -> None:
        if error and not self.is_made and not self._has_warned:
            self._has_warned = True
            log.warning("Trying %s again. %s", _address.shown(self._url), error.detail)

    def _lasting_fault(self, error: httpx2.RequestError, timeout: float) -> str | None:
        if fault := _unanswered.lasting_fault(error, self._url, self._proxy):
            return fault
        asks = self._is_direct and _unanswered.may_be_another_protocol(error)
        speaks = probe(self._url, timeout) if asks else None
        return _unanswered.protocol_fault(error, self._url, speaks, self._proxy)

    def _not_the_api(self, response: httpx2.Response) -> QuatroError:
        detail = _strangers.about_success(response, self._url)
        return QuatroError(_STRANGERS_CODE, self._advised(detail))

    def _advised(self, detail: str, otherwise: str | None = None) -> str:
        advice = None if self.is_made else _address.advice(self._base) or otherwise
        if advice is None:
            return detail
        return f"{detail} {advice}" if detail.endswith(("?", ".")) else f"{detail}. {advice}"
