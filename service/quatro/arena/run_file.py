"""Reads and writes the file of `--replays`, which has a line a game and lets a run resume."""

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

from quatro.arena.entrants import builtin_level, seat_name
from quatro.arena.model import ArenaConfig, EntrantFault, PlayedGame, RunFileError
from quatro.arena.schedule import ArenaSchedule
from quatro.errors import CommandError
from quatro.replays import files
from quatro.views.replay import FORMAT
from quatro.views.text.layout import escape_unprintable

FILE_PREFIX = f'{{"format":{FORMAT},"id":"arena-0",'  # Every run file starts with this.
ARENA_KEY = b',"arena":'


class _RunSettings(BaseModel):
    """The settings that decide a game's result, apart from its number."""

    entrants: list[str]
    seed: str
    players: int
    gauntlet: bool
    move_seconds: float


class _ArenaNotes(BaseModel):
    """The `arena` field that a run file adds to each replay. Its field names are stored."""

    number: int
    seats: tuple[int, ...]
    faults: list[EntrantFault]
    seconds: list[float]
    moves: list[int]
    run: _RunSettings


class _ReplayResult(BaseModel):
    """The part of a replay's `result` that is needed to resume a run."""

    winners: list[int]


class _RunFileLine(BaseModel):
    """The parts of a run file's line that are needed to resume a run."""

    result: _ReplayResult
    arena: _ArenaNotes


class RunFile:
    """An open and locked run file, which gives a run's earlier games and takes its new ones.

    Exhaust `read_games` before the first `append`. Every failure raises RunFileError.
    """

    def __init__(self, path: Path, config: ArenaConfig, schedule: ArenaSchedule) -> None:
        """Open and lock the file, and create it and its folder if they are missing."""
        self._path, self._schedule = path, schedule
        self._run = _RunSettings(
            entrants=[
                builtin_level(name) or escape_unprintable(seat_name(name))
                for name in config.entrants
            ],
            seed=config.seed,
            players=schedule.players,
            gauntlet=schedule.gauntlet,
            move_seconds=config.move_seconds,
        )
        with self._translate_os_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
            try:
                self._lock()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        os.close(self._descriptor)

    def read_games(self) -> Iterator[PlayedGame]:
        """Yield the games that are already in the file, checking that they belong to this run.

        A last line that was cut short is removed, and a missing final newline is added. The file is
        changed only after all its games have proved to be this run's.
        """
        with self._translate_os_errors(), open(self._descriptor, "rb", closefd=False) as file:
            if not (encoding := files.detect_encoding(file)).startswith("utf-8"):
                raise self._resume_error(f"it is {encoding.upper()}, and games are added as UTF-8")
            has_newline = True
            for number, (line_number, line) in enumerate(
                files.numbered_nonblank_lines(files.read_lines(file))
            ):
                has_newline = line.endswith(("\n", "\r"))
                try:
                    document = files.parse_replay(line, f"line {line_number}", is_line=True)
                except CommandError as error:
                    if has_newline or not _may_be_truncated(line, number):
                        raise self._resume_error(str(error)) from None
                    cut_bytes = len(line.encode(errors="surrogateescape"))
                    os.ftruncate(self._descriptor, os.fstat(self._descriptor).st_size - cut_bytes)
                    return
                yield self._parse_game(document, number, f"line {line_number}")
            if not has_newline:
                self._write(b"\n")

    def append(self, game: PlayedGame) -> None:
        """Add a game to the file as one line, which is its replay with an `arena` field."""
        assert game.replay
        notes = _ArenaNotes(
            number=game.number,
            seats=game.seats,
            faults=game.faults,
            seconds=game.seconds,
            moves=game.moves,
            run=self._run,
        )
        line = (
            game.replay.removesuffix(b"}") + ARENA_KEY + notes.model_dump_json().encode() + b"}\n"
        )
        with self._translate_os_errors():
            self._write(line)

    def _lock(self) -> None:
        """Lock the file for this process, or raise if it is in use or is not an ordinary file."""
        if not stat.S_ISREG(os.fstat(self._descriptor).st_mode):
            raise RunFileError(f"--replays needs an ordinary file, and {self._path} is not one")
        try:  # The lock ends with this process, however the process ends.
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RunFileError(f"Another run of the arena is using {self._path}") from None

    def _write(self, data: bytes) -> None:
        """Append all of `data` to the file, however many system calls that takes."""
        while data:
            data = data[os.write(self._descriptor, data) :]

    def _parse_game(self, document: dict[str, Any], number: int, location: str) -> PlayedGame:
        """Convert a parsed line to a PlayedGame, or raise if it is not game `number` of this run.

        `location` names the line in error messages.
        """
        damaged = f"{location} is not a game as --replays writes it"
        try:
            parsed = _RunFileLine.model_validate(document)
            del document["arena"]
            replay = orjson.dumps(document)
        except (ValidationError, orjson.JSONEncodeError):
            raise self._resume_error(damaged) from None
        notes, winners = parsed.arena, parsed.result.winners
        if notes.run != self._run:
            raise self._resume_error(
                f"{location} is from {_describe_difference(notes.run, self._run)}"
            )
        if notes.number != number:
            raise self._resume_error(f"{location} has game {notes.number}, not game {number}")
        if notes.seats != self._schedule.scheduled_game(number).seats:
            raise self._resume_error(f"{location} is from another schedule")
        is_consistent = (
            len(notes.seats) == len(notes.seconds) == len(notes.moves)
            and all(seat in range(len(notes.seats)) for seat in winners)
            and all(fault.entrant in notes.seats for fault in notes.faults)
        )
        if not is_consistent:
            raise self._resume_error(damaged)
        return PlayedGame(
            number=number,
            seats=notes.seats,
            seconds=notes.seconds,
            moves=notes.moves,
            winner=notes.seats[winners[0]] if winners else None,
            faults=notes.faults,
            replay=replay,
        )

    def _resume_error(self, cause: str) -> RunFileError:
        """Return the error which says that the run cannot resume from this file, and why."""
        return RunFileError(
            f"Cannot go on from {self._path}: {cause}. It is unchanged; give --replays another file"
        )

    @contextmanager
    def _translate_os_errors(self) -> Iterator[None]:
        """Return a context manager that turns an OSError into a RunFileError."""
        try:
            yield
        except OSError as error:
            raise RunFileError(f"Cannot keep replays in {self._path}: {error.strerror}") from None


def _may_be_truncated(line: str, number: int) -> bool:
    """Return True if an unparsable last line may be a game whose writing was cut short.

    That is so if the line begins as the first game does, or if a game before it shows that the file
    is the arena's. `number` counts the games before the line.
    """
    return number > 0 or FILE_PREFIX.startswith(line[: len(FILE_PREFIX)])


def _describe_difference(saved: _RunSettings, current: _RunSettings) -> str:
    """Describe the first setting in which the file's run differs from the current one."""
    if saved.entrants != current.entrants:
        return f"other entrants ({shlex.join(saved.entrants)})"
    if saved.seed != current.seed:
        return f"another seed (--seed {shlex.quote(saved.seed)})"
    if saved.move_seconds != current.move_seconds:
        return f"another time limit (--move-seconds {saved.move_seconds:g})"
    gauntlet = "with" if saved.gauntlet else "without"
    return f"another schedule (--players {saved.players}, {gauntlet} --gauntlet)"
