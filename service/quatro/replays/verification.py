"""Checks that a replay, which may come from anywhere, was played by the rules."""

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

UncheckedJson: TypeAlias = Mapping[str, Any]

_VALID_TARGET_SCORES = {None, *range(1, 10_001)}


class ReplayStep(NamedTuple):
    """One step of a replayed game, such as the deal or a move, and the state after that step."""

    events: list[schemas.Event]
    view: schemas.Game  # This is a spectator's view after those events.
    entry: LogEntry
    game: Game


class BadReplay(Exception):
    """A replay is malformed or breaks the rules.

    `place` is the path to the fault in the replay, such as `moves[3]`.
    """

    def __init__(self, place: str, fault: str) -> None:
        super().__init__(f"{place}: {fault}")
        self.place = place


def verify(replay: Any) -> list[ReplayStep]:
    """Play a replay's moves again, check all that it claims, and return the steps of the game.

    Raises BadReplay at the first fault. A game that was abandoned before it began has no steps.
    """
    with report_errors_at("format"):
        _expect("format", replay["format"], FORMAT, "this release reads")
    with report_errors_at("seed"):
        expected_commitment = None if replay["custom"] is True else commitment(replay["seed"])
        _expect("commitment", replay["commitment"], expected_commitment, "the seed hashes to")
    if "opener" in replay and replay["opener"] is None:
        _verify_abandoned(replay)
        return []
    game = _open_game(replay)
    steps = [_snapshot_step(game)]
    with report_errors_at("moves"):
        moves = list(replay["moves"])
    for index, step in enumerate(moves):
        with report_errors_at(f"moves[{index}]"):
            if step["seat"] not in range(len(game.header.seats)) or game.is_out(step["seat"]):
                raise ValueError(f"seat {step['seat']!r:.20} is not in the game")
            if step["move"] is None:
                game.leave(step["seat"], 0, step["left"])
            else:
                game.play(step["seat"], parse_move(step["move"]), 0)
        steps.append(_snapshot_step(game))
    if not game.result and replay.get("result") == {"winners": [], "reason": "abandoned"}:
        # A tournament aborts a game when both its entrants have withdrawn.
        game.abort(0)
        steps.append(_snapshot_step(game))
    with report_errors_at("events"):
        _compare_events(replay["events"], [event for step in steps for event in step.events])
        _expect("moves", moves, list(replay_steps(replay["events"])), "the events give")
    if not game.result:
        raise BadReplay("moves", "they stop before the game is over")
    last: dict[str, Any] = {**steps[-1].view}
    with report_errors_at("rounds"):
        if len(replay["rounds"]) == len(game.rounds):
            last["rounds"] = [*map(_with_reason_if_claimed, game.rounds, replay["rounds"])]
    for name in ("rounds", "result", "seats"):
        with report_errors_at(name):
            _expect(name, replay[name], last[name])
    return steps


def _verify_abandoned(replay: UncheckedJson) -> None:
    """Check the replay of a game that never began, which must have no moves, rounds or winners."""
    with report_errors_at("result"):
        _expect("result", replay["result"], {"winners": [], "reason": "abandoned"})
        _expect("moves", [*replay["moves"], *replay["rounds"]], [])
        _expect("events", replay["events"][-1]["result"], replay["result"])


def _open_game(replay: UncheckedJson) -> Game:
    """Check a replay's seed, options, seats, setup and opener, and return the game as dealt."""
    with report_errors_at("seed"):
        commitment(replay["seed"])  # This checks that even a custom game's seed is text.
    with report_errors_at("options"):
        # An unknown option is refused, because it may change the rules.
        options = GameOptions(**replay["options"])
        if options.players not in (2, 3, 4) or options.rounds not in range(1, MAX_ROUNDS + 1):
            raise ValueError("a game has 2 to 4 players and 1 to 50 rounds")
        if (
            options.scoring not in ("wins", "tiles")
            or options.target_score not in _VALID_TARGET_SCORES
        ):
            raise ValueError("scoring is wins or tiles, and target_score is 1 to 10,000")
    with report_errors_at("seats"):
        seats = tuple(
            Seat(name=s["name"], bot=s["bot"], player=s["player"]) for s in replay["seats"]
        )
        _expect("seats", len(seats), options.players, "options.players is")
        joined = {e["seat"]: e["name"] for e in replay["events"] if e["type"] == "joined"}
        for number, seat in enumerate(seats):
            _expect(f"seats[{number}].name", seat.name, str(joined[number]), "the events give")
        bots = [None] * (options.players - len(options.bots)) + list(options.bots)
        claimed = [seat.bot for seat in seats]
        # In a rated game, bots take whichever seats were still empty.
        if sorted(claimed, key=bool) != bots:
            for number, pair in enumerate(zip(claimed, bots, strict=True)):
                _expect(f"seats[{number}].bot", *pair, "options.bots gives")
    with report_errors_at("setup"):
        setup = replay["setup"] and Setup.from_dict(replay["setup"])
        if setup and (len(setup.hands) != options.players or not replay["custom"]):
            raise ValueError("it needs a custom game, and one hand for each seat")
    with report_errors_at("opener"):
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


def _snapshot_step(game: Game) -> ReplayStep:
    """Return a snapshot of the game's latest change, with its events as every seat saw them."""
    events = projection.event_views([game.last_entry], EVERY_SEAT)
    played = [event for event in events if event["type"] != "joined"]
    view = projection.game_view(game, None)
    return ReplayStep(events=list(played), view=view, entry=game.last_entry, game=game.copy())


def _compare_events(claimed: list[UncheckedJson], played: list[UncheckedJson]) -> None:
    """Raise BadReplay unless the replay's `claimed` events match those of playing it again.

    Versions, times, joins and restarted clocks are not compared.
    """
    start = next(index for index, event in enumerate(claimed) if event["type"] == "round_started")
    kept = []
    for _, group in groupby(list(enumerate(claimed))[start:], lambda pair: pair[1]["version"]):
        version = list(group)
        # A version that only starts a turn is a clock restarted after an outage.
        kept += [] if [event["type"] for _, event in version] == ["turn_started"] else version
    # The rounds that ended before 2.0.0 have no `counted`. Their points are checked all the same.
    counted = [index for index, event in enumerate(played) if event["type"] == "counted"]
    missing = set(counted[::-1][sum(event["type"] == "counted" for event in claimed) :])
    played = [event for index, event in enumerate(played) if index not in missing]
    for (index, event), expected in zip_longest(kept, played, fillvalue=(len(claimed), None)):
        if event is None or not isinstance(expected, dict):
            raise BadReplay(f"events[{index}]", "the events and the moves do not end together")
        if expected["type"] == "round_ended":
            expected = _with_reason_if_claimed(expected, event)
        for name, value in expected.items():
            if name not in ("version", "at", "deadline"):
                _expect(f"events[{index}].{name}", event.get(name), value)


def _with_reason_if_claimed(ending: UncheckedJson, claimed: UncheckedJson) -> dict[str, Any]:
    """Return a round's true result or last event, without `reason` if the claimed one gives none.

    A replay from before 3.0.0 has no reasons, and the SDK loads those of its draws as "unknown".
    """
    is_claimed = claimed.get("reason", "unknown") != "unknown"
    return {name: value for name, value in ending.items() if is_claimed or name != "reason"}


def _expect(place: str, claimed: Any, expected: Any, source: str = "the rules give") -> None:
    """Raise BadReplay unless the `claimed` value equals the `expected` one as JSON.

    The error names the innermost difference under `place`, and `source` says where the expected
    value comes from. A claimed object may have extra fields.
    """
    try:
        claimed, expected = orjson.loads(encode_json([claimed, expected]))
    except orjson.JSONEncodeError:
        raise BadReplay(place, "it has a huge number, broken text or very deep nesting") from None
    if claimed == expected:
        return
    if isinstance(claimed, list) and isinstance(expected, list) and len(claimed) == len(expected):
        for index, pair in enumerate(zip(claimed, expected, strict=True)):
            _expect(f"{place}[{index}]", *pair, source)
        return
    if (
        isinstance(claimed, dict)
        and isinstance(expected, dict)
        and claimed.keys() >= expected.keys()
    ):
        # Any other field comes from a later release, and is ignored.
        for name, value in expected.items():
            _expect(f"{place}.{name}", claimed[name], value, source)
        return
    claimed_json, expected_json = (
        orjson.dumps(value).decode()[:200] for value in (claimed, expected)
    )
    raise BadReplay(place, f"it says {claimed_json}, but {source} {expected_json}")


@contextmanager
def report_errors_at(place: str) -> Iterator[None]:
    """Return a context manager that turns errors from malformed data into BadReplay at `place`."""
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
