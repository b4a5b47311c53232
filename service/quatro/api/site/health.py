"""Probes."""

from typing import Annotated, TypedDict

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.resource import Resource

resource = Resource("health", about="Probes for a load balancer or an orchestrator.")


class Health(TypedDict):
    """A probe's answer."""

    status: Annotated[str, "It is always `ok`. A probe that fails gets a problem instead."]


@resource.route("GET", "/healthz")
def live() -> Answer[Health]:
    """Check that the process lives"""
    return answers.json({"status": "ok"})


@resource.route("GET", "/readyz")
def ready(call: Call) -> Answer[Health]:
    """Check that Redis answers"""
    call.service.clock.synchronise()
    return answers.json({"status": "ok"})
