"""The HTTP API. `gunicorn -c deploy/gunicorn.conf.py` runs `create_app()`."""

from quatro.api.app import create_app

__all__ = ["create_app"]
