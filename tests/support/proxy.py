"""A TCP relay between two of our own processes, which can lose what passes through it."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.drops_reply_to = lambda request: False
        self.dropped = 0
        self._links = []
        threading.Thread(target=self._accept, daemon=True).start()

    def drop_next_reply_to(self, marker):
        wanted = self.dropped + 1
        self.drops_reply_to = lambda request: marker in request and self.dropped < wanted

    def go_silent(self):
        """Open connections stay open, but nothing more comes back on them."""
        for link in self._links:
            link["silent"] = True

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                try:
                    far = socket.create_connection(self._target)
                except OSError:
                    near.close()
                    continue
                link = {"ends": (near, far), "doomed": False, "silent": False}
                self._links.append(link)
                for end in (near, far):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=(link, end), daemon=True).start()

    def _pump(self, link, source):
        near, far = link["ends"]
        with suppress(OSError):
            while data := source.recv(65536):
                if source is near:
                    link["doomed"] = link["doomed"] or self.drops_reply_to(data)
                    far.sendall(data)
                elif link["doomed"]:
                    self.dropped += 1
                    break
                elif not link["silent"]:
                    near.sendall(data)
        if not link["silent"] or source is near:
            self._cut(link)
            source.close()

    def _cut(self, link):
        for end in link["ends"]:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        for link in self._links:
            self._cut(link)
