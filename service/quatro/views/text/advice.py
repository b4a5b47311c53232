"""An analysis and a review as text."""

import shlex
from collections import Counter
from collections.abc import Sequence

from quatro.views import schemas
from quatro.views.text.layout import (
    align_columns,
    board_view_lines,
    escape_unprintable,
    format_count,
    join_lines,
)
from quatro.views.text.story import Narrator

RISK = "Risk is the chance that the next player holds a tile that then wins at once."
MOST_TURNS = 30  # three swap tiles allow hundreds


def analysis_text(analysis: schemas.Analysis) -> str:
    turns = sorted(analysis["moves"], key=lambda turn: (not turn["wins"], turn["risk"]))
    if not turns:
        return "None of these tiles can be placed, so one must be exchanged.\n"
    rows = [(_steps(turn["steps"]), _outcome(turn)) for turn in turns[:MOST_TURNS]]
    lines = [f"{format_count(len(turns), 'turn')}, the best first. {RISK}", ""]
    lines += align_columns([("turn", "risk"), *rows], right=[1])
    if len(turns) > MOST_TURNS:
        lines.append(f"The JSON has the other {len(turns) - MOST_TURNS}, none of them better.")
    return join_lines(lines)


def review_text(review: schemas.Review, narrator: Narrator, source: Sequence[str]) -> str:
    """`source` has the arguments by which `quatro replay` finds this game."""
    turns = review["turns"]
    if not turns:
        return f"No move was made in round {review['round']}.\n"
    headings = ("version", "seat", "turn", "risk", "verdict")
    rows = [
        (turn["version"], turn["seat"], _steps(turn["steps"]), _risk(turn), _verdict(turn))
        for turn in turns
    ]
    lines = [
        f"Round {review['round']}. {RISK}",
        "",
        *align_columns([headings, *rows], right=(0, 1, 3)),
        "",
    ]
    for seat in sorted({turn["seat"] for turn in turns}):
        verdicts = Counter(turn["verdict"] for turn in turns if turn["seat"] == seat)
        missed = format_count(verdicts["missed_win"], "missed win")
        tally = ", ".join(f"{verdicts[each]} {each}" for each in ("sound", "risky", "losing"))
        lines.append(f"{narrator.describe_seat(seat)}: {tally}, {missed}.")
    if marked := [turn for turn in turns if turn["verdict"] != "sound"]:
        lines += ["", "To ask a bot again, with its name for BOT:"]
        command = f"quatro replay {escape_unprintable(shlex.join(source))}"
        for turn in marked:
            note = f"seat {turn['seat']}, {turn['verdict'].replace('_', ' ')}"
            lines.append(f"  {command} --position {turn['before']} --bot BOT  # {note}")
    return join_lines(lines)


def comparison_text(
    game: schemas.Game, chosen: schemas.ReviewedTurn, played: schemas.ReviewedTurn | None
) -> str:
    """What a bot does in this Game, beside what was done."""
    rows = [("", "turn", "risk"), ("bot", _steps(chosen["steps"]), _risk(chosen))]
    rows += [
        ("played", _steps(played["steps"]), _risk(played)) if played else ("played", "no move", "")
    ]
    if best := chosen["best"]:
        rows.append(("best", _steps(best["steps"]), _outcome(best)))
    hand = " ".join(tile["code"] for tile in game["hand"])
    heading = f"At version {game['version']}, seat {game['you']} holds {hand}."
    return join_lines(
        [
            heading,
            "",
            *board_view_lines(game["board"]),
            "",
            *align_columns(rows, right=[2]),
            "",
            RISK,
        ]
    )


def _risk(turn: schemas.ReviewedTurn) -> str:
    won = turn["best"] and turn["best"]["wins"] and turn["verdict"] == "sound"
    return "wins" if won else f"{turn['risk']:.0%}"


def _verdict(turn: schemas.ReviewedTurn) -> str:
    best = turn["best"]
    if best is None or turn["verdict"] == "sound":
        return "sound"
    if turn["verdict"] == "missed_win":
        return f"missed a win: {_steps(best['steps'])}"
    return f"{turn['verdict']}: {_steps(best['steps'])} had {_outcome(best)}"


def _outcome(turn: schemas.Turn) -> str:
    return "wins" if turn["wins"] else f"{turn['risk']:.0%}"


def _steps(steps: Sequence[schemas.Move]) -> str:
    return ", ".join(map(_step, steps))


def _step(move: schemas.Move) -> str:
    if move["type"] == "place":
        return f"{move['tile']} in column {move['column']}"
    if move["type"] == "swap":
        return f"swap {move['columns'][0]} and {move['columns'][1]}"
    return f"exchange {move['tile']}"
