"""This package is the HTTP API, a Flask app.

`gunicorn -c deploy/gunicorn.conf.py` serves the app that `create_app()` returns.
"""

from quatro.api.app import create_app

__all__ = ["create_app"]
