"""`quatro play` between registered players: who is there, and challenges."""

import argparse
import os

from rich.console import Console

from quatro.errors import CommandError
from quatro.rules.tiles import listed
from quatro.views import schemas
from quatro.views.text.layout import printable
from quatro_sdk import Conflict, Quatro
from quatro_sdk._invitations import HOST_SEAT, LONGEST_CLOCK


def check_flags(arguments: argparse.Namespace) -> None:
    errands = ("online", "challenge", "invitations", "decline")
    errand = next((name for name in errands if getattr(arguments, name)), None)
    if errand is None:
        return
    if arguments.watch or arguments.friends:
        raise CommandError(f"--{errand} does not go with --watch or --friends")
    if errand == "decline" and not arguments.game:
        raise CommandError("Say which game to decline: quatro play ID --decline")
    if errand != "decline" and arguments.game:
        raise CommandError(f"--{errand} takes no game's ID")
    if errand != "online" and not (arguments.player or os.environ.get("QUATRO_TOKEN")):
        raise CommandError(f"--{errand} is for a registered player; add --as NAME")


def list_online(client: Quatro, console: Console) -> None:
    page = client.players.list(online=True, limit=100)
    players = list(page.items)
    while page.next_cursor:
        page = client.players.list(online=True, limit=100, cursor=page.next_cursor)
        players += page.items
    if not players:
        console.print("No one is online.")
        return
    width = max(len(player.name) for player in players)
    for player in players:
        standing = "provisional" if player.rank is None else f"rank {player.rank}"
        console.print(f"{printable(player.name):{width}}  {player.rating:4.0f}  {standing}")
    console.print("To challenge one: quatro play --as YOU --challenge NAME", style="dim")


def issue(me: Quatro, arguments: argparse.Namespace) -> str:
    """Returns the game's id. By default its terms are ones that a running bot accepts."""
    seating = me.games.create(
        name=arguments.name,
        invite=[name.strip() for name in arguments.challenge.split(",")],
        bots=arguments.bots.split(",") if arguments.bots else None,
        public=arguments.public,
        rounds=arguments.rounds,
        seed=arguments.seed,
        turn_seconds=arguments.turn_seconds or LONGEST_CLOCK,
    )
    return seating.game.id


def decline(me: Quatro, game_id: str, console: Console) -> None:
    me.games.decline(game_id)
    console.print("You have declined the challenge.")


def call_off(me: Quatro, game_id: str) -> bool:
    """True if it was a challenge that still waited, whose clock could start with no one there."""
    game = me.games.get(game_id)
    if game.status != "waiting" or not game.invited:
        return False
    try:
        if game.you == HOST_SEAT:
            me.games.leave(game_id)
        else:
            me.games.decline(game_id)
    except Conflict:
        return False
    return True


class Answers:
    """Tells what a challenge's events do not: who is awaited, and that no answer came."""

    def __init__(self) -> None:
        self._awaited: list[str] = []

    def tell(self, update: schemas.Update) -> str | None:
        game = update["game"]
        before, self._awaited = self._awaited, [printable(name) for name in game["invited"]]
        if game["status"] == "waiting" and self._awaited != before:
            return f"Waiting for {listed(self._awaited)} to accept game {game['id']}."
        was_ended = any(event["type"] in ("declined", "left") for event in update["events"])
        if before and game["result"] and game["round"] is None and not was_ended:
            return f"The challenge has lapsed, with no answer from {listed(before)}."
        return None
