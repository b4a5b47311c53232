"""`quatro play --invitations`: the challenges that wait for a person, as they come and go."""

import re

from rich.console import Console

from quatro.cli import challenges
from quatro.cli.keyboard import Keyboard
from quatro.rules.tiles import listed
from quatro.views.text.layout import printable
from quatro_sdk import Conflict, Game, NotFound, Quatro
from quatro_sdk._invitations import HOST_SEAT, host_of
from quatro_sdk._pages import every_game

LOOK_SECONDS = 2
HINT = "Type a number to accept, such as {number}, or `decline {number}`, or quit"


class InvitationDesk:
    def __init__(self, me: Quatro, console: Console, keyboard: Keyboard) -> None:
        self._me = me.with_token(None, retries=20)
        self._console, self._keyboard = console, keyboard
        self._open: dict[int, Game] = {}
        # No number is used twice, so a list that changes cannot turn an answer to another game.
        self._last_number = 0

    def accept_one(self, name: str | None) -> str | None:
        """The id of the game that was accepted, or None if the person leaves first."""
        try:
            self._look()
            while True:
                words = self._ask()
                if words == "quit":
                    return None
                if game_id := self._obey(words, name):
                    return game_id
        except (KeyboardInterrupt, EOFError):
            self._console.print()
            return None

    def _ask(self) -> str:
        self._prompt()
        while (typed := self._keyboard.line(LOOK_SECONDS)) is None:
            if self._look(lead="\n"):
                self._prompt()
        return " ".join(typed.lower().split())

    def _prompt(self) -> None:
        if self._open:
            self._console.print(f"{HINT.format(number=min(self._open))}> ", end="")
        else:
            self._console.print("No challenge is open. Waiting for one (or quit)> ", end="")

    def _look(self, lead: str = "") -> bool:
        """Prints what has changed, and is true if anything has."""
        present = {game.id: game for game in every_game(self._me.me.invitations)}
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

    def _obey(self, words: str, name: str | None) -> str | None:
        found = re.fullmatch("(accept |decline )?([0-9]{1,9})", words)
        if not found or int(found[2]) not in self._open:
            self._console.print("That is not the number of an open challenge.", style="red")
            return None
        game = self._open.pop(int(found[2]))
        try:
            if found[1] != "decline ":
                return self._me.games.join(game.id, name=name).game.id
            challenges.decline(self._me, game.id, self._console)
        except (Conflict, NotFound):
            self._console.print(f"Challenge {found[2]} is no longer open.", style="red")
        return None


def _described(game: Game) -> str:
    options = game.options
    terms = [
        f"{options.players} players",
        "1 round" if options.rounds == 1 else f"up to {options.rounds} rounds",
        f"{options.turn_seconds} seconds a turn" if options.turn_seconds else "no clock",
    ]
    if options.players > 2:
        seated = [seat.player or seat.name for seat in game.seats if seat.seat != HOST_SEAT]
        terms[0] += f" (with {listed([*seated, *game.invited])})"
    if game.custom:
        terms.append("tiles that the host chose")
    return printable(f"{host_of(game)} challenges you: {', '.join(terms)}. Game {game.id}")
