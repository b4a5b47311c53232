"""A refusal in the form of RFC 9457."""

from typing import Annotated, Any, NewType, NotRequired, TypedDict

import orjson

from quatro.api.http.answers import Answer, text
from quatro.refusal import Refusal
from quatro.render.text import printable

PROBLEM_JSON = "application/problem+json; charset=utf-8"

CodeName = NewType("CodeName", str)  # of a Code


class Problem(TypedDict):
    """An error (RFC 9457). A 4xx has changed nothing; after a 503, retry with the same key."""

    status: Annotated[int, "The answer's HTTP status."]
    title: Annotated[str, "The kind of problem, in words."]
    code: Annotated[CodeName, "The kind of problem, for programs. It never changes."]
    detail: Annotated[str, "The cause, and what to do instead."]
    errors: NotRequired[
        Annotated[dict[str, list[str]], "With `invalid_request`, what is wrong with each field."]
    ]


def problem_of(refusal: Refusal) -> Problem:
    code = refusal.code
    problem: Problem = {
        "status": code.status,
        "title": code.title,
        "code": CodeName(str(code)),
        "detail": printable(refusal.detail),
    }
    if refusal.errors:
        problem["errors"] = refusal.errors
    return problem


def as_json(refusal: Refusal) -> bytes:
    return orjson.dumps(problem_of(refusal))


def respond(refusal: Refusal, as_text: bool) -> Answer[Any]:
    code = refusal.code
    if as_text:
        answer = text(f"{code.title} ({code.status} {code}).\n{printable(refusal.detail)}\n")
    else:
        answer = Answer(as_json(refusal), PROBLEM_JSON)
    answer.status = code.status
    if refusal.retry_after:
        answer.headers.append(("Retry-After", str(refusal.retry_after)))
    if code.status == 401:
        answer.headers.append(("WWW-Authenticate", "Bearer"))
    return answer
