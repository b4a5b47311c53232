"""Recovers the position at one version of a replay, as the seat to move saw it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import orjson

from quatro.model.events import LogEntry
from quatro.model.game import Game
from quatro.model.header import GameOptions
from quatro.replays.verification import ReplayStep, UncheckedJson, report_errors_at, verify
from quatro.rules.moves import SupportsModelDump, as_mapping
from quatro.views import projection


class NoMoveOwed(ValueError):
    """No seat had to move at the version that was asked for."""


@dataclass(kw_only=True, repr=False)
class ReplayPosition:
    """A replayed game, stopped at a version at which `seat` is to move."""

    game: Game  # Play can continue from here, and draws the tiles that the real game would have.
    seat: int
    log: list[LogEntry]  # These are the entries up to this version.
    events: list[UncheckedJson]  # These are the events so far, as the seat saw them.


def position(replay: UncheckedJson | SupportsModelDump, version: int) -> dict[str, Any]:
    """Return a dict of the `game` and all the `events` that the seat to move had at a version.

    Raises BadReplay if the replay does not verify, or ValueError if no move was owed at that
    version.
    """
    document = as_mapping(replay)
    replay_position = position_at(document, verify(document), version)
    result = {
        "game": projection.game_view(replay_position.game, replay_position.seat),
        "events": replay_position.events,
    }
    return dict(orjson.loads(projection.encode_json(result)))


def build_log(replay: UncheckedJson, steps: list[ReplayStep]) -> list[LogEntry]:
    """Return the log entries of a verified replay's steps, numbered with the replay's own versions.

    Those versions also count joins and restarted clocks, which playing the moves again leaves out.
    """
    versions = [0, *(move["version"] for move in replay["moves"])]
    # A game that was called off has one more step, in which no one moves.
    return [step.entry._replace(version=v) for step, v in zip(steps, versions, strict=False)]


def position_at(replay: UncheckedJson, steps: list[ReplayStep], version: int) -> ReplayPosition:
    """Return the position at one version of a replay, given the steps that `verify` returned.

    Raises NoMoveOwed if no seat had to move then, or BadReplay if the events are malformed.
    """
    with report_errors_at("events"):
        owed = _versions_with_a_move_owed(replay) if steps else range(0)
    if version not in owed:
        hint = f"; the nearest is {owed[0 if version < owed[0] else -1]}" if owed else ""
        span = f", and moves were owed from {owed[0]} to {owed[-1]}" if owed else ", or any other"
        raise NoMoveOwed(f"No move was owed at version {version}{hint}{span}")
    with report_errors_at("events"):
        log = [entry for entry in build_log(replay, steps) if entry.version <= version]
        events = [event for event in replay["events"] if event["version"] <= version]
        game = steps[len(log) - 1].game.copy()
        if (seat := game.turn) is None:
            raise ValueError("their versions are out of order")
        _restore_metadata(game, replay, events)
        seen = [_redact_event(event, seat) for event in _with_reasons(events, game)]
        # Some of these values are unverified, so this proves that they can be encoded.
        projection.encode_json([projection.game_view(game, seat), seen])
    return ReplayPosition(game=game, seat=seat, log=log, events=seen)


def _versions_with_a_move_owed(replay: UncheckedJson) -> range:
    """Return the versions from the start of the first round to just before the game's end."""
    start = next(event for event in replay["events"] if event["type"] == "round_started")
    return range(start["version"], replay["events"][-1]["version"])


def _restore_metadata(game: Game, replay: UncheckedJson, events: list[UncheckedJson]) -> None:
    """Copy the id, version, times and header fields from the replay to the replayed game.

    The rules do not decide these, so playing the moves again has left them out. `events` are the
    replay's events up to the position.
    """
    deadline = [event for event in events if event["type"] == "turn_started"][-1]["deadline"]
    game.id, game.version = replay["id"], events[-1]["version"]
    game.updated_at = _parse_timestamp_ms(events[-1]["at"])
    game.deadline = _parse_timestamp_ms(deadline) if deadline else None
    game.header = replace(
        game.header,
        options=GameOptions(**replay["options"]),
        created_at=_parse_timestamp_ms(events[0]["at"]),
        youngest=[replay["opener"]] if replay.get("opener_chosen_by") == "age" else (),
        custom=replay["custom"],
        rated=bool(replay.get("rated")),
        rematch_of=replay.get("rematch_of"),
        tournament=replay.get("tournament"),
    )


def _with_reasons(events: list[UncheckedJson], game: Game) -> list[UncheckedJson]:
    """Return the events with each round's `reason`, which a replay from before 3.0.0 lacks."""
    reasons = (each["reason"] for each in game.rounds)
    return [
        {**event, "reason": next(reasons)} if event["type"] == "round_ended" else event
        for event in events
    ]


def _redact_event(event: UncheckedJson, seat: int) -> UncheckedJson:
    """Return an event as this seat saw it, with any other seat's secret tiles hidden."""
    is_secret = event["type"] in ("drew", "exchanged", "taken") and event["seat"] != seat
    return {**event, "tiles": None} if is_secret else event


def _parse_timestamp_ms(timestamp: object) -> int:
    """Convert an ISO 8601 timestamp to milliseconds since the epoch."""
    return round(1000 * datetime.fromisoformat(str(timestamp)).timestamp())
