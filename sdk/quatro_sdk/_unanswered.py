"""Why a request got no answer, where that is something that waiting cannot heal."""

import socket
import ssl
from typing import TypeVar

import httpx2

from quatro_sdk._address import with_scheme
from quatro_sdk._probe import Speaks
from quatro_sdk._proxy import Proxy

Cause = TypeVar("Cause", bound=BaseException)

# OpenSSL's X509_V_ERR numbers.
_NOT_YET_VALID, _EXPIRED, _OTHER_NAME, _OTHER_ADDRESS = 9, 10, 62, 64
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")
_NO_AGREEMENT = (
    "UNSUPPORTED_PROTOCOL",
    "ALERT_PROTOCOL_VERSION",
    "ALERT_HANDSHAKE_FAILURE",
    "UNRECOGNIZED_NAME",
    "CERTIFICATE_REQUIRED",
)
_NOT_HTTP = ("illegal status line", "illegal request line", "no response line")
# Not EAI_AGAIN, with which the resolver says that it is out of reach itself.
_NO_SUCH_NAME = (socket.EAI_NONAME, socket.EAI_FAIL, getattr(socket, "EAI_NODATA", None))


def lasting_fault(error: httpx2.RequestError, url: httpx2.URL, proxy: Proxy | None) -> str | None:
    """What the error itself shows."""
    place = url.netloc.decode() + (f" through {proxy}" if proxy else "")
    if certificate := _cause(error, ssl.SSLCertVerificationError):
        return f"The certificate of {place} {_certificate_fault(certificate)}"
    if tls := _cause(error, ssl.SSLError):
        return _tls_fault(str(getattr(tls, "reason", "")), place, url, proxy)
    if (lookup := _cause(error, socket.gaierror)) and lookup.errno in _NO_SUCH_NAME:
        if proxy:
            return f"The name of {proxy} does not resolve; correct it there"
        return f"The name {url.host} does not resolve; check its spelling, and your network or VPN"
    if isinstance(error, httpx2.ProxyError):
        return _proxy_fault(str(error), url, proxy)
    if isinstance(error, httpx2.TooManyRedirects):
        return f"{place} redirects without end; check the base URL"
    return None


def may_be_another_protocol(error: httpx2.RequestError) -> bool:
    """Whether something may have taken the connection, and then hung up, babbled or kept quiet."""
    if isinstance(error, httpx2.ConnectError):
        cause = _cause(error, OSError)  # an async handshake that is cut off has none
        return cause is None or isinstance(cause, ssl.SSLError | ConnectionResetError)
    return isinstance(
        error, httpx2.NetworkError | httpx2.RemoteProtocolError | httpx2.TimeoutException
    )


def protocol_fault(
    error: httpx2.RequestError, url: httpx2.URL, speaks: Speaks | None, proxy: Proxy | None
) -> str | None:
    place = url.netloc.decode()
    if speaks is Speaks.TLS and url.scheme == "http":
        return needs_tls(url)
    if speaks is Speaks.HTTP and url.scheme == "https":
        return f"{place} does not speak TLS; use {with_scheme(url, 'http')}"
    if speaks is Speaks.OTHER or str(error).startswith(_NOT_HTTP):
        if proxy:
            return f"What answers as {proxy} does not speak HTTP; check its scheme and port"
        return f"What answers at {place} does not speak HTTP; check the URL's scheme and port"
    return None


def needs_tls(url: httpx2.URL) -> str:
    return f"{url.netloc.decode()} expects TLS; use {with_scheme(url, 'https')}"


def needs_proxy_login(proxy: Proxy | None) -> str:
    return (
        f"The request is refused by {proxy or 'a proxy'}, which wants a valid login (407); "
        "write its URL as http://USER:PASSWORD@HOST:PORT"
    )


def _cause(error: BaseException | None, kind: type[Cause]) -> Cause | None:
    # httpcore2 drops the cause but keeps it as an argument. The context may be the caller's own.
    while error is not None and not isinstance(error, kind):
        wrapped = (argument for argument in error.args if isinstance(argument, BaseException))
        error = error.__cause__ or next(wrapped, None)
    return error


def _certificate_fault(error: ssl.SSLCertVerificationError) -> str:
    code = getattr(error, "verify_code", None)
    if code == _EXPIRED:
        return "has expired; have it renewed, or correct this machine's clock"
    if code == _NOT_YET_VALID:
        return "is not valid yet; check this machine's clock"
    if code in (_OTHER_NAME, _OTHER_ADDRESS):
        return "is for another name; put the name that it was issued for in the URL"
    return (
        f"is not trusted ({getattr(error, 'verify_message', error)}); if you trust its issuer, "
        "set SSL_CERT_FILE to the issuer's certificate, or pass an `http=` client that trusts it"
    )


def _tls_fault(reason: str, place: str, url: httpx2.URL, proxy: Proxy | None) -> str | None:
    if reason.endswith(_NOT_TLS):
        if proxy and proxy.url.scheme == "https":
            return f"Either {proxy} or the service does not speak TLS; try http:// for the proxy"
        return f"{place} does not speak TLS; use {with_scheme(url, 'http')}, or check the port"
    if reason.endswith(_NO_AGREEMENT):
        return (
            f"TLS with {place} failed ({reason}); check the URL's host, "
            "or pass an `http=` client with the TLS settings that it needs"
        )
    return None


def _proxy_fault(message: str, url: httpx2.URL, proxy: Proxy | None) -> str | None:
    status, name = message[:3], proxy or "the proxy"
    if status == "407":
        return needs_proxy_login(proxy)
    if status.isdecimal() and status[0] in "34" and status not in ("408", "429"):
        return (
            f"A tunnel to {url.netloc.decode()} is refused by {name} ({status}); "
            f"have it allowed, or add {url.host} to NO_PROXY"
        )
    if message.startswith(("Invalid username", "Requested ")):  # SOCKS
        return f"The login is refused by {name}; write its URL as socks5://USER:PASSWORD@HOST:PORT"
    return None
