"""A job, and its name in its lane: `SUBJECT[/KIND][ OWNER]`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from quatro.jobs.lanes import Lane
from quatro.store import keys
from quatro.store.games import IndexChange


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    lane: Lane

    def __post_init__(self) -> None:
        if self.lane.one_kind and self.name != self.lane.name:
            raise ValueError(f"The lane {self.lane.name} takes no new kind; use another")

    def job(self, subject: str, owner: str = "") -> Job:
        """`subject` starts with a bucket, as a game's id does. `owner` is for thinkers' jobs."""
        if subject[:2] not in keys.BUCKETS or " " in subject or "/" in subject:
            raise ValueError("A job's subject starts with a bucket, and has no space or slash")
        name = subject if self.lane.one_kind else f"{subject}/{self.name}"
        return Job(self.lane, f"{name} {owner}" if self.lane.for_thinkers else name)


class Job(NamedTuple):
    lane: Lane
    name: str

    @property
    def subject(self) -> str:
        return self.name.partition(" ")[0].partition("/")[0]

    @property
    def kind_name(self) -> str:
        return self.name.partition(" ")[0].partition("/")[2] or self.lane.name

    @property
    def owner(self) -> str:
        return self.name.partition(" ")[2]

    def due_at(self, due: int | None) -> IndexChange:
        """For a commit in the same bucket. None removes the job."""
        return IndexChange(
            key=keys.jobs(self.name[:2], self.lane.name),
            member=self.name,
            change="remove" if due is None else due,
            announce_on=keys.jobs_channel(self.lane.name) if self.lane.for_thinkers else "",
        )
