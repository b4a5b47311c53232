"""gunicorn as `quatro serve` starts it."""

from gunicorn.app.wsgiapp import WSGIApplication


class Application(WSGIApplication):  # type: ignore[misc]
    def chdir(self) -> None:
        """gunicorn would import from the present folder, which may hold a `redis.py`."""


if __name__ == "__main__":
    Application(prog="gunicorn").run()
