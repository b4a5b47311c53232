"""The spec's example answers, played out by the real rules so that they cannot drift."""

from quatro.api.endpoint import Endpoint
from quatro.rules import Setup, parse_move
from quatro.table import Options, Roster, Seat, Table, view

_NOW = 1_798_200_000_000
_HANDS = {"place": ["R2", "G1S", "B4P"], "swap": ["G1S", "R2", "B4P"], "exchange": ["R2", "R0"]}
_NO_RED = [["G1"], ["B3"], ["Y3"], ["G4"], ["B5"], ["Y1"], ["G3"]]


def answer_to(endpoint: Endpoint) -> view.View | None:
    group, _, kind = endpoint.name.partition(".")
    if group != "moves" or not endpoint.example:
        return None
    board = _NO_RED if kind == "exchange" else None
    setup = Setup.from_dict({"hands": [_HANDS[kind], ["Y5", "B0", "G2"]], "board": board})
    roster = Roster(_NOW, Options(), (Seat("Ada"), Seat("Bo")), "example", setup=setup, custom=True)
    table = Table.open("1f6c0d9a4be27738a51c90e4d2", roster, _NOW)
    if kind == "swap":
        table.play(0, parse_move({"type": "place", "tile": "G1S", "column": 1}), _NOW)
    table.play(0, parse_move({"type": kind, **endpoint.example}), _NOW)
    return view.plain(view.game(table, 0, "your-stream-key"))
