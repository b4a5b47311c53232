"""The check that a replay, which may come from anywhere, was played by the rules."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import Any, NamedTuple, TypeAlias

import orjson

from quatro.errors import Refusal
from quatro.model.events import LogEntry
from quatro.model.game import Game
from quatro.model.header import GameHeader, GameOptions, Seat
from quatro.rules import MAX_ROUNDS, Setup, commitment, parse_move
from quatro.views import projection, schemas
from quatro.views.projection import EVERY_SEAT, encode_json
from quatro.views.replay import FORMAT, replay_steps

Unchecked: TypeAlias = Mapping[str, Any]

_TARGETS = {None, *range(1, 10_001)}


class Step(NamedTuple):
    events: list[schemas.Event]
    view: schemas.Game  # after them
    entry: LogEntry
    game: Game


class BadReplay(Exception):
    """`place` is a path into the replay, such as `moves[3]`."""

    def __init__(self, place: str, fault: str) -> None:
        super().__init__(f"{place}: {fault}")
        self.place = place


def verify(replay: Any) -> list[Step]:
    """Play a replay again. Returns the events of each step with the Game after them."""
    with reading("format"):
        _expect("format", replay["format"], FORMAT, "this release reads")
    with reading("seed"):
        promised = None if replay["custom"] is True else commitment(replay["seed"])
        _expect("commitment", replay["commitment"], promised, "the seed hashes to")
    if "opener" in replay and replay["opener"] is None:
        return _verify_abandoned(replay)
    game = _start(replay)
    steps = [_step(game)]
    with reading("moves"):
        moves = list(replay["moves"])
    for index, step in enumerate(moves):
        with reading(f"moves[{index}]"):
            if step["seat"] not in range(len(game.header.seats)) or game.is_out(step["seat"]):
                raise ValueError(f"seat {step['seat']!r:.20} is not in the game")
            if step["move"] is None:
                game.leave(step["seat"], 0, step["left"])
            else:
                game.play(step["seat"], parse_move(step["move"]), 0)
        steps.append(_step(game))
    if not game.result and replay.get("result") == {"winners": [], "reason": "abandoned"}:
        game.abort(0)  # as a tournament does when both entrants have withdrawn
        steps.append(_step(game))
    with reading("events"):
        _compare_events(replay["events"], [event for step in steps for event in step.events])
        _expect("moves", moves, list(replay_steps(replay["events"])), "the events give")
    if not game.result:
        raise BadReplay("moves", "they stop before the game is over")
    last: Unchecked = steps[-1].view
    for name in ("rounds", "result", "seats"):
        with reading(name):
            _expect(name, replay[name], last[name])
    return steps


def _verify_abandoned(replay: Unchecked) -> list[Step]:
    with reading("result"):
        _expect("result", replay["result"], {"winners": [], "reason": "abandoned"})
        _expect("moves", [*replay["moves"], *replay["rounds"]], [])
        _expect("events", replay["events"][-1]["result"], replay["result"])
    return []


def _start(replay: Unchecked) -> Game:
    with reading("seed"):
        commitment(replay["seed"])  # a custom game's seed must be text as well
    with reading("options"):
        options = GameOptions(**replay["options"])  # one that we do not know may be a rule
        if options.players not in (2, 3, 4) or options.rounds not in range(1, MAX_ROUNDS + 1):
            raise ValueError("a game has 2 to 4 players and 1 to 50 rounds")
        if options.scoring not in ("wins", "tiles") or options.target_score not in _TARGETS:
            raise ValueError("scoring is wins or tiles, and target_score is 1 to 10,000")
    with reading("seats"):
        seats = tuple(
            Seat(name=s["name"], bot=s["bot"], player=s["player"]) for s in replay["seats"]
        )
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
    with reading("setup"):
        setup = replay["setup"] and Setup.from_dict(replay["setup"])
        if setup and (len(setup.hands) != options.players or not replay["custom"]):
            raise ValueError("it needs a custom game, and one hand for each seat")
    with reading("opener"):
        opener = replay["opener"]
        fixed = 0 if setup and options.first_seat is None else options.first_seat
        if (
            type(opener) is not int
            or opener not in range(options.players)
            or fixed not in (None, opener)
        ):
            raise ValueError(f"seat {opener!r:.20} cannot have opened this game")
        options = replace(options, first_seat=opener, turn_seconds=None)
        header = GameHeader(options=options, seats=seats, seed=replay["seed"], setup=setup)
        return Game.open("", header, now=0)


def _step(game: Game) -> Step:
    events = projection.event_views([game.last_entry], EVERY_SEAT)
    played = [event for event in events if event["type"] != "joined"]
    view = projection.game_view(game, None)
    return Step(events=list(played), view=view, entry=game.last_entry, game=game.copy())


def _compare_events(told: list[Unchecked], played: list[Unchecked]) -> None:
    start = next(index for index, event in enumerate(told) if event["type"] == "round_started")
    kept = []
    for _, group in groupby(list(enumerate(told))[start:], lambda pair: pair[1]["version"]):
        version = list(group)
        # A version that only starts a turn is a clock restarted after an outage.
        kept += [] if [event["type"] for _, event in version] == ["turn_started"] else version
    # The rounds that ended before 2.0.0 have no `counted`. Their points are checked all the same.
    counted = [index for index, event in enumerate(played) if event["type"] == "counted"]
    untold = set(counted[::-1][sum(event["type"] == "counted" for event in told) :])
    played = [event for index, event in enumerate(played) if index not in untold]
    for (index, event), expected in zip_longest(kept, played, fillvalue=(len(told), None)):
        if event is None or not isinstance(expected, dict):
            raise BadReplay(f"events[{index}]", "the events and the moves do not end together")
        for name, value in expected.items():
            if name not in ("version", "at", "deadline"):
                _expect(f"events[{index}].{name}", event.get(name), value)


def _expect(place: str, told: Any, right: Any, source: str = "the rules give") -> None:
    try:
        told, right = orjson.loads(encode_json([told, right]))
    except orjson.JSONEncodeError:
        raise BadReplay(place, "it has a huge number, broken text or very deep nesting") from None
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


@contextmanager
def reading(place: str) -> Iterator[None]:
    """Names the place when a replay from anywhere turns out to have the wrong shape."""
    try:
        yield
    except Refusal as refusal:
        raise BadReplay(place, refusal.detail) from None
    except ValueError as error:
        raise BadReplay(place, str(error)) from None
    except KeyError as error:
        raise BadReplay(place, f"{error!s:.40} is missing") from None
    except RecursionError:
        raise BadReplay(place, "it is nested too deeply") from None
    except (TypeError, AttributeError, IndexError, StopIteration):
        raise BadReplay(place, "it does not have the shape of a replay's") from None
