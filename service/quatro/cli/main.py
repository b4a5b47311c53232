"""Defines every command's arguments, and runs the chosen command.

A command's module is imported only when that command is run.
"""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import quatro
from quatro.arena.model import DEFAULT_SEED
from quatro.errors import CommandError
from quatro.settings import SettingError


def _int_between(minimum: int, maximum: int = 10**9) -> Callable[[str], int]:
    """Return an argparse type that accepts a whole number from `minimum` to `maximum`."""

    def parse(text: str) -> int:
        if not text.isdecimal() or not minimum <= int(text) <= maximum:
            raise argparse.ArgumentTypeError(f"give a whole number from {minimum} to {maximum}")
        return int(text)

    return parse


def _parse_seconds(text: str) -> float:
    """Parse an argument as a number of seconds, from 0 to a day."""
    with suppress(ValueError):
        if 0 <= (seconds := float(text)) <= 86_400:
            return int(seconds) if seconds.is_integer() else seconds
    raise argparse.ArgumentTypeError("give seconds from 0 to 86400, such as 10 or 0.5")


def _parse_share(text: str) -> float:
    """Parse an argument as a share, from 0 to 1."""
    with suppress(ValueError):
        if 0 <= (share := float(text)) <= 1:
            return share
    raise argparse.ArgumentTypeError("give a share from 0 to 1, such as 0.2")


def _parse_sprt_bounds(text: str) -> tuple[float, float]:
    """Parse the `LOW,HIGH` argument of `--sprt` as two scores between 0 and 1."""
    with suppress(ValueError):
        low, high = map(float, text.split(","))
        if 0 < low < high < 1:
            return low, high
    raise argparse.ArgumentTypeError("give LOW,HIGH with 0 < LOW < HIGH < 1, such as 0.50,0.55")


def _check_name_list(text: str) -> str:
    """Return a comma-separated list of names unchanged, after checking that none is blank."""
    if not all(name.strip() for name in text.split(",")):
        raise argparse.ArgumentTypeError("give a name, or several such as ada,bo")
    return text


def _add_storage_flags(command: argparse.ArgumentParser) -> None:
    """Add `--data-dir` and `--redis-url` to a parser of `quatro admin`.

    The flags have no default, so that they may come before the action or after it.
    """
    for flag, value in (("--data-dir", "DIR"), ("--redis-url", "URL")):
        command.add_argument(
            flag, metavar=value, default=argparse.SUPPRESS, help="as for `quatro serve`"
        )


def build_parser() -> argparse.ArgumentParser:
    """Return the argument parser of the `quatro` command, with all its subcommands."""
    root = argparse.ArgumentParser(
        "quatro", description="UNO Quatro as a REST service (unofficial)."
    )
    root.add_argument("--version", action="version", version=f"quatro {quatro.__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, purpose: str) -> argparse.ArgumentParser:
        """Add a subcommand whose help and description both come from `purpose`."""
        return commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )

    serve = add_command("serve", "run the API, a worker and, unless given one, a Redis")
    serve.epilog = "Each flag but the sandbox's two has a variable, such as QUATRO_DATA_DIR."
    serve.add_argument("--host", help="the address to listen on (127.0.0.1)")
    serve.add_argument("--port", help="the port; 0 picks a free one (8000)")
    serve.add_argument("--workers", metavar="N", help="web worker processes (2)")
    serve.add_argument("--data-dir", metavar="DIR", help="where the embedded Redis keeps its data")
    serve.add_argument(
        "--redis-memory",
        metavar="SIZE",
        help="the embedded Redis's limit, such as 512mb; 0 is none (1gb, fitted to the machine)",
    )
    serve.add_argument(
        "--sandbox",
        action="store_true",
        help="for tests: throwaway data, no rate limits, and only on loopback",
    )
    serve.add_argument(
        "--faults",
        type=_parse_share,
        metavar="SHARE",
        help="in a sandbox, fail this share of the requests, such as 0.2",
    )

    worker = add_command("worker", "run clocks, bots and other due jobs")
    worker.add_argument("--alive-file", metavar="FILE", help="touched while it works, for a probe")
    for needs_redis in (serve, worker):
        needs_redis.add_argument(
            "--redis-url", metavar="URL", help="such as redis://localhost:6379"
        )
        needs_redis.add_argument("--thinkers", metavar="N", help="processes for the bots (1)")

    replay = add_command("replay", "check a replay against the rules, and print it turn by turn")
    replay.add_argument(
        "source",
        metavar="FILE-or-URL",
        help="a file of one replay or of one a line, a game's URL or id, or - for stdin",
    )
    replay.add_argument("--commitment", metavar="HEX", help="the one that you saw during play")
    replay.add_argument("--quiet", action="store_true", help="print only the verdict")
    replay.add_argument(
        "--line", type=_int_between(1), metavar="N", help="only the replay on this line"
    )
    replay_modes = replay.add_mutually_exclusive_group()
    replay_modes.add_argument(
        "--review", action="store_true", help="judge each turn, in place of telling the story"
    )
    replay_modes.add_argument(
        "--position",
        type=_int_between(0),
        metavar="VERSION",
        help="print the line that a bot in the seat to move was given then",
    )
    replay.add_argument("--json", action="store_true", help="print the review as JSON")
    replay.add_argument("--bot", metavar="BOT", help="put that position to a bot, as in the arena")
    replay.add_argument(
        "--move-seconds",
        type=_parse_seconds,
        metavar="N",
        help="its time for a move; 0 is no limit (the game's clock, or 10 in an arena's game)",
    )

    play = add_command("play", "play or watch a game in the terminal")
    play.add_argument("game", nargs="?", metavar="ID", help="a game to join; by default a new one")
    play.add_argument("--watch", action="store_true", help="watch that game instead")
    play.add_argument("--name", help="your name")
    play.add_argument(
        "--bots", metavar="LEVELS", help="such as expert,random (careful, if no friends)"
    )
    play.add_argument(
        "--friends", type=_int_between(0, 3), default=0, metavar="N", help="seats to leave open"
    )
    play.add_argument("--public", action="store_true", help="list the game in the lobby")
    play.add_argument("--rounds", type=_int_between(1, 50), metavar="N", help="rounds to play (1)")
    play.add_argument("--seed", help="the same seed and moves give the same game")
    play.add_argument(
        "--turn-seconds",
        type=_int_between(1),
        metavar="N",
        help="a new game's clock (300 if it is public or a challenge, or else none)",
    )
    play.add_argument(
        "--as",
        dest="player",
        metavar="NAME",
        help="be this player, who is registered on first use; the token is saved",
    )
    challenge_flags = play.add_mutually_exclusive_group()
    challenge_flags.add_argument(
        "--online", action="store_true", help="list the players who are there now"
    )
    challenge_flags.add_argument(
        "--challenge",
        type=_check_name_list,
        metavar="NAME[,NAME]",
        help="invite these players to a new game",
    )
    challenge_flags.add_argument(
        "--invitations", action="store_true", help="list your challenges, wait for more, and answer"
    )
    challenge_flags.add_argument(
        "--decline", action="store_true", help="say no to that game's challenge"
    )
    play.epilog = "To go back to your seat, or to use a player's token, set QUATRO_TOKEN."

    arena = add_command("arena", "play bots against each other, with no server")
    arena.add_argument(
        "entrants",
        nargs="+",
        metavar="[LABEL=]BOT",
        help="2 or more of: FILE.py:FUNCTION, 'exec:COMMAND', URL, random, casual, careful, expert",
    )
    arena.add_argument(
        "--games",
        type=_int_between(1),
        metavar="N",
        help="how many in all (1000; 100000 with --sprt)",
    )
    arena.add_argument(
        "--players",
        type=_int_between(2, 4),
        metavar="N",
        help="seats in a game (all the bots; 2 in a gauntlet or with more than 4)",
    )
    arena.add_argument(
        "--gauntlet", action="store_true", help="play only the games with the first bot in them"
    )
    arena.add_argument(
        "--sprt",
        type=_parse_sprt_bounds,
        metavar="LOW,HIGH",
        help="stop once it is clear which the first of two bots scores, such as 0.50,0.55",
    )
    arena.add_argument(
        "--replays",
        type=Path,
        metavar="FILE",
        help="keep every replay, one a line; the same command again goes on from there",
    )
    arena.add_argument("--seed", default=DEFAULT_SEED, help="the same seed gives the same games")
    arena.add_argument(
        "--game", type=_int_between(0), metavar="N", help="play only this one, to debug it"
    )
    arena.add_argument(
        "--jobs", type=_int_between(1, 1024), metavar="N", help="processes (all cores)"
    )
    arena.add_argument(
        "--move-seconds",
        type=_parse_seconds,
        default=10,
        metavar="N",
        help="a slower move loses; fractions work, and 0 is no limit (10)",
    )
    arena.add_argument(
        "--save-losses", metavar="DIR", help="keep replays of the first bot's losses"
    )
    arena.add_argument(
        "--skip-broken", action="store_true", help="play without the bots that cannot start"
    )
    output_formats = arena.add_mutually_exclusive_group()
    output_formats.add_argument("--json", action="store_true", help="print the report as JSON")
    output_formats.add_argument(
        "--csv", action="store_true", help="print a row for each bot, as CSV"
    )

    bot = add_command("bot", "leave a bot playing on the ladder")
    bot.add_argument("bot", metavar="BOT", help="FILE.py:FUNCTION, 'exec:COMMAND' or a URL")
    bot.add_argument("--name", required=True, help="registered on first use; its token is saved")
    bot.add_argument(
        "--players", type=_int_between(2, 4), default=2, metavar="N", help="seats in a game (2)"
    )
    bot.add_argument(
        "--parallel", type=_int_between(1, 100), default=1, metavar="N", help="games at once (1)"
    )
    bot.add_argument(
        "--games", type=_int_between(1), metavar="N", help="stop after this many rated games"
    )
    bot.add_argument(
        "--bot-after",
        type=_int_between(0, 3600),
        default=10,
        metavar="SECONDS",
        help="when the service's bots fill empty seats (10)",
    )
    bot.add_argument("--no-bots", action="store_true", help="wait for other players instead")
    bot.add_argument(
        "--accept",
        type=_check_name_list,
        metavar="all|NAME[,NAME]",
        help="take these players' challenges, and play every game that starts for the bot",
    )
    bot.add_argument("--no-seek", action="store_true", help="seek no rated games; needs --accept")
    bot.add_argument("--tournament", metavar="ID", help="enter it, and stop when it ends")

    admin = add_command(
        "admin", "manage players, games and backups, whether the service runs or not"
    )
    actions = admin.add_subparsers(dest="action", required=True, metavar="ACTION")
    register = actions.add_parser("register", help="register players, and print their tokens")
    register.add_argument("names", nargs="*", metavar="NAME", help="with several, it prints CSV")
    register.add_argument(
        "--roster", metavar="FILE", help="register everyone in this CSV file, or with - in stdin"
    )
    register.add_argument(
        "--column",
        action="append",
        metavar="HEADING",
        help="the roster's column of names; repeat it to join a first and a last name (name)",
    )
    players = actions.add_parser("players", help="print every player, as CSV")
    for prints_csv in (arena, register, players):
        prints_csv.add_argument(
            "--delimiter",
            choices=("comma", "semicolon"),
            default="comma",
            help="for CSV; semicolon also gives decimal commas, for Excel in most of Europe",
        )
    for name, subject, purpose in (
        ("reset-token", "NAME", "end a player's token, and print a new one"),
        ("remove", "NAME", "close a player's account for good"),
        ("delete-game", "ID", "take a game out of the store"),
        ("delete-tournament", "ID", "cancel a tournament if need be, and delete it"),
        ("backup", "FILE", "copy the embedded Redis's data to a file, or with - to stdout"),
        (
            "restore",
            "FILE",
            "fill an empty data folder from a backup or a dump.rdb, or with - from stdin",
        ),
    ):
        actions.add_parser(name, help=purpose).add_argument("subject", metavar=subject)
    for action in (admin, *actions.choices.values()):
        _add_storage_flags(action)

    for runs_bots in (arena, bot, replay):
        runs_bots.add_argument(
            "--start-seconds",
            type=_int_between(1, 86_400),
            default=30,
            metavar="N",
            help="the time that a bot's process has to start (30)",
        )
    for client in (play, bot):
        client.add_argument("--url", help="the service (QUATRO_URL, or http://127.0.0.1:8000)")
        client.add_argument(
            "--code", help="to register, if the ladder asks for one (QUATRO_REGISTRATION_CODE)"
        )
    return root


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `quatro` command with these arguments or `sys.argv`, and return the exit status."""
    parsed = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The output's encoding may lack some letters of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(import_module(f"quatro.cli.{parsed.command}").run(parsed))
    except (CommandError, SettingError) as error:
        print(f"quatro: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone, as under `| head`. This keeps the last flush from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
