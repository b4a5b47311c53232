"""Writes logs as JSON lines on standard error.

Callers pass only what they chose to log. A failure is logged as its type and its frames, because an
exception's message can quote a token, a seed or a hand.
"""

import logging
import traceback
from datetime import UTC, datetime

import orjson


class JsonFormatter(logging.Formatter):
    """Formats each log record as one line of JSON."""

    def format(self, record: logging.LogRecord) -> str:
        """Return the record as JSON, with its `facts`, and any exception's type and frames."""
        entry = {
            "time": datetime.now(UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="replace").decode(),
            "logger": record.name,
            **getattr(record, "facts", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            entry["error"] = type(error).__name__
            entry["frames"] = [f"{f.filename}:{f.lineno} in {f.name}" for f in frames]
        return orjson.dumps(entry, option=orjson.OPT_UTC_Z).decode()


def configure(level: str) -> None:
    """Send logs to standard error as JSON, and set the level of Quatro's own loggers.

    A program that has already set up its own handlers keeps them.
    """
    # Our lines show no thread or process, and each request logs a line, so skip collecting them.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("quatro").setLevel(level.upper())
