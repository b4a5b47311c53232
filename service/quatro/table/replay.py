"""A finished game with every secret in it, and the check that it was played by the rules."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import Any

import orjson

from quatro.refusal import Refusal
from quatro.rules import MAX_ROUNDS, Setup, commitment, parse_move
from quatro.table import view
from quatro.table.events import EVERY_SEAT
from quatro.table.header import Header, Options, Seat
from quatro.table.table import Table
from quatro.table.view import Entry, View

FORMAT = 1


class BadReplay(Exception):
    """`place` is a path into the replay, such as `moves[3]`."""

    def __init__(self, place: str, fault: str) -> None:
        super().__init__(f"{place}: {fault}")
        self.place = place


def build(table: Table, log: list[Entry]) -> View:
    table.check_finished("its replay")
    header, game = table.header, view.game(table, None)
    events = [event for event in view.events(log, EVERY_SEAT) if event["type"] != "rematch"]
    shared = ("id", "custom", "commitment", "options", "seats", "rounds", "result")
    return {
        "format": FORMAT,
        **{name: game[name] for name in shared},
        "seed": header.seed,
        "setup": header.setup and header.setup.to_dict(),
        "opener": header.opener,
        "moves": list(_moves(events)),
        "events": events,
    }


def _moves(events: Iterable[View]) -> Iterator[View]:
    started = False
    for event in events:
        step = {"version": event["version"], "seat": event.get("seat"), "move": None, "left": None}
        match event:
            case {"type": "round_started"}:
                started = True
            case {"type": "placed", "tile": {"code": code}, "column": column}:
                yield {**step, "move": {"type": "place", "tile": code, "column": column}}
            case {"type": "swapped", "columns": columns}:
                yield {**step, "move": {"type": "swap", "columns": columns}}
            case {"type": "exchanged", "tiles": [{"code": code}]}:
                yield {**step, "move": {"type": "exchange", "tile": code}}
            case {"type": "left", "reason": reason} if started:
                yield {**step, "left": reason}


def verify(replay: Any) -> list[tuple[list[View], View]]:
    """Play a replay again. Returns the events of each step with the Game after them."""
    with _Reading("format"):
        _expect("format", replay["format"], FORMAT, "this release reads")
    with _Reading("seed"):
        promised = None if replay["custom"] is True else commitment(replay["seed"])
        _expect("commitment", replay["commitment"], promised, "the seed hashes to")
    if "opener" in replay and replay["opener"] is None:
        return _verify_abandoned(replay)
    table = _start(replay)
    steps = [_step(table)]
    with _Reading("moves"):
        moves = list(replay["moves"])
    for index, step in enumerate(moves):
        with _Reading(f"moves[{index}]"):
            if step["seat"] not in range(len(table.header.seats)) or table.is_out(step["seat"]):
                raise ValueError(f"seat {step['seat']!r:.20} is not in the game")
            if step["move"] is None:
                table.leave(step["seat"], 0, step["left"])
            else:
                table.play(step["seat"], parse_move(step["move"]), 0)
        steps.append(_step(table))
    with _Reading("events"):
        _compare_events(replay["events"], [event for events, _ in steps for event in events])
        _expect("moves", moves, list(_moves(replay["events"])), "the events give")
    if not table.result:
        raise BadReplay("moves", "they stop before the game is over")
    for name in ("rounds", "result", "seats"):
        with _Reading(name):
            _expect(name, replay[name], steps[-1][1][name])
    return steps


def _verify_abandoned(replay: View) -> list[tuple[list[View], View]]:
    with _Reading("result"):
        _expect("result", replay["result"], {"winners": [], "reason": "abandoned"})
        _expect("moves", [*replay["moves"], *replay["rounds"]], [])
        _expect("events", replay["events"][-1]["result"], replay["result"])
    return []


def _start(replay: View) -> Table:
    with _Reading("options"):
        options = Options(**replay["options"])
        if options.players not in (2, 3, 4) or options.rounds not in range(1, MAX_ROUNDS + 1):
            raise ValueError("a game has 2 to 4 players and 1 to 50 rounds")
        if options.scoring not in ("wins", "tiles") or type(options.target_score or 0) is not int:
            raise ValueError("scoring is wins or tiles, and target_score a whole number")
    with _Reading("seats"):
        seats = tuple(Seat(s["name"], bot=s["bot"], player=s["player"]) for s in replay["seats"])
        _expect("seats", len(seats), options.players, "options.players is")
        joined = {e["seat"]: e["name"] for e in replay["events"] if e["type"] == "joined"}
        for number, seat in enumerate(seats):
            _expect(f"seats[{number}].name", seat.name, str(joined[number]), "the events give")
        bots = [None] * (options.players - len(options.bots)) + list(options.bots)
        told = [seat.bot for seat in seats]
        # In a rated game, bots take whichever seats were still empty.
        if sorted(told, key=bool) != bots:
            for number, pair in enumerate(zip(told, bots, strict=True)):
                _expect(f"seats[{number}].bot", *pair, "options.bots gives")
    with _Reading("setup"):
        setup = replay["setup"] and Setup.from_dict(replay["setup"])
        if setup and (len(setup.hands) != options.players or not replay["custom"]):
            raise ValueError("it needs a custom game, and one hand for each seat")
    with _Reading("opener"):
        opener = replay["opener"]
        fixed = 0 if setup and options.first_seat is None else options.first_seat
        if (
            type(opener) is not int
            or opener not in range(options.players)
            or fixed not in (None, opener)
        ):
            raise ValueError(f"seat {opener!r:.20} cannot have opened this game")
        options = replace(options, first_seat=opener, turn_seconds=None)
        return Table.open("", Header(0, options, seats, replay["seed"], setup=setup), 0)


def _step(table: Table) -> tuple[list[View], View]:
    events = view.events([(table.version, 0, table.events)], EVERY_SEAT)
    return [e for e in events if e["type"] != "joined"], view.plain(view.game(table, None))


def _compare_events(told: list[View], played: list[View]) -> None:
    start = next(index for index, event in enumerate(told) if event["type"] == "round_started")
    kept = []
    for _, group in groupby(list(enumerate(told))[start:], lambda pair: pair[1]["version"]):
        version = list(group)
        # A version that only starts a turn is a clock restarted after an outage.
        kept += [] if [event["type"] for _, event in version] == ["turn_started"] else version
    for (index, event), expected in zip_longest(kept, played, fillvalue=(len(told), None)):
        if event is None or not isinstance(expected, dict):
            raise BadReplay(f"events[{index}]", "the events and the moves do not end together")
        for name, value in expected.items():
            if name not in ("version", "at", "deadline"):
                _expect(f"events[{index}].{name}", event.get(name), value)


def _expect(place: str, told: Any, right: Any, source: str = "the rules give") -> None:
    told, right = orjson.loads(orjson.dumps([told, right]))
    if told == right:
        return
    if isinstance(told, list) and isinstance(right, list) and len(told) == len(right):
        for index, pair in enumerate(zip(told, right, strict=True)):
            _expect(f"{place}[{index}]", *pair, source)
        return
    if isinstance(told, dict) and isinstance(right, dict) and told.keys() >= right.keys():
        for name, value in right.items():  # any other field is from a later release
            _expect(f"{place}.{name}", told[name], value, source)
        return
    says, gives = (orjson.dumps(value).decode()[:200] for value in (told, right))
    raise BadReplay(place, f"it says {says}, but {source} {gives}")


class _Reading:
    """Names the place when a replay from anywhere turns out to have the wrong shape."""

    def __init__(self, place: str) -> None:
        self._place = place

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Refusal):
            raise BadReplay(self._place, error.detail) from None
        if isinstance(error, ValueError):
            raise BadReplay(self._place, str(error)) from None
        if isinstance(error, KeyError):
            raise BadReplay(self._place, f"{error!s:.40} is missing") from None
        if isinstance(error, TypeError | AttributeError | IndexError | StopIteration):
            raise BadReplay(self._place, "it does not have the shape of a replay's") from None
