"""A replay at a version, as the seat to move saw it then."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import orjson

from quatro.model.events import LogEntry
from quatro.model.game import Game
from quatro.model.header import GameOptions
from quatro.replays.verification import Step, Unchecked, reading, verify
from quatro.rules.moves import SupportsModelDump, as_mapping
from quatro.views import projection


class NoMoveOwed(ValueError):
    pass


@dataclass(kw_only=True, repr=False)
class Moment:
    game: Game  # it can be played on, and draws the game's own tiles
    seat: int
    log: list[LogEntry]  # of the moves so far
    events: list[Unchecked]  # so far, as the seat saw them


def position(replay: Unchecked | SupportsModelDump, version: int) -> dict[str, Any]:
    """The `game` and all the `events` that the seat to move had at that version.

    Raises BadReplay, or ValueError if no move was owed then.
    """
    document = as_mapping(replay)
    moment = moment_at(document, verify(document), version)
    shown = {"game": projection.game_view(moment.game, moment.seat), "events": moment.events}
    return dict(orjson.loads(projection.encode_json(shown)))


def log_of(replay: Unchecked, steps: list[Step]) -> list[LogEntry]:
    """With the replay's own versions, which also count joins and restarted clocks."""
    versions = [0, *(move["version"] for move in replay["moves"])]
    # A game that was called off has one more step, in which no one moves.
    return [step.entry._replace(version=v) for step, v in zip(steps, versions, strict=False)]


def moment_at(replay: Unchecked, steps: list[Step], version: int) -> Moment:
    with reading("events"):
        owed = _versions_with_a_move_owed(replay) if steps else range(0)
    if version not in owed:
        hint = f"; the nearest is {owed[0 if version < owed[0] else -1]}" if owed else ""
        span = f", and moves were owed from {owed[0]} to {owed[-1]}" if owed else ", or any other"
        raise NoMoveOwed(f"No move was owed at version {version}{hint}{span}")
    with reading("events"):
        log = [entry for entry in log_of(replay, steps) if entry.version <= version]
        events = [event for event in replay["events"] if event["version"] <= version]
        game = steps[len(log) - 1].game.copy()
        if (seat := game.turn) is None:
            raise ValueError("their versions are out of order")
        _restore(game, replay, events)
        seen = [_seen_by(event, seat) for event in events]
        projection.encode_json([projection.game_view(game, seat), seen])  # some of it is unchecked
    return Moment(game=game, seat=seat, log=log, events=seen)


def _versions_with_a_move_owed(replay: Unchecked) -> range:
    start = next(event for event in replay["events"] if event["type"] == "round_started")
    return range(start["version"], replay["events"][-1]["version"])


def _restore(game: Game, replay: Unchecked, events: list[Unchecked]) -> None:
    """What the rules do not decide, and so playing the moves again has left out."""
    deadline = [event for event in events if event["type"] == "turn_started"][-1]["deadline"]
    game.id, game.version = replay["id"], events[-1]["version"]
    game.updated_at = _milliseconds(events[-1]["at"])
    game.deadline = _milliseconds(deadline) if deadline else None
    game.header = replace(
        game.header,
        options=GameOptions(**replay["options"]),
        created_at=_milliseconds(events[0]["at"]),
        youngest=[replay["opener"]] if replay.get("opener_chosen_by") == "age" else (),
        custom=replay["custom"],
        rated=bool(replay.get("rated")),
        rematch_of=replay.get("rematch_of"),
        tournament=replay.get("tournament"),
    )


def _seen_by(event: Unchecked, seat: int) -> Unchecked:
    is_secret = event["type"] in ("drew", "exchanged", "taken") and event["seat"] != seat
    return {**event, "tiles": None} if is_secret else event


def _milliseconds(timestamp: object) -> int:
    return round(1000 * datetime.fromisoformat(str(timestamp)).timestamp())
