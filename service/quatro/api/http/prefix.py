"""The path under which a proxy serves the whole service, such as `/quatro`."""

import os
import re
from wsgiref.types import WSGIEnvironment

from quatro.api.http.addresses import is_trusted
from quatro.settings import SettingError, Settings

# It ends up in headers, pages and shell commands, and must not read as another host.
_PREFIX = re.compile(r"(/[\w~-][\w.~-]{0,99}){0,10}", re.ASCII)


class Prefixer:
    def __init__(self, settings: Settings) -> None:
        self._proxies = settings.trusted_proxies
        self._configured = os.environ.get("SCRIPT_NAME", "").rstrip("/")
        if not _PREFIX.fullmatch(self._configured):
            raise SettingError("SCRIPT_NAME cannot be used: give a plain path, such as /quatro")

    def apply(self, environ: WSGIEnvironment) -> None:
        """Leave it in SCRIPT_NAME and out of PATH_INFO, whether or not the proxy took it off."""
        given = environ.get("HTTP_X_FORWARDED_PREFIX")
        if given is not None and is_trusted(environ.get("REMOTE_ADDR", ""), self._proxies):
            prefix = given.strip().rstrip("/")
        else:
            prefix = environ.get("SCRIPT_NAME") or self._configured
        if not prefix:
            return
        environ["SCRIPT_NAME"] = prefix = prefix if _PREFIX.fullmatch(prefix) else ""
        if prefix != "/v1" and f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)


def prefix_of(environ: WSGIEnvironment) -> str:
    prefix: str = environ.get("SCRIPT_NAME", "")
    return prefix
