"""`quatro arena` plays bots against each other, and prints a report."""

import argparse
import json
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from quatro.arena import lineup, pool
from quatro.arena.entrants import CannotStart
from quatro.arena.model import ArenaConfig, PlayedGame, RunFileError, ScheduledGame
from quatro.arena.results import ArenaTally, build_report, spreadsheet_rows
from quatro.arena.schedule import ArenaSchedule
from quatro.arena.statistics import Sprt
from quatro.cli.arena_text import ProgressReporter, format_broken_entrants, format_report
from quatro.errors import CommandError
from quatro.views import spreadsheet
from quatro.views.text.layout import escape_unprintable

DEFAULT_GAMES = 1000
DEFAULT_SPRT_GAMES = 100_000


def run(arguments: argparse.Namespace) -> int:
    """Play the games, print the report, and return the exit status, which is 130 after Ctrl-C."""
    _check_flags(arguments)
    arguments.jobs = arguments.jobs or pool.cpu_count()
    config = _build_config(arguments)
    if arguments.skip_broken:
        config = _skip_broken_bots(arguments, config)
    schedule = ArenaSchedule(len(config.entrants), arguments.players, arguments.gauntlet)
    tally = ArenaTally(schedule, Sprt(*arguments.sprt) if arguments.sprt else None)
    numbers = _game_numbers(arguments)
    try:
        _play_and_tally(arguments, config, tally, numbers)
    except KeyboardInterrupt:
        if not tally.games:
            raise
        print(f"Stopped after {tally.games} of {len(numbers)} games.", file=sys.stderr)
    except RunFileError as error:
        raise CommandError(escape_unprintable(str(error))) from None
    except (CannotStart, pool.RefereeLost) as error:
        raise CommandError("\n".join(map(escape_unprintable, str(error).splitlines()))) from None

    if arguments.json:
        print(json.dumps(build_report(config, tally), indent=2))
    elif arguments.csv:
        rows = spreadsheet_rows(build_report(config, tally))
        sys.stdout.buffer.write(spreadsheet.to_csv(rows, arguments.delimiter))
    else:
        print(format_report(build_report(config, tally), is_one_game=arguments.game is not None))
    return 0 if tally.games == len(numbers) or tally.is_decided else 130


def _check_flags(arguments: argparse.Namespace) -> None:
    """Raise CommandError if there are too few bots, or if the flags do not go together."""
    count = len(arguments.entrants)
    if count < 2:
        raise CommandError(
            "Give at least 2 bots, as a game seats 2 to 4: quatro arena mybot.py:choose careful"
        )
    if arguments.players and arguments.players > count:
        raise CommandError(f"--players {arguments.players} needs that many bots, not {count}")
    if arguments.sprt and count != 2:
        raise CommandError(f"--sprt compares exactly 2 bots, not {count}")
    if arguments.delimiter != "comma" and not arguments.csv:
        raise CommandError("--delimiter is for --csv")
    if arguments.game is not None and arguments.sprt:
        raise CommandError("--game plays one game, so it does not go with --sprt")
    if arguments.game is not None and arguments.replays:
        raise CommandError("--game plays one game, so it does not go with --replays")


def _build_config(arguments: argparse.Namespace) -> ArenaConfig:
    """Build the run's config from the command line, or raise CommandError for a repeated label."""
    labels, bots = zip(*map(lineup.split_label, arguments.entrants), strict=True)
    if repeated := [label for label in labels if label and labels.count(label) > 1]:
        raise CommandError(f"Two bots have the label {repeated[0]}; give each its own")
    return ArenaConfig(
        entrants=bots,
        labels={index: label for index, label in enumerate(labels) if label},
        seed=escape_unprintable(arguments.seed),
        move_seconds=arguments.move_seconds,
        start_seconds=arguments.start_seconds,
        replays="all" if arguments.replays else "losses" if arguments.save_losses else "none",
        debugging=arguments.game is not None,
    )


def _skip_broken_bots(arguments: argparse.Namespace, config: ArenaConfig) -> ArenaConfig:
    """Return the config without the bots that cannot start, and report those on standard error.

    Raises CommandError if too few bots are left, or if the flags need a first bot that is broken.
    """
    config = lineup.skip_broken(config, arguments.jobs)
    if config.skipped:
        print(format_broken_entrants(config), end="\n\n", file=sys.stderr)
        if len(config.entrants) < (seats := arguments.players or 2):
            raise CommandError(f"Too few bots are left for a game of {seats}")
        if config.skipped[0].position == 0 and (arguments.gauntlet or arguments.save_losses):
            raise CommandError("The first bot cannot be skipped with --gauntlet or --save-losses")
    return config


def _require_all_bots_start(
    config: ArenaConfig, jobs: int, failure: CannotStart | None = None
) -> None:
    """Start each bot once, and raise a CommandError that lists any that cannot start."""
    checked = lineup.skip_broken(config, jobs, failure)
    if checked.skipped:
        advice = "\n\nTo play with the others, add --skip-broken" * (len(checked.entrants) > 1)
        raise CommandError(format_broken_entrants(checked) + advice)


def _check_and_play(
    arguments: argparse.Namespace, config: ArenaConfig, games: Iterable[ScheduledGame], jobs: int
) -> Generator[PlayedGame, None, None]:
    """Play the games and yield their outcomes, or raise a CommandError that lists broken bots."""
    is_checked = arguments.skip_broken
    if not is_checked and lineup.needs_trial_start(config):
        _require_all_bots_start(config, arguments.jobs)
        is_checked = True
    try:
        yield from pool.play_games(config, games, jobs)
    except CannotStart as failure:
        # A Python bot can take seconds to import, so the others are tried only once one has failed.
        if not is_checked:
            _require_all_bots_start(config, arguments.jobs, failure)
        raise


def _game_numbers(arguments: argparse.Namespace) -> range:
    """Return the numbers of the games that the command line asks for."""
    if arguments.game is not None:
        return range(arguments.game, arguments.game + 1)
    return range(arguments.games or (DEFAULT_SPRT_GAMES if arguments.sprt else DEFAULT_GAMES))


def _play_and_tally(
    arguments: argparse.Namespace, config: ArenaConfig, tally: ArenaTally, numbers: range
) -> None:
    """Play the numbered games into `tally`, until all are done or the sequential test decides.

    Games that are already in the `--replays` file are counted and not played again.
    """
    losses_folder = Path(arguments.save_losses) if arguments.save_losses else None
    reporter = ProgressReporter(config, tally, len(numbers))

    def is_over() -> bool:
        return tally.games == len(numbers) or tally.is_decided

    def record(game: PlayedGame, save: Callable[[PlayedGame], None] | None = None) -> None:
        """Pass a game to any `save`, tally it, keep it if it is a loss, and show progress."""
        with _defer_interrupts():  # Ctrl-C must not leave a game half counted.
            if save:
                save(game)
            tally.add(game)
        if losses_folder and game.replay and game.is_loss_for(0):
            with _translate_save_errors(losses_folder):
                (losses_folder / f"game-{game.number}.json").write_bytes(game.replay)
        reporter.show_game(game)

    with ExitStack() as stack:
        if losses_folder:
            with _translate_save_errors(losses_folder):
                losses_folder.mkdir(parents=True, exist_ok=True)
        stack.enter_context(reporter.progress)
        run_file = None
        if arguments.replays:
            # This is imported late, because pydantic would slow the start of every other run.
            from quatro.arena.run_file import RunFile

            run_file = RunFile(arguments.replays, config, tally.schedule)
            stack.callback(run_file.close)
            for game in run_file.read_games():
                if not is_over():
                    record(game)
            reporter.show_resumed(arguments.replays)
        if is_over():
            return
        # The bots are checked this late because a finished run's report needs none of them.
        remaining = numbers[tally.games :]
        jobs = min(len(remaining), arguments.jobs)
        scheduled = map(tally.schedule.scheduled_game, remaining)
        playing = _check_and_play(arguments, config, scheduled, jobs)
        for game in stack.enter_context(closing(playing)):
            record(game, run_file.append if run_file else None)
            if tally.is_decided:
                return


@contextmanager
def _translate_save_errors(folder: Path) -> Iterator[None]:
    """Return a context manager that turns an OSError into a CommandError about this folder."""
    try:
        yield
    except OSError as error:
        name = escape_unprintable(str(folder))
        raise CommandError(f"Cannot save replays in {name}: {error.strerror}") from None


@contextmanager
def _defer_interrupts() -> Iterator[None]:
    """Return a context manager that holds back Ctrl-C until its block has finished."""
    held: list[int] = []
    previous_handler = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    if held:
        signal.raise_signal(signal.SIGINT)
