"""A proxy on loopback that makes a real server's answers look like a later release's."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

NEW_VALUES = {"bot": "oracle", "phase": "bid", "reason": "adjudication", "scoring": "golf"}
NEW_EVENT = {"type": "cheered", "version": 1, "at": "2030-01-01T00:00:00Z", "volume": 11}
NEW_ITEMS = {"events": [NEW_EVENT], "legal_moves": [{"type": "pass"}]}
PASSED_ON = ("Accept", "Authorization", "Last-Event-ID")


def from_later(value, key=None):
    if isinstance(value, list):
        new = NEW_ITEMS.get(key, []) if value else []
        return new + [from_later(item) for item in value]
    if isinstance(value, dict):
        return {**{name: from_later(item, name) for name, item in value.items()}, "novelty": [1]}
    return NEW_VALUES.get(key, value)


def rewritten(answer):
    """A stream is rewritten whole, so it must be one that ends."""
    if "json" in answer.headers.get("content-type", ""):
        return json.dumps(from_later(answer.json()))
    return "\n".join(
        f"data: {json.dumps(from_later(json.loads(line[5:])))}" if line[:5] == "data:" else line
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
        body = rewritten(answer).encode()
        self.send_response(answer.status_code)
        self.send_header("Content-Type", answer.headers.get("content-type", ""))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = forward

    def log_message(self, *_):
        pass


@contextmanager
def later_release(url, **terms):
    """Gives a server with a `url`, and each path and body in `posted`. New games get `terms`."""
    with (
        httpx2.Client(base_url=url, timeout=60, trust_env=False) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server,
    ):
        server.upstream, server.terms, server.posted = upstream, terms, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
