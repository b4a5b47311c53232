"""Probes."""

from flask import Response
from marshmallow import fields

from quatro.api.http.call import Call
from quatro.api.http.endpoint import Endpoint
from quatro.api.http.shapes import Shape, about


class Health(Shape):
    """A probe's answer."""

    status = fields.String(**about("`ok`."))


@Endpoint("GET", "/healthz", "health.live", Health)
def live(call: Call) -> Response:
    """Check that the process lives"""
    return call.json({"status": "ok"})


@Endpoint("GET", "/readyz", "health.ready", Health)
def ready(call: Call) -> Response:
    """Check that Redis answers"""
    call.service.tables.clock.ask()
    return call.json({"status": "ok"})
