"""Flask, with a short way to the endpoints."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, TypeAlias
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, request
from werkzeug.exceptions import HTTPException

from quatro.api.http import failures
from quatro.api.http.answers import Answer

Handle: TypeAlias = Callable[[WSGIEnvironment, Mapping[str, str]], Answer[Any]]


class App(Flask):
    """Endpoints use none of Flask's contexts, which would be a tenth of the cost of a move.

    So a request that Flask's URL map sends to one goes straight there, unless someone has added a
    hook that wants to see it. Everything else takes Flask's usual way.
    """

    def __init__(self) -> None:
        super().__init__("quatro", static_folder=None)
        self.url_map.strict_slashes = self.url_map.merge_slashes = False
        self._handles: dict[str, Handle] = {}
        self._match = lru_cache(maxsize=4096)(self._find)

    def add_endpoint(self, method: str, rule: str, name: str, handle: Handle) -> None:
        self._handles[name] = handle
        self.add_url_rule(
            rule, name, lambda **path: handle(request.environ, path), methods=[method]
        )

    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        method, path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        is_plain = method != "OPTIONS" and len(path) < 100 and path.isascii()
        if self._has_hooks or not is_plain or not (found := self._match(method, path)):
            return super().wsgi_app(environ, start_response)
        handle, parameters = found
        try:
            answer = handle(environ, parameters)
        except Exception as error:
            answer = failures.as_problem(error, environ)
        return answer(environ, start_response)

    @cached_property
    def _has_hooks(self) -> bool:
        hooks = (self.before_request_funcs, self.after_request_funcs, self.teardown_request_funcs)
        return any(any(by_blueprint.values()) for by_blueprint in hooks)

    def _find(self, method: str, path: str) -> tuple[Handle, Mapping[str, str]] | None:
        with suppress(HTTPException, KeyError):
            name, parameters = self.url_map.bind("").match(path, method)
            return self._handles[name], parameters
        return None
