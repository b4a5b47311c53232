"""What to say about an answer that is not the Quatro API's."""

import re

import httpx2

from quatro_sdk._address import path_of, shown
from quatro_sdk._proxy import Proxy
from quatro_sdk._unanswered import needs_proxy_login, needs_tls

# As nginx, Apache and Go put it.
_PLAIN_TO_TLS = re.compile(rb"sent to HTTPS port|plain HTTP to an SSL|HTTP request to an HTTPS")


def _media_type(response: httpx2.Response) -> str:
    content_type: str = response.headers.get("Content-Type", "")
    return content_type.partition(";")[0].strip().lower()


def is_page(response: httpx2.Response) -> bool:
    return _media_type(response) in ("text/html", "application/xhtml+xml")


def is_event_stream(response: httpx2.Response) -> bool:
    return _media_type(response) == "text/event-stream"


def about_success(response: httpx2.Response, url: httpx2.URL) -> str:
    what = "a web page" if is_page(response) else "something else"
    return (
        f"{shown(url)} answered with {what}, not as the Quatro API does. "
        "It may be a login page or another site; is this a Quatro server?"
    )


def about_refusal(response: httpx2.Response, url: httpx2.URL, proxy: Proxy | None) -> str | None:
    """The cause, if the answer shows one."""
    status = response.status_code
    if response.is_redirect and "Location" in response.headers:
        return _about_redirect(response, url)
    if status == 400 and url.scheme == "http" and _PLAIN_TO_TLS.search(response.content):
        return needs_tls(url)
    if status == 407:
        return needs_proxy_login(proxy)
    if status in (401, 403, 511):
        refuser = f"{shown(url)} or {proxy}" if proxy else shown(url)
        return (
            f"{refuser} answered HTTP {status}, and not as the Quatro API does. It wants a login "
            "of its own, or bars you; check the base URL, or pass an `http=` client that logs in"
        )
    return None


def _about_redirect(response: httpx2.Response, url: httpx2.URL) -> str:
    try:
        target = shown(response.url.join(response.headers["Location"]))
    except (httpx2.InvalidURL, ValueError):
        target = "an invalid URL"
    said = f"{shown(url)} redirects to {target}, and the SDK follows no redirect"
    route = path_of(response.url).removeprefix(path_of(url))
    if route and target.endswith(route) and (base := target.removesuffix(route)) != shown(url):
        return f"{said}. If you trust that address, use {base} as the base URL"
    return f"{said}. It may be a login page or another site; check the base URL"
