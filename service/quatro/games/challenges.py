"""Games whose seats are reserved for players who were invited by name."""

from collections.abc import Sequence

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games.lists import SEATING_MILLISECONDS
from quatro.games.repository import GameRepository
from quatro.model import Table
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.players.registry import Registry
from quatro.store import lobby
from quatro.store.game_sets import Cap, GameSet
from quatro.store.paging import Page, take_page

MOST_CHALLENGES = 20
MOST_INVITATIONS = 50
MOST_UNACCEPTED = 10  # invitations of one name by one host, in an hour
HOUR = 3_600_000
RETRY_SECONDS = 120  # over a minute, so that the SDK does not sit through its retries


def invitees_named(players: Registry, host: Caller, names: Sequence[str]) -> list[str]:
    if not host.player:
        detail = "Only a registered player can invite; send your player's token, or share the id"
        raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "no_player"})
    found = players.invitees(names)
    if twice := [name for name in found if [host.player, *found].count(name) > 1]:
        raise Refusal.of_fields({"invite": [f"{twice[0]} would have two seats; leave it out."]})
    return found


def reserve(games: GameRepository, players: Registry, table: Table) -> None:
    """Called before the game is created, so that no crash can hide it from its invitees."""
    now = table.header.created_at
    caps = _caps(players, table)
    while caps and (full := players.store.add_to_all(list(caps), table.id, now)):
        if full.milliseconds or not _prune(games, full.games, caps[full]):
            raise _too_many(full, caps[full])


def release(players: Registry, table: Table) -> None:
    """The game was not created after all."""
    for cap in _caps(players, table):
        cap.games.forget([table.id], created_by=table.header.created_at)


def note_acceptance(players: Registry, table: Table, caller: Caller) -> None:
    if table.header.host and caller.player:
        players.store.set_of("asked", table.header.host, caller.player).clear()


def decline(games: GameRepository, caller: Caller, attempt: Attempt, game_id: str) -> Table:
    def say_no(table: Table, now: int) -> int:
        table.decline_invitation(caller.player or "", now)
        return 0

    return games.change(game_id, say_no, attempt).table


def invitations(
    games: GameRepository, players: Registry, name: str, *, limit: int, cursor: str | None
) -> Page[Table]:
    def load(places: list[str]) -> list[Table | None]:
        found = games.find([*map(lobby.game_at, places)])
        return [t if isinstance(t, Table) and name in t.awaited else None for t in found]

    places = players.store.set_of("invitations", name).newest_first(cursor, step=limit + 1)
    return take_page(places, load, limit)


def _caps(players: Registry, table: Table) -> dict[Cap, str | None]:
    """Each with the invitee that it is about."""
    host, set_of = table.header.host, players.store.set_of
    if not host:
        return {}
    caps: dict[Cap, str | None] = {Cap(set_of("challenges", host), MOST_CHALLENGES): None}
    for name in table.header.invited:
        caps[Cap(set_of("asked", host, name), MOST_UNACCEPTED, HOUR)] = name
        caps[Cap(set_of("invitations", name), MOST_INVITATIONS)] = name
    return caps


def _prune(games: GameRepository, listed: GameSet, invitee: str | None) -> bool:
    """The workers take a game out a moment after it stops waiting. True if this found any."""
    now, ended = games.clock.now(), []
    places = list(listed.newest_first(None, step=100))
    for place, table in zip(places, games.find([*map(lobby.game_at, places)]), strict=True):
        if isinstance(table, Table):
            is_open = invitee in table.awaited if invitee else bool(table.awaited)
        else:
            is_open = table is None and place > lobby.place(now - SEATING_MILLISECONDS, "")
        if not is_open:
            ended.append(lobby.game_at(place))
    listed.forget(ended, created_by=now + SEATING_MILLISECONDS)
    return bool(ended)


def _too_many(cap: Cap, invitee: str | None) -> Refusal:
    params = ProblemParams(requests=cap.most)
    if invitee is None:
        params["limit"] = "challenges"
        detail = f"You have {cap.most} open challenges; leave one, or wait for an answer"
    elif cap.milliseconds:
        params |= {"limit": "unaccepted", "name": invitee, "seconds": cap.milliseconds // 1000}
        detail = f"You have invited {invitee} {cap.most} times in an hour, and none was accepted"
    else:
        params |= {"limit": "invitations", "name": invitee}
        detail = f"{invitee} has {cap.most} open invitations; try again later"
    return Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=RETRY_SECONDS)
