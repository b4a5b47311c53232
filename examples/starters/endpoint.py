"""A bot that is only a URL. Run it with `flask --app endpoint run`."""

import os
import random

from flask import Flask, abort, request
from standardwebhooks import Webhook, WebhookVerificationError

app = Flask(__name__)
webhook = Webhook(os.environ["QUATRO_WEBHOOK_SECRET"])


@app.post("/")
def choose() -> dict[str, object]:
    try:
        delivery = webhook.verify(request.get_data(), dict(request.headers))
    except WebhookVerificationError:
        abort(401)
    # With no legal moves, it only tells how the game ended.
    moves = delivery["game"]["legal_moves"]
    return random.choice(moves) if moves else {}
