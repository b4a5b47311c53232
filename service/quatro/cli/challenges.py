"""`quatro play` between registered players: who is there, and challenges."""

import argparse
import os
import re

from rich.console import Console

from quatro.cli.terminal import Keyboard
from quatro.errors import CommandError
from quatro.rules.tiles import join_words
from quatro.views import schemas
from quatro.views.text.layout import escape_unprintable, format_duration
from quatro_sdk import Conflict, Game, NotFound, Quatro, paginate
from quatro_sdk.bot.challenges import HOST_SEAT, LONGEST_CLOCK, host_of

REFRESH_SECONDS = 2
SLOW_SECONDS = 3600  # with longer turns, no one need be there when the game starts
HINT = "Type a number to accept, such as {number}, or `decline {number}`, or quit"


def check_flags(arguments: argparse.Namespace) -> None:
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
    players = list(paginate(client.players.list, online=True))
    if not players:
        console.print("No one is online.")
        return
    width = max(len(player.name) for player in players)
    for player in players:
        standing = "provisional" if player.rank is None else f"rank {player.rank}"
        console.print(
            f"{escape_unprintable(player.name):{width}}  {player.rating:4.0f}  {standing}"
        )
    console.print("To challenge one: quatro play --as YOU --challenge NAME", style="dim")


def send(me: Quatro, arguments: argparse.Namespace) -> str:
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
    """True if it was a challenge that still waited, whose clock could run out with no one there."""
    game = me.games.get(game_id)
    if game.status != "waiting" or not game.invited:
        return False
    if game.options.turn_seconds is None or game.options.turn_seconds > SLOW_SECONDS:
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
    """Tells what a challenge's events do not: who is awaited, and that no answer came."""

    def __init__(self) -> None:
        self._awaited: list[str] = []

    def describe(self, update: schemas.Update) -> str | None:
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
    """`--invitations`: lists the challenges that wait for a person, as they come and go."""

    def __init__(self, me: Quatro, console: Console, keyboard: Keyboard) -> None:
        self._me = me.with_token(None, retries=20)
        self._console, self._keyboard = console, keyboard
        self._open: dict[int, Game] = {}
        # No number is used twice, so a list that changes cannot turn an answer to another game.
        self._last_number = 0

    def accept_one(self, name: str | None) -> str | None:
        """The id of the game that was accepted, or None if the person leaves first."""
        try:
            self._refresh()
            while True:
                words = self._ask()
                if words == "quit":
                    return None
                if game_id := self._answer(words, name):
                    return game_id
        except (KeyboardInterrupt, EOFError):
            self._console.print()
            return None

    def _ask(self) -> str:
        self._prompt()
        while (typed := self._keyboard.line(REFRESH_SECONDS)) is None:
            if self._refresh(lead="\n"):
                self._prompt()
        return " ".join(typed.lower().split())

    def _prompt(self) -> None:
        if self._open:
            self._console.print(f"{HINT.format(number=min(self._open))}> ", end="")
        else:
            self._console.print("No challenge is open. Waiting for one (or quit)> ", end="")

    def _refresh(self, lead: str = "") -> bool:
        """Prints what has changed, and is true if anything has."""
        newest_first = list(paginate(self._me.me.invitations))
        present = {game.id: game for game in reversed(newest_first)}
        news = []
        for number, game in list(self._open.items()):
            if present.pop(game.id, None) is None:
                del self._open[number]
                news.append(f"Challenge {number} is no longer open.")
        for game in present.values():
            self._last_number += 1
            self._open[self._last_number] = game
            news.append(f"{self._last_number}. {_described(game)}")
        if news:
            self._console.print(lead + "\n".join(news))
        return bool(news)

    def _answer(self, words: str, name: str | None) -> str | None:
        found = re.fullmatch("(accept |decline )?([0-9]{1,9})", words)
        if not found or int(found[2]) not in self._open:
            self._console.print("That is not the number of an open challenge.", style="red")
            return None
        game = self._open.pop(int(found[2]))
        try:
            if found[1] != "decline ":
                return self._me.games.join(game.id, name=name).game.id
            decline(self._me, game.id, self._console)
        except (Conflict, NotFound):
            self._console.print(f"Challenge {found[2]} is no longer open.", style="red")
        return None


def _described(game: Game) -> str:
    options = game.options
    terms = [
        f"{options.players} players",
        "1 round" if options.rounds == 1 else f"up to {options.rounds} rounds",
        f"{format_duration(options.turn_seconds)} a turn" if options.turn_seconds else "no clock",
    ]
    if options.players > 2:
        seated = [seat.player or seat.name for seat in game.seats if seat.seat != HOST_SEAT]
        terms[0] += f" (with {join_words([*seated, *game.invited])})"
    if game.custom:
        terms.append("tiles that the host chose")
    return escape_unprintable(f"{host_of(game)} challenges you: {', '.join(terms)}. Game {game.id}")
