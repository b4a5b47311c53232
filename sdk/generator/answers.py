"""Decides what a method returns, from the content of its operation's successes."""

from dataclasses import dataclass
from typing import Literal

from generator.schemas import Node, Unsupported, name_of, naming, resolved


@dataclass(frozen=True, kw_only=True)
class Answer:
    reader: Literal["send", "fetch", "text", "content", "updates", "messages", "lines"]
    """The transport's method that reads it."""
    model: str | None = None

    @property
    def iterates(self) -> bool:
        return self.reader in ("updates", "messages", "lines")

    @property
    def annotation(self) -> str:
        """Of the answer, or of each item if it iterates."""
        if self.model:
            return f"models.{self.model}"
        return {"send": "None", "text": "str", "content": "bytes"}[self.reader]


NOTHING = Answer(reader="send")


def answer_of(operation: Node, *, takes_after: bool, spec: Node) -> Answer:
    answers = {}
    for status, response in operation["responses"].items():
        if str(status).startswith("2"):
            with naming(f"answer {status}"):
                answers[str(status)] = _of_content(resolved(response, spec).get("content", {}))
    if not answers:
        raise Unsupported("it has no 2xx answer")
    if answers.get("204") == NOTHING and any(answer.iterates for answer in answers.values()):
        del answers["204"]  # it ends the iterator
    answer, *others = set(answers.values())
    if others:
        raise Unsupported(f"its answers {' and '.join(answers)} would have different types")
    # Only one game's Updates can be resumed by a version, and end with a result.
    if answer == Answer(reader="messages", model="Update") and takes_after:
        return Answer(reader="updates", model="Update")
    return answer


def _of_content(content: Node) -> Answer:
    offered = {name.partition(";")[0].strip().lower(): media for name, media in content.items()}
    if len(offered) > 1:
        offered.pop("text/plain", None)  # for a person at a terminal
    if not offered:
        return NOTHING
    if len(offered) > 1:
        raise Unsupported(f"the SDK cannot choose between {' and '.join(offered)}")
    ((media_type, media),) = offered.items()
    with naming(media_type):
        if media_type == "application/json":
            return Answer(reader="fetch", model=_model_at(media, "schema"))
        if media_type == "text/event-stream":
            return Answer(reader="messages", model=_model_at(media, "x-message"))
        if media_type == "application/x-ndjson":
            return Answer(reader="lines", model=_model_at(media, "x-message"))
    textual = media_type.startswith("text/") or media_type == "image/svg+xml"
    return Answer(reader="text" if textual else "content")


def _model_at(media: Node, key: str) -> str:
    if "$ref" not in media.get(key, {}):
        raise Unsupported(f"its `{key}` must be a $ref to a schema")
    return name_of(media[key])
