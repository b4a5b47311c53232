"""The app factory, and the list of all that it serves."""

from typing import Any

from flask import Flask, request

from quatro import logs
from quatro.api.http import failures
from quatro.api.http.answers import Answer
from quatro.api.http.edge import Edge
from quatro.api.http.flask_app import App
from quatro.api.http.resource import endpoints_of
from quatro.api.http.routing import add_route
from quatro.api.http.web_service import WebService
from quatro.api.resources import (
    analysis,
    events,
    games,
    history,
    matchmaking,
    me,
    moves,
    notices,
    past,
    players,
    rematches,
    rules,
    seats,
    tournaments,
)
from quatro.api.site import documents, health, metrics, pages
from quatro.settings import SettingError, Settings

# In the order of the spec.
RESOURCES = (
    games.resource,
    events.resource,
    seats.resource,
    rematches.resource,
    past.resource,
    moves.resource,
    analysis.resource,
    rules.resource,
    players.resource,
    history.resource,
    me.resource,
    notices.resource,
    matchmaking.resource,
    tournaments.resource,
    health.resource,
)
SITE = (documents.blueprint, metrics.blueprint, pages.blueprint)


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings.from_env()
    logs.configure(settings.log_level)
    endpoints = endpoints_of(RESOURCES)
    documents.check_in_spec(endpoints)

    app = App()
    service = app.extensions["quatro"] = WebService(settings, on_waiters=metrics.WAITERS.set)
    for endpoint in endpoints:
        add_route(app, service, endpoint)
    for blueprint in SITE:
        app.register_blueprint(blueprint)

    paths = {endpoint.name: endpoint.path for endpoint in endpoints}

    @app.errorhandler(Exception)
    def refuse(error: Exception) -> Answer[Any]:
        return failures.as_problem(error, request.environ, paths)

    edge = Edge(app.wsgi_app, settings, service.turns.pacer, observe=metrics.observe)
    app.wsgi_app = edge  # type: ignore[method-assign]
    try:
        service.start()
    except SettingError as error:
        logs.write("error", str(error))  # gunicorn's own line will not quote it
        raise
    return app
