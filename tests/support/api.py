"""An HTTP client that takes its servers in turn and holds every answer to the spec."""

import json
import random
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context
from itertools import cycle
from threading import Barrier

import httpx2
from prometheus_client.parser import text_string_to_metric_families
from werkzeug.wsgi import ClosingIterator

from quatro.errors import REASONS, Code
from tests.support import contract, positions

APP_KEY = "the-key-of-the-tests-own-app-0123456789"


def new_key():
    return secrets.token_hex(12)


def at_once(*actions):
    barrier = Barrier(len(actions))

    def run(action):
        barrier.wait()
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refused(response, status, code):
    problem = ok(response, status)
    assert problem["code"] == code, problem
    return problem


def codes(tiles):
    return [tile["code"] for tile in tiles]


def _in_its_own_context(app):
    """As under a server. Otherwise a stream that a test holds open would lend it Flask's."""

    def call(environ, start_response):
        run = Context().run
        answer = run(app, environ, start_response)
        pieces = iter(answer)
        return ClosingIterator(
            iter(lambda: run(next, pieces, None), None), lambda: run(answer.close)
        )

    return call


class Api:
    def __init__(self, *servers, source=None, real_url=None):
        """Each server is a URL, or a Flask app to call in process. Those need a `real_url`."""
        self.urls, mounts = [], {}
        for number, server in enumerate(servers):
            if not isinstance(server, str):
                app, server = _in_its_own_context(server), f"http://app{number}.invalid"
                mounts[server] = httpx2.WSGITransport(app, remote_addr=source)
            self.urls.append(server)
        self._next, self._real_url = cycle(self.urls), real_url
        limits = httpx2.Limits(max_connections=None)
        transport = httpx2.HTTPTransport(verify=False, limits=limits, local_address=source)
        self.http = httpx2.Client(timeout=70, trust_env=False, transport=transport, mounts=mounts)

    @property
    def url(self):
        """For a client that needs a socket."""
        return self._real_url() if self._real_url else self.urls[0]

    def request(self, method, path, token=None, key=None, headers=(), **options):
        headers = dict(headers)
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if key:
            headers["Idempotency-Key"] = key
        response = self.http.request(method, next(self._next) + path, headers=headers, **options)
        contract.check(response)
        _check_params(response)
        return response

    def get(self, path, token=None, **params):
        return self.request("GET", path, token, params=params or None)

    def post(self, path, json=None, token=None, **options):
        return self.request("POST", path, token, json=json, **options)

    def metric(self, name, **labels):
        """On a new connection each time, so that any worker may answer."""
        text = self.request("GET", "/metrics", headers={"Connection": "close"}).text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    def create(self, token=None, **body):
        return Seat(self, ok(self.post("/v1/games", body, token), 201), token)

    def join(self, game_id, token=None, **body):
        return Seat(self, ok(self.post(f"/v1/games/{game_id}/seats", body, token), 201), token)

    def start(self, **body):
        """A game with all its seats taken."""
        seats = [self.create(**body)]
        while seats[-1].game["status"] == "waiting":
            seats.append(self.join(seats[0].id))
        return seats

    def position(self, hands, board="", draws="", **body):
        return self.start(setup=positions.setup(hands, board, draws), **body)

    @contextmanager
    def stream(self, path, headers=None):
        """Yields an iterator of Updates, with None for each comment."""
        with self.http.stream("GET", next(self._next) + path, headers=headers) as response:
            assert response.status_code == 200, response.read()
            assert response.headers["content-type"].startswith("text/event-stream")
            yield _messages(response)


def _check_params(response):
    """Every problem that any test meets has only the facts that are documented for its code."""
    if response.content and "problem+json" in response.headers.get("content-type", ""):
        problem = response.json()
        code, params = Code[problem["code"].upper()], problem["params"]
        assert problem["type"].endswith(f"/docs#problem-{code}")
        assert params.keys() <= code.params.keys(), problem
        assert params.get("reason") in REASONS.get(code, [None]), problem


def _messages(response):
    last_id = None
    for line in response.iter_lines():
        if line.startswith(":"):
            yield None
        elif line.startswith("id: "):
            last_id = int(line[4:])
        elif line.startswith("data: "):
            update = json.loads(line[6:])
            contract.check_shape("Update", update)
            assert last_id == update["game"]["version"]
            yield update


class Seat:
    def __init__(self, api, seating, token=None):
        self.api, self.game, self.number = api, seating["game"], seating["seat"]
        self.token, self.id = seating["token"] or token, self.game["id"]
        self.path = f"/v1/games/{self.id}"

    def get(self, **params):
        self.game = ok(self.api.get(self.path, self.token, **params))
        return self.game

    def send(self, move, key=None, **params):
        move = positions.move(move) if isinstance(move, str) else move
        path = f"{self.path}/moves/{move['type']}"
        return self.api.post(path, move, self.token, key=key, params=params)

    def play(self, move, **params):
        self.game = ok(self.send(move, **params))
        return self.game

    def act(self, action, key=None):
        return self.api.post(f"{self.path}/{action}", token=self.token, key=key)

    def events(self, **params):
        return ok(self.api.get(f"{self.path}/events", self.token, **params))["events"]

    def replay(self):
        return ok(self.api.get(f"{self.path}/replay"))


def play_out(seats, seed=0, after_each=lambda: None):
    """Random moves for these seats, among any bots, to the end. Returns the last Game."""
    choose, by_number = random.Random(seed).choice, {seat.number: seat for seat in seats}
    game = seats[0].get()
    while game["status"] == "playing":
        if seat := by_number.get(game["turn"]):
            game = seat.play(choose(seat.get()["legal_moves"]))
            after_each()
        else:
            path = f"{seats[0].path}/events"
            game = ok(seats[0].api.get(path, after=game["version"], wait="change"))["game"]
    return game
