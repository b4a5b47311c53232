"""Every lane. Each has threads or processes of its own, so that none queues behind another."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, eq=False)
class Lane:
    name: str
    look_seconds: float  # between looks for due jobs, while there are none
    lease_milliseconds: int
    # Thinkers take its jobs as soon as they are announced, and their owners in turn.
    for_thinkers: bool = False
    # Release 1.0 takes every job here for the kind that has the lane's name, and drops the others.
    one_kind: bool = False


CLOCKS = Lane(name="clocks", look_seconds=0.15, lease_milliseconds=2000, one_kind=True)
BOTS = Lane(name="bots", look_seconds=1, lease_milliseconds=3000, for_thinkers=True, one_kind=True)
CHORES = Lane(name="chores", look_seconds=0.4, lease_milliseconds=2000, one_kind=True)
TASKS = Lane(name="tasks", look_seconds=0.4, lease_milliseconds=2000)
SWEEPS = Lane(name="sweeps", look_seconds=2, lease_milliseconds=5000)
TOURNAMENTS = Lane(name="tournaments", look_seconds=0.25, lease_milliseconds=5000)

LANES = (CLOCKS, BOTS, CHORES, TASKS, SWEEPS, TOURNAMENTS)
