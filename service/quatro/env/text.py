"""A Sight as text, for `render_mode="ansi"`."""

from collections.abc import Sequence

from quatro.rules import Sight
from quatro.rules.tiles import codes
from quatro.views.text.layout import counted, grid_of, page


def text_of(sight: Sight, agents: Sequence[str], over: bool) -> str:
    lines = [*grid_of(sight.board), ""]
    for seat, agent in enumerate(agents):
        if seat == sight.seat:
            lines.append(f"{agent} holds {' '.join(codes(sight.hand)) or 'nothing'}.")
        else:
            lines.append(f"{agent} holds {counted(sight.sizes[seat], 'tile')}.")
    if over:
        lines.append("The round is over.")
    else:
        lines.append(f"{agents[sight.turn]} is to {'swap' if sight.owes_swap else 'move'}.")
    return page(lines)
