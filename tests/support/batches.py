"""Sending batch requests."""

from tests.support import positions
from tests.support.api import ok


def entry(seat, version=0, move=None):
    given = {"id": seat.id, "token": seat.token, "version": version}
    return {**given, "move": positions.move(move)} if move else given


def send_batch(api, *entries, token=None, **query):
    return api.post("/v1/batch", {"games": entries}, token, params=query)


def batch(api, *entries, **options):
    return ok(send_batch(api, *entries, **options))["items"]


def codes_of(items):
    return [item["problem"] and item["problem"]["code"] for item in items]
