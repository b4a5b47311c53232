"""Defines the exceptions that the SDK raises, all of which are a `QuatroError`."""

import httpx2
from pydantic import ValidationError

from quatro_sdk.models import Problem, ProblemParams


class QuatroError(Exception):
    """The base of every error that the SDK raises.

    `code` names the problem, such as `no_match`, and `detail` says what to do instead.
    """

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class ConnectionFailed(QuatroError):
    """No answer came, and retrying is no use. A POST may or may not have taken effect."""


class ApiError(QuatroError):
    """The service answered with an error."""

    status: int
    title: str = ""
    errors: dict[str, list[str]]
    params: ProblemParams = ProblemParams()
    """These are the facts in `detail` as fields, such as `params.fits`."""
    retry_after: float | None = None


class InvalidRequest(ApiError):
    """The request is malformed, too large or has a wrong value (400, 413 or 422).

    `errors` has the messages for each field.
    """


class Unauthorized(ApiError):
    """The token is missing or wrong (401)."""


class Forbidden(ApiError):
    """The token is good, or none is needed, but the caller may not do this (403)."""


class NotFound(ApiError):
    """There is no such game, player or other resource (404)."""


class Conflict(ApiError):
    """The action is not possible at the moment, as with an illegal move (409)."""


class RateLimited(ApiError):
    """The caller is over a rate limit, even after any retries (429)."""

    @property
    def is_for_no_shows(self) -> bool:
        """Whether this is the wait that a seek gets after games that were left at their start."""
        return self.params.limit in ("no_shows", "no_shows_at_address")


class Unavailable(ApiError):
    """The service is unavailable, even after any retries (502, 503 or 504).

    A POST may or may not have taken effect.
    """


_BY_STATUS: dict[int, type[ApiError]] = {
    **dict.fromkeys((400, 413, 422), InvalidRequest),
    401: Unauthorized,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    429: RateLimited,
    **dict.fromkeys((502, 503, 504), Unavailable),
}


def error_from_problem(problem: Problem) -> ApiError:
    """Return the exception that stands for one of the service's problems, chosen by its status."""
    error = _BY_STATUS.get(problem.status, ApiError)(problem.code, problem.detail)
    error.status, error.title, error.errors = problem.status, problem.title, problem.errors or {}
    error.params = problem.params
    return error


def error_from_response(response: httpx2.Response) -> ApiError:
    """Return the exception that stands for an error response, chosen by its status."""
    error_class = _BY_STATUS.get(response.status_code, ApiError)
    try:
        problem = Problem.model_validate_json(response.content)
    except ValidationError:
        # The body is a proxy's page, or the server is not Quatro at all.
        codes = {Unavailable: "unavailable", RateLimited: "rate_limited"}
        error = error_class(
            codes.get(error_class, "unexpected_answer"), _describe_foreign_response(response)
        )
        error.title, error.errors = response.reason_phrase, {}
    else:
        error = error_from_problem(problem)
    error.status = response.status_code
    if (seconds := response.headers.get("Retry-After", "")).isdecimal():
        error.retry_after = float(seconds)
    return error


def _describe_foreign_response(response: httpx2.Response) -> str:
    """Describe an error response that did not come from the Quatro API, such as a redirect."""
    host = response.url.netloc.decode()
    if redirect := response.next_request:
        # The target is shown without its password, query and fragment, which may be secret.
        target = redirect.url.copy_with(userinfo=b"", query=None, fragment=None)
        return f"{host} redirects to {target}, and the SDK follows no redirect; check the URL"
    status = f"{response.status_code} {response.reason_phrase}".strip()
    return f"{host} answered HTTP {status}, and not as the Quatro API does"
