"""`quatro replay --position` prints what a bot was given at a version, or asks a bot again."""

import argparse
from contextlib import closing

from quatro.arena.entrants import (
    CannotStart,
    EntrantOptions,
    Forfeit,
    Question,
    builtin_level,
    create_entrant,
)
from quatro.arena.model import ArenaConfig
from quatro.arena.referee import entrant_seed
from quatro.bots import STRATEGIES
from quatro.errors import CommandError, Refusal
from quatro.model.events import LogEntry
from quatro.replays.positions import NoMoveOwed, ReplayPosition, build_log, position_at
from quatro.replays.verification import BadReplay, ReplayStep, UncheckedJson
from quatro.rules import Move
from quatro.rules.events import RoundEnded, TurnStarted
from quatro.views import advice, projection, schemas
from quatro.views.projection import encode_json
from quatro.views.text import layout
from quatro.views.text.advice import comparison_text


def show_position(
    replay: UncheckedJson, steps: list[ReplayStep], arguments: argparse.Namespace
) -> None:
    """Print the question that the seat to move had at `--position`.

    With `--bot`, ask that bot instead, and print how its turn compares with the one that was
    played.
    """
    try:
        position = position_at(replay, steps, arguments.position)
    except NoMoveOwed as error:
        raise CommandError(str(error)) from None
    except BadReplay as fault:
        raise CommandError(
            f"This replay is refused at {layout.escape_unprintable(str(fault))}"
        ) from None
    question = _build_question(position, arguments.move_seconds)
    if arguments.bot is None:
        print(question.to_json_line().decode(), end="")
        return
    view = projection.game_view(position.game, position.seat)
    try:
        _play_bot_turn(position, question, arguments)
    except CannotStart as error:
        raise _multiline_error(str(error)) from None
    except Forfeit as forfeit:
        raise _multiline_error(
            f"{arguments.bot} {forfeit.why}\n{forfeit.traceback or ''}"
        ) from None
    chosen = _review_turn(position.log, view, position.game.version)
    later = (step for step in replay["moves"] if step["version"] > view["version"])
    step = next((step for step in later if step["seat"] == position.seat), None)
    played = None
    if step and step["move"]:
        played = _review_turn(build_log(replay, steps), view, step["version"])
    print(comparison_text(view, chosen, played), end="")


def _build_question(position: ReplayPosition, seconds: float | None) -> Question:
    """Build the question that the seat to move was asked in this position.

    If `seconds` is None, the time limit is the game's clock, or the arena's default in an arena's
    game. 0 means no limit.
    """
    game = position.game
    if seconds is None:
        is_arena_game = str(game.id).startswith("arena-")
        seconds = ArenaConfig.move_seconds if is_arena_game else game.header.options.turn_seconds
    return Question(
        game=encode_json(projection.game_view(game, position.seat)),
        events=encode_json(position.events),
        seconds=seconds or None,
        seed=entrant_seed(game.header.seed, position.seat),
    )


def _play_bot_turn(
    position: ReplayPosition, question: Question, arguments: argparse.Namespace
) -> None:
    """Have the `--bot` play one whole turn from this position, which is changed in place.

    The turn is played to its end, because the risk of a swap tile or an exchange depends on the
    move after it. Raises CannotStart or Forfeit.
    """
    if level := builtin_level(arguments.bot):
        while True:
            move = STRATEGIES[level](*projection.bot_sight(position.game, position.log))
            if not _play_move(position, move):
                return
    options = EntrantOptions(arguments.start_seconds, repeatable=True, debugging=True)
    with closing(create_entrant(arguments.bot, options)) as entrant:
        entrant.start()
        while _play_move(position, entrant.ask(question).move):
            question = question._replace(
                game=encode_json(projection.game_view(position.game, position.seat)),
                events=encode_json(projection.event_views(position.log[-1:], position.seat)),
            )


def _play_move(position: ReplayPosition, move: Move) -> bool:
    """Play one move in the position, and return True if the same turn needs another move.

    Raises Forfeit if the move is illegal.
    """
    game = position.game
    try:
        game.play(position.seat, move, game.updated_at)
    except Refusal as refusal:
        raise Forfeit(f"tried to {move!r}: {refusal.detail} ({refusal.code})") from None
    position.log.append(game.last_entry)
    return not any(isinstance(event, TurnStarted | RoundEnded) for event in game.events)


def _review_turn(log: list[LogEntry], view: schemas.Game, version: int) -> schemas.ReviewedTurn:
    """Return the review of the turn that includes `version`, in the round that `view` shows."""
    turns = advice.review_round(len(view["seats"]), log, view["round"] or 0)["turns"]
    return [turn for turn in turns if turn["version"] <= version][-1]


def _multiline_error(text: str) -> CommandError:
    """Return a CommandError whose message is this text, with each line made safe to print."""
    return CommandError("\n".join(map(layout.escape_unprintable, text.rstrip().splitlines())))
