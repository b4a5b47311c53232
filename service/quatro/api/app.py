"""Build the Flask app from its blueprints."""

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
    app_players,
    batch,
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

# The spec lists the resources in this order.
RESOURCES = (
    games.blueprint,
    events.blueprint,
    batch.blueprint,
    seats.blueprint,
    past.blueprint,
    webhooks.seat_blueprint,
    moves.blueprint,
    analysis.blueprint,
    rules.blueprint,
    players.blueprint,
    me.blueprint,
    webhooks.player_blueprint,
    app_players.blueprint,
    matchmaking.blueprint,
    tournaments.blueprint,
    health.blueprint,
)

log = logging.getLogger(__name__)


class App(Flask):
    """The Flask app, which gives each request access to the worker's service."""

    request_class = Request

    def request_context(self, environ: WSGIEnvironment) -> RequestContext:
        """Create a request's context, and attach the service to the request."""
        context = super().request_context(environ)
        cast(Request, context.request).attach_service(self.extensions["quatro"])
        return context

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """Return the view or hook unchanged, skipping Flask's test for `async def`.

        This is a speed trick. Flask would run that test for every view and hook of every request,
        and gevent runs no `async def`.
        """
        return func

    def log_exception(self, exc_info: Any) -> None:
        """Log an unhandled exception with the request's id, and without its path.

        Flask's own message includes the path, and a private game's id is an invitation to it.
        """
        facts = {"request_id": request.id}
        log.error("A request failed", exc_info=exc_info, extra={"facts": facts})


def create_app(settings: Settings | None = None) -> Flask:
    """Create the app and start its service. The settings default to the environment's.

    Raises SettingError if a setting is wrong, or if Redis answers but cannot serve.
    """
    settings = settings or Settings.from_env()
    logs.configure(settings.log_level)

    app = App("quatro", static_folder=None)
    # The extra byte lets `parsing` tell a body that is too long from one that just fits.
    app.config["MAX_CONTENT_LENGTH"] = parsing.MAX_BODY_BYTES + 1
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
        log.error(str(error))  # gunicorn's own log line would leave the message out.
        raise
    return app
