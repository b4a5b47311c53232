"""`quatro arena`."""

import argparse
import json
import shlex
import sys
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from quatro.arena import pool, series
from quatro.arena.entrants import CannotStart
from quatro.arena.plan import Fixture, Plan
from quatro.cli import CommandError
from quatro.render.text import printable


def run(arguments: argparse.Namespace) -> int:
    names = tuple(arguments.entrants)
    if not 2 <= len(names) <= 4:
        raise CommandError(
            f"Give 2 to 4 bots, not {len(names)}: quatro arena mybot.py:choose careful"
        )
    folder = Path(arguments.save_losses) if arguments.save_losses else None
    plan = Plan(
        entrants=names,
        seed=printable(arguments.seed),
        move_seconds=arguments.move_seconds,
        start_seconds=arguments.start_seconds,
        replays="losses" if folder else "none",
        debugging=arguments.game is not None,
    )
    numbers = range(arguments.games) if arguments.game is None else [arguments.game]

    games, console = [], Console(stderr=True)
    fixtures = (Fixture(number, series.seating(len(names), number)) for number in numbers)
    playing = pool.play_all(plan, fixtures, min(len(numbers), arguments.jobs or pool.all_cores()))
    quiet = not console.is_terminal or len(numbers) == 1
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True, disable=quiet) as progress:
            for game in progress.track(playing, len(numbers), description="Playing"):
                if folder and game.replay:
                    (folder / f"game-{game.number}.json").write_bytes(game.replay)
                    game.replay = None
                games.append(game)
    except KeyboardInterrupt:
        if not games:
            raise
        print(f"Stopped after {len(games)} of {len(numbers)} games.", file=sys.stderr)
    except (CannotStart, pool.RefereeLost) as error:
        raise CommandError("\n".join(map(printable, str(error).splitlines()))) from None
    except OSError as error:
        raise CommandError(f"Cannot save replays in {folder}: {error.strerror}") from None

    report = series.report(plan, games)
    for fault in report["faults"]:
        again = ["quatro", "arena", *names, f"--seed={plan.seed}", "--game", str(fault["game"])]
        fault["reproduce"] = shlex.join([*again, "--move-seconds", str(plan.move_seconds)])
    print(json.dumps(report, indent=2) if arguments.json else _as_text(report))
    return 0 if len(games) == len(numbers) else 130


def _as_text(report: dict[str, Any]) -> str:
    names = [printable(row["name"]) for row in report["entrants"]]
    width = max(map(len, names))
    lines = [f"{'':{width}}    wins   draws  losses   score      95% interval  CPU ms a move"]
    for name, row in zip(names, report["entrants"], strict=True):
        low, high = row["interval"]
        lines.append(
            f"{name:{width}}{row['wins']:8}{row['draws']:8}{row['losses']:8}{row['score']:8.1%}"
            f"{f'{low:.1%} to {high:.1%}':>18}{row['ms_per_move']:15.2f}"
        )
    share = f"1/{len(names)}"
    lines.append(f"\nGames: {report['games']}, with seats rotated. A draw scores {share}.")
    first_faults = {fault["entrant"]: fault for fault in reversed(report["faults"])}
    for entrant, fault in sorted(first_faults.items()):
        count = report["entrants"][entrant]["faults"]
        lines.append(f"\n{names[entrant]} forfeited {count} of them.")
        lines.append(f"In game {fault['game']} it {printable(fault['why'])}")
        lines += map(printable, (fault["traceback"] or "").splitlines())
        lines.append(f"To see that again: {fault['reproduce']}")
    return "\n".join(lines)
