"""What a move is compared with: a Flask route that reads nothing and does nothing."""

from types import SimpleNamespace

from flask import Flask

app = Flask("bare")
app.extensions["quatro"] = SimpleNamespace(shut_down=lambda: None)


@app.post("/v1/games/<game_id>/moves/<kind>")
def move(game_id: str, kind: str) -> dict[str, bool]:
    return {"ok": True}
