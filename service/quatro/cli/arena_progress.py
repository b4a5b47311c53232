"""What the arena says on standard error while it plays."""

from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column

from quatro.arena.plan import Plan, Played
from quatro.arena.report import interval, reproduce
from quatro.arena.sprt import THRESHOLD
from quatro.arena.tally import Tally
from quatro.cli.arena_text import shortened
from quatro.views.text.layout import printable

NAME_WIDTH = 16


class Commentary:
    """Enter its `progress` to show the bar."""

    def __init__(self, plan: Plan, tally: Tally, total: int) -> None:
        self._plan, self._tally = plan, tally
        self._name = shortened(printable(plan.entrants[0]), NAME_WIDTH)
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

    def follow(self, game: Played) -> None:
        """Call it once the game is in the tally."""
        for fault in game.faults:
            if self._tally.standings[fault.entrant].faults == 1:
                name = self._plan.entrants[fault.entrant]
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
        low, high = interval(score, self._tally.standings[0].games)
        said = f"{self._name} {score:.1%} ({low:.1%} to {high:.1%})"
        if sprt := self._tally.sprt:
            said += f" LLR {sprt.llr:+.2f}/{THRESHOLD:.0f}"
        return said

    def _say(self, line: str) -> None:
        self._console.out(printable(line), highlight=False)
