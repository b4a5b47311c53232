"""Serve the probes that tell whether this server is alive and ready."""

from typing import Annotated, TypedDict

from quatro.api import responses
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import service
from quatro.api.responses import Response

blueprint = ApiBlueprint("health", __name__, about="Probes for a load balancer or an orchestrator.")


class Health(TypedDict):
    """A probe's answer."""

    status: Annotated[str, "It is always `ok`. A probe that fails gets a problem instead."]


@blueprint.get("/healthz")
def live() -> Response[Health]:
    """Check that the process lives"""
    return _healthy_response("This process is alive.")


@blueprint.get("/readyz")
def ready() -> Response[Health]:
    """Check that Redis answers"""
    service.clock.synchronise()
    return _healthy_response("This server is ready, and Redis answers.")


def _healthy_response(sentence: str) -> Response[Health]:
    """Return a probe's successful response, with `sentence` as its text form."""
    return responses.show(Health(status="ok"), lambda _: f"{sentence}\n")
