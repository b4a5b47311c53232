"""What a move is compared with: a Flask route that reads nothing and does nothing."""

from flask import Flask

from quatro.api.context import WebService
from quatro.api.resources.metrics import WAITERS
from quatro.settings import Settings

app = Flask("bare")
app.extensions["quatro"] = WebService(Settings.from_env(), WAITERS)  # for our gunicorn worker


@app.post("/v1/games/<game_id>/moves/<kind>")
def move(game_id: str, kind: str) -> dict[str, bool]:
    return {"ok": True}
