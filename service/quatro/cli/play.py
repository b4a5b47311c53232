"""`quatro play`: a person at a terminal, through the SDK."""

import argparse
import os
import re
from typing import Any

from rich.console import Console

from quatro.cli import CommandError, screen
from quatro.cli.story import tell
from quatro.table.text import printable, verdict
from quatro.table.view import View
from quatro_sdk import Conflict, InvalidRequest, Quatro, QuatroError

PROMPTS = {
    "place": "Place a tile, such as {tile} {column}",
    "swap": "Swap two columns, such as 1 5",
    "exchange": "Nothing fits. Exchange a tile, such as {tile}",
}


def run(arguments: argparse.Namespace) -> int:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    try:
        with Quatro(arguments.url, os.environ.get("QUATRO_TOKEN") or None, retries=3) as client:
            me, game_id = _sit_down(client, arguments, console)
            try:
                _follow(me.with_token(None, retries=20), game_id, console)
            except (KeyboardInterrupt, EOFError):
                if me.token and not arguments.watch:
                    token = "" if client.token == me.token else f"QUATRO_TOKEN={me.token} "
                    again = f"{token}quatro play {game_id} --url {me.url}"
                    console.print(f"\nYour seat is kept. To go back: {again}")
    except (QuatroError, ValueError) as error:
        raise CommandError(printable(getattr(error, "detail", str(error)))) from None
    return 0


def _sit_down(
    client: Quatro, arguments: argparse.Namespace, console: Console
) -> tuple[Quatro, str]:
    if arguments.game:
        found = re.search(r"[0-9a-f]{26}", arguments.game)  # an invitation link will do
        game_id = found[0] if found else arguments.game
        if arguments.watch or (client.token and client.games.get(game_id).you is not None):
            return client, game_id
        return client.with_token(client.games.join(game_id, name=arguments.name).token), game_id
    if arguments.watch:
        raise CommandError("Say which game to watch: quatro play ID --watch")
    friends = arguments.friends or int(arguments.public)
    bots = arguments.bots.split(",") if arguments.bots else [] if friends else ["careful"]
    seating = client.games.create(
        name=arguments.name,
        players=1 + friends + len(bots),
        bots=bots,
        public=arguments.public,
        rounds=arguments.rounds,
        seed=arguments.seed,
    )
    if friends:
        console.print(f"Friends join with: quatro play {seating.game.id} --url {client.url}")
    return client.with_token(seating.token), seating.game.id


def _follow(me: Quatro, game_id: str, console: Console) -> None:
    version, names = 0, {}
    while True:
        update = me.games.events(game_id, after=version, wait="change").model_dump(mode="json")
        game = update["game"]
        version = game["version"]
        for event in update["events"]:
            if event["type"] == "joined":
                names[event["seat"]] = printable(event["name"])
            if sentence := tell(event, names):
                console.print(sentence)
            if event["type"] == "round_ended":
                console.print(screen.board(event["board"], event["line"]))
        if game["result"]:
            console.print(verdict(game["result"], names), style="bold")
            return
        if game["legal_moves"]:
            console.print(screen.table(game))
            _take_turn(me, game, console)
        elif update["events"] and game["status"] == "playing" and not game["hand"]:
            console.print(screen.table(game))


def _take_turn(me: Quatro, game: View, console: Console) -> None:
    clock = f", by {game['deadline'][11:19]} UTC" if game["deadline"] else ""
    prompt = PROMPTS[game["phase"]].format_map(game["legal_moves"][0])
    while True:
        typed = console.input(f"\n{prompt}{clock} (or resign, quit)> ", markup=False)
        words = typed.lower().replace(",", " ").split()
        try:
            if words == ["quit"]:
                raise EOFError
            if words == ["resign"]:
                me.games.leave(game["id"])
                return
            if move := _as_move(words):
                me.moves.play(game["id"], move)
                return
            console.print("That is not a move.", style="red")
        except (Conflict, InvalidRequest) as refusal:
            console.print(printable(refusal.detail), style="red")
            if refusal.code in ("game_over", "not_your_turn"):
                return


def _as_move(words: list[str]) -> dict[str, Any] | None:
    numbers = [int(word) for word in words if word.isdecimal() and len(word) < 9]
    if len(words) == len(numbers) == 2:
        return {"type": "swap", "columns": numbers}
    if len(words) == 2 and words[1].isdecimal() and numbers:
        return {"type": "place", "tile": words[0], "column": numbers[0]}
    return {"type": "exchange", "tile": words[0]} if len(words) == 1 and not numbers else None
