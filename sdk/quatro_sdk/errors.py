"""What the SDK raises. `QuatroError` catches all of it."""

import httpx2
from pydantic import ValidationError

from quatro_sdk.models import Problem, ProblemParams


class QuatroError(Exception):
    """`code` is the problem's, such as `no_match`; `detail` says what to do instead."""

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
    """The facts in `detail`, such as `params.fits`."""
    retry_after: float | None = None


class InvalidRequest(ApiError):
    """400, 413 or 422. `errors` has the messages for each field."""


class Unauthorized(ApiError):
    """401."""


class Forbidden(ApiError):
    """403: the token is good, or none is needed, but this is not yours to do."""


class NotFound(ApiError):
    """404."""


class Conflict(ApiError):
    """409: the game does not allow this now. An illegal move is one."""


class RateLimited(ApiError):
    """429, retries included."""

    @property
    def is_for_no_shows(self) -> bool:
        """Whether a seek must wait, after games that were left at their start."""
        return self.params.limit in ("no_shows", "no_shows_at_address")


class Unavailable(ApiError):
    """502, 503 or 504, retries included. A POST may or may not have taken effect."""


_BY_STATUS: dict[int, type[ApiError]] = {
    **dict.fromkeys((400, 413, 422), InvalidRequest),
    401: Unauthorized,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    429: RateLimited,
    **dict.fromkeys((502, 503, 504), Unavailable),
}


def from_response(response: httpx2.Response) -> ApiError:
    kind = _BY_STATUS.get(response.status_code, ApiError)
    try:
        problem = Problem.model_validate_json(response.content)
    except ValidationError:  # a proxy's page, or not Quatro at all
        codes = {Unavailable: "unavailable", RateLimited: "rate_limited"}
        error = kind(codes.get(kind, "unexpected_answer"), _describe(response))
        error.title, error.errors = response.reason_phrase, {}
    else:
        error = kind(problem.code, problem.detail)
        error.title, error.errors = problem.title, problem.errors or {}
        error.params = problem.params
    error.status = response.status_code
    if (seconds := response.headers.get("Retry-After", "")).isdecimal():
        error.retry_after = float(seconds)
    return error


def _describe(response: httpx2.Response) -> str:
    host = response.url.netloc.decode()
    if redirect := response.next_request:
        # Without its password, query and fragment, any of which may be secret.
        target = redirect.url.copy_with(userinfo=b"", query=None, fragment=None)
        return f"{host} redirects to {target}, and the SDK follows no redirect; check the URL"
    status = f"{response.status_code} {response.reason_phrase}".strip()
    return f"{host} answered HTTP {status}, and not as the Quatro API does"
