"""Loopback servers that stand in for users' webhooks."""

import json
import random
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.servers import eventually

SECRET = "whsec_c2VjcmV0LWZvci10aGUtdGVzdHMtb25seSE="
LOOPBACK = {"webhook_networks": "127.0.0.0/8"}


class Received(NamedTuple):
    body: bytes
    headers: dict

    @property
    def json(self):
        return json.loads(self.body)


def any_move(delivery):
    return random.choice(delivery["game"]["legal_moves"] or [{}])


class Receiver(ThreadingHTTPServer):
    """`answer` gets a delivery, and gives a status, JSON, or a generator of raw bytes."""

    request_queue_size = 256

    def __init__(self, answer=lambda delivery: 204, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answer, self.got, self.closed = answer, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/hook/p4th-s3cret"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def hang(self, delivery):
        self.closed.wait(60)
        return 204

    def wait_for(self, count):
        eventually(lambda: len(self.got) >= count, 40)
        return [each.json for each in self.got]

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        received = Received(
            self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)
        )
        self.server.got.append(received)
        answer = self.server.answer(received.json)
        with suppress(OSError):
            if isinstance(answer, int | dict):
                body = b"" if isinstance(answer, int) else json.dumps(answer).encode()
                self.send_response(200 if body else answer)
                self.end_headers()
                answer = [body]
            for piece in answer:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass


def set_webhook(seat, url, **body):
    return seat.api.request("PUT", f"{seat.path}/webhook", seat.token, json={"url": url, **body})


def webhook_of(seat):
    return seat.api.get(f"{seat.path}/webhook", seat.token)
