"""The app factory."""

import logging
from typing import Any

from flask import Flask

from quatro import logs
from quatro.api import hooks, parsing, problems
from quatro.api.context import Request, WebService, request
from quatro.api.proxies import Prefix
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
)
from quatro.settings import SettingError, Settings

# In the order of the spec.
RESOURCES = (
    games.blueprint,
    events.blueprint,
    seats.blueprint,
    past.blueprint,
    moves.blueprint,
    analysis.blueprint,
    rules.blueprint,
    players.blueprint,
    me.blueprint,
    matchmaking.blueprint,
    tournaments.blueprint,
    health.blueprint,
)

log = logging.getLogger(__name__)


class App(Flask):
    request_class = Request

    def log_exception(self, exc_info: Any) -> None:
        """Flask's own line has the path, and a private game's id is an invitation."""
        facts = {"request_id": request.id}
        log.error("A request failed", exc_info=exc_info, extra={"facts": facts})


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings.from_env()
    logs.configure(settings.log_level)

    app = App("quatro", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = parsing.MOST_BYTES + 1  # see parsing.receive
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    app.wsgi_app = Prefix(app.wsgi_app, settings)  # type: ignore[method-assign]
    for blueprint in (hooks.blueprint, problems.blueprint, metrics.blueprint, pages.blueprint):
        app.register_blueprint(blueprint)
    for blueprint in RESOURCES:
        app.register_blueprint(blueprint)

    service = app.extensions["quatro"] = WebService(settings, on_waiters=metrics.WAITERS.set)
    try:
        service.start()
    except SettingError as error:
        log.error(str(error))  # gunicorn's own line will not quote it
        raise
    return app
