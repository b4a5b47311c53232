"""Plays one game between entrants, with the same model and the same views as the service."""

import hashlib
import time

from quatro.arena.entrants import (
    CannotStart,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
    TimedMove,
    builtin_level,
    create_entrant,
    seat_name,
)
from quatro.arena.model import ArenaConfig, EntrantFault, PlayedGame, ScheduledGame
from quatro.bots import STRATEGIES, Strategy
from quatro.errors import Refusal
from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.model.events import LogEntry
from quatro.rules import Event
from quatro.views import projection, replay
from quatro.views.projection import encode_json

MAX_NAME_LENGTH = 40


class Referee:
    """Plays games one at a time, and keeps each entrant's process from game to game."""

    def __init__(self, config: ArenaConfig) -> None:
        """Create the entrants without starting them, or raise CannotStart for an unknown bot."""
        self._config = config
        self._levels = [*map(builtin_level, config.entrants)]
        options = EntrantOptions(
            start_seconds=config.start_seconds,
            repeatable=True,
            debugging=config.debugging,
            busy_wait=config.has_spare_cores,
            skip_warnings=True,
        )
        self._entrants = {
            index: create_entrant(name, options)
            for index, name in enumerate(config.entrants)
            if not self._levels[index]
        }

    def start(self) -> None:
        """Start every user's bot, or raise a CannotStart that says which was the first to fail."""
        for index, entrant in self._entrants.items():
            try:
                entrant.start()
            except CannotStart as error:
                error.entrant = index
                raise

    def close(self) -> None:
        """Stop every user's bot."""
        for entrant in self._entrants.values():
            entrant.close()

    def play(self, scheduled: ScheduledGame) -> PlayedGame:
        """Play one game to its end, and return the outcome.

        A bot that fails or makes an illegal move leaves the game, and its fault is recorded.
        """
        config, (number, seats) = self._config, scheduled
        game = Game.open(f"arena-{number}", _build_header(config, scheduled), 0)
        log = [game.last_entry]
        players = [self._create_player(scheduled, seat) for seat in range(len(seats))]
        played = PlayedGame(
            number=number, seats=seats, seconds=[0.0] * len(seats), moves=[0] * len(seats)
        )
        while (seat := game.turn) is not None:
            try:
                move, seconds = players[seat].ask(game, log)
                played.seconds[seat] += seconds
                played.moves[seat] += 1
                try:
                    game.play(seat, move, 0)
                except Refusal as refusal:
                    raise Forfeit(f"tried to {move!r}: {refusal.detail} ({refusal.code})") from None
            except Forfeit as forfeit:
                played.faults.append(
                    EntrantFault(seats[seat], number, forfeit.why, forfeit.traceback)
                )
                game.leave(seat, 0)
            log.append(game.last_entry)
        for player in players:
            player.notify_game_end(game, log)
        assert game.result
        played.winner = next((seats[seat] for seat in game.result.winners), None)
        if config.replays == "all" or (config.replays == "losses" and played.is_loss_for(0)):
            played.replay = encode_json(replay.build_replay(game, log))
        return played

    def _create_player(self, scheduled: ScheduledGame, seat: int) -> "_UserBot | _BuiltInBot":
        """Return the object that chooses one seat's moves for one game."""
        config, index = self._config, scheduled.seats[seat]
        if level := self._levels[index]:
            return _BuiltInBot(STRATEGIES[level])
        seed = entrant_seed(_build_header(config, scheduled).seed, seat)
        return _UserBot(
            self._entrants[index], seat=seat, seed=seed, seconds=config.move_seconds or None
        )


def _build_header(config: ArenaConfig, scheduled: ScheduledGame) -> GameHeader:
    """Return the header of an arena game, with its seats' names and its own seed."""
    names = (
        config.labels.get(index, seat_name(config.entrants[index])) for index in scheduled.seats
    )
    return GameHeader(
        options=GameOptions(players=len(scheduled.seats), first_seat=0),
        seats=tuple(Seat(name=name[-MAX_NAME_LENGTH:]) for name in names),
        seed=f"{config.seed}-{scheduled.number}",
        custom=True,
    )


class _BuiltInBot:
    """A built-in bot in its seat for one game. It runs in this process."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._seen: list[Event] = []
        self._entries_sent = 0  # This counts the log's entries that the bot has been given.

    def ask(self, game: Game, log: list[LogEntry]) -> TimedMove:
        """Return the strategy's move for the seat to move, with the CPU time that it took."""
        projection.extend_seen_events(self._seen, log[self._entries_sent :], game.turn)
        self._entries_sent = len(log)
        sight, chance = projection.bot_sight_from_events(game, self._seen)
        started = time.process_time()
        return TimedMove(self._strategy(sight, chance), time.process_time() - started)

    def notify_game_end(self, game: Game, log: list[LogEntry]) -> None:
        """Do nothing, because a built-in bot has no use for a game's end."""


class _UserBot:
    """A user's bot in its seat for one game."""

    def __init__(self, entrant: Entrant, *, seat: int, seed: int, seconds: float | None) -> None:
        self._entrant, self._seat, self._seed, self._seconds = entrant, seat, seed, seconds
        self._entries_sent = 0  # This counts the log's entries that the bot has been given.

    def ask(self, game: Game, log: list[LogEntry]) -> TimedMove:
        """Ask the bot for its move, showing it the game and the events that it has not seen."""
        return self._entrant.ask(self._next_question(game, log, self._seconds))

    def notify_game_end(self, game: Game, log: list[LogEntry]) -> None:
        """Tell the bot how the game ended."""
        self._entrant.notify_game_end(self._next_question(game, log, None))

    def _next_question(self, game: Game, log: list[LogEntry], seconds: float | None) -> Question:
        """Build the seat's next question, and count the log's entries so far as sent."""
        new_entries = log[self._entries_sent :] if self._entrant.wants_events else []
        self._entries_sent = len(log)
        return Question(
            game=encode_json(projection.game_view(game, self._seat)),
            events=encode_json(projection.event_views(new_entries, self._seat)),
            seconds=seconds,
            seed=self._seed,
        )


def entrant_seed(game_seed: str, seat: int) -> int:
    """Return the seed that a seat's bot is given for its own random choices.

    It is a one-way hash, because the run's seed gives away every hand. It has 31 bits, so it fits
    any language's `int`.
    """
    run_seed, _, number = game_seed.rpartition("-")
    digest = hashlib.sha256(f"entrant:{seat}:{number}:{run_seed}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1
