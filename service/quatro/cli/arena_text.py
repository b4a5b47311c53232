"""Formats what `quatro arena` prints for people: its report, and its progress on standard error."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column

from quatro.arena.model import DEFAULT_SEED, ArenaConfig, PlayedGame
from quatro.arena.results import ArenaTally, best_first, reproduce_command
from quatro.arena.statistics import LLR_THRESHOLD, wilson_interval
from quatro.views.text.layout import escape_unprintable

Report: TypeAlias = dict[str, Any]

CROSS_NAME_WIDTH = 20
PROGRESS_NAME_WIDTH = 16
CELL_WIDTH = 7
PAGE_WIDTH = 80  # A wider cross-table continues below.


def format_report(report: Report, *, is_one_game: bool = False) -> str:
    """Return the arena's report as text: its tables, a summary, and each bot's first forfeit.

    With `is_one_game`, the advice on uneven schedules is left out.
    """
    names = [escape_unprintable(row["name"]) for row in report["entrants"]]
    parts = [_standings_lines(report, names)]
    if len(names) > 2:
        parts.append(_cross_table_lines(report, names))
    if report["schedule"]["gauntlet"]:
        parts.append(_gauntlet_lines(report, names))
    parts.append(_summary_lines(report, is_one_game))
    if report["skipped"]:
        parts.append(_skipped_lines(report))
    if report["sprt"]:
        parts.append(_verdict_lines(report["sprt"], names[0]))
    first_faults = {fault["entrant"]: fault for fault in reversed(report["faults"])}
    parts += (
        _fault_lines(report, names, first_faults[entrant]) for entrant in sorted(first_faults)
    )
    return "\n\n".join("\n".join(lines) for lines in parts)


def format_broken_entrants(config: ArenaConfig) -> str:
    """Return a message that lists the config's skipped bots, each with why it cannot start."""
    count = len(config.skipped)
    lines = [f"{count} of the {count + len(config.entrants)} bots cannot start."]
    for skipped in config.skipped:
        lines += ["", *f"{skipped.name}: {skipped.why}".splitlines()]
    return "\n".join(map(escape_unprintable, lines))


def shorten(name: str, width: int) -> str:
    """Fit a name into `width` terminal cells by replacing its middle with "...".

    The middle is what goes, because bots' paths differ at either end.
    """
    if cell_len(name) <= width:
        return name
    head = set_cell_size(name, (width - 3) // 2)
    tail = set_cell_size(name[::-1], width - 3 - cell_len(head))[::-1]
    return f"{head}...{tail}"


def _standings_lines(report: Report, names: list[str]) -> Iterator[str]:
    """Yield the lines of the main table, with each entrant's results, score and time a move."""
    width = max(map(cell_len, names))
    yield f"{'':{width}}    wins   draws  losses   score      95% interval  CPU ms a move"
    for index in best_first(report):
        name, row = names[index], report["entrants"][index]
        counts = f"{row['wins']:8}{row['draws']:8}{row['losses']:8}"
        time = f"{row['ms_per_move']:15.2f}{'*' if row['clock'] == 'wall' else ''}"
        figures = _format_score(row) + time if row["games"] else "   no games"
        yield set_cell_size(name, width) + counts + figures
    if any(row["clock"] == "wall" and row["games"] for row in report["entrants"]):
        yield "* A program's time is wall time."


def _format_score(row: Report) -> str:
    """Format the score and confidence interval of an entrant or a pair as two table columns."""
    low, high = row["interval"]
    return f"{row['score']:8.1%}{f'{low:.1%} to {high:.1%}':>18}"


def _cross_table_lines(report: Report, names: list[str]) -> Iterator[str]:
    """Yield the lines of the table that gives each entrant's score against each other entrant."""
    order, cells = best_first(report), {}
    for pair in report["pairs"]:
        first, second = map(order.index, pair["entrants"])
        cells[first, second] = f"{pair['score']:.1%}"
        cells[second, first] = f"{1 - pair['score']:.1%}"
    digits = len(str(len(names)))
    labels = [
        f"{number:{digits}} {shorten(names[index], CROSS_NAME_WIDTH)}"
        for number, index in enumerate(order, 1)
    ]
    width = max(map(cell_len, labels))
    columns_per_page = (PAGE_WIDTH - width) // CELL_WIDTH
    yield "Each row's score against each column:"
    for start in range(0, len(names), columns_per_page):
        columns = range(len(names))[start : start + columns_per_page]
        if start:
            yield ""
        yield " " * width + "".join(f"{column + 1:{CELL_WIDTH}}" for column in columns)
        for row, label in enumerate(labels):
            scores = "".join(cells.get((row, column), "-").rjust(CELL_WIDTH) for column in columns)
            yield set_cell_size(label, width) + scores


def _gauntlet_lines(report: Report, names: list[str]) -> Iterator[str]:
    """Yield the lines of the table that gives the first entrant's score against each rival."""
    width = max(map(cell_len, names[1:]))
    yield f"{names[0]} against each:"
    yield f"{'':{width}}   games   score      95% interval"
    for pair in report["pairs"]:
        first, second = pair["entrants"]
        if first == 0:
            yield f"{set_cell_size(names[second], width)}{pair['games']:8}{_format_score(pair)}"


def _summary_lines(report: Report, is_one_game: bool) -> Iterator[str]:
    """Yield the line that counts the games, and any warning that the schedule was uneven."""
    games, schedule = report["games"], report["schedule"]
    groups, orders = schedule["groups"], schedule["orders"]
    yield f"Games: {games}, with seats rotated. A draw scores 1/{schedule['players']}."
    if schedule["even"] or is_one_game:
        return
    if games < groups:
        yield f"Only {games} of the {groups} groups met."
    elif games % groups:
        yield f"The groups are uneven: {games % groups} of the {groups} had one game more."
    if games < orders:
        yield f"Only {games} of the {orders} orders of seats came up."
    else:
        yield f"The orders of seats are uneven: {games % orders} of the {orders} had one game more."
    example = _next_multiple(games, orders)
    yield f"To even that out, make --games a multiple of {orders}, such as {example}."


def _next_multiple(games: int, step: int) -> int:
    """Return the smallest multiple of `step` that is greater than `games`."""
    return (games // step + 1) * step


def _skipped_lines(report: Report) -> Iterator[str]:
    """Yield the lines that list the skipped bots, each with the first line of its error."""
    yield "Skipped, because they cannot start:"
    for skipped in report["skipped"]:
        yield escape_unprintable(f"{skipped['name']}: {skipped['why'].splitlines()[0]}")


def _verdict_lines(sprt: Report, name: str) -> Iterator[str]:
    """Yield the lines that explain the sequential test's verdict on the bot called `name`."""
    low, high = f"{100 * sprt['low']:g}%", f"{100 * sprt['high']:g}%"
    meanings = {
        "better": f"{name} scores more than {low}.",
        "not_better": f"{name} scores less than {high}.",
        "undecided": f"It needs more games to tell {low} from {high}.",
    }
    yield f"SPRT: {sprt['verdict']} after {sprt['games']} games. {meanings[sprt['verdict']]}"
    bound = f"{sprt['threshold']:.2f}"
    yield f"The log-likelihood ratio is {sprt['llr']:+.2f}; the test ends at -{bound} or +{bound}."


def _fault_lines(report: Report, names: list[str], fault: Report) -> Iterator[str]:
    """Yield the lines that count a bot's forfeits, describe this one, and say how to repeat it."""
    row = report["entrants"][fault["entrant"]]
    games = "them" if row["games"] == report["games"] else f"its {row['games']} games"
    yield f"{names[fault['entrant']]} forfeited {row['faults']} of {games}."
    yield f"In game {fault['game']} it {escape_unprintable(fault['why'])}"
    yield from map(escape_unprintable, (fault["traceback"] or "").splitlines())
    yield from _reproduce_lines(escape_unprintable(fault["reproduce"]), report["seed"])


def _reproduce_lines(command: str, seed: str) -> Iterator[str]:
    """Yield the line that says how to see a fault again, after a warning if its seed is secret."""
    if seed != DEFAULT_SEED:
        yield "The next line has your secret --seed, which reveals every hand. Do not forward it."
    yield f"To see that again: {command}"


class ProgressReporter:
    """Shows a run's progress bar and each bot's first forfeit on standard error.

    The bar is visible only while `progress` is entered as a context manager.
    """

    def __init__(self, config: ArenaConfig, tally: ArenaTally, total: int) -> None:
        self._config, self._tally = config, tally
        self._name = shorten(escape_unprintable(config.name_of(0)), PROGRESS_NAME_WIDTH)
        self._console = Console(stderr=True)
        self.progress = Progress(
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True)),
            BarColumn(),
            MofNCompleteColumn(table_column=Column(no_wrap=True)),
            # A sequential test may end at any time, so it gets no estimate.
            *([] if tally.sprt else [TimeRemainingColumn()]),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal or total == 1,
        )
        self._task = self.progress.add_task("Playing", total=total)

    def show_game(self, game: PlayedGame) -> None:
        """Update the bar after a game, and announce any bot's first forfeit.

        The game must already be in the tally.
        """
        for fault in game.faults:
            if self._tally.results[fault.entrant].faults == 1:
                name = self._config.name_of(fault.entrant)
                self._print(f"{name} forfeited game {fault.game}: it {fault.why}")
                if not self._config.debugging:
                    command = reproduce_command(self._config, self._tally.schedule, fault.game)
                    for line in _reproduce_lines(command, self._config.seed):
                        self._print(line)
        if not self.progress.disable:
            self.progress.update(
                self._task, completed=self._tally.games, description=self._caption()
            )

    def show_resumed(self, path: Path) -> None:
        """Say how many games came from the run file, if any, and restart the bar's estimate."""
        if games := self._tally.games:
            self._print(f"Games already in {path}: {games}. They stand as they were played.")
            # The speed of reading the file is no guide to the speed of play.
            self.progress.reset(self._task, completed=games)

    def _caption(self) -> str:
        """Return the bar's caption: the first bot's score so far, and the state of any test."""
        score = self._tally.score(0)
        if score is None:
            return "Playing"
        low, high = wilson_interval(score, self._tally.results[0].games)
        caption = f"{self._name} {score:.1%} ({low:.1%} to {high:.1%})"
        if sprt := self._tally.sprt:
            caption += f" LLR {sprt.llr:+.2f}/{LLR_THRESHOLD:.0f}"
        return caption

    def _print(self, line: str) -> None:
        """Print a line on standard error, above the progress bar."""
        self._console.out(escape_unprintable(line), highlight=False)
