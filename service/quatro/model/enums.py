"""The fixed sets of names that are both stored and shown."""

from typing import Literal, TypeAlias

Outcome: TypeAlias = Literal["win", "draw", "loss", "aborted"]

NoticeType: TypeAlias = Literal[
    "invited",
    "invitation_ended",
    "game_started",
    "game_finished",
    "tournament_invited",
    "tournament_finished",
]

System: TypeAlias = Literal["round_robin", "swiss"]

TournamentStatus: TypeAlias = Literal["open", "playing", "finished", "cancelled"]

Decider: TypeAlias = Literal["points", "sonneborn_berger", "buchholz", "head_to_head"]

Stall: TypeAlias = Literal["storage_full", "rate_limited"]
