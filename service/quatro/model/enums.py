"""The fixed sets of names that are both stored and shown. The aliases name the spec's enums."""

from typing import Literal, TypeAlias

# How a game ended for one player.
Outcome: TypeAlias = Literal["win", "draw", "loss", "aborted"]

NoticeType: TypeAlias = Literal[
    "invited",
    "invitation_ended",
    "game_started",
    "game_finished",
    "rematch_offered",
    "tournament_invited",
    "tournament_finished",
    "tournament_removed",
]

# How a tournament pairs its entrants.
System: TypeAlias = Literal["round_robin", "swiss"]

TournamentStatus: TypeAlias = Literal["open", "playing", "finished", "cancelled"]

# What decided a tournament's first place.
Decider: TypeAlias = Literal["points", "sonneborn_berger", "buchholz", "head_to_head"]

# Why a tournament's next games cannot be created yet.
Stall: TypeAlias = Literal["storage_full", "rate_limited"]
