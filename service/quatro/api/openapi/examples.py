"""The spec's example answers. Games are played out by the real rules, so that they cannot drift."""

import orjson

from quatro.api.http import problems
from quatro.api.http.endpoint import Endpoint
from quatro.games.repository import no_such_game
from quatro.refusal import Refusal
from quatro.rules import Setup, parse_move
from quatro.table import Header, Options, Seat, Table, view

_NOW = 1_798_200_000_000
_HANDS = {"place": ["R2", "G1S", "B4P"], "swap": ["G1S", "R2", "B4P"], "exchange": ["R2", "R0"]}
_NO_RED = [["G1"], ["B3"], ["Y3"], ["G4"], ["B5"], ["Y1"], ["G3"]]

_REFUSALS = (
    Refusal("malformed_body", "The body must be a JSON object, not a list"),
    Refusal("unauthorized", "Send the token as `Authorization: Bearer TOKEN`"),
    no_such_game(),
    Refusal("too_slow", "Send the whole body within 5 seconds"),
    Refusal("no_match", "R2 would touch G1 in column 1 and does not match it; it fits column 3"),
    Refusal("must_place", "You may only exchange when no tile can be placed, and R2 fits column 3"),
    Refusal("wrong_phase", "A swap only follows a swap tile; place a tile instead"),
    Refusal("game_full", "Every seat is taken; watch this game, or create another"),
    Refusal("not_finished", "The game is still playing; its replay comes after"),
    Refusal("game_over", "The game is over; get its replay, or ask for a rematch"),
    Refusal("already_started", "Your game has started; play it, or leave it"),
    Refusal("name_taken", "ada is taken, in some letter case; choose another name"),
    Refusal("too_large", "A body may have at most 65536 bytes"),
    Refusal.of_fields({"formt": ["Unknown field; did you mean `format`?"]}),
    Refusal("rate_limited", "Your address is over a limit; try again in 2 s"),
    Refusal("unavailable", "This server is stopping; try again"),
)


def problem_among(codes: list[str]) -> object:
    return orjson.loads(problems.as_json(next(r for r in _REFUSALS if r.code in codes)))


def answer_to(endpoint: Endpoint) -> view.View | None:
    group, _, kind = endpoint.name.partition(".")
    if group != "moves" or not endpoint.example:
        return None
    board = _NO_RED if kind == "exchange" else None
    setup = Setup.from_dict({"hands": [_HANDS[kind], ["Y5", "B0", "G2"]], "board": board})
    header = Header(_NOW, Options(), (Seat("Ada"), Seat("Bo")), "example", setup=setup, custom=True)
    table = Table.open("1f6c0d9a4be27738a51c90e4d2", header, _NOW)
    if kind == "swap":
        table.play(0, parse_move({"type": "place", "tile": "G1S", "column": 1}), _NOW)
    table.play(0, parse_move({"type": kind, **endpoint.example}), _NOW)
    return view.plain(view.game(table, 0, "your-stream-key"))
