"""Flask, less the parts that the API has no use for."""

from typing import Any

from flask import Flask
from flask.sessions import NullSession, SessionInterface

from quatro.api.http.answers import Answer


class _NoSessions(SessionInterface):
    """The API has no cookies."""

    _nothing = NullSession()

    def open_session(self, app: Flask, request: Any) -> NullSession:
        return self._nothing


class App(Flask):
    session_interface = _NoSessions()

    def finalize_request(self, rv: Any, from_error_handler: bool = False) -> Any:
        """An Answer is ready as it is, so `after_request` hooks never see one."""
        return rv if isinstance(rv, Answer) else super().finalize_request(rv, from_error_handler)
