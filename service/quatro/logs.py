"""Logs as JSON lines on standard error.

Callers pass only what they chose to log. A failure is logged as its type and its frames, because
an exception's message can quote a token, a seed or a hand.
"""

import logging
import os
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson


def write(level: str, message: str, **facts: Any) -> None:
    """Log without `logging`'s bookkeeping, which would be a tenth of the cost of a move."""
    try:
        os.write(2, _line(level, message, facts))
    except OSError:
        return  # a closed or full log must not fail a request


def _line(level: str, message: str, facts: dict[str, Any]) -> bytes:
    entry = {"time": datetime.now(UTC), "level": level, "message": message, **facts}
    return orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        facts = {"logger": record.name, **getattr(record, "facts", {})}
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            facts["error"] = type(error).__name__
            facts["frames"] = [f"{f.filename}:{f.lineno} in {f.name}" for f in frames]
        message = record.getMessage().encode(errors="replace").decode()
        return _line(record.levelname.lower(), message, facts).decode().rstrip()


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("quatro").setLevel(level.upper())
