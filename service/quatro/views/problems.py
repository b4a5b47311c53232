"""Renders a refusal for the client, as problem JSON or as text."""

from typing import Annotated, NewType, NotRequired, TypedDict

from quatro.errors import ProblemParams, Refusal
from quatro.views.text.layout import escape_unprintable

PROBLEM_JSON = "application/problem+json; charset=utf-8"

CodeName = NewType("CodeName", str)  # The name of a `Code`, such as "game_over".


class Problem(TypedDict):
    """An error (RFC 9457). A 4xx has changed nothing; after a 503, retry with the same key."""

    status: Annotated[int, "The answer's HTTP status."]
    title: Annotated[str, "The kind of problem, in words."]
    code: Annotated[CodeName, "The kind of problem, for programs. It never changes."]
    detail: Annotated[str, "The cause, and what to do instead."]
    type: Annotated[str, "A link to this code's description, relative to the service's address."]
    params: Annotated[
        ProblemParams, "The facts in `detail`, so that you can say it in your own words."
    ]
    errors: NotRequired[
        Annotated[dict[str, list[str]], "With `invalid_request`, what is wrong with each field."]
    ]


def problem_view(refusal: Refusal, prefix: str = "") -> Problem:
    """Return a refusal as an RFC 9457 problem. `prefix` is the path that the service is under."""
    code, params = refusal.code, refusal.params.copy()
    if refusal.retry_after:
        params["retry_after"] = refusal.retry_after
    problem: Problem = {
        "status": code.status,
        "title": code.title,
        "code": CodeName(str(code)),
        "detail": escape_unprintable(refusal.detail),
        "type": f"{prefix}/docs#problem-{code}",
        "params": params,
    }
    if refusal.errors:
        problem["errors"] = refusal.errors
    return problem


def problem_text(refusal: Refusal) -> str:
    """Return a refusal as two lines of text: its title, status and code, and then its detail."""
    code = refusal.code
    return f"{code.title} ({code.status} {code}).\n{escape_unprintable(refusal.detail)}\n"
