"""`quatro replay --position`: print what a bot was given, or put it to a bot again."""

import argparse
from contextlib import closing

from quatro.arena.entrants import (
    CannotStart,
    EntrantOptions,
    Forfeit,
    Question,
    entrant_named,
    level_named,
)
from quatro.arena.model import ArenaConfig
from quatro.arena.referee import seed_for
from quatro.bots import STRATEGIES
from quatro.errors import CommandError, Refusal
from quatro.model.events import LogEntry
from quatro.replays.positions import Moment, NoMoveOwed, log_of, moment_at
from quatro.replays.verification import BadReplay, Step, Unchecked
from quatro.rules import Move
from quatro.rules.events import RoundEnded, TurnStarted
from quatro.views import advice, projection, schemas
from quatro.views.projection import encode_json
from quatro.views.text import layout
from quatro.views.text.advice import comparison_text


def show(replay: Unchecked, steps: list[Step], arguments: argparse.Namespace) -> None:
    try:
        moment = moment_at(replay, steps, arguments.position)
    except NoMoveOwed as error:
        raise CommandError(str(error)) from None
    except BadReplay as fault:
        raise CommandError(
            f"This replay is refused at {layout.escape_unprintable(str(fault))}"
        ) from None
    question = _question(moment, arguments.move_seconds)
    if arguments.bot is None:
        print(question.line().decode(), end="")
        return
    game = projection.game_view(moment.game, moment.seat)
    try:
        _take_turn(moment, question, arguments)
    except CannotStart as error:
        raise _in_lines(str(error)) from None
    except Forfeit as forfeit:
        raise _in_lines(f"{arguments.bot} {forfeit.why}\n{forfeit.traceback or ''}") from None
    chosen = _turn_in(moment.log, game, moment.game.version)
    later = (step for step in replay["moves"] if step["version"] > game["version"])
    step = next((step for step in later if step["seat"] == moment.seat), None)
    played = None
    if step and step["move"]:
        played = _turn_in(log_of(replay, steps), game, step["version"])
    print(comparison_text(game, chosen, played), end="")


def _question(moment: Moment, seconds: float | None) -> Question:
    game = moment.game
    if seconds is None:
        is_arenas = str(game.id).startswith("arena-")
        seconds = ArenaConfig.move_seconds if is_arenas else game.header.options.turn_seconds
    return Question(
        game=encode_json(projection.game_view(game, moment.seat)),
        events=encode_json(moment.events),
        seconds=seconds or None,
        seed=seed_for(game.header.seed, moment.seat),
    )


def _take_turn(moment: Moment, question: Question, arguments: argparse.Namespace) -> None:
    """To its end, because the risk of a swap tile or an exchange depends on the move after it."""
    if level := level_named(arguments.bot):
        while _play(moment, STRATEGIES[level](*projection.bot_sight(moment.game, moment.log))):
            pass
        return
    terms = EntrantOptions(arguments.start_seconds, repeatable=True, debugging=True)
    with closing(entrant_named(arguments.bot, terms)) as entrant:
        entrant.start()
        while _play(moment, entrant.ask(question).move):
            question = question._replace(
                game=encode_json(projection.game_view(moment.game, moment.seat)),
                events=encode_json(projection.event_views(moment.log[-1:], moment.seat)),
            )


def _play(moment: Moment, move: Move) -> bool:
    """True if the turn goes on."""
    game = moment.game
    try:
        game.play(moment.seat, move, game.updated_at)
    except Refusal as refusal:
        raise Forfeit(f"tried to {move!r}: {refusal.detail} ({refusal.code})") from None
    moment.log.append(game.last_entry)
    return not any(isinstance(event, TurnStarted | RoundEnded) for event in game.events)


def _turn_in(log: list[LogEntry], game: schemas.Game, version: int) -> schemas.ReviewedTurn:
    """The turn, in that Game's round, of which that version was a step."""
    turns = advice.review_round(len(game["seats"]), log, game["round"] or 0)["turns"]
    return [turn for turn in turns if turn["version"] <= version][-1]


def _in_lines(text: str) -> CommandError:
    return CommandError("\n".join(map(layout.escape_unprintable, text.rstrip().splitlines())))
