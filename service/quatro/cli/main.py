"""Every command's arguments. A command's module is imported only when it is run."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import quatro
from quatro.cli import CommandError
from quatro.settings import SettingError


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        "quatro", description="UNO Quatro as a REST service (unofficial)."
    )
    root.add_argument("--version", action="version", version=f"quatro {quatro.__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )

    serve = command("serve", "run the API, a worker and, unless given one, a Redis")
    serve.epilog = "Each flag has a variable: QUATRO_HOST, QUATRO_DATA_DIR and so on."
    serve.add_argument("--host", help="the address to listen on (127.0.0.1)")
    serve.add_argument("--port", help="the port; 0 picks a free one (8000)")
    serve.add_argument("--workers", metavar="N", help="web worker processes (2)")
    serve.add_argument("--data-dir", metavar="DIR", help="where the embedded Redis keeps its data")

    worker = command("worker", "run clocks, bots and other due jobs")
    for needs_redis in (serve, worker):
        needs_redis.add_argument(
            "--redis-url", metavar="URL", help="such as redis://localhost:6379"
        )
        needs_redis.add_argument("--thinkers", metavar="N", help="processes for the bots (1)")

    replay = command("replay", "check a replay against the rules, and print it turn by turn")
    replay.add_argument(
        "source", metavar="FILE-or-URL", help="a replay, a game's URL, or - for stdin"
    )
    replay.add_argument("--quiet", action="store_true", help="print only the verdict")
    return root


def main(arguments: Sequence[str] | None = None) -> int:
    parsed = parser().parse_args(arguments)
    try:
        return int(import_module(f"quatro.cli.{parsed.command}").run(parsed))
    except (CommandError, SettingError) as error:
        print(f"quatro: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
