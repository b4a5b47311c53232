"""Plays one game between entrants, with the same model and the same views as the service."""

import hashlib
import time

from quatro.arena.entrants import (
    Answer,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
    entrant_named,
    level_named,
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

MOST_NAME = 40


class Referee:
    """Plays one game at a time. It keeps each entrant's process from game to game."""

    def __init__(self, plan: ArenaConfig) -> None:
        """Raises CannotStart for a name that is no bot's."""
        self._plan = plan
        self._levels = [*map(level_named, plan.entrants)]
        terms = EntrantOptions(
            start_seconds=plan.start_seconds,
            repeatable=True,
            debugging=plan.debugging,
            spins=plan.has_spare_cores,
            is_tried_out=True,
        )
        self._entrants = {
            place: entrant_named(name, terms)
            for place, name in enumerate(plan.entrants)
            if not self._levels[place]
        }

    def start(self) -> None:
        for entrant in self._entrants.values():
            entrant.start()

    def close(self) -> None:
        for entrant in self._entrants.values():
            entrant.close()

    def play(self, fixture: ScheduledGame) -> PlayedGame:
        plan, (number, seats) = self._plan, fixture
        game = Game.open(f"arena-{number}", header_of(plan, fixture), 0)
        log = [game.last_entry]
        players = [self._player(fixture, seat) for seat in range(len(seats))]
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
            player.tell_end(game, log)
        assert game.result
        played.winner = next((seats[seat] for seat in game.result.winners), None)
        if plan.replays == "all" or (plan.replays == "losses" and played.is_lost_by(0)):
            played.replay = encode_json(replay.build_replay(game, log))
        return played

    def _player(self, fixture: ScheduledGame, seat: int) -> "_UserBot | _ServiceBot":
        plan, place = self._plan, fixture.seats[seat]
        if level := self._levels[place]:
            return _ServiceBot(STRATEGIES[level])
        seed = seed_for(header_of(plan, fixture).seed, seat)
        return _UserBot(
            self._entrants[place], seat=seat, seed=seed, seconds=plan.move_seconds or None
        )


def header_of(plan: ArenaConfig, fixture: ScheduledGame) -> GameHeader:
    names = (plan.labels.get(place, seat_name(plan.entrants[place])) for place in fixture.seats)
    return GameHeader(
        options=GameOptions(players=len(fixture.seats), first_seat=0),
        seats=tuple(Seat(name=name[-MOST_NAME:]) for name in names),
        seed=f"{plan.seed}-{fixture.number}",
        custom=True,
    )


class _ServiceBot:
    """One of our own, which needs no process."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._seen: list[Event] = []
        self._told = 0  # versions

    def ask(self, game: Game, log: list[LogEntry]) -> Answer:
        projection.extend_seen_events(self._seen, log[self._told :], game.turn)
        self._told = len(log)
        sight, chance = projection.bot_sight_from_events(game, self._seen)
        started = time.process_time()
        return Answer(self._strategy(sight, chance), time.process_time() - started)

    def tell_end(self, game: Game, log: list[LogEntry]) -> None:
        """It learns nothing from it."""


class _UserBot:
    """A user's bot in its seat."""

    def __init__(self, entrant: Entrant, *, seat: int, seed: int, seconds: float | None) -> None:
        self._entrant, self._seat, self._seed, self._seconds = entrant, seat, seed, seconds
        self._told = 0  # versions

    def ask(self, game: Game, log: list[LogEntry]) -> Answer:
        return self._entrant.ask(self._question(game, log, self._seconds))

    def tell_end(self, game: Game, log: list[LogEntry]) -> None:
        self._entrant.tell_end(self._question(game, log, None))

    def _question(self, game: Game, log: list[LogEntry], seconds: float | None) -> Question:
        news = log[self._told :] if self._entrant.wants_events else []
        self._told = len(log)
        return Question(
            game=encode_json(projection.game_view(game, self._seat)),
            events=encode_json(projection.event_views(news, self._seat)),
            seconds=seconds,
            seed=self._seed,
        )


def seed_for(game_seed: str, seat: int) -> int:
    """One-way, because the run's seed gives away every hand. It fits any language's `int`."""
    run_seed, _, number = game_seed.rpartition("-")
    digest = hashlib.sha256(f"entrant:{seat}:{number}:{run_seed}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1
