"""Games whose seats are reserved for players who were invited by name."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games.lists import SEATING_MILLISECONDS
from quatro.games.repository import GameRepository
from quatro.model import Table
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.players.registry import Registry
from quatro.store import lobby
from quatro.store.clock import HOUR
from quatro.store.game_sets import Cap, GameSet
from quatro.store.paging import Page, take_page

MOST_CHALLENGES = 20
MOST_INVITATIONS = 50
MOST_UNACCEPTED = 10  # invitations of one name by one host, in an hour
# What one address may take of a player's invitations and Notices, under whatever names.
MOST_FROM_AN_ADDRESS, MOST_UNACCEPTED_FROM_AN_ADDRESS = 25, 50
RETRY_SECONDS = 120  # over a minute, so that the SDK does not sit through its retries


class Rule(NamedTuple):
    """What a cap is about."""

    limit: Literal["challenges", "unaccepted", "invitations"]
    invitee: str = ""
    is_by_address: bool = False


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
        if full.milliseconds or not _prune(games, full.games, caps[full].invitee):
            raise _too_many(full, caps[full])


def count_invitations(
    players: Registry, names: Sequence[str], client: str, *, to: str, now: int
) -> None:
    """For a tournament's, which share an address's hourly cap with its challenges."""
    caps = dict(_hourly_cap(players, address_of(client), name) for name in names)
    if caps and (full := players.store.add_to_all(list(caps), to, now)):
        raise _too_many(full, caps[full])


def release(players: Registry, table: Table) -> None:
    """The game was not created after all."""
    for cap in _caps(players, table):
        cap.games.forget([table.id], created_by=table.header.created_at)


def note_acceptance(players: Registry, table: Table, caller: Caller) -> None:
    if table.header.host and caller.player:
        for asker in (table.header.host, address_of(table.header.client)):
            players.store.set_of("asked", asker, caller.player).clear()


def address_of(client: str) -> str:
    """To stand in a key where a name would. No name has an @."""
    return f"@{client}"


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


def _caps(players: Registry, table: Table) -> dict[Cap, Rule]:
    host, set_of = table.header.host, players.store.set_of
    if not host:
        return {}
    caps = {Cap(set_of("challenges", host), MOST_CHALLENGES): Rule("challenges")}
    address = address_of(table.header.client)
    for name in table.header.invited:
        caps[Cap(set_of("asked", host, name), MOST_UNACCEPTED, HOUR)] = Rule("unaccepted", name)
        caps.update([_hourly_cap(players, address, name)])
        caps[Cap(set_of("invitations", name), MOST_INVITATIONS)] = Rule("invitations", name)
        from_there = Cap(set_of("invitations", name, address), MOST_FROM_AN_ADDRESS)
        caps[from_there] = Rule("invitations", name, is_by_address=True)
    return caps


def _hourly_cap(players: Registry, address: str, name: str) -> tuple[Cap, Rule]:
    asked = players.store.set_of("asked", address, name)
    rule = Rule("unaccepted", name, is_by_address=True)
    return Cap(asked, MOST_UNACCEPTED_FROM_AN_ADDRESS, HOUR), rule


def _prune(games: GameRepository, listed: GameSet, invitee: str) -> bool:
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


def _too_many(cap: Cap, rule: Rule) -> Refusal:
    params = ProblemParams(limit=rule.limit, requests=cap.most)
    if rule.limit == "challenges":
        detail = f"You have {cap.most} open challenges; leave one, or wait for an answer"
    elif rule.limit == "unaccepted":
        params |= {"name": rule.invitee, "seconds": cap.milliseconds // 1000}
        who = "Your address has" if rule.is_by_address else "You have"
        detail = f"{who} invited {rule.invitee} {cap.most} times in an hour, and none was accepted"
    else:
        params["name"] = rule.invitee
        whose = " from your address" if rule.is_by_address else ""
        detail = f"{rule.invitee} has {cap.most} open invitations{whose}; try again later"
    return Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=RETRY_SECONDS)
