"""The parts of `quatro play` that list who is online, and that send and answer challenges."""

import argparse
import os
import re

from rich.console import Console

from quatro.cli.terminal import Keyboard
from quatro.errors import CommandError
from quatro.rules.tiles import join_words
from quatro.views import schemas
from quatro.views.text.layout import (
    align_columns,
    escape_unprintable,
    format_duration,
    player_label,
)
from quatro_sdk import Conflict, Game, NotFound, Quatro, paginate
from quatro_sdk.bot.challenges import HOST_SEAT, MAX_TURN_SECONDS

REFRESH_SECONDS = 2
# With turns longer than this, no one need be present when the game starts.
SLOW_TURN_SECONDS = 3600
HINT = "Type a number to accept, such as {number}, or `decline {number}`, or quit"


def check_flags(arguments: argparse.Namespace) -> None:
    """Raise CommandError if `--online` or a challenge flag does not fit the other arguments."""
    actions = ("online", "challenge", "invitations", "decline")
    action = next((name for name in actions if getattr(arguments, name)), None)
    if action is None:
        return
    if arguments.watch or arguments.friends:
        raise CommandError(f"--{action} does not go with --watch or --friends")
    if action == "decline" and not arguments.game:
        raise CommandError("Say which game to decline: quatro play ID --decline")
    if action != "decline" and arguments.game:
        raise CommandError(f"--{action} takes no game's ID")
    if action != "online" and not (arguments.player or os.environ.get("QUATRO_TOKEN")):
        raise CommandError(f"--{action} is for a registered player; add --as NAME")


def list_online(client: Quatro, console: Console) -> None:
    """Print the players who are online, with their ratings and ranks."""
    players = list(paginate(client.players.list, online=True))
    if not players:
        console.print("No one is online.")
        return
    rows = [
        (
            escape_unprintable(player_label(player.name, player.display_name)),
            f"{player.rating:4.0f}",
            "provisional" if player.rank is None else f"rank {player.rank}",
        )
        for player in players
    ]
    for line in align_columns(rows):
        console.print(line)
    console.print("To challenge one: quatro play --as YOU --challenge NAME", style="dim")


def send_challenge(me: Quatro, arguments: argparse.Namespace) -> str:
    """Create a game that invites the players named by `--challenge`, and return its id.

    The default options are ones that a running bot accepts.
    """
    seating = me.games.create(
        name=arguments.name,
        invite=[name.strip() for name in arguments.challenge.split(",")],
        bots=arguments.bots.split(",") if arguments.bots else None,
        public=arguments.public,
        rounds=arguments.rounds,
        seed=arguments.seed,
        turn_seconds=arguments.turn_seconds or MAX_TURN_SECONDS,
    )
    return seating.game.id


def decline(me: Quatro, game_id: str, console: Console) -> None:
    """Decline a challenge, and print that it is declined."""
    me.games.decline(game_id)
    console.print("You have declined the challenge.")


def call_off(me: Quatro, game_id: str) -> bool:
    """Cancel a challenge that is still waiting for players, and return True if it was cancelled.

    Only a game with a short clock is cancelled, because that clock could run out while the player
    is away. Any other game is left as it is.
    """
    game = me.games.get(game_id)
    if game.status != "waiting" or not game.invited:
        return False
    if game.options.turn_seconds is None or game.options.turn_seconds > SLOW_TURN_SECONDS:
        return False
    try:
        if game.you == HOST_SEAT:
            me.games.leave(game_id)
        else:
            me.games.decline(game_id)
    except Conflict:
        return False
    return True


class ChallengeNarrator:
    """Tells what a challenge's events do not: who has yet to accept, and that no answer came."""

    def __init__(self) -> None:
        self._awaited: list[str] = []

    def describe(self, update: schemas.Update) -> str | None:
        """Return a sentence if this update changes who is awaited or shows a lapse, or None."""
        game = update["game"]
        before, self._awaited = (
            self._awaited,
            [escape_unprintable(name) for name in game["invited"]],
        )
        if game["status"] == "waiting" and self._awaited != before:
            return f"Waiting for {join_words(self._awaited)} to accept game {game['id']}."
        was_ended = any(event["type"] in ("declined", "left") for event in update["events"])
        if before and game["result"] and game["round"] is None and not was_ended:
            return f"The challenge has lapsed, with no answer from {join_words(before)}."
        return None


class InvitationPrompt:
    """The prompt of `--invitations`, which lists a person's challenges as they come and go."""

    def __init__(self, me: Quatro, console: Console, keyboard: Keyboard) -> None:
        self._me = me.with_token(None, retries=20)
        self._console, self._keyboard = console, keyboard
        self._open: dict[int, Game] = {}
        # No number is used twice, so a change in the list cannot redirect an answer to another
        # game.
        self._last_number = 0

    def accept_one(self, name: str | None) -> str | None:
        """Prompt until the person accepts a challenge, and return that game's id.

        The result is None if the person quits first. `name` is the name to take the seat under.
        """
        try:
            self._refresh()
            while True:
                command = self._read_command()
                if command == "quit":
                    return None
                if game_id := self._handle_command(command, name):
                    return game_id
        except (KeyboardInterrupt, EOFError):
            self._console.print()
            return None

    def _read_command(self) -> str:
        """Prompt for a line and return it in lower case, refreshing the list during the wait."""
        self._print_prompt()
        while (typed := self._keyboard.read_line(REFRESH_SECONDS)) is None:
            if self._refresh(prefix="\n"):
                self._print_prompt()
        return " ".join(typed.lower().split())

    def _print_prompt(self) -> None:
        """Print the prompt, which depends on whether any challenge is open."""
        if self._open:
            self._console.print(f"{HINT.format(number=min(self._open))}> ", end="")
        else:
            self._console.print("No challenge is open. Waiting for one (or quit)> ", end="")

    def _refresh(self, prefix: str = "") -> bool:
        """Fetch the open challenges, print those that came or went, and return True if any did.

        `prefix` is printed before the changes.
        """
        newest_first = list(paginate(self._me.me.invitations))
        present = {game.id: game for game in reversed(newest_first)}
        changes = []
        for number, game in list(self._open.items()):
            if present.pop(game.id, None) is None:
                del self._open[number]
                changes.append(f"Challenge {number} is no longer open.")
        for game in present.values():
            self._last_number += 1
            self._open[self._last_number] = game
            changes.append(f"{self._last_number}. {_describe_challenge(game)}")
        if changes:
            self._console.print(prefix + "\n".join(changes))
        return bool(changes)

    def _handle_command(self, command: str, name: str | None) -> str | None:
        """Accept or decline the challenge that the typed command names.

        Returns the game's id if a challenge was accepted, or else None.
        """
        match = re.fullmatch("(accept |decline )?([0-9]{1,9})", command)
        if not match or int(match[2]) not in self._open:
            self._console.print("That is not the number of an open challenge.", style="red")
            return None
        game = self._open.pop(int(match[2]))
        try:
            if match[1] != "decline ":
                return self._me.games.join(game.id, name=name).game.id
            decline(self._me, game.id, self._console)
        except (Conflict, NotFound):
            self._console.print(f"Challenge {match[2]} is no longer open.", style="red")
        return None


def _describe_challenge(game: Game) -> str:
    """Return a line that says who sent a challenge, and with what options."""
    options = game.options
    labels = {seat.seat: player_label(seat.player or seat.name, seat.name) for seat in game.seats}
    details = [
        f"{options.players} players",
        "1 round" if options.rounds == 1 else f"up to {options.rounds} rounds",
        f"{format_duration(options.turn_seconds)} a turn" if options.turn_seconds else "no clock",
    ]
    if options.players > 2:
        seated = [label for seat, label in labels.items() if seat != HOST_SEAT]
        details[0] += f" (with {join_words([*seated, *game.invited])})"
    if game.custom:
        details.append("tiles that the host chose")
    return escape_unprintable(
        f"{labels.get(HOST_SEAT, '')} challenges you: {', '.join(details)}. Game {game.id}"
    )
