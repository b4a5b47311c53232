"""Renders an analysis, a review, or a comparison with a bot's move as text."""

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

RISK_LEGEND = "Risk is the chance that the next player holds a tile that then wins at once."
MAX_LISTED_TURNS = 30  # Three swap tiles allow hundreds of turns.


def analysis_text(analysis: schemas.Analysis) -> str:
    """Return an analysis as a table of its best turns, each with its risk."""
    turns = sorted(analysis["moves"], key=lambda turn: (not turn["wins"], turn["risk"]))
    if not turns:
        return "None of these tiles can be placed, so one must be exchanged.\n"
    rows = [(_format_moves(turn["steps"]), _format_risk(turn)) for turn in turns[:MAX_LISTED_TURNS]]
    lines = [f"{format_count(len(turns), 'turn')}, the best first. {RISK_LEGEND}", ""]
    lines += align_columns([("turn", "risk"), *rows], right=[1])
    if len(turns) > MAX_LISTED_TURNS:
        lines.append(
            f"The JSON has the other {len(turns) - MAX_LISTED_TURNS}, none of them better."
        )
    return join_lines(lines)


def review_text(review: schemas.Review, narrator: Narrator, source: Sequence[str]) -> str:
    """Return a round's review as a table of its turns and verdicts, with a tally for each seat.

    Each mistake gets a command that asks a bot about it. `source` has the arguments by which
    `quatro replay` finds this game.
    """
    turns = review["turns"]
    if not turns:
        return f"No move was made in round {review['round']}.\n"
    headings = ("version", "seat", "turn", "risk", "verdict")
    rows = [
        (
            turn["version"],
            turn["seat"],
            _format_moves(turn["steps"]),
            _format_played_risk(turn),
            _format_verdict(turn),
        )
        for turn in turns
    ]
    lines = [
        f"Round {review['round']}. {RISK_LEGEND}",
        "",
        *align_columns([headings, *rows], right=(0, 1, 3)),
        "",
    ]
    for seat in sorted({turn["seat"] for turn in turns}):
        verdicts = Counter(turn["verdict"] for turn in turns if turn["seat"] == seat)
        missed = format_count(verdicts["missed_win"], "missed win")
        tally = ", ".join(f"{verdicts[each]} {each}" for each in ("sound", "risky", "losing"))
        cornered = f", {verdicts['cornered']} cornered" if verdicts["cornered"] else ""
        lines.append(f"{narrator.describe_seat(seat)}: {tally}, {missed}{cornered}.")
    if mistakes := [turn for turn in turns if turn["verdict"] not in ("sound", "cornered")]:
        lines += ["", "To ask a bot again, with its name for BOT:"]
        command = f"quatro replay {escape_unprintable(shlex.join(source))}"
        for turn in mistakes:
            note = f"seat {turn['seat']}, {turn['verdict'].replace('_', ' ')}"
            lines.append(f"  {command} --position {turn['before']} --bot BOT  # {note}")
    return join_lines(lines)


def comparison_text(
    game: schemas.Game, chosen: schemas.ReviewedTurn, played: schemas.ReviewedTurn | None
) -> str:
    """Return a position as text, with the turn that a bot chose, the one played and the best."""
    rows = [
        ("", "turn", "risk"),
        ("bot", _format_moves(chosen["steps"]), _format_played_risk(chosen)),
    ]
    rows += [
        ("played", _format_moves(played["steps"]), _format_played_risk(played))
        if played
        else ("played", "no move", "")
    ]
    if best := chosen["best"]:
        rows.append(("best", _format_moves(best["steps"]), _format_risk(best)))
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
            RISK_LEGEND,
        ]
    )


def _format_played_risk(turn: schemas.ReviewedTurn) -> str:
    """Return "wins" if a reviewed turn won, or else its risk as a percentage."""
    won = turn["best"] and turn["best"]["wins"] and turn["verdict"] == "sound"
    return "wins" if won else f"{turn['risk']:.0%}"


def _format_verdict(turn: schemas.ReviewedTurn) -> str:
    """Return a reviewed turn's verdict in words, with the better turn if there was one."""
    best = turn["best"]
    if turn["verdict"] == "cornered":
        return "cornered: no turn had less risk"
    if best is None or turn["verdict"] == "sound":
        return "sound"
    if turn["verdict"] == "missed_win":
        return f"missed a win: {_format_moves(best['steps'])}"
    return f"{turn['verdict']}: {_format_moves(best['steps'])} had {_format_risk(best)}"


def _format_risk(turn: schemas.Turn) -> str:
    """Return "wins" if a possible turn wins, or else its risk as a percentage."""
    return "wins" if turn["wins"] else f"{turn['risk']:.0%}"


def _format_moves(steps: Sequence[schemas.Move]) -> str:
    """Return a turn's moves in words, such as "G1S in column 3, swap 0 and 4"."""
    return ", ".join(map(_format_move, steps))


def _format_move(move: schemas.Move) -> str:
    """Return one move in words, such as "R2 in column 3"."""
    if move["type"] == "place":
        return f"{move['tile']} in column {move['column']}"
    if move["type"] == "swap":
        return f"swap {move['columns'][0]} and {move['columns'][1]}"
    return f"exchange {move['tile']}"
