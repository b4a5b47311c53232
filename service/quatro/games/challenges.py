"""Games whose seats are reserved for players who were invited by name."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games.lists import SEATING_MILLISECONDS
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.players.registry import PlayerRegistry
from quatro.store import lobby
from quatro.store.clock import HOUR_MS
from quatro.store.game_sets import Cap, GameSet
from quatro.store.paging import ListPage, take_page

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


def invitees_named(players: PlayerRegistry, host: Caller, names: Sequence[str]) -> list[str]:
    if not host.player:
        detail = "Only a registered player can invite; send your player's token, or share the id"
        raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "no_player"})
    found = players.invitees(names)
    if twice := [name for name in found if [host.player, *found].count(name) > 1]:
        raise Refusal.for_invalid_fields(
            {"invite": [f"{twice[0]} would have two seats; leave it out."]}
        )
    return found


def reserve(games: GameRepository, players: PlayerRegistry, game: Game) -> None:
    """Called before the game is created, so that no crash can hide it from its invitees."""
    now = game.header.created_at
    caps = _caps(players, game)
    while caps and (full := players.store.add_within_caps(list(caps), game.id, now)):
        if full.window_ms or not _prune(games, full.games, caps[full].invitee):
            raise _too_many(full, caps[full])


def count_invitations(
    players: PlayerRegistry, names: Sequence[str], client: str, *, to: str, now: int
) -> None:
    """For a tournament's, which share an address's hourly cap with its challenges."""
    caps = dict(_hourly_cap(players, address_of(client), name) for name in names)
    if caps and (full := players.store.add_within_caps(list(caps), to, now)):
        raise _too_many(full, caps[full])


def release(players: PlayerRegistry, game: Game) -> None:
    """The game was not created after all."""
    for cap in _caps(players, game):
        cap.games.remove([game.id], created_until=game.header.created_at)


def note_acceptance(players: PlayerRegistry, game: Game, caller: Caller) -> None:
    if game.header.host and caller.player:
        for asker in (game.header.host, address_of(game.header.client)):
            players.store.game_set("asked", asker, caller.player).clear()


def address_of(client: str) -> str:
    """To stand in a key where a name would. No name has an @."""
    return f"@{client}"


def decline(games: GameRepository, caller: Caller, attempt: Attempt, game_id: str) -> Game:
    def say_no(game: Game, now: int) -> int:
        game.decline_invitation(caller.player or "", now)
        return 0

    return games.change(game_id, say_no, attempt).game


def list_invitations(
    games: GameRepository, players: PlayerRegistry, name: str, *, limit: int, cursor: str | None
) -> ListPage[Game]:
    def load(places: list[str]) -> list[Game | None]:
        found = games.get_many([*map(lobby.id_from_sort_key, places)])
        return [t if isinstance(t, Game) and name in t.pending_invitees else None for t in found]

    places = players.store.game_set("invitations", name).newest_first(cursor, batch_size=limit + 1)
    return take_page(places, load, limit)


def _caps(players: PlayerRegistry, game: Game) -> dict[Cap, Rule]:
    host, game_set = game.header.host, players.store.game_set
    if not host:
        return {}
    caps = {Cap(game_set("challenges", host), MOST_CHALLENGES): Rule("challenges")}
    address = address_of(game.header.client)
    for name in game.header.invited:
        caps[Cap(game_set("asked", host, name), MOST_UNACCEPTED, HOUR_MS)] = Rule(
            "unaccepted", name
        )
        caps.update([_hourly_cap(players, address, name)])
        caps[Cap(game_set("invitations", name), MOST_INVITATIONS)] = Rule("invitations", name)
        from_there = Cap(game_set("invitations", name, address), MOST_FROM_AN_ADDRESS)
        caps[from_there] = Rule("invitations", name, is_by_address=True)
    return caps


def _hourly_cap(players: PlayerRegistry, address: str, name: str) -> tuple[Cap, Rule]:
    asked = players.store.game_set("asked", address, name)
    rule = Rule("unaccepted", name, is_by_address=True)
    return Cap(asked, MOST_UNACCEPTED_FROM_AN_ADDRESS, HOUR_MS), rule


def _prune(games: GameRepository, listed: GameSet, invitee: str) -> bool:
    """The workers take a game out a moment after it stops waiting. True if this found any."""
    now, ended = games.clock.now(), []
    places = list(listed.newest_first(None, batch_size=100))
    for place, game in zip(
        places, games.get_many([*map(lobby.id_from_sort_key, places)]), strict=True
    ):
        if isinstance(game, Game):
            is_open = invitee in game.pending_invitees if invitee else bool(game.pending_invitees)
        else:
            is_open = game is None and place > lobby.sort_key(now - SEATING_MILLISECONDS, "")
        if not is_open:
            ended.append(lobby.id_from_sort_key(place))
    listed.remove(ended, created_until=now + SEATING_MILLISECONDS)
    return bool(ended)


def _too_many(cap: Cap, rule: Rule) -> Refusal:
    params = ProblemParams(limit=rule.limit, requests=cap.max_size)
    if rule.limit == "challenges":
        detail = f"You have {cap.max_size} open challenges; leave one, or wait for an answer"
    elif rule.limit == "unaccepted":
        params |= {"name": rule.invitee, "seconds": cap.window_ms // 1000}
        who = "Your address has" if rule.is_by_address else "You have"
        detail = (
            f"{who} invited {rule.invitee} {cap.max_size} times in an hour, and none was accepted"
        )
    else:
        params["name"] = rule.invitee
        whose = " from your address" if rule.is_by_address else ""
        detail = f"{rule.invitee} has {cap.max_size} open invitations{whose}; try again later"
    return Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=RETRY_SECONDS)
