"""Probes."""

from typing import Annotated, TypedDict

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.inputs import Query
from quatro.api.http.resource import Resource

resource = Resource("health", about="Probes for a load balancer or an orchestrator.")


class Health(TypedDict):
    """A probe's answer."""

    status: Annotated[str, "It is always `ok`. A probe that fails gets a problem instead."]


@resource.route("GET", "/healthz")
def live(query: Query) -> Answer[Health]:
    """Check that the process lives"""
    return _ok(query, "This process is alive.")


@resource.route("GET", "/readyz")
def ready(call: Call, query: Query) -> Answer[Health]:
    """Check that Redis answers"""
    call.service.clock.synchronise()
    return _ok(query, "This server is ready, and Redis answers.")


def _ok(query: Query, sentence: str) -> Answer[Health]:
    if query.format == "text":
        return answers.text(f"{sentence}\n")
    return answers.json({"status": "ok"})
