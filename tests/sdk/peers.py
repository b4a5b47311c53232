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
    """Gives each connection the next reply, and the last one for ever."""

    def __init__(self, *replies, tls=None):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.replies, self.tls, self.requests = list(replies), tls, []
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
                connection.sendall(self.replies.pop(0) if self.replies[1:] else self.replies[0])
                # Closing with a body unread would reset the connection.
                connection.shutdown(1)
                while connection.recv(65536):
                    pass

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Certificate:
    """A self-signed one."""

    def __init__(self, folder, name="IP:127.0.0.1", end="20991231000000Z"):
        self.path, self.key = folder / "certificate.pem", folder / "key.pem"
        (folder / "index").touch()
        (folder / "ca.cnf").write_text(
            "[ca]\ndefault_ca=own\n[own]\ndatabase=index\nnew_certs_dir=.\nserial=serial\n"
            "default_md=sha256\npolicy=any\nx509_extensions=names\n[any]\ncommonName=supplied\n"
            f"[names]\nsubjectAltName={name}\n"
        )
        for command in (
            "req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=peer "
            "-keyout key.pem -out request.pem",
            "ca -batch -config ca.cnf -selfsign -create_serial -keyfile key.pem -in request.pem "
            f"-startdate 20000101000000Z -enddate {end} -notext -out certificate.pem",
        ):
            openssl = [needs.program("openssl"), *command.split()]
            subprocess.run(openssl, cwd=folder, check=True, capture_output=True)
        self.serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.serving.load_cert_chain(self.path, self.key)
        self.trusting = ssl.create_default_context(cafile=self.path)
