"""`quatro play` lets a person play or watch a game in a terminal, through the SDK."""

import argparse
import os
import re
import shlex
from datetime import UTC, datetime, timedelta
from typing import Any, cast

from rich.console import Console

from quatro.cli import challenges, terminal
from quatro.cli.terminal import Keyboard
from quatro.errors import CommandError
from quatro.views import schemas
from quatro.views.text.layout import escape_unprintable, player_label
from quatro.views.text.story import Narrator
from quatro_sdk import Conflict, InvalidRequest, Quatro, QuatroError
from quatro_sdk.bot.tokens import authenticate, token_path

# Each phase of a turn has a prompt, and a hint on what to type.
PROMPTS = {
    "place": ("Place a tile, such as {tile} {column}", "a tile's code, a space and a column"),
    "swap": ("Swap two columns, such as 1 5", "two columns"),
    "exchange": ("Nothing fits. Exchange a tile, such as {tile}", "a tile's code"),
}


class _Quit(Exception):
    """The person typed `quit`."""


def run(arguments: argparse.Namespace) -> int:
    """Play or watch a game, list who is online or decline a challenge, and return the status."""
    challenges.check_flags(arguments)
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    try:
        with Quatro(arguments.url, os.environ.get("QUATRO_TOKEN") or None, retries=3) as anyone:
            client = _sign_in(anyone, arguments, console)
            if arguments.online:
                challenges.list_online(client, console)
            elif arguments.decline:
                challenges.decline(client, _extract_game_id(arguments.game), console)
            else:
                _play(client, arguments, console)
    except (QuatroError, ValueError) as error:
        messages = [getattr(error, "detail", str(error)), *getattr(error, "__notes__", ())]
        raise CommandError(escape_unprintable(". ".join(messages))) from None
    return 0


def _sign_in(client: Quatro, arguments: argparse.Namespace, console: Console) -> Quatro:
    """Return a client for the player named by `--as`, or the same client if there is no `--as`.

    A new player is registered.
    """
    if not arguments.player:
        return client
    me, player = authenticate(client, arguments.player, token=client.token, code=arguments.code)
    token_note = "" if client.token else f" Your token is kept in {token_path(me.url, player.name)}"
    label = escape_unprintable(player_label(player.name, player.display_name))
    console.print(f"You are {label}.{token_note}", style="dim")
    return me


def _play(client: Quatro, arguments: argparse.Namespace, console: Console) -> None:
    """Create, join or watch a game, and follow it until it ends or the person quits.

    A person who quits is told how to return to the seat, unless a waiting challenge is cancelled.
    """
    keyboard = Keyboard()
    if arguments.invitations:
        prompt = challenges.InvitationPrompt(client, console, keyboard)
        me, game_id = client, prompt.accept_one(arguments.name)
        if game_id is None:
            return
    else:
        me, game_id = _enter_game(client, arguments, console)
    try:
        _follow_game(me.with_token(None, retries=20), game_id, console, keyboard)
    except (_Quit, KeyboardInterrupt, EOFError):
        if not me.token or arguments.watch:
            return
        if client.token and challenges.call_off(me, game_id):
            console.print("\nThe challenge is called off.")
            return
        token = "" if client.token == me.token else f"QUATRO_TOKEN={me.token} "
        player = f" --as {shlex.quote(arguments.player)}" if arguments.player else ""
        command = f"{token}quatro play {game_id}{player} --url {me.url}"
        console.print(f"\nYour seat is kept. To go back: {command}")


def _extract_game_id(text: str) -> str:
    """Return the game id in the text, which may be an invitation link, or else the text itself."""
    match = re.search(r"[0-9a-f]{26}", text)
    return match[0] if match else text


def _enter_game(
    client: Quatro, arguments: argparse.Namespace, console: Console
) -> tuple[Quatro, str]:
    """Create, join or find the game that the arguments ask for, and return a client and its id.

    The client holds the token for the seat, if there is a seat.
    """
    if arguments.game:
        game_id = _extract_game_id(arguments.game)
        if arguments.watch or (client.token and client.games.get(game_id).you is not None):
            return client, game_id
        return client.with_token(client.games.join(game_id, name=arguments.name).token), game_id
    if arguments.watch:
        raise CommandError("Say which game to watch: quatro play ID --watch")
    if arguments.challenge:
        return client, challenges.send_challenge(client, arguments)
    friends = arguments.friends or int(arguments.public)
    bots = arguments.bots.split(",") if arguments.bots else [] if friends else ["careful"]
    seating = client.games.create(
        name=arguments.name,
        players=1 + friends + len(bots),
        bots=bots,
        public=arguments.public,
        rounds=arguments.rounds,
        seed=arguments.seed,
        turn_seconds=arguments.turn_seconds,
    )
    if friends:
        console.print(f"Friends join with: quatro play {seating.game.id} --url {client.url}")
    return client.with_token(seating.token), seating.game.id


def _follow_game(me: Quatro, game_id: str, console: Console, keyboard: Keyboard) -> None:
    """Print a game's events as they happen, and prompt for the person's moves, until it ends."""
    version = 0
    narrator, challenge_narrator = Narrator(), challenges.ChallengeNarrator()
    for message in me.games.stream(game_id, restart=True):
        update = cast(schemas.Update, message.model_dump(mode="json"))
        game = update["game"]
        if update["events"][0]["version"] <= version:
            console.print("The service has lost the last moves. This is the game as it stands:")
        version = game["version"]
        narrator.update_seats(game["seats"])
        for event in update["events"]:
            if sentence := narrator.describe_event(event):
                console.print(sentence)
            if event["type"] == "round_ended":
                console.print(terminal.render_board(event["board"], event["line"]))
        if sentence := challenge_narrator.describe(update):
            console.print(sentence)
        if game["result"]:
            console.print(narrator.describe_result(game["result"]), style="bold")
            return
        if game["legal_moves"]:
            keyboard.discard_typed()
            console.print(terminal.render_game(game))
            _take_turn(me, game, console, keyboard)
        elif game["turn"] is not None:
            if not game["hand"] or any(e["type"] == "round_started" for e in update["events"]):
                console.print(terminal.render_game(game))
            if not game["seats"][game["turn"]]["bot"]:
                console.print(f"Waiting for {narrator.describe_seat(game['turn'])}.", style="dim")


def _take_turn(me: Quatro, game: schemas.Game, console: Console, keyboard: Keyboard) -> None:
    """Prompt for a move until one is played, the person resigns, or the game moves on by itself.

    Raises _Quit if the person types `quit`.
    """
    assert game["phase"]
    prompt, hint = PROMPTS[game["phase"]]
    while True:
        clock = _format_time_left(game["deadline"])
        console.print(
            f"\n{prompt.format_map(game['legal_moves'][0])}{clock} (or resign, quit)> ", end=""
        )
        while (typed := keyboard.read_line(1)) is None:
            if me.games.get(game["id"]).version != game["version"]:
                console.print()
                return
        words = typed.lower().replace(",", " ").split()
        try:
            if words == ["quit"]:
                raise _Quit
            if words == ["resign"]:
                me.games.leave(game["id"])
                return
            if move := _parse_typed_move(game["phase"], " ".join(words)):
                me.moves.play(game["id"], move)
                return
            if words in (["help"], ["?"]):
                console.print(f"Type {hint}. `resign` gives up; `quit` keeps your seat for later.")
            else:
                console.print(f"That is not a move. Type {hint}.", style="red")
        except (Conflict, InvalidRequest) as refusal:
            console.print(escape_unprintable(refusal.detail), style="red")
            if refusal.code in ("game_over", "not_your_turn"):
                return


def _format_time_left(deadline: str | None) -> str:
    """Return the prompt's words for the time left, such as ", within 0:00:30", if it is timed."""
    if deadline is None:
        return ""
    left = datetime.fromisoformat(deadline) - datetime.now(UTC)
    return f", within {timedelta(seconds=max(0, round(left.total_seconds())))}"


def _parse_typed_move(phase: str, typed: str) -> dict[str, Any] | None:
    """Parse typed text as a move for this phase of the turn, or return None if it is not one."""
    tile = "([a-z][0-9][a-z]?)"
    if phase == "swap" and (match := re.fullmatch("([0-9]) ?([0-9])", typed)):
        return {"type": phase, "columns": [int(match[1]), int(match[2])]}
    if phase == "place" and (match := re.fullmatch(f"{tile} ([0-9])", typed)):
        return {"type": phase, "tile": match[1], "column": int(match[2])}
    if phase == "exchange" and re.fullmatch(tile, typed):
        return {"type": phase, "tile": typed}
    return None
