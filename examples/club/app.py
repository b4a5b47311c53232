"""A club's site, with accounts of its own, whose members play Quatro without a second sign-in.

"Quatro in your own app", in docs/guides/own-app.md, says how to run it.
"""

import os
import re
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing

import httpx2
from flask import Flask, Response, abort, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from werkzeug.security import check_password_hash, generate_password_hash

from quatro_sdk import Quatro, QuatroError

MAX_NAME_LENGTH = 40  # Quatro refuses a longer display name.
# Members may play through the relay, but not fetch a token or close their account.
RELAYED_PATHS = re.compile(r"(games|me/games|matchmaking)(/\w+(\.\w+)?)*")
REQUEST_HEADERS = ("Accept", "Content-Type", "Idempotency-Key", "Last-Event-ID")
ANSWER_HEADERS = ("Cache-Control", "Content-Type", "Retry-After", "X-Content-Type-Options")

app = Flask(__name__)
app.config.update(SECRET_KEY=os.environ["CLUB_SECRET"], SESSION_COOKIE_SAMESITE="Strict")
quatro = Quatro(token=os.environ["QUATRO_APP_KEY"])
# The timeout is longer than any long poll, and each open stream holds a connection.
http = httpx2.Client(timeout=70, limits=httpx2.Limits(max_connections=None), trust_env=False)


@app.get("/")
def home() -> str:
    """Show the game to a member, or the sign-in form to anyone else."""
    return render_template("page.html", name=session.get("name"))


@app.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    """Sign a member in by name and password. A new name joins the club."""
    name, password = request.form["name"].strip(), request.form["password"]
    with closing(sqlite3.connect("club.db", isolation_level=None)) as db:
        db.execute("CREATE TABLE IF NOT EXISTS members (id, name UNIQUE, password)")
        joining = (uuid.uuid4().hex, name, generate_password_hash(password))
        db.execute("INSERT OR IGNORE INTO members VALUES (?, ?, ?)", joining)
        found = db.execute("SELECT id, password FROM members WHERE name = ?", [name])
        member_id, password_hash = found.fetchone()
    if not check_password_hash(password_hash, password):
        abort(403, "That is not this member's password.")
    session.update(member=member_id, name=name)
    return redirect("/")


def members_token() -> str:
    """Return the Quatro token of the member who is signed in. The club stores none."""
    if "member" not in session:
        abort(401, "Sign in first.")
    name = session["name"][:MAX_NAME_LENGTH] or None
    return quatro.app.sign_in(id=session["member"], display_name=name).token


@app.post("/quatro-token")
def quatro_token() -> dict[str, str]:
    """Give the member's browser what it needs to call Quatro directly."""
    return {"url": quatro.url, "token": members_token()}


@app.route("/relay/v1/<path:path>", methods=["GET", "POST", "DELETE"])
def relay(path: str) -> Response:
    """Pass a member's request on to Quatro with their token, and its answer back as it comes."""
    if not RELAYED_PATHS.fullmatch(path):
        abort(404)
    headers = {name: request.headers[name] for name in REQUEST_HEADERS if name in request.headers}
    outgoing = http.build_request(
        request.method,
        f"{quatro.url}/v1/{path}",
        params=tuple(request.args.items(multi=True)),
        headers={**headers, "Authorization": f"Bearer {members_token()}"},
        content=request.get_data(),
    )
    answer = http.send(outgoing, stream=True)

    def pieces() -> Iterator[bytes]:
        """Yield the answer as it arrives, and hang up on Quatro if the member does."""
        with closing(answer):
            yield from answer.iter_bytes()

    headers = {name: answer.headers[name] for name in ANSWER_HEADERS if name in answer.headers}
    return Response(pieces(), answer.status_code, headers)


@app.errorhandler(QuatroError)
@app.errorhandler(httpx2.TransportError)
def quatro_failed(error: Exception) -> ResponseReturnValue:
    """Log why Quatro gave no answer, and tell the client to try again."""
    app.logger.warning("Quatro failed: %s", error)
    return {"detail": "The game is not available just now."}, 503, {"Retry-After": "1"}
