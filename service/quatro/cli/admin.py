"""`quatro admin` manages players, games and backups, for which the HTTP API has no routes."""

import argparse
import signal
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import cast

from quatro.cli import roster
from quatro.errors import CommandError, Refusal
from quatro.jobs.catalogue import delete_game
from quatro.ladder.directory import player_view
from quatro.players.registry import PLAYER_NAME
from quatro.server.embedded import backups, data_folder, redis_server
from quatro.server.embedded.processes import print_notice, settings_from_arguments
from quatro.service import Service
from quatro.settings import Settings
from quatro.store.durability import durably
from quatro.store.failures import StorageUnavailable
from quatro.store.paging import iter_pages
from quatro.views import spreadsheet
from quatro.views.spreadsheet import Delimiter
from quatro.views.text.layout import escape_unprintable

_EXTERNAL_REDIS_ADVICE = {
    "backup": "take a snapshot with `redis-cli -u URL --rdb dump.rdb`",
    "restore": "start it on a dump.rdb with `--appendonly no`, then `CONFIG SET appendonly yes`",
}


def run(arguments: argparse.Namespace) -> int:
    """Carry out one `quatro admin` action, and return the exit status."""
    action = arguments.action
    if action in ("backup", "restore"):
        _back_up_or_restore(action, arguments.subject, settings_from_arguments(arguments))
        return 0
    names = _names_to_register(arguments) if action == "register" else []
    with _running_redis(settings_from_arguments(arguments)) as settings:
        service = Service(settings)
        try:
            service.check_redis()
            with durably(), service.quota.charging("", "exempt"):
                if action == "register" and arguments.roster is not None:
                    _register_roster(service, names, arguments.delimiter)
                elif action == "register":
                    _register(service, names, arguments.delimiter)
                elif action == "players":
                    _print_players(service, arguments.delimiter)
                else:
                    _change_subject(service, action, arguments.subject)
        except StorageUnavailable as error:
            raise CommandError(f"Redis did not do it ({error.cause}); try again") from None
        except Refusal as refusal:
            raise CommandError(escape_unprintable(refusal.detail)) from None
    return 0


def _names_to_register(arguments: argparse.Namespace) -> list[str]:
    """Return the roster's display names, or else the handles that were given.

    Raises CommandError unless exactly one of the two is given, and all its names are usable.
    """
    if bool(arguments.names) == (arguments.roster is not None):
        raise CommandError("Give either the names to register, or --roster FILE")
    if arguments.roster is not None:
        return roster.read_names(arguments.roster, arguments.column or ["name"])
    if arguments.column:
        raise CommandError("--column is for a --roster")
    return _validate_names(arguments.names)


def _validate_names(given: list[str]) -> list[str]:
    """Return the names to register, or raise CommandError if any is malformed or repeated.

    Byte-order marks and carriage returns are stripped, because the names may come from a file
    through `$(cat FILE)`.
    """
    names = [name.strip("\ufeff\r") for name in given if name.strip("\ufeff\r")] or given
    counts, problems = Counter(name.lower() for name in names), []
    if malformed := [repr(name) for name in names if not PLAYER_NAME.fullmatch(name)]:
        rule = "A name has 2 to 30 characters from A-Z, a-z, 0-9, - and _"
        problems.append(f"{rule}, unlike {', '.join(malformed)}. For real names, use --roster")
    if repeated := [name for name, count in counts.items() if count > 1]:
        problems.append(f"Given more than once, in some letter case: {', '.join(repeated)}")
    if problems:
        raise CommandError(escape_unprintable(". ".join(["No one is registered", *problems])))
    return names


def _register(service: Service, names: list[str], delimiter: Delimiter) -> None:
    """Register the players, and print the token of a single player or a CSV file for several."""
    players = service.players.register_all(names)
    if len(players) == 1:
        print(players[0].token)
    else:
        rows = [player._asdict() for player in players]
        sys.stdout.buffer.write(spreadsheet.to_csv(rows, delimiter))


def _register_roster(service: Service, names: list[str], delimiter: Delimiter) -> None:
    """Register a player for each display name under a free handle, and print them as CSV."""
    display_names = dict(zip(service.players.free_handles(names), names, strict=True))
    rows = [
        {"name": name, "display_name": display_names[name], "token": token}
        for name, token in service.players.register_all(list(display_names), display_names)
    ]
    sys.stdout.buffer.write(spreadsheet.to_csv(rows, delimiter))


def _print_players(service: Service, delimiter: Delimiter) -> None:
    """Print every registered player as CSV, in the order of their names."""
    pages = iter_pages(partial(service.directory.list_by_name, online=None))
    rows = [player_view(profile) for page in pages for profile in page]
    sys.stdout.buffer.write(spreadsheet.to_csv(rows, delimiter))


def _change_subject(service: Service, action: str, subject: str) -> None:
    """Reset a token, remove a player, or delete a tournament or a game, as `action` says.

    `subject` is the player's name, or the id of the tournament or the game.
    """
    if action == "reset-token":
        print(service.players.reset_token(subject).token)
    elif action == "remove":
        service.closer.close(subject)
        print_notice(f"{subject} is removed.")
    elif action == "delete-tournament":
        service.tournaments.cancel_and_delete(subject)
        print_notice(f"Tournament {subject} is deleted.")
    else:
        delete_game(service, subject)
        print_notice(f"Game {subject} is deleted.")


def _back_up_or_restore(action: str, file: str, settings: Settings) -> None:
    """Back up the embedded Redis to `file`, or restore it from `file`, as `action` says.

    A `file` of `-` means standard output or input. Raises CommandError if the action fails, or if
    the settings name an external Redis.
    """
    if settings.redis_url:
        raise CommandError(
            f"`{action}` is for the embedded Redis, and a Redis URL is set. With your own Redis, "
            f"use its host's backups, or {_EXTERNAL_REDIS_ADVICE[action]}. "
            'See "Back up and restore" in docs/guides/running.md'
        )
    folder = data_folder.path_for(settings)
    # A stop must unwind as Ctrl-C does, so that the scratch copy of the data is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if action == "backup":
            _back_up(folder, file)
        else:
            _restore(folder, file)
    except (OSError, StorageUnavailable) as error:
        raise CommandError(f"The {action} with {file} failed: {error}") from None


def _back_up(folder: Path, file: str) -> None:
    """Back up a data folder to a file, or for `-` to standard output."""
    _check_has_data(folder)
    if file != "-":
        backups.back_up(folder, Path(file))
        print_notice(f"{folder} is backed up in {file}.")
    elif sys.stdout.isatty():
        raise CommandError("A backup is not text; send standard output to a file or a pipe")
    else:
        backups.write_backup(folder, sys.stdout.buffer)
        print_notice(f"{folder} is backed up to standard output.")


def _restore(folder: Path, file: str) -> None:
    """Fill an empty data folder from a file, or for `-` from standard input."""
    if file == "-" and sys.stdin.isatty():
        raise CommandError("A backup is not text; take standard input from a file or a pipe")
    with (
        nullcontext(cast(BufferedReader, sys.stdin.buffer))
        if file == "-"
        else open(file, "rb") as source
    ):
        backups.restore(folder, source)
    print_notice(f"{source.name} is restored in {folder}.")


def _check_has_data(folder: Path) -> None:
    """Raise CommandError unless `quatro serve` has used this data folder."""
    if not (folder / "lock").exists():
        advice = "give the --data-dir or --redis-url of your `quatro serve`, once it has run"
        raise CommandError(f"There is no data in {folder}; {advice}")


@contextmanager
def _running_redis(settings: Settings) -> Iterator[Settings]:
    """Return a context manager that gives settings which point at a running Redis.

    That is the configured Redis, or else the embedded one of a running `quatro serve`. If there is
    neither, an embedded Redis runs on the data folder until the context ends.
    """
    if settings.redis_url:
        yield settings
        return
    folder = data_folder.path_for(settings)
    _check_has_data(folder)
    if data_folder.is_in_use(folder):
        yield replace(
            settings, redis_url=redis_server.redis_url_for(folder), redis_mode="standalone"
        )
        return
    with ExitStack() as cleanup:
        redis = redis_server.EmbeddedRedis(settings, folder, cleanup)
        redis.start(threading.Event())
        yield redis.settings
