"""The file of `--replays`: a line for each game, from which a run can go on."""

import fcntl
import os
import shlex
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel, ValidationError

from quatro.arena.entrants import level_named, seat_name
from quatro.arena.model import ArenaConfig, EntrantFault, PlayedGame
from quatro.arena.schedule import ArenaSchedule
from quatro.errors import CommandError
from quatro.replays import files
from quatro.views.replay import FORMAT
from quatro.views.text.layout import escape_unprintable

OPENING = f'{{"format":{FORMAT},"id":"arena-0",'  # of every such file
KEY = b',"arena":'


class RunFileError(Exception):
    pass


class _Run(BaseModel):
    """What decides a game's result, apart from its number."""

    entrants: list[str]
    seed: str
    players: int
    gauntlet: bool
    move_seconds: float


class _Notes(BaseModel):
    number: int
    seats: tuple[int, ...]
    faults: list[EntrantFault]
    seconds: list[float]
    moves: list[int]
    run: _Run


class _Result(BaseModel):
    winners: list[int]


class _Line(BaseModel):
    result: _Result
    arena: _Notes


class RunFile:
    """Read `games` to its end before the first `append`. Everything raises RunFileError."""

    def __init__(self, path: Path, plan: ArenaConfig, schedule: ArenaSchedule) -> None:
        self._path, self._schedule = path, schedule
        self._run = _Run(
            entrants=[
                level_named(name) or escape_unprintable(seat_name(name)) for name in plan.entrants
            ],
            seed=plan.seed,
            players=schedule.players,
            gauntlet=schedule.gauntlet,
            move_seconds=plan.move_seconds,
        )
        with self._explaining():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
            try:
                self._claim()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        os.close(self._descriptor)

    def games(self) -> Iterator[PlayedGame]:
        """The games on file. Its end is mended only once all of it has proved to be this run's."""
        with self._explaining(), open(self._descriptor, "rb", closefd=False) as file:
            if not (encoding := files.encoding_of(file)).startswith("utf-8"):
                raise self._refusal(f"it is {encoding.upper()}, and games are added as UTF-8")
            is_ended = True
            for number, (place, line) in enumerate(files.filled(files.lines_of(file))):
                is_ended = line.endswith(("\n", "\r"))
                try:
                    document = files.parse(line, f"line {place}", is_line=True)
                except CommandError as error:
                    if is_ended or not _may_be_cut(line, number):
                        raise self._refusal(str(error)) from None
                    cut = len(line.encode(errors="surrogateescape"))
                    os.ftruncate(self._descriptor, os.fstat(self._descriptor).st_size - cut)
                    return
                yield self._game(document, number, f"line {place}")
            if not is_ended:
                self._write(b"\n")

    def append(self, game: PlayedGame) -> None:
        assert game.replay
        notes = _Notes(
            number=game.number,
            seats=game.seats,
            faults=game.faults,
            seconds=game.seconds,
            moves=game.moves,
            run=self._run,
        )
        line = game.replay.removesuffix(b"}") + KEY + notes.model_dump_json().encode() + b"}\n"
        with self._explaining():
            self._write(line)

    def _claim(self) -> None:
        if not stat.S_ISREG(os.fstat(self._descriptor).st_mode):
            raise RunFileError(f"--replays needs an ordinary file, and {self._path} is not one")
        try:  # the lock ends with this process, however that ends
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RunFileError(f"Another run of the arena is using {self._path}") from None

    def _write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._descriptor, data) :]

    def _game(self, document: dict[str, Any], number: int, place: str) -> PlayedGame:
        damaged = f"{place} is not a game as --replays writes it"
        try:
            parsed = _Line.model_validate(document)
            del document["arena"]
            replay = orjson.dumps(document)
        except (ValidationError, orjson.JSONEncodeError):
            raise self._refusal(damaged) from None
        notes, winners = parsed.arena, parsed.result.winners
        if notes.run != self._run:
            raise self._refusal(f"{place} is from {_difference(notes.run, self._run)}")
        if notes.number != number:
            raise self._refusal(f"{place} has game {notes.number}, not game {number}")
        if notes.seats != self._schedule.scheduled_game(number).seats:
            raise self._refusal(f"{place} is from another schedule")
        is_sound = (
            len(notes.seats) == len(notes.seconds) == len(notes.moves)
            and all(seat in range(len(notes.seats)) for seat in winners)
            and all(fault.entrant in notes.seats for fault in notes.faults)
        )
        if not is_sound:
            raise self._refusal(damaged)
        return PlayedGame(
            number=number,
            seats=notes.seats,
            seconds=notes.seconds,
            moves=notes.moves,
            winner=notes.seats[winners[0]] if winners else None,
            faults=notes.faults,
            replay=replay,
        )

    def _refusal(self, cause: str) -> RunFileError:
        return RunFileError(
            f"Cannot go on from {self._path}: {cause}. It is unchanged; give --replays another file"
        )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunFileError(f"Cannot keep replays in {self._path}: {error.strerror}") from None


def _may_be_cut(line: str, number: int) -> bool:
    """Only if it begins as a game does, or a game before it shows that the file is the arena's."""
    return number > 0 or OPENING.startswith(line[: len(OPENING)])


def _difference(theirs: _Run, ours: _Run) -> str:
    if theirs.entrants != ours.entrants:
        return f"other entrants ({shlex.join(theirs.entrants)})"
    if theirs.seed != ours.seed:
        return f"another seed (--seed {shlex.quote(theirs.seed)})"
    if theirs.move_seconds != ours.move_seconds:
        return f"another time limit (--move-seconds {theirs.move_seconds:g})"
    gauntlet = "with" if theirs.gauntlet else "without"
    return f"another schedule (--players {theirs.players}, {gauntlet} --gauntlet)"
