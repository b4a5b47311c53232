"""Runs gunicorn, as `quatro serve` starts it."""

from gunicorn.app.wsgiapp import WSGIApplication


class Application(WSGIApplication):  # type: ignore[misc]
    """gunicorn's command-line application, which keeps the current folder off the import path."""

    def chdir(self) -> None:
        """Do nothing. gunicorn would import from the current folder, which may hold `redis.py`."""


if __name__ == "__main__":
    Application(prog="gunicorn").run()
