"""The base URL: how to show it, and what may be wrong with it."""

import re

import httpx2

# The service's own routes, which people copy along with its address.
_ROUTE = re.compile(r"/(v1(/.*)?|docs|openapi\.(json|yaml)|healthz|readyz)$")


def port_of(url: httpx2.URL) -> int:
    if url.port is not None:
        return url.port
    return 443 if url.scheme == "https" else 80


def path_of(url: httpx2.URL) -> str:
    return url.raw_path.decode().partition("?")[0].rstrip("/")


def shown(url: httpx2.URL) -> str:
    """Without the password, query and fragment, any of which may be secret."""
    return f"{url.scheme}://{url.netloc.decode()}{path_of(url)}"


def with_scheme(url: httpx2.URL, scheme: str) -> str:
    """The same port, spoken to in another way."""
    return shown(url.copy_with(scheme=scheme, port=port_of(url)))


def advice(base: str) -> str | None:
    """For when the API was not found there. Not before, since a proxy's prefix may be /v1 too."""
    url = httpx2.URL(base)
    origin, path = shown(url.copy_with(path="/")), path_of(url)
    better = origin + _ROUTE.sub("", path)
    if "?" in base or "#" in base:
        return f"A base URL has no query or #fragment; use {better}"
    if route := _ROUTE.search(path):
        return f"The base URL ends in {route[0]}; leave that out, and use {better}"
    if path:
        return f"Check the base URL's path, {path}; if the service has no prefix, use {origin}"
    return None
