"""The HTTP API. `gunicorn -c deploy/gunicorn.conf.py` runs `create_app()`."""

from flask import Flask, request

from quatro import logs
from quatro.api.http import failures
from quatro.api.http.edge import Edge
from quatro.api.routes import ENDPOINTS
from quatro.api.site import documents, metrics, pages
from quatro.service import Service
from quatro.settings import Settings


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings.from_env()
    logs.configure(settings.log_level)
    app = Flask("quatro", static_folder=None)
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    service = app.extensions["quatro"] = Service(settings)
    for endpoint, view in ENDPOINTS:
        endpoint.add_to(app, service, view)
    for module in (documents, metrics, pages):
        app.register_blueprint(module.blueprint)
    service.waiters.on_count = metrics.WAITERS.set
    app.register_error_handler(Exception, lambda error: failures.as_problem(error, request.environ))
    app.wsgi_app = Edge(app.wsgi_app, settings)  # type: ignore[method-assign]
    return app
