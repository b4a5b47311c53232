"""A client for the Quatro API.

pytest would rewrite this package because it ships beside a plugin, and would warn if it were
already imported. This word tells it not to: PYTEST_DONT_REWRITE.
"""

from quatro_sdk import models
from quatro_sdk._operations import VERSION as __version__
from quatro_sdk.bot import Chooser, Context, climb, play_many, play_seat, run_bot
from quatro_sdk.client import AnyMove, AsyncQuatro, Quatro, paginate
from quatro_sdk.errors import (
    ApiError,
    Conflict,
    ConnectionFailed,
    Forbidden,
    InvalidRequest,
    NotFound,
    QuatroError,
    RateLimited,
    Unauthorized,
    Unavailable,
)
from quatro_sdk.models import Event, Game, Move, Seating, Update

__all__ = [
    "AnyMove",
    "ApiError",
    "AsyncQuatro",
    "Chooser",
    "Conflict",
    "ConnectionFailed",
    "Context",
    "Event",
    "Forbidden",
    "Game",
    "InvalidRequest",
    "Move",
    "NotFound",
    "Quatro",
    "QuatroError",
    "RateLimited",
    "Seating",
    "Unauthorized",
    "Unavailable",
    "Update",
    "__version__",
    "climb",
    "models",
    "paginate",
    "play_many",
    "play_seat",
    "run_bot",
]
