"""A finished game as a story, with nothing hidden."""

from collections.abc import Iterable, Sequence

from quatro.model import Table
from quatro.model.events import Entry
from quatro.views import replay
from quatro.views.text.layout import page, printable
from quatro.views.text.story import Narrator


def replay_text(table: Table, log: Iterable[Sequence[Entry]]) -> list[bytes]:
    """In pieces, from a log that is read a stretch at a time."""
    ending = replay.build(table, [])
    narrator = Narrator(ending["seats"])
    parts = [page([f"The replay of game {ending['id']}", ""])]
    parts += [page(narrator.story(replay.events_in(stretch))) for stretch in log]
    fairness = (
        "It is a custom game, so its creator could know the tiles."
        if ending["custom"]
        else f"The commitment, shown during play: {ending['commitment']}"
    )
    seed = f"The seed: {printable(ending['seed'])}"
    parts.append(page([narrator.verdict(ending["result"]), seed, fairness]))
    return [part.encode() for part in parts]
