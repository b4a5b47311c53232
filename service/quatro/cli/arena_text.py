"""What `quatro arena` prints for people: its report, and its progress on standard error."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column

from quatro.arena.model import ArenaConfig, PlayedGame
from quatro.arena.results import ArenaTally, reproduce
from quatro.arena.statistics import THRESHOLD, wilson_interval
from quatro.views.text.layout import escape_unprintable

Report: TypeAlias = dict[str, Any]

CROSS_NAME_WIDTH = 20
PROGRESS_NAME_WIDTH = 16
CELL_WIDTH = 7
PAGE_WIDTH = 80  # a wider cross-table goes on below


def format_report(report: Report, *, is_one_game: bool = False) -> str:
    names = [escape_unprintable(row["name"]) for row in report["entrants"]]
    parts = [_standings(report, names)]
    if len(names) > 2:
        parts.append(_cross_table(report, names))
    if report["schedule"]["gauntlet"]:
        parts.append(_gauntlet(report, names))
    parts.append(_summary(report, is_one_game))
    if report["skipped"]:
        parts.append(_skipped(report))
    if report["sprt"]:
        parts.append(_verdict(report["sprt"], names[0]))
    firsts = {fault["entrant"]: fault for fault in reversed(report["faults"])}
    parts += (_fault(report, names, firsts[entrant]) for entrant in sorted(firsts))
    return "\n\n".join("\n".join(lines) for lines in parts)


def broken_text(plan: ArenaConfig) -> str:
    """Of a plan that has skipped some."""
    count = len(plan.skipped)
    lines = [f"{count} of the {count + len(plan.entrants)} bots cannot start."]
    for each in plan.skipped:
        lines += ["", *f"{each.name}: {each.why}".splitlines()]
    return "\n".join(map(escape_unprintable, lines))


def shortened(name: str, width: int) -> str:
    """It loses its middle, because bots' paths differ at either end."""
    if cell_len(name) <= width:
        return name
    head = set_cell_size(name, (width - 3) // 2)
    tail = set_cell_size(name[::-1], width - 3 - cell_len(head))[::-1]
    return f"{head}...{tail}"


def _standings(report: Report, names: list[str]) -> Iterator[str]:
    width = max(map(cell_len, names))
    yield f"{'':{width}}    wins   draws  losses   score      95% interval  CPU ms a move"
    for name, row in zip(names, report["entrants"], strict=True):
        counts = f"{row['wins']:8}{row['draws']:8}{row['losses']:8}"
        time = f"{row['ms_per_move']:15.2f}{'*' if row['clock'] == 'wall' else ''}"
        figures = _score(row) + time if row["games"] else "   no games"
        yield set_cell_size(name, width) + counts + figures
    if any(row["clock"] == "wall" and row["games"] for row in report["entrants"]):
        yield "* A program's time is wall time."


def _score(row: Report) -> str:
    low, high = row["interval"]
    return f"{row['score']:8.1%}{f'{low:.1%} to {high:.1%}':>18}"


def _cross_table(report: Report, names: list[str]) -> Iterator[str]:
    cells = {}
    for pair in report["pairs"]:
        first, second = pair["entrants"]
        cells[first, second] = f"{pair['score']:.1%}"
        cells[second, first] = f"{1 - pair['score']:.1%}"
    digits = len(str(len(names)))
    labels = [
        f"{place:{digits}} {shortened(name, CROSS_NAME_WIDTH)}"
        for place, name in enumerate(names, 1)
    ]
    width = max(map(cell_len, labels))
    fitting = (PAGE_WIDTH - width) // CELL_WIDTH
    yield "Each row's score against each column:"
    for start in range(0, len(names), fitting):
        columns = range(len(names))[start : start + fitting]
        if start:
            yield ""
        yield " " * width + "".join(f"{column + 1:{CELL_WIDTH}}" for column in columns)
        for row, label in enumerate(labels):
            scores = "".join(cells.get((row, column), "-").rjust(CELL_WIDTH) for column in columns)
            yield set_cell_size(label, width) + scores


def _gauntlet(report: Report, names: list[str]) -> Iterator[str]:
    width = max(map(cell_len, names[1:]))
    yield f"{names[0]} against each:"
    yield f"{'':{width}}   games   score      95% interval"
    for pair in report["pairs"]:
        first, second = pair["entrants"]
        if first == 0:
            yield f"{set_cell_size(names[second], width)}{pair['games']:8}{_score(pair)}"


def _summary(report: Report, is_one_game: bool) -> Iterator[str]:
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
    yield f"To even that out, make --games a multiple of {orders}, such as {_above(games, orders)}."


def _above(games: int, step: int) -> int:
    return (games // step + 1) * step


def _skipped(report: Report) -> Iterator[str]:
    yield "Skipped, because they cannot start:"
    for each in report["skipped"]:
        yield escape_unprintable(f"{each['name']}: {each['why'].splitlines()[0]}")


def _verdict(sprt: Report, name: str) -> Iterator[str]:
    low, high = f"{100 * sprt['low']:g}%", f"{100 * sprt['high']:g}%"
    meanings = {
        "better": f"{name} scores more than {low}.",
        "not_better": f"{name} scores less than {high}.",
        "undecided": f"It needs more games to tell {low} from {high}.",
    }
    yield f"SPRT: {sprt['verdict']} after {sprt['games']} games. {meanings[sprt['verdict']]}"
    bound = f"{sprt['threshold']:.2f}"
    yield f"The log-likelihood ratio is {sprt['llr']:+.2f}; the test ends at -{bound} or +{bound}."


def _fault(report: Report, names: list[str], fault: Report) -> Iterator[str]:
    row = report["entrants"][fault["entrant"]]
    games = "them" if row["games"] == report["games"] else f"its {row['games']} games"
    yield f"{names[fault['entrant']]} forfeited {row['faults']} of {games}."
    yield f"In game {fault['game']} it {escape_unprintable(fault['why'])}"
    yield from map(escape_unprintable, (fault["traceback"] or "").splitlines())
    yield f"To see that again: {escape_unprintable(fault['reproduce'])}"


class Commentary:
    """Enter its `progress` to show the bar."""

    def __init__(self, plan: ArenaConfig, tally: ArenaTally, total: int) -> None:
        self._plan, self._tally = plan, tally
        self._name = shortened(escape_unprintable(plan.name_of(0)), PROGRESS_NAME_WIDTH)
        self._console = Console(stderr=True)
        self.progress = Progress(
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True)),
            BarColumn(),
            MofNCompleteColumn(table_column=Column(no_wrap=True)),
            *([] if tally.sprt else [TimeRemainingColumn()]),  # a test ends when it is sure
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal or total == 1,
        )
        self._task = self.progress.add_task("Playing", total=total)

    def follow(self, game: PlayedGame) -> None:
        """Call it once the game is in the tally."""
        for fault in game.faults:
            if self._tally.standings[fault.entrant].faults == 1:
                name = self._plan.name_of(fault.entrant)
                self._say(f"{name} forfeited game {fault.game}: it {fault.why}")
                if not self._plan.debugging:
                    again = reproduce(self._plan, self._tally.schedule, fault.game)
                    self._say(f"To see that again: {again}")
        if not self.progress.disable:
            self.progress.update(self._task, completed=self._tally.games, description=self._score())

    def resume(self, path: Path) -> None:
        if games := self._tally.games:
            self._say(f"Games already in {path}: {games}. They stand as they were played.")
            self.progress.reset(self._task, completed=games)  # reading is no guide to the speed

    def _score(self) -> str:
        score = self._tally.score(0)
        if score is None:
            return "Playing"
        low, high = wilson_interval(score, self._tally.standings[0].games)
        said = f"{self._name} {score:.1%} ({low:.1%} to {high:.1%})"
        if sprt := self._tally.sprt:
            said += f" LLR {sprt.llr:+.2f}/{THRESHOLD:.0f}"
        return said

    def _say(self, line: str) -> None:
        self._console.out(escape_unprintable(line), highlight=False)
