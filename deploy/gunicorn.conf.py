"""QUATRO_REDIS_URL=redis://localhost:6379 gunicorn -c deploy/gunicorn.conf.py

The settings ship in the package, so that `quatro serve` runs with the very same ones. They follow
QUATRO_HOST, QUATRO_PORT or PORT, and QUATRO_WORKERS. Override any other below the import.
"""

from quatro.server.config import *  # noqa: F403
