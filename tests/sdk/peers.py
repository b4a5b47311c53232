"""Things on loopback that a client may meet in place of the service. None forwards anything."""

import socketserver
import ssl
import subprocess
import threading
from contextlib import suppress

from tests.support import needs


def answer(status, body="", media_type="text/html", **headers):
    headers |= {"Content-Type": media_type, "Content-Length": len(body), "Connection": "close"}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Canned\r\n{lines}\r\n{body}".encode()


HEALTHY = answer(200, '{"status": "ok"}', "application/json")
PAGE = answer(200, "<html>Please log in</html>")


class Peer(socketserver.TCPServer):
    """Gives every connection the same reply."""

    def __init__(self, reply, tls=None):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.reply, self.tls, self.requests = reply, tls, []
        self.port = self.server_address[1]
        self.place = f"127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def finish_request(self, connection, _):
        connection.settimeout(10)
        with suppress(OSError):
            if self.tls:
                connection = self.tls.wrap_socket(connection, server_side=True)
            with connection:
                self.requests.append(connection.recv(65536))
                connection.sendall(self.reply)
                # Closing with a body unread would reset the connection.
                connection.shutdown(1)
                while connection.recv(65536):
                    pass

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def self_signed(folder):
    """A server's TLS context, whose certificate no one trusts."""
    command = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=peer "
        "-keyout key.pem -out certificate.pem"
    )
    openssl = [needs.program("openssl"), *command.split()]
    subprocess.run(openssl, cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context
