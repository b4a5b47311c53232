"""The floor for the cost of a move: a Flask app whose one route does nothing."""

from flask import Flask

from quatro.api.context import WebService
from quatro.api.resources.metrics import WAITERS
from quatro.settings import Settings

app = Flask("bare")
# Our gunicorn worker class expects this of any app that it serves.
app.extensions["quatro"] = WebService(Settings.from_env(), WAITERS)


@app.post("/v1/games/<game_id>/moves/<kind>")
def move(game_id: str, kind: str) -> dict[str, bool]:
    """Answer a move's request without reading it or playing it."""
    return {"ok": True}
