"""The app factory."""

import logging
from collections.abc import Callable
from typing import Any, cast
from wsgiref.types import WSGIEnvironment

from flask import Flask
from flask.ctx import RequestContext

from quatro import logs
from quatro.api import hooks, parsing, problems
from quatro.api.context import Request, WebService, request
from quatro.api.proxies import PublicUrl
from quatro.api.resources import (
    analysis,
    events,
    games,
    health,
    matchmaking,
    me,
    metrics,
    moves,
    pages,
    past,
    players,
    rules,
    seats,
    tournaments,
    webhooks,
)
from quatro.settings import SettingError, Settings

# In the order of the spec.
RESOURCES = (
    games.blueprint,
    events.blueprint,
    seats.blueprint,
    past.blueprint,
    webhooks.of_seats,
    moves.blueprint,
    analysis.blueprint,
    rules.blueprint,
    players.blueprint,
    me.blueprint,
    webhooks.of_players,
    matchmaking.blueprint,
    tournaments.blueprint,
    health.blueprint,
)

log = logging.getLogger(__name__)


class App(Flask):
    request_class = Request

    def request_context(self, environ: WSGIEnvironment) -> RequestContext:
        context = super().request_context(environ)
        cast(Request, context.request).begin(self.extensions["quatro"])
        return context

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """gevent runs no `async def`, so no view or hook need be checked for it."""
        return func

    def log_exception(self, exc_info: Any) -> None:
        """Flask's own line has the path, and a private game's id is an invitation."""
        facts = {"request_id": request.id}
        log.error("A request failed", exc_info=exc_info, extra={"facts": facts})


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings.from_env()
    logs.configure(settings.log_level)

    app = App("quatro", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = parsing.MOST_BYTES + 1  # see parsing._receive
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    for blueprint in (hooks.blueprint, problems.blueprint, metrics.blueprint, pages.blueprint):
        app.register_blueprint(blueprint)
    for blueprint in RESOURCES:
        app.register_blueprint(blueprint)

    service = app.extensions["quatro"] = WebService(settings, metrics.WAITERS)
    app.wsgi_app = PublicUrl(app.wsgi_app, service.proxies)  # type: ignore[method-assign]
    try:
        service.start()
    except SettingError as error:
        log.error(str(error))  # gunicorn's own line will not quote it
        raise
    return app
