"""A proxy on loopback that makes a real server's answers look like a later release's."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

NEW_VALUES = {"bot": "oracle", "phase": "bid", "reason": "adjudication", "scoring": "golf"}
NEW_EVENT = {"type": "cheered", "version": 1, "at": "2030-01-01T00:00:00Z"}
# The second has all the fields of a `rematch_declined`, so only its type tells it apart.
NEW_EVENTS = [NEW_EVENT, {**NEW_EVENT, "seat": 0}]
NEW_ITEMS = {"events": NEW_EVENTS, "legal_moves": [{"type": "pass"}]}
PASSED_ON = ("Accept", "Authorization", "Last-Event-ID")

# The client opens with a swap tile. With this seed, its last legal moves lead to someone's line.
SWAP_FIRST = {
    "setup": {"hands": [["G1S", "R3S", "B2S"], ["Y5", "B0", "G2"]]},
    "first_seat": 0,
    "seed": "clients",
}


def from_later(value, new_fields, key=None):
    if isinstance(value, list):
        items = NEW_ITEMS.get(key, []) if value else []
        return [from_later(item, new_fields) for item in (*items, *value)]
    if isinstance(value, dict):
        return {name: from_later(v, new_fields, name) for name, v in value.items()} | new_fields
    return NEW_VALUES.get(key, value)


def rewritten(answer, new_fields):
    """A stream is rewritten whole, so it must be one that ends."""

    def rewrite(text):
        return json.dumps(from_later(json.loads(text), new_fields))

    if "json" in answer.headers.get("content-type", ""):
        return rewrite(answer.text)
    return "\n".join(
        f"data: {rewrite(line[5:])}" if line[:5] == "data:" else line
        for line in answer.text.split("\n")
    )


class _Handler(BaseHTTPRequestHandler):
    def forward(self):
        path = self.path.partition("?")[0]
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if sent is not None:
            sent.pop("novelty", None)  # a release takes back the moves that it gives
            self.server.posted.append((path, sent))
        if (self.command, path) == ("POST", "/v1/games"):
            sent = {**sent, **self.server.terms}
        headers = {name: self.headers[name] for name in PASSED_ON if name in self.headers}
        answer = self.server.upstream.request(self.command, self.path, json=sent, headers=headers)
        body = rewritten(answer, self.server.new_fields).encode()
        self.send_response(answer.status_code)
        self.send_header("Content-Type", answer.headers.get("content-type", ""))
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")  # Java would otherwise use it again as it closes.
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = forward

    def log_message(self, *_):
        pass


@contextmanager
def later_release(url, terms, adds_fields=True):
    """Gives a server with a `url`, and each path and body in `posted`. New games get `terms`."""
    with (
        httpx2.Client(base_url=url, timeout=60, trust_env=False) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server,
    ):
        server.upstream, server.terms, server.posted = upstream, terms, []
        server.new_fields = {"novelty": [1]} if adds_fields else {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
