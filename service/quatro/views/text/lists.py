"""A page of games as text."""

from quatro.views import schemas
from quatro.views.text.game import answers_to, standing_of, time_left, waiting_for
from quatro.views.text.layout import counted, duration, printable
from quatro.views.text.story import Narrator


def game_list(games: list[schemas.Game], now: int, origin: str) -> list[str]:
    lines = []
    for game in games:
        lines += ["", f"Game {game['id']}: {_terms(game)}", f"  {_state(game, now)}"]
        for seat in game["seats"]:
            lines.append(f"  Seat {seat['seat']} ({standing_of(seat)}): {printable(seat['name'])}")
        if game["invited"] and game["you"] is None:
            lines += [f"  {line}" for line in answers_to(game, origin)]
    return lines[1:]


def _terms(game: schemas.Game) -> str:
    options = game["options"]
    seconds, target = options["turn_seconds"], options["target_score"]
    terms = [
        f"{options['players']} seats",
        f"first to {counted(target, 'point')}" if target else counted(options["rounds"], "round"),
        f"{duration(seconds)} a turn" if seconds else "no clock",
        *(["rated"] if game["rated"] else []),
        *(["custom"] if game["custom"] else []),
    ]
    return ", ".join(terms)


def _state(game: schemas.Game, now: int) -> str:
    narrator = Narrator(game["seats"])
    if game["result"]:
        return narrator.verdict(game["result"])
    if game["turn"] is None:
        return waiting_for(game)
    whose = "your turn" if game["legal_moves"] else f"the turn of {narrator.who(game['turn'])}"
    clock = f", with {left} left" if (left := time_left(game, now)) else ""
    return f"In round {game['round']}, it is {whose}{clock}."
