"""A challenge is a game whose seats are reserved for players who were invited by name.

This module lists and declines challenges, and caps how many a player can send or receive.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games.lists import MAX_CREATION_LAG_MS
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.store import lobby
from quatro.store.clock import HOUR_MS
from quatro.store.game_sets import Cap, GameSet
from quatro.store.paging import ListPage, take_page

MAX_OPEN_CHALLENGES = 20
MAX_OPEN_INVITATIONS = 50
MAX_UNACCEPTED_PER_HOUR = 10  # This counts one host's invitations to one player.
# These two stop one address from filling a player's invitations and Notices under many names.
MAX_OPEN_FROM_ADDRESS, MAX_UNACCEPTED_FROM_ADDRESS = 25, 50
RETRY_AFTER_SECONDS = 120  # The SDK sits through its retries unless this is over a minute.


class CapReason(NamedTuple):
    """Says what a cap limits and whose invitations it counts, in order to word its refusal."""

    limit: Literal["challenges", "unaccepted", "invitations"]
    invitee: str = ""
    is_by_address: bool = False


def resolve_invitees(players: PlayerRegistry, host: Caller, names: Sequence[str]) -> list[str]:
    """Return the invited players' names, in the letter case that they were registered with.

    Raises a Refusal if the host is a guest, a name is not a player's, or anyone would get two
    seats.
    """
    if not host.player:
        detail = "Only a registered player can invite; send your player's token, or share the id"
        raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "no_player"})
    invitees = players.resolve_invitees(names)
    if repeated := [name for name in invitees if [host.player, *invitees].count(name) > 1]:
        raise Refusal.for_invalid_fields(
            {"invite": [f"{repeated[0]} would have two seats; leave it out."]}
        )
    return invitees


def reserve_invitations(games: GameRepository, players: PlayerRegistry, game: Game) -> None:
    """Add a new challenge to its host's and invitees' lists, or raise a Refusal if one is full.

    Call this before the game is created, so that no crash can hide the game from its invitees. It
    does nothing for a game that is not a challenge.
    """
    now = game.header.created_at
    caps = _caps_for_challenge(players, game)
    while caps and (full_cap := players.store.add_within_caps(list(caps), game.id, now)):
        if full_cap.window_ms or not _prune_ended(games, full_cap.games, caps[full_cap].invitee):
            raise _cap_refusal(full_cap, caps[full_cap])


def count_invitations(
    players: PlayerRegistry, names: Sequence[str], client: str, *, tournament_id: str, now: int
) -> None:
    """Count a tournament's invitations against its address's hourly cap for each invitee.

    The address's challenges share that cap. Raises a Refusal if the cap is reached.
    """
    caps = dict(_hourly_address_cap(players, address_as_name(client), name) for name in names)
    if caps and (full_cap := players.store.add_within_caps(list(caps), tournament_id, now)):
        raise _cap_refusal(full_cap, caps[full_cap])


def release_invitations(players: PlayerRegistry, game: Game) -> None:
    """Undo `reserve_invitations`, for a game that was not created after all."""
    for cap in _caps_for_challenge(players, game):
        cap.games.remove([game.id], created_until=game.header.created_at)


def note_acceptance(players: PlayerRegistry, game: Game, caller: Caller) -> None:
    """Reset the hourly counts of unaccepted invitations, because the caller has accepted one.

    The counts are of invitations to the caller, from the game's host and from the host's address.
    """
    if game.header.host and caller.player:
        for inviter in (game.header.host, address_as_name(game.header.client)):
            players.store.game_set("asked", inviter, caller.player).clear()


def address_as_name(client: str) -> str:
    """Return an IP address in a form that can stand in a key in place of a player's name.

    The two cannot clash, because no name contains an @.
    """
    return f"@{client}"


def decline(games: GameRepository, caller: Caller, attempt: Attempt, game_id: str) -> Game:
    """Decline the caller's invitation, which abandons the game, and return the game."""

    def decline_invitation(game: Game, now: int) -> int:
        game.decline_invitation(caller.player or "", now)
        return 0

    return games.change(game_id, decline_invitation, attempt).game


def list_invitations(
    games: GameRepository, players: PlayerRegistry, name: str, *, limit: int, cursor: str | None
) -> ListPage[Game]:
    """Return a page of the games whose invitation this player can still accept, newest first."""

    def load(sort_keys: list[str]) -> list[Game | None]:
        found = games.get_many([*map(lobby.id_from_sort_key, sort_keys)])
        return [
            game if isinstance(game, Game) and name in game.pending_invitees else None
            for game in found
        ]

    sort_keys = players.store.game_set("invitations", name).newest_first(
        cursor, batch_size=limit + 1
    )
    return take_page(sort_keys, load, limit)


def _caps_for_challenge(players: PlayerRegistry, game: Game) -> dict[Cap, CapReason]:
    """Return every cap that a challenge counts against, each with its reason.

    A game that is not a challenge has no caps.
    """
    host, game_set = game.header.host, players.store.game_set
    if not host:
        return {}
    caps = {Cap(game_set("challenges", host), MAX_OPEN_CHALLENGES): CapReason("challenges")}
    address = address_as_name(game.header.client)
    for name in game.header.invited:
        caps[Cap(game_set("asked", host, name), MAX_UNACCEPTED_PER_HOUR, HOUR_MS)] = CapReason(
            "unaccepted", name
        )
        caps.update([_hourly_address_cap(players, address, name)])
        caps[Cap(game_set("invitations", name), MAX_OPEN_INVITATIONS)] = CapReason(
            "invitations", name
        )
        from_address = Cap(game_set("invitations", name, address), MAX_OPEN_FROM_ADDRESS)
        caps[from_address] = CapReason("invitations", name, is_by_address=True)
    return caps


def _hourly_address_cap(players: PlayerRegistry, address: str, name: str) -> tuple[Cap, CapReason]:
    """Return the cap on one address's unaccepted invitations to one player, and its reason."""
    asked = players.store.game_set("asked", address, name)
    reason = CapReason("unaccepted", name, is_by_address=True)
    return Cap(asked, MAX_UNACCEPTED_FROM_ADDRESS, HOUR_MS), reason


def _prune_ended(games: GameRepository, game_set: GameSet, invitee: str) -> bool:
    """Remove the challenges that are no longer open from a set, and return True if there were any.

    Job workers remove a challenge only a moment after it stops waiting, so a full set may still
    have room. If `invitee` is given, a challenge is open only while that player can accept it.
    """
    now, ended = games.clock.now(), []
    sort_keys = list(game_set.newest_first(None, batch_size=100))
    for sort_key, game in zip(
        sort_keys, games.get_many([*map(lobby.id_from_sort_key, sort_keys)]), strict=True
    ):
        if isinstance(game, Game):
            is_open = invitee in game.pending_invitees if invitee else bool(game.pending_invitees)
        else:
            is_open = game is None and sort_key > lobby.sort_key(now - MAX_CREATION_LAG_MS, "")
        if not is_open:
            ended.append(lobby.id_from_sort_key(sort_key))
    game_set.remove(ended, created_until=now + MAX_CREATION_LAG_MS)
    return bool(ended)


def _cap_refusal(cap: Cap, reason: CapReason) -> Refusal:
    """Return the `rate_limited` Refusal that explains which cap has been reached."""
    params = ProblemParams(limit=reason.limit, requests=cap.max_size)
    if reason.limit == "challenges":
        detail = f"You have {cap.max_size} open challenges; leave one, or wait for an answer"
    elif reason.limit == "unaccepted":
        params |= {"name": reason.invitee, "seconds": cap.window_ms // 1000}
        who = "Your address has" if reason.is_by_address else "You have"
        detail = (
            f"{who} invited {reason.invitee} {cap.max_size} times in an hour, and none was accepted"
        )
    else:
        params["name"] = reason.invitee
        whose = " from your address" if reason.is_by_address else ""
        detail = f"{reason.invitee} has {cap.max_size} open invitations{whose}; try again later"
    return Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=RETRY_AFTER_SECONDS)
