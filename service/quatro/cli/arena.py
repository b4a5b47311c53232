"""`quatro arena`."""

import argparse
import json
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from quatro.arena import lineup, pool
from quatro.arena.entrants import CannotStart
from quatro.arena.model import ArenaConfig, PlayedGame
from quatro.arena.results import ArenaTally, build_report
from quatro.arena.run_file import RunFile, RunFileError
from quatro.arena.schedule import ArenaSchedule
from quatro.arena.statistics import Sprt
from quatro.cli.arena_text import Commentary, broken_text, format_report
from quatro.errors import CommandError
from quatro.views import spreadsheet
from quatro.views.text.layout import escape_unprintable

GAMES, SPRT_GAMES = 1000, 100_000


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    arguments.jobs = arguments.jobs or pool.all_cores()
    plan = _plan(arguments)
    if arguments.skip_broken:
        plan = _skipping(arguments, plan)
    schedule = ArenaSchedule(len(plan.entrants), arguments.players, arguments.gauntlet)
    tally = ArenaTally(schedule, Sprt(*arguments.sprt) if arguments.sprt else None)
    numbers = _numbers(arguments)
    try:
        _play(arguments, plan, tally, numbers)
    except KeyboardInterrupt:
        if not tally.games:
            raise
        print(f"Stopped after {tally.games} of {len(numbers)} games.", file=sys.stderr)
    except RunFileError as error:
        raise CommandError(escape_unprintable(str(error))) from None
    except (CannotStart, pool.RefereeLost) as error:
        raise CommandError("\n".join(map(escape_unprintable, str(error).splitlines()))) from None

    if arguments.json:
        print(json.dumps(build_report(plan, tally), indent=2))
    elif arguments.csv:
        sys.stdout.buffer.write(spreadsheet.to_csv(build_report(plan, tally)["entrants"]))
    else:
        print(format_report(build_report(plan, tally), is_one_game=arguments.game is not None))
    return 0 if tally.games == len(numbers) or tally.is_decided else 130


def _check(arguments: argparse.Namespace) -> None:
    count = len(arguments.entrants)
    if count < 2:
        raise CommandError(
            "Give at least 2 bots, as a game seats 2 to 4: quatro arena mybot.py:choose careful"
        )
    if arguments.players and arguments.players > count:
        raise CommandError(f"--players {arguments.players} needs that many bots, not {count}")
    if arguments.sprt and count != 2:
        raise CommandError(f"--sprt compares exactly 2 bots, not {count}")
    if arguments.game is not None and arguments.sprt:
        raise CommandError("--game plays one game, so it does not go with --sprt")
    if arguments.game is not None and arguments.replays:
        raise CommandError("--game plays one game, so it does not go with --replays")


def _plan(arguments: argparse.Namespace) -> ArenaConfig:
    labels, bots = zip(*map(lineup.split_label, arguments.entrants), strict=True)
    if repeated := [label for label in labels if label and labels.count(label) > 1]:
        raise CommandError(f"Two bots have the label {repeated[0]}; give each its own")
    return ArenaConfig(
        entrants=bots,
        labels={place: label for place, label in enumerate(labels) if label},
        seed=escape_unprintable(arguments.seed),
        move_seconds=arguments.move_seconds,
        start_seconds=arguments.start_seconds,
        replays="all" if arguments.replays else "losses" if arguments.save_losses else "none",
        debugging=arguments.game is not None,
    )


def _skipping(arguments: argparse.Namespace, plan: ArenaConfig) -> ArenaConfig:
    plan = lineup.without_the_broken(plan, arguments.jobs)
    if plan.skipped:
        print(broken_text(plan), end="\n\n", file=sys.stderr)
        if len(plan.entrants) < (seats := arguments.players or 2):
            raise CommandError(f"Too few bots are left for a game of {seats}")
        if plan.skipped[0].place == 0 and (arguments.gauntlet or arguments.save_losses):
            raise CommandError("The first bot cannot be skipped with --gauntlet or --save-losses")
    return plan


def _refuse_the_broken(plan: ArenaConfig, jobs: int) -> None:
    checked = lineup.without_the_broken(plan, jobs)
    if checked.skipped:
        advice = "\n\nTo play with the others, add --skip-broken" * (len(checked.entrants) > 1)
        raise CommandError(broken_text(checked) + advice)


def _numbers(arguments: argparse.Namespace) -> range:
    if arguments.game is not None:
        return range(arguments.game, arguments.game + 1)
    return range(arguments.games or (SPRT_GAMES if arguments.sprt else GAMES))


def _play(
    arguments: argparse.Namespace, plan: ArenaConfig, tally: ArenaTally, numbers: range
) -> None:
    losses = Path(arguments.save_losses) if arguments.save_losses else None
    commentary = Commentary(plan, tally, len(numbers))

    def is_over() -> bool:
        return tally.games == len(numbers) or tally.is_decided

    def count(game: PlayedGame, run_file: RunFile | None = None) -> None:
        with _uninterrupted():  # or Ctrl-C could leave a game half counted
            if run_file:
                run_file.append(game)
            tally.add(game)
        if losses and game.replay and game.is_lost_by(0):
            with _saving_in(losses):
                (losses / f"game-{game.number}.json").write_bytes(game.replay)
        commentary.follow(game)

    with ExitStack() as stack:
        if losses:
            with _saving_in(losses):
                losses.mkdir(parents=True, exist_ok=True)
        stack.enter_context(commentary.progress)
        run_file = None
        if arguments.replays:
            run_file = RunFile(arguments.replays, plan, tally.schedule)
            stack.callback(run_file.close)
            for game in run_file.games():
                if not is_over():
                    count(game)
            commentary.resume(arguments.replays)
        if is_over():
            return
        if not arguments.skip_broken:  # only now, since a finished run's report needs no bots
            _refuse_the_broken(plan, arguments.jobs)
        left = numbers[tally.games :]
        jobs = min(len(left), arguments.jobs)
        playing = pool.play_games(plan, map(tally.schedule.scheduled_game, left), jobs)
        for game in stack.enter_context(closing(playing)):
            count(game, run_file)
            if tally.is_decided:
                return


@contextmanager
def _saving_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = escape_unprintable(str(folder))
        raise CommandError(f"Cannot save replays in {place}: {error.strerror}") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    held: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if held:
        signal.raise_signal(signal.SIGINT)
