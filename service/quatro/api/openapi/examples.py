"""The spec's example answers. Games are played out by the real rules, so that they cannot drift."""

import orjson

from quatro.api.http import problems
from quatro.api.http.resource import Endpoint
from quatro.errors import Code, Refusal
from quatro.model import Header, Options, Seat, Table
from quatro.rules import Setup, parse_move
from quatro.views import projection
from quatro.views.projection import encode

_NOW = 1_798_200_000_000
_HANDS = {"place": ["R2", "G1S", "B4P"], "swap": ["G1S", "R2", "B4P"], "exchange": ["R2", "R0"]}
_NO_RED = [["G1"], ["B3"], ["Y3"], ["G4"], ["B5"], ["Y1"], ["G3"]]


def problem(code: Code) -> problems.Problem:
    field, _, fault = code.example.partition(": ")
    errors = {field: [fault]} if code is Code.INVALID_REQUEST else None
    return problems.problem_of(Refusal(code, code.example, params=code.params, errors=errors))


def answer_to(endpoint: Endpoint) -> object:
    group, _, kind = endpoint.name.partition(".")
    if group != "moves" or not endpoint.example:
        return None
    board = _NO_RED if kind == "exchange" else None
    header = Header(
        created_at=_NOW,
        options=Options(),
        seats=(Seat(name="Ada"), Seat(name="Bo")),
        seed="example",
        setup=Setup.from_dict({"hands": [_HANDS[kind], ["Y5", "B0", "G2"]], "board": board}),
        custom=True,
    )
    table = Table.open("1f6c0d9a4be27738a51c90e4d2", header, _NOW)
    if kind == "swap":
        table.play(0, parse_move({"type": "place", "tile": "G1S", "column": 1}), _NOW)
    table.play(0, parse_move({"type": kind, **endpoint.example}), _NOW)
    return orjson.loads(encode(projection.game(table, 0, stream_key="your-stream-key")))
